"""Proves inequalities between norms by the triangle inequality and the bounds on products."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, count_nodes, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.matrices import lambda_max, norm, sigma_max, trace
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised
from lemmata.symbolic.tactics.inequalities import by_instances, by_z3
from lemmata.symbolic.tactics.logic import by_assumption
from lemmata.symbolic.tactics.spectral.bounds import Bound, Letters
from lemmata.symbolic.tactics.spectral.invariance import isometries_in
from lemmata.symbolic.tactics.spectral.terms import Reasoning, column, comparison, factors, flipped, multiplied
from lemmata.symbolic.tactics.spectral.words import ACTIVATIONS, words

MOST_NODES = 600
MOST_NORMS = 12
NORMS: dict[str, Callable[[Expr], Expr]] = {
    "absolute": abs,
    "largest": lambda_max,
    "vector": norm,
    "frobenius": norm,
    "spectral": sigma_max,
    "nuclear": lambda x: norm(x, "nuc"),
}


def by_norms(goal: Goal, attempt: Attempt) -> Step | None:
    claim = unwrap(goal.claim)
    if claim.op not in (Op.LE, Op.LT) or not _is_scalar(claim) or count_nodes(claim) > MOST_NODES:
        return None
    if not any(len(x.shape) == 2 for x in walk([claim])) or "bound/trace" not in attempt.library:
        return None
    return _by_right_angle(goal, attempt) or _by_bounds(goal, attempt)


def _by_right_angle(goal: Goal, attempt: Attempt) -> Step | None:
    """‖x‖ ≤ ‖y‖ if x is orthogonal to y − x, as the residual of least squares is."""
    small, large = (_read(bare(x)) for x in unwrap(goal.claim).args)
    if (
        not small
        or not large
        or small.array.shape != large.array.shape
        or {small.norm, large.norm} - {"vector", "frobenius"}
    ):
        return None
    equations = (x for x in goal.facts if x.op is Op.EQ and x.args[0].shape)
    if not any(equations) and not any(x.op in (Op.INV, Op.PINV) for x in walk([small.array])):
        return None
    proof, x, y = Reasoning(goal, attempt), Expr(small.array), Expr(large.array)
    if not proof.shows((x @ (y - x) if x.ndim == 1 else trace(x.T @ (y - x))) == 0, proof.by_atoms):
        return None
    found = (
        proof.use("norms/right-angle", u=x, v=y) if x.ndim == 1 else proof.use("norms/right-angle-matrices", A=x, C=y)
    )
    return proof.closed(by_assumption(proof.goal, attempt) or by_z3(proof.goal, found))


def _by_bounds(goal: Goal, attempt: Attempt) -> Step | None:
    claim, facts = unwrap(goal.claim), [x for x in goal.facts if _is_scalar(x) and x not in attempt.steps]
    targets, own = _norms([claim]), _norms([claim, *facts])
    largest = [x for x in _unknowns([claim, *facts]) if x.key == "lambda_max"]
    if not (own or largest[1:]) or len(own) > MOST_NORMS:
        return None
    divisors = (x.args[1] for x in walk([claim], operands) if x.op is Op.DIV and not x.loose and _norms(x.args[1:]))
    facts += [(Expr(x) != 0).node for x in divisors if not x.shape]
    traces = dict(_traces(claim)) if any(x.norm != "vector" for x in own) else {}
    bounded = [x.args[1] for x in largest if x is claim.args[0] and x.args[1].op is Op.MATMUL]
    arrays, letters = [*(x.array for x in targets), *traces.values(), *bounded], Letters(symmetric_by(goal.facts))
    psd = [x for x in largest if x.args[1] not in bounded and _is_semidefinite(x.args[1], goal)]
    spectra = [Bound("spectral", x.args[1], x, "spectrum/psd", (("S", x.args[1]),)) for x in psd]
    guesses = [*_guesses(goal, arrays, [*own, *spectra], _unknowns([claim, *facts])), *spectra]
    derived = [x for x in own if any(y.key in ACTIVATIONS for y in walk([x.array])) and x in targets]
    for x in [*guesses, *_rates(claim, targets), *(x for x in own if x not in derived)]:
        letters.add(x)
    letters.add_activations(arrays)
    for x in derived:
        letters.add(x)
    bounds = [x for target in targets for x in letters.of(target.norm, target.array)]
    for x in (x for matrix in bounded for x in letters.of("spectral", matrix)):
        bounds.append(Bound("largest", x.array, x.value, "eigenvalues/norm", (("S", x.array),), (x,)))
    for scalar, matrix in traces.items():
        for x in letters.of("nuclear", matrix):
            bounds.append(
                Bound("absolute", scalar, x.value, "bound/trace", (("A", matrix), ("a", x.value), ("c", scalar)), (x,))
            )

    def enough(some: Sequence[Bound]) -> bool:
        premises = [*facts, *map(_stated, some)]
        _, statement, _ = _general(goal, premises)
        general = Goal((), statement.then).assuming(*statement.given)
        return bool(by_z3(general, general.facts, [True]))

    if not bounds or not enough(bounds):
        return None
    needed = next(([x] for x in bounds if enough([x])), bounds)
    for bound in bounds[::-1] if needed[1:] else ():
        needed = rest if enough(rest := [x for x in needed if x is not bound]) else needed
    # The library has the plainest bounds on vectors as lemmas, which make a shorter proof.
    plain = not needed[1:] and needed[0].norm in ("vector", "absolute") and len(own) <= 3
    if plain and (short := by_instances(goal, attempt)):
        return short
    proof = _Bounding(goal, attempt, own)
    return proof.ending([*facts, *map(_stated, needed)]) if all(map(proof.add, needed)) else None


def _is_scalar(proposition: Node) -> bool:
    return (core := comparison(proposition)) is not None and not any(x.shape for x in core.args)


def _is_unknown(node: Node) -> bool:
    return (
        node.kind.is_number
        and any(x.shape or x.loose or not x.kind.is_number for x in operands(node))
        and not node.static
    )


def _unknowns(roots: Sequence[Node]) -> list[Node]:
    """The outermost scalars that are about arrays or functions."""
    return [x for x in walk(roots, lambda x: () if _is_unknown(x) else operands(x)) if _is_unknown(x)]


def _read(term: Node) -> Bound | None:
    """The norm that a term is, or is a power of."""
    array = term.args[1] if term.key in ("norm", "norm_power", "sigma_max", "total") else ZERO
    if array.key == "singular_values" and term.key == "total":
        return Bound("nuclear", array.args[1], term)
    if len(array.shape) not in (1, 2) or term.key == "total":
        return None
    name = "spectral" if term.key == "sigma_max" else "frobenius" if array.shape[1:] else "vector"
    return Bound(name, array, norm(Expr(array)).node if term.key == "norm_power" else term)


def _norms(roots: Sequence[Node]) -> list[Bound]:
    return [*dict.fromkeys(filter(None, map(_read, _unknowns(roots))))]


def _stated(bound: Bound) -> Node:
    return make(Op.LE, NORMS[bound.norm](Expr(bound.array)).node, bound.value)


def _evident(roots: Sequence[Node]) -> list[Node]:
    """Norms are not negative, and their squares are their products."""
    squares = [x for x in _unknowns(roots) if x.key == "norm_power" and x.args[2].data == 2]
    products = (make(Op.EQ, x, make(Op.MUL, *[norm(Expr(x.args[1])).node] * 2)) for x in squares)
    return [*(make(Op.LE, ZERO, x.value) for x in _norms(roots)), *products]


def _general(goal: Goal, premises: Sequence[Node]) -> tuple[Step, Statement, dict[Node, Node]]:
    premises = [*premises, *_evident([goal.claim, *premises])]
    return generalised(goal, premises, goal.claim, _unknowns([goal.claim, *premises]))


def _traces(claim: Node) -> Iterator[tuple[Node, Node]]:
    """The largest scalars in the claim that are traces, each with its matrix."""
    for x in walk(claim.args, lambda x: () if _traced(x) or _is_unknown(x) else operands(x)):
        if matrix := _traced(x):
            yield x, matrix


def _traced(scalar: Node) -> Node | None:
    node = bare(scalar)
    if node.key == "trace":
        return node.args[1]
    if node.op is Op.MATMUL and not node.shape:
        return make(Op.MATMUL, flipped(column(node.args[0])), column(node.args[1]))
    left, right = map(_traced, node.args) if node.op in (Op.ADD, Op.SUB) else (None, None)
    return make(node.op, left, right) if left and right and left.shape == right.shape else None


def _guesses(goal: Goal, arrays: Sequence[Node], own: Sequence[Bound], terms: Sequence[Node]) -> Iterator[Bound]:
    """Likely bounds on the spectral norms of the factors that the goal does not bound itself."""
    yield from (Bound("spectral", x, ONE, "singular-values/isometry", (("A", x),)) for x in isometries_in(goal))
    if all(x.array in arrays for x in own):
        yield from (Bound("frobenius", x, sqrt(Expr(x.shape[1])).node) for x in isometries_in(goal))
    for n in dict.fromkeys(x.shape[0] for x in arrays if any(not word for _, word in words(x, ()))):
        yield Bound("spectral", eye(Expr(n)).node, ONE, "singular-values/identity", (("n", n),))
    spectral = {x.array: x for x in own if x.norm == "spectral"}
    for x in (x for x in walk(arrays, operands) if len(x.shape) == 2 and not x.loose):
        if x.key == "matrix_power" and (base := spectral.get(x.args[1])):
            above = (y.args[1] for y in map(unwrap, goal.facts) if y.op is Op.LE and y.args[0] is base.value)
            base = base._replace(value=next(above, base.value))
            yield base.giving("spectral", "power", x, make(Op.POW, base.value, x.args[2]), k=x.args[2])
        elif x.op is Op.SQRTM and x not in spectral and (base := spectral.get(x.args[0])):
            yield Bound("spectral", x, sqrt(Expr(base.value)).node)
        elif x.op is Op.INV and x not in spectral:
            for least in itertools.islice(_least(x.args[0], goal, own, terms), 1):
                yield Bound("spectral", x, (1 / least).node)
        elif x.shape[0] is x.shape[1] and x not in spectral and _is_projection(x, goal):
            yield Bound("spectral", x, ONE)


def _is_semidefinite(matrix: Node, goal: Goal) -> bool:
    gram = matrix.op is Op.MATMUL and matrix.args[0] is flipped(matrix.args[1])
    return gram or any(x.key in ("psd", "pd") and x.args[1] is matrix for x in goal.facts)


def _is_projection(matrix: Node, goal: Goal) -> bool:
    """By a fact, or as what is left of the identity by one."""
    rest = matrix.args[1] if matrix.op is Op.SUB and matrix.args[0].key == "eye" else matrix
    spans = (make(Op.MATMUL, x, flipped(x)) for x in isometries_in(goal))
    return make(Op.EQ, make(Op.MATMUL, rest, rest), rest) in goal.facts or (rest is not matrix and rest in spans)


def _rates(claim: Node, targets: Sequence[Bound]) -> Iterator[Bound]:
    """‖M y‖ ≤ c ‖y‖ asks for ‖M‖ ≤ c, which is a claim about spectra if M has an inverse in it."""
    small, large = claim.args
    for target in (x for x in targets if x.value is small and x.norm == "vector" and x.array.op is Op.MATMUL):
        *front, last = factors(target.array)[1]
        if front[1:] and any(x.op is Op.INV for x in front) and len(last.shape) == 1:
            rate = substitute(large, {norm(Expr(last)).node: ONE})
            yield from [Bound("spectral", multiplied(front), rate)] if rate is not large else []


def _least(matrix: Node, goal: Goal, own: Sequence[Bound], terms: Sequence[Node]) -> Iterator[Expr]:
    """What the least singular value is likely to be above."""
    yield from (Expr(x) for x in terms if x.key in ("sigma_min", "lambda_min") and x.args[1] is matrix)
    for gap in (bare(x.args[1]) for x in goal.facts if x.key == "psd"):
        if gap.op is Op.SUB and gap.args[0] is matrix and factors(gap.args[1])[1][0].key == "eye":
            yield Expr(factors(gap.args[1])[0])
    node = bare(matrix)
    for unit, rest in (node.args, node.args[::-1]) if node.op in (Op.ADD, Op.SUB) else ():
        c, word = factors(unit)
        if word[0].key == "eye" and not word[1:]:
            yield from (Expr(c) - Expr(x.value) for x in own if x.array is rest and x.norm == "spectral" and c is ONE)
            yield from [Expr(c)] if node.op is Op.ADD else []


class _Bounding(Reasoning):
    """A lemma and a claim may spell a square matrix's norms differently, so z3 takes one spelling to the other."""

    def __init__(self, goal: Goal, attempt: Attempt, own: Sequence[Bound]) -> None:
        super().__init__(goal, attempt)
        self.own, self.search, self.side = own, self.side, self.plainly
        self.near: list[Node] = []  # the facts from which the next hypothesis follows

    def plainly(self, goal: Goal) -> Step | None:
        core = unwrap(goal.claim)
        if core.op is Op.EQ and (core.args[0].shape or core.args[1].key == "trace"):
            return self.by_atoms(goal) or self.search(goal)
        near = [x for x in self.near if x in goal.facts]
        return (
            by_assumption(goal, self.attempt)
            or (by_z3(goal, near, [False]) if _is_scalar(core) else None)
            or self.search(goal)
        )

    def shown(self, bound: Bound) -> list[Node] | None:
        """The facts that give the bound."""
        if bound in self.own:
            return self.nuclear(bound)
        if not bound.lemma:
            return [that] if self.cut(that := self.as_read(_stated(bound)), self.attempt.guess) else None
        parts = [*map(self.shown, bound.parts)]
        self.near = [x for part in parts for x in part or ()]
        below = self.near if not bound.lemma.startswith("bound/") else []
        found = self.use(bound.lemma, **dict(bound.terms)) if None not in parts else []
        return [*below, *found] if found else None

    def nuclear(self, bound: Bound) -> list[Node]:
        if bound.norm != "nuclear":
            return []
        rows, columns = bound.array.shape
        return (
            self.use("nuclear/square", S=bound.array)
            if rows is columns
            else self.use("singular-values/nuclear", A=bound.array)
        )

    def add(self, bound: Bound) -> bool:
        if (found := self.shown(bound)) is None:
            return False
        self.near = [*found, *self.nuclear(bound)]
        return self.cut(_stated(bound))

    def ending(self, premises: Sequence[Node]) -> Step | None:
        self.near, (step, _, _) = [], _general(self.goal, premises)
        count = len(self.goal.facts)

        def side(goal: Goal) -> Step | None:
            general = goal.facts[:count] != self.goal.facts
            return (by_z3(goal, goal.facts, [True]) if general else None) or self.plainly(goal)

        return self.closed(by_step(self.goal, step, side))
