"""The rule `gram`: the claim's gap is a weighted sum of the facts' gaps and of squared norms, in every dimension.

`solve` lists equations among the facts, each used in turn to eliminate one unknown. `facts` lists comparisons.
`terms` has those unknowns, a weight for each comparison, and then a weight and a term for each square.
The goals that are left say that the terms have values, and are otherwise about scalars alone.
"""

from __future__ import annotations

from lemmata.language.core.construct import FALSE, ZERO, all_of, make, nonnegative
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.expansion import with_room
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import within_limits
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import fact_at
from lemmata.symbolic.kernel.rules.terms import meaningful, read


def comparison(proposition: Node) -> tuple[Op, Node] | None:
    """The relation of 0 to a gap, if it compares scalars or equates arrays."""
    core = unwrap(proposition)
    denied = core.op is Op.NOT
    core = unwrap(core.args[0]) if denied else core
    if core.op not in COMPARISONS or (denied and core.op is Op.EQ):
        return (Op.LT, ZERO) if proposition is FALSE else None
    left, right = core.args[::-1] if denied else core.args
    if core.op is not Op.EQ and (left.shape or right.shape):
        return None
    return (core.op if not denied else Op.LE if core.op is Op.LT else Op.LT), make(Op.SUB, right, left)


def _compared(proposition: Node) -> tuple[Op, Node]:
    if (found := comparison(proposition)) is None:
        raise Rejected("expected a comparison of scalars, or an equation")
    return found


@within_limits()
def gram(goal: Goal, step: Step) -> list[Goal]:
    equations, facts = ([_compared(fact_at(goal, k)) for k in step.get(key, [])] for key in ("solve", "facts"))
    terms, goal = read(goal, step["terms"]) if "terms" in step else [], with_values(goal)
    relation, gap = _compared(goal.claim)
    pivots, rest = terms[: len(equations)], terms[len(equations) :]
    weights, squares = [*rest[: len(facts)], *rest[len(facts) :: 2]], rest[len(facts) + 1 :: 2]
    relations = [*(op for op, _ in facts), *[Op.LE] * len(squares)]
    if not all(term.kind.is_number for term in terms) or any(x.shape for x in (*weights, *(gap for _, gap in facts))):
        raise Rejected("the weights and the comparisons must be of scalars")
    if any(op is not Op.EQ for op, _ in equations) or (relation is Op.EQ and set(relations) - {Op.EQ}):
        raise Rejected("only equations are solved, and only they add up to an equation")
    if gap.shape and facts:
        raise Rejected("scalars do not add up to an array")

    def conditions(room: int) -> list[Node]:
        forms = Forms(frozenset(goal.facts), room)
        factors = [forms.solve(forms.read(zero), pivot) for (_, zero), pivot in zip(equations, pivots, strict=True)]
        parts = [*(forms.read(gap) for _, gap in facts), *(_square(forms, term) for term in squares)]
        left = forms.read(gap) - sum(forms.coefficient(w) * part for w, part in zip(weights, parts, strict=True))
        coefficients = forms.split(left)
        slack = forms.written(coefficients.pop((), 0))
        signed = [(op, w) for op, w in zip(relations, weights, strict=True) if op is not Op.EQ]
        strict = [make(Op.LT, ZERO, w) for op, w in signed if op is Op.LT]
        ending = make(Op.OR, make(Op.LT, ZERO, slack), all_of([make(Op.LE, ZERO, slack), make(Op.OR, *strict)]))
        return [
            *(make(Op.NOT, make(Op.EQ, x, ZERO)) for x in map(forms.written, factors) if x.op is not Op.CONST),
            *(make(Op.LE, ZERO, w) for _, w in signed if not nonnegative(w)),
            *(make(Op.EQ, ZERO, forms.written(c)) for c in coefficients.values()),
            *([ending] if relation is Op.LT else [] if slack is ZERO else [make(relation, ZERO, slack)]),
        ]

    try:
        left = [*meaningful(*terms), *with_room(conditions)]
    except Missing as missing:
        raise Rejected(missing.reason) from None
    return [goal.showing(claim) for claim in dict.fromkeys(left) if claim not in goal.facts]


def _square(forms: Forms, term: Node) -> Number:
    x = forms.read(term) if term.shape else forms.coefficient(term)
    return x * x
