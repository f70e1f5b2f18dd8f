"""Shows what the classes of a function imply about its Hessian."""

from __future__ import annotations

import contextlib
import itertools
from functools import partial

from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import Node, Op
from lemmata.language.functions.classes import smooth_above, square, strongly_convex
from lemmata.language.functions.terms import Function
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.forwards.derivation import Derivation, require
from lemmata.symbolic.tactics.hints import terms_of
from lemmata.symbolic.tactics.particular import facts
from lemmata.symbolic.tactics.particular.classes import is_member
from lemmata.symbolic.tactics.particular.constants import compared
from lemmata.symbolic.tactics.particular.curvature import constants


def of_a_hessian(p: Derivation) -> Step:
    """A claim about a Hessian, from what the function's classes say of its quadratic form."""
    p.step({"rule": "valued"})
    calls, claim = facts.hessians(p.claim), p.claim
    facts.open_classes(p, *calls)
    for f, y in ((Function.of(call.args[0]), Expr(call.args[1])) for call in calls):
        for side, member in [(1, strongly_convex), (-1, smooth_above)] if f.node.op is Op.LAMBDA else ():
            with contextlib.suppress(Rejected):
                p.have(member(f, constants(p, f, side)[-1]), is_member)
        if y.ndim:
            p.plain(p.use("hessian/symmetric", f=f, y=y))
    stated = [
        (k, Expr(call.args[1]))
        for k in facts.memberships(p, *facts.CHORDS)
        for call in calls
        if k.f.node is call.args[0]
    ]
    require(stated or claim.key == "symmetric")
    facts.signs_of_constants(p)

    def along(p: Derivation, *directions: Expr) -> list[Node]:
        return [
            p.use("hessian/lower" if k.side > 0 else "hessian/upper", f=k.f, mu=k.constant, L=k.constant, x=d, y=y)[0]
            for (k, y), d in itertools.product(stated, directions)
        ]

    def of_the_form(p: Derivation) -> Step:
        if p.claim.key == "symmetric":
            return p.routine()
        [d] = p.introduce()
        return compared(d, p, *along(p, d))

    def of_the_image(matrix: Expr, L: Expr, p: Derivation) -> Step:
        """By polarisation. The second pair of directions is for L = 0."""
        [d] = p.introduce()
        known = along(p, *(c * d + sign * (matrix @ d) for c in (L, 1) for sign in (1, -1)))
        return p.z3(p.have(square(matrix @ d) <= L**2 * square(d), lambda p: p.z3(*known)))

    if claim.key in ("psd", "pd"):
        p.use(f"rayleigh/{claim.key}", of_the_form, S=Expr(claim.args[1]))
    for term, (k, _) in itertools.product(terms_of([claim]), stated):
        with contextlib.suppress(Rejected):
            if term.key in ("lambda_max", "lambda_min"):
                name = "rayleigh/least" if k.side > 0 else "rayleigh/largest"
                p.plain(p.use(name, of_the_form, S=Expr(term.args[1]), c=k.constant))
            elif term.key == "sigma_max" and k.side < 0:
                matrix = Expr(term.args[1])
                p.plain(p.use("rayleigh/spectral", partial(of_the_image, matrix, k.constant), A=matrix, c=k.constant))
    factors = (x for node in terms_of([claim]) if node.op is Op.MATMUL for x in node.args if not facts.hessians(x))
    vectors = [Expr(x) for x in dict.fromkeys(factors) if x.shape == calls[0].args[1].shape]
    p.plain(along(p, *(vectors if calls[0].shape else [expr(1)])))
    return p.by(Derivation.plainly, Derivation.by_inequalities)
