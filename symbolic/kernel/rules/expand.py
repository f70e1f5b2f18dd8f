"""The rule `expand`: write out every entry at the sizes that the facts fix, and compare polynomials."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.algebra.coefficients import coprime_part
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.evaluate.expansion import Expansion, check_kinks, with_room
from lemmata.symbolic.kernel.evaluate.interpreter import MOST_STEPS, All, Not, Value, conjoin, negate
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.polynomials import MOST_PRODUCTS, Ring, Test, used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import within_limits
from lemmata.symbolic.kernel.rules.cases import cleared

# A Gröbner basis is tried only for few unknowns, and stops at so many polynomials, terms and bits.
BASIS_UNKNOWNS, BASIS_LIMITS = 14, (60, 200, 200)


def fixed_sizes(facts: Sequence[Node]) -> dict[str, int]:
    """The sizes that a fact `n == 3` fixes."""
    equations = (fact.args for fact in facts if fact.op is Op.EQ)
    return {n.name: k.data for n, k in equations if n.op is Op.SIZE and k.op is Op.CONST and isinstance(k.data, int)}


def expanded(goal: Goal, room: int, work: int, quantifiers: bool = False) -> tuple[Expansion, list[Value], Value]:
    """The goal's facts and its claim as formulas. A fact that cannot be expanded is left out."""
    nodes = [*walk([*goal.facts, goal.claim])]
    check_kinks(kinks := sum(node.op in (Op.MAXIMUM, Op.STEP) and not node.static for node in nodes), kinks)
    products = min(MOST_PRODUCTS, 20 * work)
    expansion = Expansion(fixed_sizes(goal.facts), room, quantifiers=quantifiers, steps=work, products=products)
    # Scalars come first, and so rank lowest: division then treats them as coefficients.
    variables = [node for node in nodes if node.op is Op.VAR and not node.loose]
    for variable in sorted(variables, key=lambda variable: bool(variable.shape)):
        expansion.value(variable)
    facts: list[Value] = []
    for fact in sorted(goal.facts, key=lambda fact: not fact.static):
        formula = expansion.value(fact)
        if not isinstance(formula, Missing):
            facts.append(formula)
            expansion.about_sizes += [formula] if fact.static else []
    claim = expansion.value(goal.claim) if not any(fact is False for fact in facts) else True
    if isinstance(claim, Missing):
        raise Rejected(claim.reason)
    return expansion, facts, claim


@within_limits()
def expand(goal: Goal, step: Step) -> list[Goal]:
    """`work` bounds the expansion. `basis` allows a Gröbner basis, and `z3` so many resources for each query.

    With `quantifiers`, those over the reals are kept, and the goal is left to z3.
    """
    work, quantifiers = min(int(step.get("work", MOST_STEPS)), MOST_STEPS), bool(step.get("quantifiers"))
    expansion, formulas, claim = with_room(lambda room: expanded(goal, room, work, quantifiers))
    facts = Facts(expansion.ring, formulas, step)
    if not (facts.by_z3(claim) if quantifiers else facts.imply(claim)):
        raise Rejected("the expansion does not settle it")
    return []


class Facts:
    """Formulas known to be true, sorted into those that algebra can use."""

    def __init__(self, ring: Ring, formulas: list[Value], step: Step) -> None:
        self.ring, self.step, self.whole = ring, step, conjoin(formulas)
        self.formulas = list(self.whole.parts) if isinstance(self.whole, All) else [self.whole]
        tests = [formula for formula in self.formulas if isinstance(formula, Test)]
        denied = [f.part for f in self.formulas if isinstance(f, Not) and isinstance(f.part, Test)]
        self.zeros = [test.polynomial for test in tests if test.op is Op.EQ]
        self.signs = [test for test in tests if test.op is not Op.EQ]
        self.signs += [Test(Op.LT if t.op is Op.LE else Op.LE, -t.polynomial) for t in denied if t.op is not Op.EQ]
        self.nonzeros = [t.polynomial for t in denied if t.op is Op.EQ]
        self.nonzeros += [t.polynomial for t in self.signs if t.op is Op.LT]
        self.scales = [p for p in self.nonzeros if self.zeros and len(used(p)) == 1]
        self.bases: dict[tuple[int, ...], Any] = {}  # Gröbner bases, by their unknowns

    def imply(self, claim: Value) -> bool:
        if claim is True or self.whole is False:
            return True
        if isinstance(claim, All):
            return all(map(self.imply, claim.parts))
        return self.by_algebra(claim) or self.by_z3(claim)

    def by_z3(self, claim: Value) -> bool:
        resources = min(int(self.step.get("z3", 0)), 100 * smt.RESOURCES)
        return resources > 0 and smt.contradictory(self.ring, [self.whole, negate(claim)], resources)

    def by_algebra(self, claim: Value) -> bool:
        if claim is False:
            return any(map(self.vanishes, [self.ring.one, *self.nonzeros]))
        if isinstance(claim, Test):
            return self.vanishes(claim.polynomial) if claim.op is Op.EQ else self.positive(claim)
        if isinstance(denied := claim.part, All):
            *premises, last = denied.parts
            return Facts(self.ring, [self.whole, *premises], {**self.step, "z3": 0}).imply(negate(last))
        if denied.op is Op.EQ:
            return self.nonzero(denied.polynomial)
        return self.positive(Test(Op.LT if denied.op is Op.LE else Op.LE, -denied.polynomial))

    def remainder(self, p: fmpq_mpoly) -> fmpq_mpoly:
        """The polynomial less multiples of the equations. One that is not 0 refutes nothing."""
        while True:
            before = p = self.ring.simplified(p)
            for zero in self.zeros:
                self.ring.budget.spend(len(p) * len(zero) // 8)
                p = p % zero
                if p.is_zero():
                    return p
            if p == before:
                return p

    def vanishes(self, p: fmpq_mpoly) -> bool:
        # Clearing a denominator can put it into the leading term of an equation, so divide multiples too.
        p = self.remainder(p)
        for scale in self.scales * 4:
            p = p if p.is_zero() else self.remainder(self.ring.multiply(p, scale))
        return p.is_zero() or (bool(self.step.get("basis")) and self.in_ideal(p))

    def in_ideal(self, p: fmpq_mpoly) -> bool:
        """Whether FLINT reduces p to 0 by a Gröbner basis of the equations, or by as much of one as it finds."""
        positions = tuple(sorted({k for q in (p, *self.zeros) for k in used(q)}))
        if not self.zeros or len(positions) > BASIS_UNKNOWNS:
            return False
        context = fmpz_mpoly_ctx.get(("y", len(positions)), "degrevlex")

        def converted(q: fmpq_mpoly) -> Any:
            return context.from_dict({tuple(m[k] for k in positions): c.p for m, c in cleared(q).terms()})

        if positions not in self.bases:
            equations = fmpz_mpoly_vec([converted(zero) for zero in self.zeros], context)
            self.bases[positions] = equations.buchberger_naive(limits=BASIS_LIMITS)[0]
        return bool(converted(p).reduction_primitive_part(self.bases[positions]).is_zero())

    def nonzero(self, p: fmpq_mpoly) -> bool:
        forms = (coprime_part(form, self.nonzeros) for form in (p, self.remainder(p)))
        return any(form.is_constant() and not form.is_zero() for form in forms)

    def positive(self, test: Test) -> bool:
        """By a fact with the same polynomial, or as a sum of even powers."""
        p, strict = self.remainder(test.polynomial), test.op is Op.LT
        squares = all(c > 0 for c in p.coeffs()) and not any(n % 2 for k in range(len(p)) for n in p.monomial(k))
        if squares and (not strict or any(not any(powers) for powers in p.monoms())):
            return True
        known = (self.remainder(fact.polynomial) for fact in self.signs if fact.op is Op.LT or not strict)
        return not p.is_zero() and any(
            not q.is_zero() and p * abs(q.leading_coefficient()) == q * abs(p.leading_coefficient()) for q in known
        )
