"""The textbook facts that are taken on trust, and the rule `standard`, which applies one of them or a proved lemma.

Each is stated in the language, so that the tests can attack it like any claim. Stored certificates rely on the
names, and on the order of each one's hypotheses and conclusions.
"""

from __future__ import annotations

import functools
import math
from dataclasses import replace

from lemmata.language.chance.means import expectation, surely
from lemmata.language.chance.variables import RandomReal
from lemmata.language.core.construct import TRUE
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Kind
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import diag, eye
from lemmata.language.vocabulary.entrywise import exp, log, minimum
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    expm,
    inv,
    lambda_max,
    lambda_min,
    norm,
    rank,
    sigma_max,
    sigma_min,
    trace,
)
from lemmata.language.vocabulary.variables import Real
from lemmata.symbolic.kernel.convexity import convexity
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.lemma import A, B, C, D, Lemma, S, T, c, m, n, on, p, u, v, w, z
from lemmata.symbolic.kernel.library import stored_statement
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import lemma, to_be_true
from lemmata.symbolic.kernel.rules.terms import read


def at_most(small: Expr, first: Expr, second: Expr) -> list[Prop]:
    """small ≤ first · second, and the same squared, which z3 would have to find."""
    return [small <= first * second, small**2 <= first**2 * second**2]


def at_least(large: Expr, first: Expr, second: Expr) -> list[Prop]:
    return [first * second <= large, first**2 * second**2 <= large**2]


def _spectra() -> list[Lemma]:
    low, high, rows, form = lambda_min(S), lambda_max(S), norm(S, math.inf), z @ S @ z
    return [
        Lemma(
            "spectrum/pd",
            [psd(S), 0 < low, 0 < det(S), pd(inv(S))],
            given=[pd(S)],
            triggers=[on(pd(S), product=S), *(on(x, claim=True) for x in (pd(inv(S)), psd(inv(S)), invertible(S)))],
        ),
        Lemma(
            "spectrum/psd",
            [0 <= low, low <= high, high <= trace(S), high == sigma_max(S), 0 <= det(S), 0 <= diag(S)],
            given=[psd(S)],
            triggers=[on(high), on(low), *(on(psd(S), x) for x in (trace(S), det(S), sigma_max(S), diag(S), S[p]))],
            chains=False,
        ),
        Lemma("spectrum/identity", [low == 1, high == 1], given=[S == eye(n)], triggers=[on(high), on(low)]),
        Lemma(
            "spectrum",
            [low <= diag(S), diag(S) <= high, n * low <= trace(S), trace(S) <= n * high],
            given=[symmetric(S)],
            triggers=[on(extreme, other) for extreme in (high, low) for other in (trace(S), S[p])],
            chains=False,
        ),
        Lemma("gershgorin", [high <= rows, -rows <= low], given=[symmetric(S)], triggers=[on(high, rows)]),
        Lemma(
            "gershgorin/largest",
            high <= c,
            given=[symmetric(S), rows <= c],
            triggers=[on(high <= c, claim=True, constant=S)],
        ),
        Lemma(
            "rayleigh",
            [low * norm(v) ** 2 <= v @ S @ v, v @ S @ v <= high * norm(v) ** 2],
            given=[symmetric(S)],
            triggers=[on(x, v @ S @ v) for x in (high, low, psd(S))]
            + [on(x, norm(v), product=S @ v) for x in (high, low)],
        ),
        Lemma(
            "rayleigh/gram",
            [norm(A @ v) ** 2 <= lambda_max(A @ A.T) * norm(v) ** 2, 0 <= lambda_max(A @ A.T)],
            triggers=[on(lambda_max(A @ A.T), norm(v), product=A @ v)],
        ),
        Lemma(
            "rayleigh/cogram",
            norm(A.T @ w) ** 2 <= lambda_max(A @ A.T) * norm(w) ** 2,
            triggers=[on(lambda_max(A @ A.T), norm(w), product=A.T @ w)],
        ),
        Lemma(
            "rayleigh/trace",
            [low * trace(T) <= trace(S @ T), trace(S @ T) <= high * trace(T)],
            given=[symmetric(S), psd(T)],
            triggers=[on(psd(T), trace(S @ T)), on(psd(T), trace(T @ S))],
        ),
        Lemma("rayleigh/largest", high <= c, given=[symmetric(S), forall(z, form <= c * norm(z) ** 2)]),
        Lemma("rayleigh/least", c <= low, given=[symmetric(S), forall(z, c * norm(z) ** 2 <= form)]),
        Lemma("rayleigh/spectral", sigma_max(A) <= c, given=[forall(z, norm(A @ z) <= c * norm(z))]),
        Lemma("rayleigh/psd", psd(S), given=[symmetric(S), forall(z, 0 <= form)]),
        Lemma("rayleigh/pd", pd(S), given=[symmetric(S), forall(z, implies(0 < norm(z) ** 2, 0 < form))]),
        Lemma(
            "cauchy-schwarz/forms",
            (u @ S @ v) ** 2 <= (u @ S @ u) * (v @ S @ v),
            given=[psd(S)],
            triggers=[on(psd(S), u @ S @ u, v @ S @ v, product=u @ S @ v)],
            chains=False,
            pair=(u, v),
        ),
    ]


def _singular_values() -> list[Lemma]:
    low, high = sigma_min(A), sigma_max(A)
    compared = [low <= high, high <= norm(A), norm(A) ** 2 <= rank(A) * high**2]
    return [
        *(
            Lemma(
                name,
                at_most(norm(A @ x), high, norm(x)),
                triggers=[on(high, norm(A @ x)), on(high, norm(x), product=A @ x)],
            )
            for name, x in [("singular-values/vector", v), ("singular-values/left", B)]
        ),
        *(
            Lemma(name, at_least(norm(A @ x), low, norm(x)), given=[n <= m], triggers=[on(low, norm(x), product=A @ x)])
            for name, x in [("singular-values/least-vector", v), ("singular-values/least-left", B)]
        ),
        Lemma("singular-values/scaled", sigma_max(c * A) == abs(c) * high),
        Lemma(
            "singular-values",
            [*compared, sigma_max(A.T) == high, sigma_min(A.T) == low],
            triggers=[on(high, norm(A)), on(high, low), on(high, sigma_max(A.T)), on(low, sigma_min(A.T))],
            chains=False,
        ),
    ]


def _matrices() -> list[Lemma]:
    r, product = rank(A), A @ D
    return [
        Lemma("inverse", [invertible(S), inv(S) == T], given=[S @ T == eye(n)], triggers=[on(inv(S)), on(det(S))]),
        Lemma("exponential/symmetric", symmetric(expm(S)), given=[symmetric(S)]),
        Lemma("rank/product", [rank(A @ B) <= minimum(r, rank(B)), r + rank(B) - n <= rank(A @ B)]),
        Lemma("rank/sum", rank(A + C) <= r + rank(C)),
        Lemma("rank", [r <= minimum(m, n), rank(A.T) == r, rank(A.T @ A) == r, rank(A @ A.T) == r], chains=False),
        Lemma("rank/square", iff(invertible(S), rank(S) == n), triggers=[on(rank(S), invertible(S))]),
        Lemma(
            "rank/right-inverse",
            [m <= n, r == m, rank(D) == m],
            given=[product == c * eye(m), c != 0],
            triggers=[on(product == x, values={c: k}) for x, k in [(eye(m), 1), (c * eye(m), c), (eye(m) / c, 1 / c)]],
        ),
    ]


def _hoeffding() -> Lemma:
    X, lo, hi = RandomReal("X"), Real("a"), Real("b")
    then = log(expectation(exp(X))) <= expectation(X) + (hi - lo) ** 2 / 8
    return Lemma("hoeffding", then, given=[surely((lo <= X) & (X <= hi))])


@functools.cache
def axioms() -> dict[str, Lemma]:
    listed = (*_spectra(), *_singular_values(), *_matrices(), *convexity(), _hoeffding())
    return {each.name: each for each in listed}


def standard(goal: Goal, step: Step) -> list[Goal]:
    """Use the axiom or the lemma named `standard` at the `terms`. A step with its own `statement` first proves that."""
    if "statement" not in step:
        name = str(step.get("standard"))
        return applied(goal, axioms()[name].statement if name in axioms() else stored_statement(name), step)
    *given, then = parts = read(Goal((), TRUE), step["statement"])
    statement = Statement(tuple(given), then)
    # An arbitrary law is assumed to have every mean that is mentioned, which the law put in its place may not.
    if any(part.kind is not Kind.TRUTH for part in parts) or statement.laws or any(x.loose for x in statement.leaves):
        raise Rejected("a lemma is made of propositions about sizes and variables")
    return [*goals_proving(statement), *applied(goal, statement, step)]


def goals_proving(statement: Statement) -> list[Goal]:
    """That the conclusion is true wherever the hypotheses are. They assume nothing else, so it holds for all terms."""
    return to_be_true(Goal((), TRUE).assuming(*statement.given), statement.then)


def applied(goal: Goal, statement: Statement, step: Step) -> list[Goal]:
    """The goals that are left by using a true statement at the step's `terms`."""
    use = {"lemma": statement.digest, "terms": step.get("terms")}
    return [replace(left, lemmas=goal.lemmas) for left in lemma(replace(with_values(goal), lemmas=(statement,)), use)]
