"""Searches backwards from a claim about folds, through stronger claims that hold at the sample points."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import instantiate, opened
from lemmata.language.core.construct import ZERO, dimension, make
from lemmata.language.core.flat import dump
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.signs import POSITIVE
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.kernel.rules.means import plain
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.folds import bounds, hints, rewriting, termwise
from lemmata.symbolic.tactics.folds.proofs import Proofs, z3
from lemmata.symbolic.tactics.folds.sampling import is_named_index
from lemmata.symbolic.tactics.folds.setting import Fact, Move, Setting, at_most
from lemmata.symbolic.tactics.folds.terms import at, closed, for_all, has_fold, outside, over, range_of, size
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

DEPTH, SIDE_DEPTH = 3, 1  # how many bounds may follow each other
MOST_MOVES = 3  # from one claim
MOST_OPEN = 16  # claims in normal form, each of which waits for the next
MOST_SIGNS, ROUNDS = 32, 4


def _is_sign(setting: Setting) -> bool:
    """Whether it only says that a product is positive, which no bound makes plainer."""
    return (
        len(setting.gap) == 1
        and not any(atom.op in (Op.LOG, Op.ADD) for m in setting.gap for atom, _ in m)
        and (setting.op is Op.LT or not any(x.op is Op.LOG for x in walk([setting.term])))
    )


class FoldSearch(Proofs):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt)
        self.goals = Budget(attempt.limits.fold_goals, "too many goals about folds")
        self.expansions = Budget(attempt.limits.fold_expansions, "too many bounds for folds")
        self.found: dict[Goal, tuple[int, Step | None]] = {}
        self.open: list[tuple[Node, int]] = []  # the claims that are being searched, and how many indices are named
        self.blind = False  # no point bears on the claim
        self.unsigned: set[tuple[Node, bytes]] = set()

    def side(self, goal: Goal) -> Step | None:
        return self.prove(goal, SIDE_DEPTH)

    def prove(self, goal: Goal, depth: int = DEPTH) -> Step | None:
        earlier, proof = self.found.get(goal, (-1, None))
        if proof is None and earlier < depth:
            self.found[goal] = depth, None
            proof = self.plainly(goal) or self._by_form(goal, depth)
            self.found[goal] = depth, proof
        return proof

    def _by_form(self, goal: Goal, depth: int) -> Step | None:
        claim, deeper = unwrap(goal.claim), functools.partial(self.prove, depth=depth)
        if (about_sizes(goal.claim) and not has_fold(goal.claim)) or not self.goals.left:
            return None
        if claim.op is Op.AND:
            return by_step(goal, {"rule": "split"}, deeper)
        if claim.op is Op.FORALL or goal.claim.key == "implies":
            return by_step(goal, {"rule": "introduce"}, deeper)
        if claim.op is Op.OR:
            kept = [k for k, part in enumerate(claim.args) if self.points(goal).holds(part)] or [len(claim.args) - 1]
            chain = Chain(goal, self.side)
            if claim.args and self.cut(chain, claim.args[kept[0]], deeper):
                return chain.closed(self.plainly(chain.goal))
            return by_step(goal, {"rule": "introduce"}, deeper)
        if claim.op in COMPARISONS and ranges(claim):
            return by_step(goal, {"rule": "entry"}, deeper) if self.points(goal).allows(claim) else None
        if claim.op is Op.NOT and claim.args[0].op is Op.FORALL:
            return self._at_the_best_index(goal, claim.args[0], deeper)
        if claim.op is Op.NOT and (denied := unwrap(claim.args[0])).op in COMPARISONS and not ranges(denied):
            sign = self.points(goal).sign(make(Op.SUB, *denied.args))
            if sign.known:
                small, large = denied.args[::-1] if sign.nonnegative else denied.args
                return self.following(goal, [at_most(small, large, Op.LE if denied.op is Op.LT else Op.LT)], depth)
            return self._normalised(goal, depth) if denied.op is Op.EQ and sign.nonzero else None
        return self._normalised(goal, depth) if claim.op in COMPARISONS and self.points(goal).allows(claim) else None

    def _at_the_best_index(self, goal: Goal, denied: Node, go_on: Search) -> Step | None:
        """An inequality holds at some index if it does where its gap is largest."""
        [i], body = opened(denied)
        if body.op is not Op.NOT or (core := unwrap(body.args[0])).op not in (Op.LE, Op.LT) or ranges(core):
            return None
        chain = Chain(goal, self.side)
        largest = over(Op.MAX, range_of(denied), i, make(Op.SUB, *core.args[::-1]))
        k = self.named(chain, largest) if self.points(goal).holds(goal.claim) else None
        if not k or not self.cut(chain, that := at(core, i, k), go_on):
            return None
        return chain.closed(z3(chain.goal, [*filter(about_sizes, self.light(chain.goal)), chain.as_read(that)]))

    def _normalised(self, goal: Goal, depth: int) -> Step | None:
        """Find the signs that the normal form asks for, and go on from it."""
        self.goals.spend()
        chain, core = self.valued(goal), unwrap(goal.claim)
        comparison = unwrap(core.args[0]) if core.op is Op.NOT else core
        for last in [False] * ROUNDS + [True]:
            normaliser = self.normaliser(chain.goal)
            normaliser.wanted.clear()
            gap = normaliser.gap(plain(comparison))
            setting = Setting(core.op, gap, self.light(chain.goal), normaliser, self.points(chain.goal))
            if last or normaliser.settled(core).static or closed([setting.term], Op.MAX):
                break
            wanted = [*normaliser.wanted, *rewriting.factors(setting)][:MOST_SIGNS]
            squares = [at_most(ZERO, x) for x in rewriting.squares(setting, comparison)]
            found = sum(not chain.knows(each) and chain.cut(each) for each in squares)
            if not found and not sum(self._find_sign(chain, setting, x) for x in wanted):
                break

        def go_on(left: Goal) -> Step | None:
            if left.claim.static:
                return self.plainly(left)
            if (key := (left.claim, len(setting.named))) in self.open or len(self.open) >= MOST_OPEN:
                return self.concluding(left, [])
            self.open.append(key)
            try:
                return next(filter(None, self._tries(left, setting, depth)), None)
            finally:
                self.open.pop()

        if normaliser.settled(core) is goal.claim:
            return chain.closed(go_on(chain.goal))
        return chain.ended(self.normalising(chain.goal), go_on)

    def _find_sign(self, chain: Chain, setting: Setting, term: Node) -> bool:
        if (
            term.op is Op.CONST
            or not term.loose <= setting.normaliser.ranges.keys()
            or self.blind
            or not setting.points.alive.any()
        ):
            return False
        sign, known = setting.sign(term), abs(setting.normaliser.sign(setting.normal(term)))
        if not sign.known or known == POSITIVE:
            return False
        sides = (ZERO, term) if sign.nonnegative else (term, ZERO)
        for op in [Op.LT] * sign.nonzero + [Op.LE] * (not known):
            that = for_all(at_most(*sides, op), setting.scope(term))
            if (key := (that, setting.points.alive.tobytes())) not in self.unsigned and not chain.knows(that):
                self.unsigned.add(key)
                if chain.cut(that):
                    self.unsigned.remove(key)
                    return True
        return False

    def _tries(self, goal: Goal, setting: Setting, depth: int) -> Iterator[Step | None]:
        """The outcome of each method. None is tried after one that loses nothing."""
        deeper, term = functools.partial(self.prove, depth=depth), setting.term
        if maxima := closed([term], Op.MAX):
            yield self._attained(goal, maxima, deeper)
            return
        if len(setting.named) == 1 and (maxima := rewriting.defining_maxima(setting)):
            chain = Chain(goal, self.side)
            if all(self.named(chain, largest) for largest in maxima) and chain.taken:
                yield chain.closed(deeper(chain.goal))
                return
        for equation in rewriting.equations(setting):
            if rewritten := self.rewritten(goal, equation, SIDE_DEPTH):
                yield rewritten.closed(deeper(rewritten.goal))
                return
        if plausible := hints.may_suffice(setting):
            simple = [*hints.signs(setting, [term]), *hints.entries(setting), *hints.maxima(setting)]
            yield self.concluding(goal, simple)
            if more := hints.from_facts(setting):
                yield self.concluding(goal, [*simple, *more])
        if setting.op is Op.NOT or self.blind or not setting.points.alive.any():
            return
        if plausible:
            yield self.in_reals(goal, setting)
        if kinks := rewriting.kinks(setting):
            if move := next(bounds.of_magnitudes(setting), None):
                yield self._moved(goal, setting, move, depth + 1)
            yield self._by_sign(goal, kinks[0], deeper)
            return
        for i, summand in termwise.summands(setting):
            yield self._termwise(goal, setting, i, summand, depth)
        if setting.op is Op.EQ:
            yield self.following(goal, [at_most(ZERO, term), at_most(term, ZERO)], depth)
        elif depth and self.expansions.left and not _is_sign(setting):
            self.expansions.spend()
            yield from (self._moved(goal, setting, move, depth) for move in self._best(setting))
        for product in closed([term], Op.PRODUCT)[:1]:
            yield self._by_least_factor(goal, setting, product, deeper)

    def _attained(self, goal: Goal, maxima: Sequence[Node], go_on: Search) -> Step | None:
        chain = Chain(goal, self.side)
        for largest in reversed(maxima):
            if largest in walk([chain.goal.claim]):
                if not (k := self.named(chain, largest)):
                    return None
                equation = make(Op.EQ, largest, instantiate(largest, k))
                if not chain.rewrite_by(equation):
                    return None
        return chain.closed(go_on(chain.goal))

    def _by_sign(self, goal: Goal, term: Node, go_on: Search) -> Step | None:
        def otherwise(left: Goal) -> Step | None:
            chain = Chain(left, self.side)
            shown = chain.cut(at_most(term, ZERO), lambda last: z3(last, last.facts[len(goal.facts) :]))
            return chain.closed(go_on(chain.goal)) if shown else None

        step = {"rule": "either", "that": dump([at_most(ZERO, term, Op.LT)])}
        return by_step(goal, step, self.side, go_on, otherwise)

    def _termwise(self, goal: Goal, setting: Setting, i: Node, summand: Node, depth: int) -> Step | None:
        if setting.op is not Op.LT or setting.is_positive(summand):
            name = {Op.EQ: "sums/zero", Op.LE: "sums/nonnegative", Op.LT: "sums/positive"}[setting.op]
            proof = self.by_lemmas(goal, Fact(goal.claim, [setting.use(name, i, v=summand)]), depth)
            if proof or setting.op is not Op.LT:
                return proof
        for witness in [None, *rewriting.positive_sums(setting, i)]:
            chain, named = Chain(goal, self.side), setting.named_within(setting.span(i))
            if witness:
                # Where the terms of a positive sum are largest, they are positive.
                named = [*filter(None, [self.named(chain, over(Op.MAX, setting.span(i), i, witness))])]
                if not named or not self.points(chain.goal).sign(at(summand, i, named[0])).meets(Op.LT):
                    continue
                largest = at(witness, i, named[0])
                use = setting.use("sums/bounded", i, v=witness, c=largest)
                stated = [x for x in setting.facts if has_fold(x) or x.op is Op.NOT]
                if not self.add(chain, Fact(at_most(ZERO, largest, Op.LT), [use]), 0, stated):
                    continue
            for k in (k for k in named if self.points(chain.goal).sign(at(summand, i, k)).meets(Op.LT)):
                use = setting.use("sums/positive-entry", i, v=summand, k=dimension(make(Op.SUB, k, setting.span(i)[0])))
                if proof := self.by_lemmas(chain.goal, Fact(goal.claim, [use]), depth):
                    return chain.closed(proof)
        return None

    def _best(self, setting: Setting) -> list[Move]:
        """The moves that leave the simplest claims."""
        found: dict[Node, Move] = {}
        for move in bounds.moves(setting):
            found.setdefault(setting.simplified(move.gap), move)
        spoken = {x for term in (setting.term, *map(setting.simplified, setting.sums_in_facts)) for x in outside(term)}

        def cost(gap: Node) -> tuple[int, ...]:
            (folds, nodes), indices = size(gap), sum(map(is_named_index, walk([gap])))
            strange = sum(x.op is Op.SUM and x not in spoken for x in outside(gap))
            return folds + indices + strange, len(found[gap].facts), nodes

        new = [gap for gap in found if (make(setting.op, ZERO, gap), len(setting.named)) not in self.open]
        return [found[gap] for gap in sorted(new, key=cost)[:MOST_MOVES]]

    def _moved(self, goal: Goal, setting: Setting, move: Move, depth: int) -> Step | None:
        chain, stronger = Chain(goal, self.side), make(setting.op, ZERO, move.gap)
        if not self.cut(chain, stronger, functools.partial(self.prove, depth=depth - 1)):
            return None
        stronger = chain.as_read(stronger)
        if not all(self.add(chain, fact, SIDE_DEPTH, [stronger]) for fact in move.facts):
            return None
        if move.by:
            return chain.closed(self.by_lemmas(chain.goal, Fact(goal.claim, [move.by]), 0))
        used = [stronger, *(chain.as_read(fact.that) for fact in move.facts if not fact.in_general)]
        return chain.closed(self.concluding(chain.goal, hints.signs(setting, [setting.term, move.gap]), used))

    def _by_least_factor(self, goal: Goal, setting: Setting, product: Node, go_on: Search) -> Step | None:
        """Of factors that are not negative, the least is 0 or all are positive."""
        i, chain = setting.index(range_of(product)), Chain(goal, self.side)
        sign = setting.sign(factor := instantiate(product, i))
        least = over(Op.MAX, setting.span(i), i, make(Op.NEG, factor))
        if sign.nonzero or not sign.nonnegative or not (k := self.named(chain, least)):
            return None
        zero = Fact(at_most(product, ZERO, Op.EQ), [setting.use("products/zero", i, v=factor, k=k)])

        def vanishing(left: Goal) -> Step | None:
            branch = self.rewritten(left, zero, 0)
            return branch.closed(go_on(branch.goal)) if branch else None

        step = {"rule": "either", "that": dump([at_most(ZERO, at(factor, i, k), Op.LT)])}
        return chain.ended(step, go_on, vanishing)
