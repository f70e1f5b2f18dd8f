"""Recipes: in which order to set the variables, and which demands each one is to meet."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from typing import NamedTuple

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample.demands import BOUNDS, SHAPES, Demand, dependence, read


class Stage(NamedTuple):
    variable: Node
    demands: tuple[Demand, ...]
    helpers: tuple[Node, ...] = ()  # variables that nothing else constrains, and that its equations may move too


class Recipe(NamedTuple):
    stages: tuple[Stage, ...] = ()
    smooth: bool = False  # bounds are met by a smooth map, as an optimiser needs, rather than by leaving values be
    basis: str = ""  # "orthogonal", "general" or "triangular": the square matrices are built on one basis
    aimed: bool = False  # it also tries to break the conclusion, or to leave it without a value


class Cookbook(NamedTuple):
    recipes: tuple[Recipe, ...]  # the likeliest to work comes first
    leaves: tuple[Node, ...]  # the statement's unknowns, and then those of the users' structures
    equations: tuple[Node, ...]  # what the hypotheses require to be 0
    unsolved: tuple[Node, ...]  # those of them that the first recipe leaves to chance
    inequalities: tuple[Node, ...]  # likewise, the hypotheses that no bound meets


def uses(demand: Demand) -> frozenset[Node]:
    used = dependence(demand.subject)[0]
    return used | dependence(demand.detail)[0] if demand.detail else used


def affine(demand: Demand, variable: Node) -> bool:
    used, curved = dependence(demand.subject)
    return variable in used and variable not in curved


def _trouble(variable: Node, demands: Sequence[Demand]) -> float:
    """How unlikely it is that setting this variable last meets all of its demands."""
    kinds = [demand.kind for demand in demands]
    shapes = sum(kind in SHAPES[1:-1] for kind in kinds)
    trouble = 4.0 * max(shapes - 1, 0) + 0.3 * max(sum(kind in BOUNDS for kind in kinds) - 1, 0)
    for demand in demands:
        if demand.kind == "assigned":
            trouble += 0 if demand.subject is variable else 1000
        elif demand.kind in BOUNDS:
            trouble += not affine(demand, variable)
        elif demand.kind != "implied":
            trouble += 20 * (not affine(demand, variable)) + 10 * (len(demand.subject.shape) > len(variable.shape))
            trouble += 0.1 * (demand.subject.op is Op.SUB and variable in dependence(demand.subject.args[1])[0])
            if demand.kind == "zero":
                trouble += 3 * any(kind in SHAPES[:-1] for kind in kinds) + any(kind in BOUNDS for kind in kinds)
                trouble += 0.5 * kinds.count("zero") - 0.2 * len(variable.shape)
    return trouble


def _stages(demands: Sequence[Demand], leaves: Sequence[Node], rng: random.Random, noise: float) -> tuple[Stage, ...]:
    """Built from the last stage back: a demand goes to the last of its variables to be set."""
    left, stages = list(demands), []
    free = [leaf for leaf in leaves if leaf.op is Op.VAR]
    while options := {v: own for v in free if (own := [demand for demand in left if v in uses(demand)])}:
        variable = min(options, key=lambda v: _trouble(v, options[v]) + noise * rng.random())
        own = options[variable]
        left = [demand for demand in left if demand not in own]
        group = [variable]
        equations = [demand.subject for demand in own if demand.kind == "zero" and affine(demand, variable)]
        for other in options if equations else ():
            alone = other is not variable and all(demand.subject in equations for demand in options[other])
            if alone and all(variable not in dependence(each, (*group, other))[1] for each in equations):
                group.append(other)
        free = [v for v in free if v not in group]
        stages.append(Stage(variable, tuple(rng.sample(own, len(own)) if noise else own), tuple(group[1:])))
    return tuple(reversed(stages))


def _aims(statement: Statement) -> list[Node]:
    """What is true where claims tend to fail: the conclusion's negation, a missing value, a hypothesis with no room."""
    conditions = [condition.proposition for condition in to_have_value(statement.then)]
    bounds = [unwrap(each) for each in statement.hypotheses if unwrap(each).op is Op.LE and not each.static]
    tight = [make(Op.EQ, *bound.args) for bound in bounds if not any(side.shape for side in bound.args)]
    broken = [make(Op.NOT, each) for each in [*[statement.then] * 6, *(c for c in conditions if not c.static)][:14]]
    return [*broken, *tight[:4]]


def _of_square_matrices(demand: Demand) -> bool:
    arrays = [leaf for leaf in uses(demand) if leaf.shape]
    return bool(arrays) and all(len(leaf.shape) >= 2 and leaf.shape[-1] is leaf.shape[-2] for leaf in arrays)


def _reaches(stages: Sequence[Stage], demands: Sequence[Demand]) -> bool:
    return any(
        demand in demands and (affine(demand, stage.variable) or demand.kind == "zero")
        for stage in stages
        for demand in stage.demands
    )


@functools.lru_cache(maxsize=32)
def cookbook(statement: Statement, aiming: bool = True) -> Cookbook:
    rng = random.Random(0)
    readings = [read(statement.given, rng) for _ in range(4)]
    assigned = [each.detail for reading in readings for each in reading if each.kind == "assigned" and each.detail]
    fresh = sorted((node for node in walk(assigned) if node.op is Op.VAR), key=lambda node: node.name)
    leaves = tuple(dict.fromkeys([*statement.variables, *statement.laws, *fresh]))
    demands, first = readings[0], _stages(readings[0], leaves, rng, 0)
    recipes = [Recipe(first), Recipe(first, smooth=any(demand.kind in BOUNDS for demand in demands))]
    recipes += [Recipe(_stages(reading, leaves, rng, 5)) for reading in readings[1:]]
    unsolved = [
        d.subject for s in first for d in s.demands if d.kind == "zero" and _trouble(s.variable, s.demands) >= 3
    ] + [d.subject for d in demands if d.kind == "zero" and all(leaf.op is Op.LAW for leaf in uses(d))]
    equations = tuple(demand.subject for demand in demands if demand.kind in ("zero", "implied"))
    if any(demand.kind == "zero" and _of_square_matrices(demand) for demand in demands):
        recipes += [Recipe(first, basis=basis) for basis in ("orthogonal", "general", "triangular")]
    for aim in _aims(statement) if aiming else ():
        more = [demand for demand in read([aim], rng) if demand not in demands]
        if more and _reaches(stages := _stages([*demands, *more], leaves, rng, 0), more):
            recipes.append(Recipe(stages, aimed=True))
    met = {demand for stage in first for demand in stage.demands if affine(demand, stage.variable)}
    inequalities = [
        hypothesis
        for hypothesis in statement.hypotheses
        if any(demand.kind in BOUNDS and demand not in met for demand in read([hypothesis], rng))
    ]
    distinct = {(frozenset((s.variable, frozenset(s.demands)) for s in r.stages), *r[1:]): r for r in reversed(recipes)}
    kept = [
        recipe for recipe in dict.fromkeys([*recipes, Recipe()]) if recipe in distinct.values() or not recipe.stages
    ]
    return Cookbook(tuple(kept), leaves, equations, tuple(unsolved), tuple(inequalities))
