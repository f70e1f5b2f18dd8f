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


PAPER = lm.Source("Draft 2024", title="On sums of matrices", caveat="The text audited is version 1.")


def holding(claim, **fields):
    return Result(Verdict.PROVED, "for all real values at all sizes", claim=claim, **fields)


@functools.cache
def two_papers():
    """One with a `Source`, a false lemma, its correction, a variant and a user; one with nothing but ids."""
    n, x = lm.Size("n"), lm.Real("x")
    A, B = lm.Matrix("A", n, n), lm.Matrix("B", n, n)
    energy, point = lm.named("E", lm.norm(A + B) ** 2), {"A": [[0, 1], [0, 0]], "B": [[0, "2/5"], [0, 0]]}

    def expanded(first):
        return energy == lm.norm(A) ** 2 + 2 * lm.trace(first @ B) + lm.norm(B) ** 2

    steps = [energy >= 0, lm.trace(A.T @ B) == lm.trace(A @ B)]
    fields = {"source": PAPER.at("Lemma A"), "title": "The energy of a sum", "fault": "A transpose is missing."}
    printed = lm.Theorem("draft/lemma-a", then=expanded(A), steps=steps, **fields)
    corrected = lm.Theorem("draft/lemma-a/corrected", source=PAPER.at("Lemma A"), corrects=printed, then=expanded(A.T))
    variant = lm.Theorem("draft/lemma-a/swapped", printed=False, then=expanded(B))
    user = lm.Theorem("draft/theorem-9", source=PAPER.at("Theorem 9"), uses=[corrected], then=energy >= 0)
    other = lm.Cited("draft/theorem-19", source=PAPER.at("Theorem 19, in 9 parts"))
    faulty = lm.check_at(printed, 1, **point)
    checked = (
        StepResult("E >= 0", r"E \ge 0", Verdict.PROVED, "for all sizes"),
        StepResult(
            repr(steps[1]), faulty.violation.latex, faulty.verdict, faulty.scope, faulty.witness, faulty.violation
        ),
    )
    bound = lm.check_at(lm.Theorem("notes/bound", then=x**2 <= x), x="7/5")
    repair = Repair("add the hypothesis `x == 1`", Verdict.TESTED, "sampled", (("", "x == 1"),), (("", "x = 1"),))
    wide, long = lm.Matrix("W", 2, 40), sum(x**k / (k + 1) for k in range(1, 40))
    return Report(
        (
            replace(lm.check_at(printed, **point), steps=checked),
            holding(corrected),
            lm.check_at(variant, **point),
            holding(user),
            Result(Verdict.CITED, "taken from its source", claim=other),
            replace(bound, repairs=(repair,)),
            lm.check_at(lm.Theorem("notes/wide", then=wide == 2 * wide), W=[[*range(100, 140)]] * 2),
            holding(lm.Theorem("notes/long", then=lm.exp(long) >= lm.sqrt(1 + long**2) / (1 + abs(long)) - 1)),
        )
    )
