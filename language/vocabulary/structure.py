"""Lets a spec tell the search how to build the points that meet one of its hypotheses."""

from __future__ import annotations

import json

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import describe, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, name_as, truth, value
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Op, walk
from lemmata.language.statement import check_names


def structure(proposition: Prop, variable: Expr, built: Like) -> Prop:
    """The same proposition, with the advice that it holds when `variable` is `built`, from variables of its own.

    `structure(P @ P == P, P, U @ inv(V @ U) @ V)` has the search draw U and V. Every point is still checked against
    the proposition, so wrong advice can cost samples, and never a wrong verdict.
    """
    hypothesis, made = truth(proposition), value(built)
    known = list(walk([hypothesis]))
    if not isinstance(variable, Expr) or variable.node.op is not Op.VAR or variable.node not in known:
        raise SpecError(f"structure builds one of the proposition's variables, and {variable!r} is not one")
    if made.op is Op.MISFIT:
        raise SpecError(f"structure cannot build {variable!r}: {made.data}")
    if len(made.shape) != variable.ndim:
        raise SpecError(f"{variable!r} is {describe(variable.node.shape)}, and structure gets {describe(made.shape)}")
    check_names([*known, *walk([made])])
    for node in walk([made]):
        if node.op in (Op.SIZE, Op.LAW) and node not in known:
            raise SpecError(f"structure can use only the sizes and laws of its proposition, and {node.name} is not one")
    # Its own variables are renamed, so that none can be taken for one that the claim has elsewhere.
    own = [node for node in walk([made]) if node.op is Op.VAR and node not in known]
    made = substitute(made, {v: make(Op.VAR, *v.args, data=f"{v.name} of {variable.node.name}") for v in own})
    return Prop(name_as("", hypothesis, about=json.dumps({"structure": dump([variable.node, made])})))
