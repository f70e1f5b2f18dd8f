"""Ways to construct a point: in which order to set the variables, and which constraints each one is to meet."""

from __future__ import annotations

import functools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import all_of, make
from lemmata.language.core.node import IMPROPER, Node, Op, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate.chance import degree_of
from lemmata.numeric.sample.complex.pairs import has_parts, is_imaginary, partner
from lemmata.numeric.sample.complex.radius import as_radius
from lemmata.numeric.sample.constraints import BOUNDS, SHAPES, SUPPORTS, Constraint, dependence, read, violation
from lemmata.numeric.sample.cost import means_in
from lemmata.numeric.sample.spectra.eigenpairs import Eigenpair, eigenpairs
from lemmata.numeric.sample.spectra.gauges import Gauge, gauge_of

_COSTLY = IMPROPER | {Op.SPECTRAL_RADIUS}


class Stage(NamedTuple):
    """Sets one variable so that it meets some constraints."""

    variable: Node
    constraints: tuple[Constraint, ...]
    helpers: tuple[Node, ...] = ()  # variables that nothing else constrains, and that its equations may move too


class Construction(NamedTuple):
    """One way to turn random numbers into a point, at any sizes. With no stages, it leaves the numbers as they are."""

    stages: tuple[Stage, ...] = ()
    smooth: bool = False  # bounds are met by a smooth map, as an optimiser needs, rather than by leaving values be
    basis: str = ""  # "orthogonal", "general" or "triangular": the square matrices are built on one basis
    aimed: bool = False  # it also tries to break the conclusion, or to leave it without a value
    gauges: tuple[Gauge, ...] = ()  # these two are met last, in this order
    eigenpairs: tuple[Eigenpair, ...] = ()


class Analysis(NamedTuple):
    """How a statement's hypotheses can be met."""

    constructions: tuple[Construction, ...]  # the likeliest to work comes first
    leaves: tuple[Node, ...]  # the statement's unknowns, and then those of the users' structures
    equations: tuple[Node, ...]  # what the hypotheses require to be 0
    unsolved: bool  # whether the first construction leaves some of them to chance
    inequalities: tuple[Node, ...]  # the hypotheses with a bound that it leaves to chance


def _difficulty(variable: Node, constraints: Sequence[Constraint]) -> float:
    """How unlikely it is that setting this variable last meets all of its constraints."""
    kinds = [each.kind for each in constraints]
    shapes = sum(kind in SHAPES[1:-2] for kind in kinds)
    difficulty = 4.0 * max(shapes - 1, 0) + 0.3 * max(sum(kind in BOUNDS for kind in kinds) - 1, 0)
    for each in constraints:
        if each.kind in ("assigned", "argmin"):
            difficulty += 0 if each.subject is variable else 1000
        elif each.kind in BOUNDS:
            difficulty += not each.affine(variable)
        elif each.kind != "implied":
            difficulty += 0 if each.affine(variable) else 0.5 if each.defines(variable) else 20
            difficulty += 10 * (len(each.subject.shape) - each.paired > len(variable.shape))
            difficulty += 0.1 * (each.subject.op is Op.SUB and variable in dependence(each.subject.args[1]).used)
            if each.kind == "zero":
                difficulty += 3 * any(kind in SHAPES[:-2] for kind in kinds) + any(kind in BOUNDS for kind in kinds)
                difficulty += 0.5 * kinds.count("zero") - 0.2 * len(variable.shape)
    return difficulty


def _stages(
    constraints: list[Constraint], leaves: Sequence[Node], rng: random.Random, noise: int = 0, *, fitted: bool = True
) -> tuple[Stage, ...]:
    """The variables, and then each law to fit them. If it is `fitted`, a variable that can fit a law comes last."""
    laws = [leaf for leaf in leaves if leaf.op is Op.LAW]
    of_laws = [each for each in constraints if not each.unknowns.isdisjoint(laws)]
    uses = {v: [each for each in of_laws if v in each.unknowns] for v in leaves if v.op is Op.VAR and fitted}
    late = [v for v, own in uses.items() if own and all(_can_meet(v, each) for each in own)]
    last = [each for each in constraints if not each.unknowns.isdisjoint(late) and each.kind not in SUPPORTS]
    first = [each for each in constraints if each not in of_laws and each.kind not in SUPPORTS]
    owners = {each: max(each.unknowns.intersection(laws), key=laws.index) for each in of_laws if each not in last}
    middle = [Stage(law, own) for law in laws if (own := tuple(each for each in owners if owners[each] is law))]
    return (*_of_variables(first, leaves, rng, noise), *middle, *_of_variables(last, late, rng, noise))


def _can_meet(variable: Node, constraint: Constraint) -> bool:
    enough = len(variable.shape) >= len(constraint.subject.shape) or constraint.kind in BOUNDS
    return constraint.kind not in SUPPORTS and constraint.affine(variable) and enough


def _of_variables(left: list[Constraint], leaves: Sequence[Node], rng: random.Random, noise: int) -> tuple[Stage, ...]:
    """Chosen from the last stage back: a constraint goes to the last of its variables to be set."""
    stages, unknowns = [], {each: each.unknowns for each in left}
    uses = defaultdict[Node, list[Constraint]](list)
    for each in left:
        for v in unknowns[each]:
            uses[v].append(each)
    options = {v: uses[v] for v in leaves if v.op is Op.VAR and v in uses}
    met: set[Constraint] = set()
    difficulties = {v: _difficulty(v, own) for v, own in options.items()}
    while options:
        variable = min(options, key=lambda v: difficulties[v] + noise * rng.random())
        own, group = options[variable], [variable]
        if (twin := partner(variable)) in options and any(each.paired for each in own):  # one shape sets both parts
            group = sorted([variable, twin], key=is_imaginary)
            variable, own = group[0], [each for each in left if each not in met and unknowns[each] & {*group}]
        met.update(own)
        equations = [each.subject for each in own if each.kind == "zero" and each.affine(variable)]
        for other in options if equations else ():
            alone = other not in group and all(each.subject in equations for each in options[other])
            if alone and all(variable not in dependence(each, (*group, other)).nonlinear for each in equations):
                group.append(other)
        for v in options.keys() & {*group}.union(*(unknowns[each] for each in own)):
            options[v] = [each for each in options[v] if each not in met]
            difficulties[v] = _difficulty(v, options[v])
            if v in group or not options[v]:
                del options[v]
        stages.append(Stage(variable, tuple(rng.sample(own, len(own)) if noise else own), tuple(group[1:])))
    return tuple(reversed(stages))


def _greedy_readings(statement: Statement) -> Iterator[list[Constraint]]:
    """For each variable of weights with a fixed sum, the hypotheses read as saying where all the weight must lie.

    So a greedy policy is built, however its hypothesis is spelled. Equations that define another variable stay.
    """
    parts = {each: read([each], random.Random(0)) for each in statement.hypotheses}
    sums = [c for own in parts.values() for c in own if c.kind == "zero" and len(c.unknowns) == 1]
    for weights in dict.fromkeys(
        v for c in sums for v in c.unknowns if c.affine(v) and v.shape[len(c.subject.shape) :]
    ):
        defined, choosing = {weights}, []
        for each in sorted(parts, key=lambda each: weights in dependence(each).used):
            new = {v for c in parts[each] for v in c.unknowns - defined if c.defines(v)}
            defined |= new
            choosing += [each] if not new and {weights} < dependence(each).used else []
        if choosing and not any(weights in dependence(c.subject).nonlinear for each in choosing for c in parts[each]):
            others = [c for each, own in parts.items() if each not in choosing for c in own]
            yield [*others, Constraint("argmin", weights, violation(all_of(choosing)).node)]


def _aims(statement: Statement) -> list[Node]:
    """What is true where claims tend to fail: the conclusion's negation, a missing value, a hypothesis with no room."""
    conditions = [condition.proposition for condition in to_have_value(statement.then)]
    bounds = [unwrap(each) for each in statement.hypotheses if unwrap(each).op is Op.LE and not each.static]
    tight = [make(Op.EQ, *bound.args) for bound in bounds if not any(side.shape for side in bound.args)]
    broken = [make(Op.NOT, each) for each in [*[statement.then] * 6, *(c for c in conditions if not c.static)][:14]]
    return [*broken, *tight[:4]]


def _left_to_chance(equation: Constraint) -> bool:
    """Whether it speaks of laws alone, and of more than their first two moments."""
    means = means_in(equation.subject)
    usual = bool(means) and all(degree_of(mean) <= 2 for mean in means)
    return not usual and all(leaf.op is Op.LAW for leaf in equation.unknowns)


def _of_square_matrices(constraint: Constraint) -> bool:
    arrays = [leaf for leaf in constraint.unknowns if leaf.shape]
    return bool(arrays) and all(len(leaf.shape) >= 2 and leaf.shape[-1] is leaf.shape[-2] for leaf in arrays)


def _spectral(statement: Statement, plain: list[Constraint], leaves: Sequence[Node]) -> Iterator[Construction]:
    """One that builds the matrices first, then scales them, and then computes their eigenvalues."""
    # Descent meets a bound on a real norm, unless each of its steps is costly.
    wanted = has_parts(*statement.variables) or any(n.op in _COSTLY or as_radius(n) for n in statement.nodes)
    gauges = {each: gauge for each in statement.hypotheses if wanted and (gauge := gauge_of(each))}
    pairs, rng = tuple(eigenpairs(plain)), random.Random(0)
    if gauges or pairs:
        met = {*read(list(gauges), rng), *(c for pair in pairs for c in pair.replaces)}
        stages = _stages([c for c in plain if c not in met], leaves, rng)
        yield Construction(stages, gauges=tuple(gauges.values()), eigenpairs=pairs)


@functools.lru_cache(maxsize=32)
def analyse(statement: Statement, aiming: bool) -> Analysis:
    rng = random.Random(0)
    plain, *variants = (read(statement.given, rng) for _ in range(4))  # they differ in the alternatives picked
    assigned = [c.detail for reading in (plain, *variants) for c in reading if c.kind == "assigned" and c.detail]
    fresh = sorted((node for node in walk(assigned) if node.op is Op.VAR), key=lambda node: node.name)
    leaves = tuple(dict.fromkeys([*statement.variables, *statement.laws, *fresh]))
    zeros = [c for c in plain if c.kind == "zero"]
    # Solving an equation for weights would break their signs, so a greedy reading that replaces one comes first.
    readings = sorted([plain, *_greedy_readings(statement)], key=lambda reading: sum(c.kind == "zero" for c in reading))
    first, *others = (_stages(reading, leaves, rng) for reading in readings)
    others += [_stages(readings[0], leaves, rng, fitted=False)] if statement.laws else []
    bounded = any(c.kind in (*BOUNDS, "floor", "ceiling") for c in plain)
    found = [Construction(stages, smooth) for stages in (first, *others) for smooth in (False, bounded)]
    found += [Construction(_stages(reading, leaves, rng, noise=5)) for reading in variants]
    spectral = list(_spectral(statement, plain, leaves))
    hard = [s for s in first if s.variable.op is Op.VAR and _difficulty(s.variable, s.constraints) >= 3]
    ahead = bool(hard) or not any(each.eigenpairs for each in spectral)
    found = [*spectral, *found] if ahead else [*found, *spectral]
    if any(map(_of_square_matrices, zeros)):
        found += [Construction(first, basis=basis) for basis in ("orthogonal", "general", "triangular")]
    for aim in _aims(statement) if aiming else ():
        more = [c for c in read([aim], rng) if c not in plain]
        stages = _stages([*readings[0], *more], leaves, rng) if more else ()
        if any(c in more and (c.affine(s.variable) or c.kind == "zero") for s in stages for c in s.constraints):
            found.append(Construction(stages, aimed=True))
    distinct: dict[object, Construction] = {}
    for each in (*found, Construction()):
        distinct.setdefault((frozenset((s.variable, frozenset(s.constraints)) for s in each.stages), *each[1:]), each)

    replaced = {c for each in spectral for pair in each.eigenpairs for c in pair.replaces}
    unsolved = any(c in s.constraints for s in hard for c in zeros if c not in replaced) or any(
        map(_left_to_chance, zeros)
    )
    met = {c for s in first for c in s.constraints if c.affine(s.variable) or s.variable.op is Op.LAW}
    loose = [h for h in statement.hypotheses if any(c.kind in BOUNDS and c not in met for c in read([h], rng))]
    scaled = {gauge.size for each in spectral for gauge in each.gauges if gauge.size.op is Op.SPECTRAL_RADIUS}
    loose = [h for h in loose if not ((gauge := gauge_of(h)) and gauge.size in scaled)]  # it has no smooth boundary
    equations = tuple(c.subject for c in plain if c.kind in ("zero", "implied"))
    return Analysis(tuple(distinct.values()), leaves, equations, unsolved, tuple(loose))
