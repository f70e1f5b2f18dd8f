"""The tactics for inequalities: multiply sums out, apply the library, and compare sums and means term by term."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lemmata.language.core.construct import FALSE, ZERO, all_of, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, count_nodes, unwrap, walk
from lemmata.language.vocabulary.entrywise import mask, maximum
from lemmata.symbolic.kernel.algebra.unfold import outermost, ranges, spelt
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes, query_for
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import cut
from lemmata.symbolic.kernel.rules.monomials import Monomials
from lemmata.symbolic.kernel.rules.pointwise import domain_of, domains, sampled
from lemmata.symbolic.library.matcher import Matcher, operands
from lemmata.symbolic.tactics.arithmetic import by_arithmetic, is_of_high_degree
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.hints import Hint, hints_for, terms_of, triggered
from lemmata.symbolic.tactics.rewriting import by_atoms

Z3_RESOURCES = 100_000
MOST_DOMAINS = 5  # ranges and laws over which one claim is compared term by term
MOST_REWRITES = 2
MOST_SIZE_HINTS = 4


def by_inequalities(goal: Goal, attempt: Attempt) -> Step | None:
    if about_sizes(goal.claim):
        return _by_size_lemmas(goal, attempt) if unwrap(goal.claim).op in COMPARISONS or goal.claim is FALSE else None
    if count_nodes(goal.claim) > attempt.limits.inequality_nodes:
        return None
    return _InequalitySearch(goal.claim, attempt).prove(goal, first=True)


def by_instances(goal: Goal, attempt: Attempt) -> Step | None:
    """From the lemmas that the goal's own terms trigger, and with no further search."""
    return _InequalitySearch(goal.claim, attempt).by_hints(goal, True)


def _by_size_lemmas(goal: Goal, attempt: Attempt) -> Step | None:
    """Add what the library infers about sizes from the facts, as m ≤ n from a right inverse."""
    found = triggered(attempt.library, Matcher(goal.facts, goal.facts), wanted=lambda then: any(p.static for p in then))
    hints = [*itertools.islice(found, MOST_SIZE_HINTS)]
    return _using(hints, goal, attempt, lambda left: by_z3(left, left.facts)) if hints else None


def by_equations(goal: Goal, attempt: Attempt) -> Step | None:
    """Rewrite the claim by a lemma that ends in an equation of arrays, such as inv(S) = T where S T = I."""
    # A hypothesis may be a step of the printed proof. A spec's lemma comes last, since it may cover only some sizes.
    sources = [*goal.facts, *attempt.steps, *(lemma.then for lemma in goal.lemmas)]
    equations = dict.fromkeys(term for source in sources for term in terms_of([source]) if term.op is Op.EQ)
    matcher = Matcher((node for node in walk([goal.claim]) if not node.loose), [*equations])
    found = triggered(attempt.library, matcher, wanted=lambda then: then[-1].op is Op.EQ and bool(ranges(then[-1])))
    hints = {hint.conclusions[-1]: hint for hint in found}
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


def _using(hints: Sequence[Hint], goal: Goal, attempt: Attempt, finish: Search) -> Step | None:
    """Take the hints' steps in turn, and `finish` the goal that has all their conclusions."""
    if not hints:
        return finish(goal)
    return attempt.by(goal, hints[0].step, lambda left: _using(hints[1:], left, attempt, finish))


def by_z3(goal: Goal, facts: Sequence[Node], ways: Sequence[bool] = (False, True)) -> Step | None:
    """A proof from these facts of the goal alone. Each of the `ways` says whether integers are relaxed to reals."""
    for relaxed in () if is_of_high_degree(goal.claim) else ways:
        step = {"rule": "monomials", "z3": Z3_RESOURCES, "relaxed": relaxed}
        try:
            answer = query_for(replace(goal, facts=tuple(facts)), step, Monomials).ask(Z3_RESOURCES)
        except Rejected:
            return None
        if answer is not None:
            return {**step, "facts": [goal.facts.index(fact) for fact in facts]} if answer is smt.UNSAT else None
    return None


@functools.lru_cache(maxsize=1024)  # a product may use one factor exponentially often
def squared(scalar: Node) -> Expr:
    """The scalar's square, with roots cancelled."""
    node = bare(scalar)
    if node.op in (Op.MUL, Op.DIV):
        return Expr(make(node.op, *(squared(arg).node for arg in node.args)))
    return Expr(node.args[1]) if node.key == "sqrt" else Expr(node.args[1] if node.key == "abs" else node) ** 2


def _is_property_of_variable(proposition: Node) -> bool:
    """Whether it is like `psd(S)` for a variable S, which only the facts can give."""
    return proposition.key in ("symmetric", "psd", "pd") and bare(proposition.args[1]).op is Op.VAR


def _is_universal(proposition: Node) -> bool:
    return unwrap(proposition).op is Op.FORALL_REAL


def _has_root(proposition: Node) -> bool:
    return any(node.key in ("norm", "sqrt") for node in terms_of([proposition]))


def _stronger(claim: Node) -> Iterator[Node]:
    """Claims that imply this one and may be easier: without roots, without an absolute value, or with a sign."""
    if claim.op is Op.NOT and (equal := unwrap(claim.args[0])).op is Op.EQ and equal.args[1] is ZERO:
        if domains(equal) and not ranges(equal):
            yield make(Op.LT, ZERO, equal.args[0])
    elif claim.op in (Op.LE, Op.LT):
        small, large = map(bare, claim.args)
        if small.key == "abs" and domains(small):
            yield all_of(make(claim.op, side, large) for side in small.args[0].args)
        squares = [squared(side).node for side in claim.args]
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


def _pointwise_steps(claim: Node) -> Iterator[Step]:
    """The steps that compare the sides term by term. One that removes every expectation over a law comes first."""
    listed, later = domains(claim)[:MOST_DOMAINS], []
    written = {domain_of(node) for node in terms_of([claim]) if node.op is Op.SUM}
    for which, domain in enumerate(listed):
        forms = {sampled(claim, domain, _placeholder, right): right for right in (True, False)}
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


def _placeholder(mean: Node) -> Node:
    """A variable that stands for one term of a sum or an expectation."""
    return make(Op.VAR, *mean.shape, data=mean.digest)


class _InequalitySearch:
    """The search for a proof of one inequality, through the few goals that it may be reduced to."""

    def __init__(self, claim: Node, attempt: Attempt) -> None:
        self.attempt, self.goals = attempt, Budget(attempt.limits.inequality_goals, "too many goals for one inequality")
        self.holds: dict[Node, bool] = {}  # for the hypotheses of hints. Facts only grow, so the first answer is kept
        # The links of a printed chain bear on its conclusion. For one link, or a part of one, they only slow z3.
        introduced = {node for node in walk([claim]) if node.op in (Op.SIZE, Op.VAR)}.difference(walk(attempt.steps))
        self.ignored = set(attempt.steps) if claim in attempt.steps or introduced else set()

    def prove(self, goal: Goal, *, first: bool = False) -> Step | None:
        """The `first` goal is the one that the other tactics have already tried."""
        if not self.goals.left:
            return None
        self.goals.spend()
        return next(filter(None, self.tries(goal, first)), None)

    def tries(self, goal: Goal, first: bool) -> Iterator[Step | None]:
        """The outcome of each method that applies, cheapest first."""
        attempt, claim = self.attempt, unwrap(goal.claim)
        matcher = Matcher([] if _is_property_of_variable(goal.claim) else [goal.claim], goal.facts)
        reductions = [*triggered(attempt.library, matcher, claim=True)]
        # A bound by all vectors is a long search, so the instances at the claim's own terms go first.
        later = [hint for hint in reductions if claim.op is Op.LE and any(map(_is_universal, hint.hypotheses))]
        yield from self.reduced(goal, [hint for hint in reductions if hint not in later])
        if first and goal.claim.key == "symmetric":
            yield attempt.by(goal, {"rule": "entry"}, lambda left: by_z3(left, self.light_facts(left), [False]))
        if claim.op in COMPARISONS and ranges(claim) and not any(len(domain) == 1 for domain in domains(claim)):
            if claim.op is not Op.EQ or not all(side.shape for side in claim.args) or not first:
                yield attempt.by(goal, {"rule": "entry"}, self.prove)
            return
        if claim.op in COMPARISONS and not ranges(claim) and not claim.static:
            named = {fact.args[0] for fact in goal.facts if fact.op is Op.EQ}
            for which in [k for k, largest in enumerate(outermost(spelt(claim), Op.MAX)) if largest not in named][:1]:
                yield attempt.by(goal, {"rule": "attained", "which": which, "keep": True}, self.prove)
        if not ranges(claim) and (claim.op is not Op.AND or _is_property_of_variable(goal.claim)):
            yield self.by_hints(goal, first)
        yield from self.reduced(goal, later)
        if claim.op in COMPARISONS:
            yield from (attempt.by(goal, step, self.prove) for step in _pointwise_steps(claim))
        if claim.op is not Op.AND and not ranges(claim):
            shifted = itertools.chain(_with_tangent(claim), _with_constraints(claim, goal.facts)) if first else ()
            yield from (self.by_stronger(goal, other) for other in itertools.chain(_stronger(claim), shifted))

    def reduced(self, goal: Goal, hints: Sequence[Hint]) -> Iterator[Step | None]:
        for hint in hints:
            if all(self.can_show(goal, part) for part in filter(_is_property_of_variable, hint.hypotheses)):
                yield self.attempt.by(goal, hint.step)

    def by_stronger(self, goal: Goal, stronger: Node) -> Step | None:
        """Prove another claim, from which z3 can see the goal's."""
        step = Hint.cut(stronger).step
        *sides, main, rest = cut(goal, step)
        prove = self.attempt.search if stronger.op is Op.AND else self.prove
        if not (proof := prove(main)) or not (ending := by_z3(rest, self.light_facts(rest))):
            return None
        proofs = [*map(self.attempt.search, sides), proof, ending]
        return {**step, "then": proofs} if all(proofs) else None

    def light_facts(self, goal: Goal) -> list[Node]:
        """The facts, less those such as equations of matrix products, whose entries would swamp z3."""

        def light(fact: Node) -> bool:
            core = unwrap(fact)
            if not ranges(core) or fact.key == "symmetric":
                return True
            return not core.static and not any(node.op is Op.MATMUL and node.shape for node in walk([core]))

        return [fact for fact in goal.facts if light(fact) and fact not in self.ignored]

    def can_show(self, goal: Goal, hypothesis: Node) -> bool:
        if hypothesis not in self.holds:
            side = with_values(goal).showing(hypothesis)
            self.holds[hypothesis] = hypothesis in side.facts or bool(_prove_cheaply(side, self.attempt))
        return self.holds[hypothesis]

    def by_hints(self, goal: Goal, first: bool) -> Step | None:
        """Add every instance that applies, and if that is enough, drop those that are not needed."""
        facts = self.light_facts(goal)
        asked = first and not any(map(domains, [goal.claim, *facts]))  # with no sums, `by_arithmetic` asked the same
        if not asked and (step := by_z3(goal, facts, [False])):
            return step
        relevant = [goal.claim, *(fact for fact in facts if not about_sizes(fact))]
        rooted = any(map(_has_root, relevant))
        concluded: set[Node] = set()

        def applies(hint: Hint) -> bool:
            if not rooted and all(map(_has_root, hint.conclusions)):
                return False
            if not all(part in concluded or self.can_show(goal, part) for part in hint.hypotheses):
                return False
            concluded.update(hint.conclusions)
            return True

        def stated(hints: Sequence[Hint]) -> list[Node]:
            parts = (part for hint in hints for part in hint.conclusions)
            wanted = (p for p in parts if (rooted or not _has_root(p)) and p.key not in ("psd", "pd"))
            return list(dict.fromkeys([*facts, *wanted]))

        hints = hints_for(self.attempt.library, relevant, applies)
        known = replace(goal, facts=tuple(stated(hints)))
        if not (step := by_z3(known, stated(hints), [False, True] if hints else [] if asked else [True])):
            return None
        ways, needed = [step["relaxed"]], list(hints)
        for hint in hints[::-1]:
            rest = [other for other in needed if other is not hint]
            leaned_on = any(part in hint.conclusions for other in rest for part in other.hypotheses)
            if not leaned_on and by_z3(known, stated(rest), ways):
                needed = rest
        return _using(needed, goal, self.attempt, lambda left: by_z3(left, stated(needed), ways))


def _prove_cheaply(goal: Goal, attempt: Attempt) -> Step | None:
    """Prove a hint's hypothesis. Most hints are guesses, so one that is unlikely gets little effort."""
    claim = goal.claim
    subject = bare(operands(claim)[0])
    if claim.op is Op.EQ and subject.shape:
        return attempt.search(goal) if subject.static and subject.op is Op.MATMUL else by_atoms(goal, attempt)
    if unwrap(claim).op is Op.LE or subject.op in (Op.VAR, Op.NEG):
        return by_arithmetic(goal, attempt)
    if claim.key == "psd":
        return None if subject.static else attempt.guess(goal)
    return attempt.guess(goal) if claim.key in ("pd", "invertible") else attempt.search(goal)
