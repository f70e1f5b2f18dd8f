"""The spectral method: a claim about functions of one matrix, or of a pair, becomes one about a vector of numbers."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Sequence

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, count_nodes, unwrap, walk
from lemmata.language.vocabulary.arrays import zeros
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.tactics.arithmetic import is_of_high_degree
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import generalised, keeping
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.spectral.decompositions import decompositions, leaves
from lemmata.symbolic.tactics.spectral.definiteness import Definiteness
from lemmata.symbolic.tactics.spectral.frames import FUNCTIONS, OBTAIN, Frames, parts
from lemmata.symbolic.tactics.spectral.operators import by_known_spectrum
from lemmata.symbolic.tactics.spectral.rows import by_rows
from lemmata.symbolic.tactics.spectral.scalars import arrays_of, premises_about, terms_in
from lemmata.symbolic.tactics.spectral.terms import comparison

MOST_NODES = 400  # in the claim
PROPERTIES = ("psd", "pd", "invertible", "symmetric")
_SPECTRAL = (Op.EIGENVALUES, Op.DET, Op.RANK, *FUNCTIONS)


def by_spectral_properties(goal: Goal, attempt: Attempt) -> Step | None:
    """The tactics for entries would take `psd` and `pd` apart in vain, so this goes before them."""
    return _by_decomposition(goal, attempt) if goal.claim.key in ("psd", "pd") else None


def by_spectrum(goal: Goal, attempt: Attempt) -> Step | None:
    return None if goal.claim.key in ("psd", "pd") else _by_decomposition(goal, attempt)


def _by_decomposition(goal: Goal, attempt: Attempt) -> Step | None:
    if known := _by_respelling(goal) or by_known_spectrum(goal, attempt) or by_rows(goal, attempt):
        return known
    arrays = _subjects(goal.claim) or ([] if attempt.guessing else _bounding(goal))
    if attempt.decomposing > 1 or not arrays or count_nodes(goal.claim) > MOST_NODES:
        return None
    spectral = (x.op in _SPECTRAL or x.key == "symmetric" for x in walk([goal.claim, *goal.facts]))
    if not leaves(arrays) or not any(spectral) or is_of_high_degree(goal.claim):
        return None
    start = Definiteness(goal, attempt)
    related = [x for fact in start.goal.facts if fact.key in PROPERTIES for x in fact.args[1:]]
    attempt.decomposing += 1
    try:
        # The hypotheses may say how the claim's matrix compares with another.
        for subjects in dict.fromkeys([tuple(arrays), (*arrays, *(x for x in related if _meets(x, arrays)))]):
            if subjects != tuple(arrays) and leaves(subjects) == leaves(arrays):
                continue
            for decompose in decompositions(start.goal, subjects, attempt):
                with contextlib.suppress(Rejected):
                    frames = decompose(chain := start.branch())
                    if frames and (proof := _Reduction(chain, frames, attempt).proof()):
                        return proof
    finally:
        attempt.decomposing -= 1
    return None


def _by_respelling(goal: Goal) -> Step | None:
    """A lemma's fact about a square matrix may be the claim in another spelling."""
    claim = goal.claim
    if claim.op is not Op.EQ or claim.args[0].key not in ("sigma_min", "sigma_max"):
        return None
    same = [
        x for x in goal.facts if x.op is Op.EQ and x.args[1] is claim.args[1] and x.args[0].key == claim.args[0].key
    ]
    return by_z3(goal, same, [False]) if same else None


def _bounding(goal: Goal) -> list[Node]:
    """For a claim about reals alone, the matrices in which they occur, as L does in `psd(L * eye(n) - A)`."""
    nodes = [*walk([goal.claim])]
    if any(x.shape for x in nodes) or not comparison(goal.claim):
        return []
    reals, stated = {x for x in nodes if x.op is Op.VAR}, (x.args[1] for x in goal.facts if x.key in ("psd", "pd"))
    return [matrix for matrix in stated if not reals.isdisjoint(walk([matrix]))]


def _meets(matrix: Node, arrays: Sequence[Node]) -> bool:
    return not set(leaves([matrix])).isdisjoint(leaves(arrays))


def _sides(proposition: Node) -> list[Node] | None:
    """The two vectors or matrices that it equates."""
    core = unwrap(proposition)
    shape = core.args[0].shape or core.args[1].shape if core.op is Op.EQ else ()
    sides = [zeros(*map(Expr, shape)).node if x is ZERO else x for x in core.args] if len(shape) in (1, 2) else []
    whole = sides and all(x.shape == shape for x in sides) and not any(x.op is Op.EIGENVALUES for x in sides)
    return sides if whole else None


def _subjects(claim: Node) -> list[Node]:
    """The vectors and matrices that a claim is about, if it is of a form that the method takes."""
    if claim.key in PROPERTIES:
        return [claim.args[1]]
    if not comparison(claim):
        return []
    return _sides(claim) or [x for term in terms_in([claim]) for x in arrays_of(term) or ()]


class _Reduction:
    """The goal in terms of the diagonals. It is proved whatever they are, so that no matrix is left in it."""

    def __init__(self, chain: Chain, frames: Frames, attempt: Attempt) -> None:
        self.chain, self.frames, self.attempt = chain, frames, attempt
        self.terms: dict[Node, list[Node]] = {}  # each with the facts that fix it
        self.matrices = {*frames.known, *leaves([*frames.known])}
        # The vectors that the matrices act on. Others get no coordinates.
        products = (x for x in walk([chain.goal.claim, *chain.goal.facts]) if x.op is Op.MATMUL and len(x.shape) < 2)
        inside = ([*walk([x], lambda node: node.args if node.op is Op.MATMUL else parts(node) or ())] for x in products)
        acted = (nodes for nodes in inside if not self.matrices.isdisjoint(nodes))
        self.vectors = {x for nodes in acted for x in nodes if len(x.shape) == 1 and parts(x) is None}

    def proof(self) -> Step | None:
        frames, goal = self.frames, self.chain.goal
        claim, finish = self.reduced(goal.claim)
        self.express([claim])
        premises = [part for fact in goal.facts for part in self.optional(fact)]
        self.express(frames.coefficients)
        fixed = [fact for facts in self.terms.values() for fact in facts]
        premises = [*dict.fromkeys([*premises, *frames.premises, *fixed])]
        step, statement, variables = generalised(
            goal.assuming(*premises), premises, claim, [*self.terms, *frames.weights_of_traces]
        )
        if not self.matrices.isdisjoint(walk([statement.then])):
            return None
        general = left_by(goal.assuming(*premises), step)
        proofs: list[Step] = []
        for left in reversed([each for each in general if each.facts[: len(goal.facts)] != goal.facts]):
            if (found := self.without_variables(left, set(variables.values()))) is None:
                return None
            proofs.insert(0, found)
        count = len(frames.steps)
        finish()
        taken = self.take(frames.steps[:count]) and self.chain.take(step, first=proofs)
        return (
            self.chain.closed(self.chain.side(self.chain.goal)) if taken and self.take(frames.steps[count:]) else None
        )

    def take(self, steps: Sequence[Step]) -> bool:
        def placed(step: Step) -> Step:
            latest = (k for k, fact in reversed([*enumerate(self.chain.goal.facts)]) if fact.key == "exists")
            return {**step, "fact": next(latest)} if step is OBTAIN else step

        return all(self.chain.take(placed(step)) for step in steps)

    def without_variables(self, goal: Goal, variables: set[Node]) -> Step | None:
        """Put in the formula for each term, and leave the rest to the other tactics."""
        chain = Chain(goal, self.attempt.search)
        while defining := [k for k, x in enumerate(chain.goal.facts) if x.op is Op.EQ and x.args[0] in variables]:
            variables = variables - {chain.goal.facts[defining[-1]].args[0]}
            chain.take({"rule": "eliminate", "fact": defining[-1]})
        for k, fact in enumerate(chain.goal.facts):
            if fact.op is Op.EQ and fact.args[0].key == "abs" and fact.args[0] in walk([chain.goal.claim]):
                chain.take({"rule": "rewrite", "fact": k})  # of a determinant, whose sign is not known
        chain.take(keeping(chain.goal, [x for x in chain.goal.facts if x.op is not Op.EQ or len({*x.args}) > 1]))
        return chain.closed(self.attempt.search(chain.goal))

    def express(self, roots: Sequence[Node]) -> None:
        """Find the facts that fix each term in the roots, but for those about other arrays."""
        pending = terms_in(roots)
        for term in pending:
            arrays = arrays_of(term) or [x for x in term.args[1:] if x.shape]
            within = [*walk(arrays, lambda node: parts(node) or ())]
            if self.matrices.isdisjoint(within) and self.vectors.isdisjoint(within):
                pending += terms_in(arrays)
            elif term not in self.terms:
                self.terms[term] = premises_about(self.frames, term)
                pending += terms_in(fact.args[1] for fact in self.terms[term])

    def reduced(self, claim: Node) -> tuple[Node, Callable[[], object]]:
        """What must hold of the diagonals, and a function that adds the steps from that to the claim."""
        frames, use = self.frames, self.frames.use
        if claim.key in PROPERTIES:
            M, x = claim.args[1], frames.matrix(claim.args[1])
            d, terms = Expr(x.diagonal), {"M": M, "L": x.left, "d": x.diagonal}
            if claim.key == "invertible":
                opposite = frames.opposite(x)
                return (0 < abs(d)).node, lambda: use("frames/invertible", M=M, **opposite)
            if x.left is not x.right:
                raise Rejected("the matrix is not symmetric in these frames")
            needs = {"psd": 0 <= d, "pd": 0 < d, "symmetric": d <= d}[claim.key]
            terms |= {"R": frames.dual(x.left)} if claim.key == "pd" else {}
            return needs.node, lambda: use(f"frames/{claim.key}", **terms)
        if sides := _sides(claim):
            family, terms = self.compared(*sides)
            equal = make(Op.EQ, *(terms[x] for x in ("de" if family == "frames" else "xy")))
            return equal, lambda: use(f"{family}/equal", **terms)
        return claim, lambda: None

    def compared(self, first: Node, second: Node) -> tuple[str, dict[str, Node]]:
        frames = self.frames
        if len(first.shape) == 2:
            x, y = frames.pair(first, second)
            return "frames", {"M": first, "N": second, "L": x.left, "K": x.right, "d": x.diagonal, "e": y.diagonal}
        L = frames.frame_of(first) or frames.frame_of(second) or next(iter(frames.duals))
        return "coordinates", {
            "a": first,
            "b": second,
            "L": L,
            "x": frames.vector(first, L),
            "y": frames.vector(second, L),
        }

    def optional(self, fact: Node) -> list[Node]:
        """What a fact says of the diagonals. One that cannot be put so is left out, with its steps."""
        frames, terms = {name: copy.copy(part) for name, part in vars(self.frames).items()}, dict(self.terms)
        try:
            return self.translated(fact)
        except Rejected:
            vars(self.frames).update(frames)
            self.terms = terms
            return []

    def translated(self, fact: Node) -> list[Node]:
        frames, core = self.frames, unwrap(fact)
        if about_sizes(fact):
            return [fact]
        if fact.static or fact.key == "symmetric":
            return []
        if fact.key in PROPERTIES:
            x = frames.matrix(M := fact.args[1])
            if fact.key != "invertible" and x.left is not x.right:
                raise Rejected("the matrix is not symmetric in these frames")
            name = {"psd": "nonnegative", "pd": "positive", "invertible": "nonzero"}[fact.key]
            return frames.use(f"frames/{name}", M=M, **frames.opposite(x))
        if (sides := _sides(fact)) and leaves(sides):
            family, terms = self.compared(*sides)
            duals = {"R": frames.dual(terms["L"])} | ({"J": frames.dual(terms["K"])} if "K" in terms else {})
            same = frames.use(f"{family}/unique", **terms, **duals)
            for eigenvector in (arg for arg in sides[1].args if arg in self.vectors and family == "coordinates"):
                tested = make(Op.EQ, *(make(Op.MATMUL, eigenvector, side) for side in sides))
                frames.steps.append({"rule": "cut", "that": dump([tested])})
                same += self.translated(tested)
            return same
        if core.op is Op.NOT and (sides := _sides(core.args[0])) and sides[1].key == "zeros" and not sides[0].shape[1:]:
            fact = frames.use("norms/nonzero", x=sides[0])[0]
        self.express([fact])
        outside = walk([fact], lambda node: () if node in self.terms else node.args)
        if any(len(x.shape) == 2 and not x.static for x in outside):
            raise Rejected("it is about other matrices")
        return [fact]
