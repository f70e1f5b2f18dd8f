"""Searches for a proof of a goal at all sizes that it admits."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.errors import ClockError, LimitError, SpecError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Op, conjuncts, walk
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.tactics.analysis.preparing import by_angles, by_any_index, by_complex_inverse
from lemmata.symbolic.tactics.analysis.tactic import by_limits
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.cases import by_cases, by_constant_cases
from lemmata.symbolic.tactics.chance.tactic import by_deep_means, by_logarithms, by_means
from lemmata.symbolic.tactics.composition import by_definitions, by_lemmas, by_steps
from lemmata.symbolic.tactics.convexity.tactic import by_interpolation, by_smoothness
from lemmata.symbolic.tactics.folds.classics import by_classics
from lemmata.symbolic.tactics.folds.matrices import by_row_sums
from lemmata.symbolic.tactics.folds.tactic import by_curved_folds, by_polynomial_folds
from lemmata.symbolic.tactics.induction import by_induction
from lemmata.symbolic.tactics.inequalities import by_equations, by_inequalities
from lemmata.symbolic.tactics.logic import (
    by_assumption,
    by_bounds,
    by_expansion,
    by_fewer_facts,
    by_parts,
    by_quantifiers,
    by_values,
)
from lemmata.symbolic.tactics.matrices.conditions import by_evident_signs
from lemmata.symbolic.tactics.matrices.derivatives import by_formulas
from lemmata.symbolic.tactics.matrices.gates import by_gates
from lemmata.symbolic.tactics.matrices.identities import by_diagonals, by_squares, by_symmetric_inverses, by_uniqueness
from lemmata.symbolic.tactics.matrices.lines import by_lines
from lemmata.symbolic.tactics.matrices.powers import by_powers
from lemmata.symbolic.tactics.particular.tactic import by_function_classes
from lemmata.symbolic.tactics.reals.geometry import by_geometry, by_scaled_vectors
from lemmata.symbolic.tactics.reals.tactic import by_calculus, by_ratios
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.rewriting import by_atoms, by_other_inverse
from lemmata.symbolic.tactics.series.binomials import by_binomials
from lemmata.symbolic.tactics.series.tactic import by_partial_sums, by_series
from lemmata.symbolic.tactics.spectral.definiteness import by_definiteness
from lemmata.symbolic.tactics.spectral.determinants import by_determinants
from lemmata.symbolic.tactics.spectral.invariance import by_invariance
from lemmata.symbolic.tactics.spectral.norms import by_norms
from lemmata.symbolic.tactics.spectral.order import by_order, by_traces
from lemmata.symbolic.tactics.spectral.tactic import by_spectral_properties, by_spectrum

Tactic = Callable[[Goal, Attempt], Step | None]


def by_scalars(goal: Goal, attempt: Attempt) -> Step | None:
    return None if _has_sums(goal) else by_arithmetic(goal, attempt)


def by_entries(goal: Goal, attempt: Attempt) -> Step | None:
    """z3 sees a sum as an unknown, so where there is one it comes after the algebra."""
    return by_arithmetic(goal, attempt) if _has_sums(goal) else None


def _has_sums(goal: Goal) -> bool:
    return any(node.op in (Op.SUM, Op.MATMUL) for node in walk([goal.claim]))


# Each is tried in turn, on the goal and on every goal that a step leaves.
TACTICS: list[Tactic] = [
    by_assumption,
    by_bounds,
    by_fewer_facts,
    by_limits,
    by_complex_inverse,
    by_definiteness,
    by_spectral_properties,
    by_evident_signs,
    by_lines,
    by_means,
    by_smoothness,
    by_function_classes,
    by_interpolation,
    by_constant_cases,
    by_norms,
    by_calculus,
    by_scalars,
    by_atoms,
    by_lemmas,
    by_formulas,
    by_gates,
    by_determinants,
    by_invariance,
    by_spectrum,
    by_sums,
    by_angles,
    by_any_index,
    by_symmetric_inverses,
    by_powers,
    by_diagonals,
    by_entries,
    by_expansion,
    by_definitions,
    by_classics,
    by_parts,
    by_scaled_vectors,
    by_curved_folds,
    by_binomials,
    by_series,
    by_row_sums,
    by_induction,
    by_other_inverse,
    by_values,
    by_cases,
    by_uniqueness,
    by_squares,
    by_equations,
    by_inequalities,
    by_deep_means,
    by_traces,
    by_order,
    by_geometry,
    by_polynomial_folds,
    by_partial_sums,
    by_ratios,
    by_quantifiers,
    by_logarithms,
]
# Left out where a goal is only a guess.
SLOW = (
    by_series,
    by_partial_sums,
    by_induction,
    by_traces,
    by_order,
    by_geometry,
    by_polynomial_folds,
    by_ratios,
    by_quantifiers,
)
MOST_DEPTH = 40
# A tactic only proposes, so one that trips over an odd goal costs a proof at most, and the others are still tried.
GIVING_UP = (Rejected, LimitError, RecursionError, SpecError, ArithmeticError, LookupError, ValueError)


def prove(goal: Goal, attempt: Attempt) -> Step | None:
    """A certificate that the kernel has accepted, or None."""
    proof = _search(goal, attempt)
    return proof and _tried(lambda goal, _: proof if closes(goal, proof) else None, goal, attempt)


def _search(goal: Goal, attempt: Attempt) -> Step | None:
    known, depth, goals = attempt.known, 0, Budget(attempt.limits.goals, "too many goals for one proof")
    stepped = False

    def search(goal: Goal) -> Step | None:
        nonlocal depth
        doubted = attempt.guessing and goal in attempt.doubted
        if goal not in known and not doubted and goals.left and depth < MOST_DEPTH:
            known[goal] = None  # so that a goal which leads back to itself fails
            goals.spend()
            depth += 1
            tactics = [by_bounds, by_parts] if conjuncts(goal.claim)[1:] else TACTICS
            tactics = [tactic for tactic in tactics if not (attempt.guessing and tactic in SLOW)]
            if depth == 1 and by_deep_means in tactics:  # a spec's steps are likelier than the tactics from there on
                tactics.insert(tactics.index(by_deep_means), by_its_steps)
            known[goal] = next(filter(None, (_tried(tactic, goal, attempt) for tactic in tactics)), None)
            depth -= 1
            if known[goal]:
                attempt.proved.setdefault(goal.claim, []).append(goal)
            if attempt.guessing and not known[goal]:
                attempt.doubted.add(goal)
                del known[goal]
        return known.get(goal)

    def by_its_steps(goal: Goal, attempt: Attempt) -> Step | None:
        nonlocal stepped
        left, goals.left, stepped = goals.left, attempt.limits.goals, True
        proof, goals.left = _tried(by_steps, goal, attempt), left
        return proof

    attempt.search = search
    return search(goal) or (None if stepped else by_its_steps(goal, attempt))


def _tried(tactic: Tactic, goal: Goal, attempt: Attempt) -> Step | None:
    try:
        return tactic(goal, attempt)
    except ClockError:
        raise
    except GIVING_UP:
        return None
