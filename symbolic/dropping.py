"""Carries a proof over to the same statement with fewer hypotheses. It holds there if it never used them."""

from __future__ import annotations

from lemmata.language.statement import Statement
from lemmata.symbolic.certify import Proof, Prover
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import definedness, goal_of, left_by
from lemmata.symbolic.kernel.rules.binders import with_values

_LISTS_OF_FACTS = ("facts", "also", "solve", "keep")  # the keys under which a step has positions of facts


def carried_over(proof: Proof, whole: Statement, prover: Prover) -> Proof | None:
    """A proof of the prover's statement for all sizes, from one of the `whole`, if the same steps will do."""
    old, new = (goal_of(each, each.then, {}, prover.lemmas) for each in (whole, prover.statement))
    if prover.fit is None:
        return None
    try:
        claim = _renumbered(proof["claim"], old, new)
        conditions = zip(proof["defined"], definedness(new.claim), strict=True)
        defined = [_renumbered(step, old.showing(each), new.showing(each)) for step, each in conditions]
    except (Rejected, LookupError, RecursionError, ValueError):
        return None
    return {"at": {}, "fit": prover.fit, "claim": claim, "defined": defined}


def _renumbered(step: Step, old: Goal, new: Goal) -> Step:
    """The same steps, with the positions that their facts have in the new goal. Raises if one does not apply."""
    if old == new:
        return step
    before, after = (with_values(goal).facts if step["rule"] == "normalise" else goal.facts for goal in (old, new))
    positions = {fact: k for k, fact in enumerate(after)}
    moved = {**step, "fact": positions[before[step["fact"]]]} if "fact" in step else {**step}
    for key in (key for key in _LISTS_OF_FACTS if isinstance(step.get(key), list)):
        moved[key] = [positions[before[k]] for k in step[key] if before[k] in positions]
    if left := left_by(new, moved):
        parts = list(zip(step["then"], left_by(old, step), left, strict=True))
        return moved | {"then": [_renumbered(*part) for part in parts]}
    return {key: value for key, value in moved.items() if key != "then"}
