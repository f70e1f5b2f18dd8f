"""A small report with something in every field, and awkward text wherever a user can put some."""

import functools
from dataclasses import replace

import networkx as nx

import lemmata as lm
from lemmata.api import Result
from lemmata.audit.results import HypothesisResult, Repair, Report, SizeRecord, StepResult
from lemmata.graph import Network
from lemmata.language.theorem import Verdict

AWKWARD = r'<script>alert("x")</script> | 50% of a_b & {c} #1 ~ ^ \end{document} $x$ `y` [z](w) *α* Ψ̃ ≤ ℝ² é 中'


def _refuted():
    n, odd = lm.Size("n"), lm.Real("</math><img src=x> 5% é中")
    A = lm.Matrix("Φ_tilde1", n, n)
    square = lm.named(r"\papermacro{S}^{2} \text{<script>}", A @ A)
    fields = dict.fromkeys(("title", "source", "note", "label"), AWKWARD)
    theorem = lm.Theorem("p/<b>false</b>|_1", given=[odd > 0], then=square == A.T @ A, expect="refuted", **fields)
    result = lm.check_at(theorem, **{"Φ_tilde1": [[1, "1/2"], [0, 1]], odd.node.name: 1})
    repair = Repair("replace `A.T` by `A`", Verdict.PROVED, "for all sizes", (("A.T", "A"),), ((r"A^{\top}", "A"),))
    return replace(result, repairs=(repair,), sizes=(SizeRecord({"n": 1}, "fuzzing", "tested", 9), *result.sizes))


def _network(used):
    n, m = lm.sizes("n m")
    graph = nx.DiGraph()
    graph.add_node("<hidden>", relu=True)
    graph.add_edge("in", "<hidden>", map=lm.Matrix("W1", m, n))
    graph.add_edge("<hidden>", "out", map=lm.Matrix("W2", n, m))
    graph.add_edge("in", "out")
    net, x = Network(graph), lm.Vector("x", n)
    frame = net.frame(x)
    theorem = lm.Theorem(
        "p/network", label="thm:frame_1", uses=[used], given=[n >= m], then=net(x) == frame.dual @ frame.basis.T @ x
    )
    root = {"poly": ["-2", "0", "1"], "interval": ["1", "2"]}
    law = {"points": [["1"], ["-1"]], "weights": ["1/2", "1/2"]}
    witness = {"sizes": {"n": 1}, "values": {"c": root, "T": [[["1"]]]}, "laws": {"z": law}, "case": {"depth": 2}}
    sizes = [
        SizeRecord({"n": a, "m": b}, "fuzzing", "tested", 5) for a in range(1, 40) for b in range(1, min(a, 4) + 1)
    ]
    return Result(
        Verdict.PROVED_SMALL,
        "for all real values at (m, n) = (2, 2)",
        claim=theorem,
        sizes=(SizeRecord({"n": 2, "m": 2}, "expand", "proved"), *sizes),
        steps=(
            StepResult("x == x", "x = x", Verdict.PROVED, "for all sizes"),
            StepResult("c < 1", "c < 1", Verdict.REFUTED, "false at n=1", witness),
        ),
        hypotheses=(HypothesisResult(0, "n >= m", "unneeded"),),
        training=({"title": AWKWARD, "diverged": False, "steps": [0, 5, 9], "curves": {"_$<b>": [9, None, 1e-4]}},),
        leans_on={used.id: Verdict.REFUTED},
    )


@functools.cache
def report():
    refuted, A = _refuted(), lm.Matrix("A", 2, 3)
    return Report(
        (
            refuted,
            _network(refuted.claim),
            lm.check_at(lm.Theorem("p/shapes", then=A @ A == A), A=[[1, 1, 1]] * 2),
            Result(Verdict.CITED, "taken from its source", claim=lm.Cited("p/cited", title="A manifold embeds")),
            Result(Verdict.ERROR, AWKWARD, claim=lm.Theorem("p/error", then=lm.det(A.T @ A) == 0, corrects="p/cited")),
        )
    )
