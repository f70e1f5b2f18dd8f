"""The tactics for inequalities: multiply sums out, apply the library, and compare sums and means term by term."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lemmata.language.core.construct import FALSE, ZERO, all_of, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.vocabulary.entrywise import mask, maximum
from lemmata.symbolic.kernel.algebra.unfold import outermost, ranges, spelt
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes, query_for
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import cut
from lemmata.symbolic.kernel.rules.monomials import Monomials
from lemmata.symbolic.kernel.rules.pointwise import domain_of, domains, sampled
from lemmata.symbolic.library.matcher import Matcher
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.hints import Hint, hints_for, terms_of, triggered

RESOURCES = 100_000
MOST_DOMAINS = 5
MOST_REWRITES = 2
MOST_SIZE_HINTS = 4
_ROOTS = ("norm", "sqrt")

Prover = Callable[[Goal], Step | None]


def by_inequalities(goal: Goal, attempt: Attempt) -> Step | None:
    if about_sizes(goal.claim):
        return _by_size_lemmas(goal, attempt) if unwrap(goal.claim).op in COMPARISONS or goal.claim is FALSE else None
    if sum(1 for _ in walk([goal.claim])) > attempt.limits.inequality_nodes:
        return None
    return _Search(goal.claim, attempt).settle(goal)


def _by_size_lemmas(goal: Goal, attempt: Attempt) -> Step | None:
    """Add what the library infers about sizes from the facts, as m ≤ n from a right inverse."""
    lemmas = [lemma for lemma in attempt.library if any(part.static for part in conjuncts(lemma.statement.then))]
    hints = [*itertools.islice(triggered(lemmas, Matcher(goal.facts, goal.facts)), MOST_SIZE_HINTS)]
    return _using(hints, goal, attempt, lambda left: _by_z3(left, left.facts)) if hints else None


def by_equations(goal: Goal, attempt: Attempt) -> Step | None:
    """Rewrite the claim by a lemma that ends in an equation of arrays, such as inv(S) = T where S T = I."""
    lemmas = [x for x in attempt.library if (last := conjuncts(x.statement.then)[-1]).op is Op.EQ and ranges(last)]
    # A hypothesis may be a step of the printed proof. A spec's lemma comes last, since it may cover only some sizes.
    sources = [*goal.facts, *attempt.steps, *(lemma.then for lemma in goal.lemmas)]
    equations = dict.fromkeys(term for source in sources for term in terms_of([source]) if term.op is Op.EQ)
    matcher = Matcher((node for node in walk([goal.claim]) if not node.loose), [*equations])
    hints = {hint.conclusions[-1]: hint for hint in triggered(lemmas, matcher)}
    useful = [equation for equation in hints if equation.args[0] not in walk(equation.args[1:])]
    for equation in useful[:MOST_REWRITES] if set(goal.facts).isdisjoint(useful) else ():
        shown = [Hint.cut(hypothesis) for hypothesis in hints[equation].hypotheses if hypothesis not in goal.facts]
        if proof := _using([*shown, hints[equation]], goal, attempt, functools.partial(_rewritten, equation, attempt)):
            return proof
    return None


def _rewritten(equation: Node, attempt: Attempt, goal: Goal) -> Step | None:
    if equation.args[0] not in walk([goal.claim]):
        return attempt.search(goal)
    return attempt.by(goal, {"rule": "rewrite", "fact": goal.facts.index(equation)})


def _using(hints: Sequence[Hint], goal: Goal, attempt: Attempt, finish: Prover) -> Step | None:
    if not hints:
        return finish(goal)
    return attempt.by(goal, hints[0].step, lambda left: _using(hints[1:], left, attempt, finish))


def _by_z3(goal: Goal, facts: Sequence[Node], ways: Sequence[bool] = (False, True)) -> Step | None:
    """A proof from these facts of the goal alone."""
    for relaxed in ways:
        step = {"rule": "monomials", "z3": RESOURCES, "relaxed": relaxed}
        try:
            answer = query_for(replace(goal, facts=tuple(facts)), step, Monomials).ask(RESOURCES)
        except Rejected:
            return None
        if answer is not None:
            return {**step, "facts": [goal.facts.index(fact) for fact in facts]} if answer is smt.UNSAT else None
    return None


def _squared(scalar: Node) -> Expr:
    """Its square, with roots cancelled."""
    node = bare(scalar)
    if node.op in (Op.MUL, Op.DIV):
        return Expr(make(node.op, *(_squared(arg).node for arg in node.args)))
    return Expr(node.args[1]) if node.key == "sqrt" else Expr(node.args[1] if node.key == "abs" else node) ** 2


def _speaks_of_variables(proposition: Node) -> bool:
    """Whether it is a property, such as `psd`, of a variable itself, which only the facts can give."""
    return proposition.key in ("symmetric", "psd", "pd") and bare(proposition.args[1]).op is Op.VAR


def _has_root(proposition: Node) -> bool:
    return any(node.key in _ROOTS for node in terms_of([proposition]))


def _stronger(claim: Node) -> Iterator[Node]:
    """Claims that imply this one and may be easier: without roots, without an absolute value, or with a sign."""
    if claim.op is Op.NOT and (equal := unwrap(claim.args[0])).op is Op.EQ and equal.args[1] is ZERO:
        if domains(equal) and not ranges(equal):
            yield make(Op.LT, ZERO, equal.args[0])
    elif claim.op in (Op.LE, Op.LT):
        small, large = map(bare, claim.args)
        if small.key == "abs" and domains(small):
            yield all_of(make(claim.op, side, large) for side in small.args[0].args)
        squares = [_squared(side).node for side in claim.args]
        if sum(map(_has_root, squares)) < sum(map(_has_root, claim.args)):
            yield make(claim.op, *squares)


def _with_tangent(claim: Node) -> Iterator[Node]:
    """Jensen's argument: where a side is f(mean), the tangent at the mean may lie between the sides, term by term."""
    for side, sign in zip(map(unwrap, claim.args), (1, -1), strict=True) if claim.op is Op.LE else ():
        if side.op in (Op.EXP, Op.LOG, Op.MAXIMUM) and side.args[1:] in ((), (ZERO,)) and domains(side.args[0]):
            mean = Expr(side.args[0])
            slope = {Op.EXP: Expr(side), Op.LOG: 1 / mean, Op.MAXIMUM: mask(mean)}[side.op]
            fixed = maximum(mean, mean)  # it is not affine in the mean, so it is not sampled
            yield (Expr(claim.args[0]) + sign * slope * (mean - fixed) <= Expr(claim.args[1])).node


def _with_constraints(claim: Node, facts: Sequence[Node]) -> Iterator[Node]:
    """The claim plus multiples of facts such as `total(p) == 1`, so that it may hold term by term."""
    if claim.op not in (Op.LE, Op.LT):
        return
    small, large = map(Expr, claim.args)
    equations = [fact.args for fact in facts if fact.op is Op.EQ and not fact.static and not ranges(fact)]
    gaps = [Expr(left) - Expr(right) for left, right in equations if {*domains(left)} & {*domains(claim)}][:2]
    scales = [-large] if not domains(large.node) else [small] if not domains(small.node) else []
    shifts = [gap * scale for gap in gaps for scale in scales if scale.node is not ZERO]
    shifts += [gaps[0] - gaps[1], gaps[1] - gaps[0]] if gaps[1:] else [sign * gap for gap in gaps for sign in (1, -1)]
    yield from (make(claim.op, (small + shift).node, large.node) for shift in shifts)


def _samplings(claim: Node) -> Iterator[Step]:
    """The ways to compare term by term that make sense. A law comes first, if that leaves no expectation over it."""
    listed, later = domains(claim)[:MOST_DOMAINS], []
    written = {domain_of(node) for node in terms_of([claim]) if node.op is Op.SUM}
    for which, domain in enumerate(listed):
        forms = {sampled(claim, domain, _marked, right): right for right in (True, False)}
        for form, right in reversed(forms.items()):
            step = {"rule": "pointwise", "which": which, "right": right}
            kept = [old for old, new in zip(claim.args, form.args, strict=True) if old is new]
            if len(domain) == 1 and len(kept) < 2:
                steps = [step | {"mirror": mirror} for mirror in (claim.op is Op.EQ, claim.op is not Op.EQ)]
                yield from () if domain in domains(form) else steps
                later += steps if domain in domains(form) else []
            elif len(kept) < 2 and (
                domain in written if written else all({*domains(side)} <= {domain} for side in kept)
            ):
                later.append(step)
    yield from sorted(later, key=lambda step: "mirror" in step)


def _marked(mean: Node) -> Node:
    """A stand-in for a sample, which tells one mean from another."""
    return make(Op.VAR, *mean.shape, data=mean.digest)


class _Search:
    def __init__(self, claim: Node, attempt: Attempt) -> None:
        self.attempt, self.goals_left = attempt, attempt.limits.inequality_goals
        self.answers: dict[Node, bool] = {}
        # The links of a printed chain bear on its conclusion. For one link, or a part of one, they only slow z3.
        introduced = {node for node in walk([claim]) if node.op in (Op.SIZE, Op.VAR)}.difference(walk(attempt.steps))
        self.ignored = set(attempt.steps) if claim in attempt.steps or introduced else set()

    def settle(self, goal: Goal) -> Step | None:
        self.goals_left -= 1
        return next(filter(None, self.proofs(goal)), None) if self.goals_left >= 0 else None

    def proofs(self, goal: Goal) -> Iterator[Step | None]:
        attempt, claim, first = self.attempt, unwrap(goal.claim), not self.nested
        laws = any(len(domain) == 1 for domain in domains(claim))
        if claim.op in COMPARISONS and ranges(claim) and not laws:
            if claim.op is not Op.EQ or not all(side.shape for side in claim.args) or self.nested:
                yield attempt.by(goal, {"rule": "entry"}, self.settle)
            return
        lemmas = () if _speaks_of_variables(goal.claim) else attempt.library
        for hint in triggered(lemmas, Matcher([goal.claim], goal.facts), claim=True):
            if not any(
                _speaks_of_variables(hypothesis) and not self.shown(goal, hypothesis) for hypothesis in hint.hypotheses
            ):
                yield attempt.by(goal, hint.step)
        if claim.op in COMPARISONS and not ranges(claim) and not claim.static:
            named = {fact.args[0] for fact in goal.facts if fact.op is Op.EQ}
            for which, largest in enumerate(outermost(spelt(claim), Op.MAX)):
                if largest not in named:
                    yield attempt.by(goal, {"rule": "attained", "which": which, "keep": True}, self.settle)
                    break
        if not ranges(claim) and (claim.op is not Op.AND or _speaks_of_variables(goal.claim)):
            yield self.by_hints(goal)
        if claim.op in COMPARISONS:
            yield from (attempt.by(goal, step, self.settle) for step in _samplings(claim))
        if claim.op is not Op.AND and not ranges(claim):
            yield from (self.through(goal, stronger) for stronger in _stronger(claim))
            shifted = itertools.chain(_with_tangent(claim), _with_constraints(claim, goal.facts))
            yield from (self.through(goal, other) for other in shifted if first)

    @property
    def nested(self) -> bool:
        return self.goals_left < self.attempt.limits.inequality_goals - 1

    def through(self, goal: Goal, stronger: Node) -> Step | None:
        """Prove another claim, from which z3 can see the goal's."""
        step = Hint.cut(stronger).step
        *sides, main, rest = cut(goal, step)
        prove = self.attempt.search if stronger.op is Op.AND else self.settle
        if not (proof := prove(main)) or not (ending := _by_z3(rest, self.usable(rest))):
            return None
        proofs = [*map(self.attempt.search, sides), proof, ending]
        return {**step, "then": proofs} if all(proofs) else None

    def usable(self, goal: Goal) -> list[Node]:
        """The facts but for equations of matrix products and the like, whose entries would swamp z3."""

        def light(fact: Node) -> bool:
            core = unwrap(fact)
            if not ranges(core) or fact.key == "symmetric":
                return True
            return not core.static and not any(node.op is Op.MATMUL and node.shape for node in walk([core]))

        return [fact for fact in goal.facts if light(fact) and fact not in self.ignored]

    def shown(self, goal: Goal, hypothesis: Node) -> bool:
        """Whether a hint's hypothesis can be proved. Facts only grow on the way down, so the first answer is kept."""
        if hypothesis not in self.answers:
            self.answers[hypothesis] = self.provable(goal, hypothesis)
        return self.answers[hypothesis]

    def provable(self, goal: Goal, hypothesis: Node) -> bool:
        """Most hints are guesses, so unlikely hypotheses get little effort."""
        side = with_values(goal).showing(hypothesis)
        if hypothesis in side.facts:
            return True
        if unwrap(hypothesis).op is Op.LE:
            return bool(by_arithmetic(side, self.attempt))
        matrix = bare(hypothesis.args[1] if hypothesis.key else hypothesis.args[0])
        if hypothesis.op is Op.EQ:
            return matrix.static and matrix.op is Op.MATMUL and bool(self.attempt.search(side))
        if matrix.op is Op.VAR:
            return bool(by_arithmetic(side, self.attempt))
        if hypothesis.key == "psd":
            return not matrix.static and matrix.op is not Op.INV and bool(by_inequalities(side, self.attempt))
        return bool(self.attempt.search(side))

    def by_hints(self, goal: Goal) -> Step | None:
        """Add every instance that applies, and if that is enough, drop those that are not needed."""
        facts = self.usable(goal)
        plain = not self.nested and not any(map(domains, [goal.claim, *facts]))  # `by_arithmetic` has seen all there is
        if not plain and (step := _by_z3(goal, facts, [False])):
            return step
        relevant = [goal.claim, *(fact for fact in facts if not about_sizes(fact))]
        rooted = any(map(_has_root, relevant))
        concluded: set[Node] = set()

        def applies(hint: Hint) -> bool:
            if not rooted and all(map(_has_root, hint.conclusions)):
                return False
            if not all(part in concluded or self.shown(goal, part) for part in hint.hypotheses):
                return False
            concluded.update(hint.conclusions)
            return True

        def stated(hints: Sequence[Hint]) -> list[Node]:
            parts = (part for hint in hints for part in hint.conclusions)
            wanted = (p for p in parts if (rooted or not _has_root(p)) and p.key not in ("psd", "pd"))
            return list(dict.fromkeys([*facts, *wanted]))

        hints = hints_for(self.attempt.library, relevant, applies)
        known = replace(goal, facts=tuple(stated(hints)))
        if not (step := _by_z3(known, stated(hints), [False, True] if hints else [] if plain else [True])):
            return None
        ways, needed = [step["relaxed"]], list(hints)
        for hint in hints[::-1]:
            rest = [other for other in needed if other is not hint]
            leaned_on = any(part in hint.conclusions for other in rest for part in other.hypotheses)
            if not leaned_on and _by_z3(known, stated(rest), ways):
                needed = rest
        return _using(needed, goal, self.attempt, lambda left: _by_z3(left, stated(needed), ways))
