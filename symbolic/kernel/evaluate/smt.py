"""Asks z3 about sign conditions on polynomials. Only its `unsat` is trusted; a model is a proposal."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

import z3
from flint import fmpq, fmpq_mpoly, fmpq_poly

from lemmata.language.core.errors import ClockError, LimitError
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate.interpreter import All, ForAll, Not, Value
from lemmata.symbolic.kernel.evaluate.numbers import Number, midpoint, real_roots
from lemmata.symbolic.kernel.evaluate.polynomials import Ring, used

UNSAT: Final = "unsat"
RESOURCES = 100_000  # in z3's own units of work, so that an answer does not depend on the machine
BACKSTOP_SECONDS = 10  # its nonlinear solver does not count all of its work
MOST_TERMS = 20_000
HIGHEST_DEGREE = 256

RELATIONS = {Op.EQ: "=", Op.LE: "<=", Op.LT: "<"}


def _nonlinear(context: Any) -> Any:
    """Not z3's own pipeline for QF_NRA: if its step `factor` runs out of resources, z3 5.5 uses freed memory."""
    simplify = z3.With(z3.Tactic("simplify", context), elim_and=True, blast_distinct=True)
    purify = z3.With(z3.Tactic("purify-arith", context), complete=False)  # `solve-eqs` may bring in quotients
    steps = ("propagate-values", "solve-eqs", "elim-uncnstr", purify, "elim-term-ite")
    return z3.Then(simplify, *steps, simplify, "tseitin-cnf", simplify, "nlsat", ctx=context).solver()


_ENGINES: dict[str, Callable[[Any], Any]] = {
    "nonlinear": _nonlinear,
    "simplifying": lambda context: z3.Then("simplify", "solve-eqs", "smt", ctx=context).solver(),
    "plain": z3.SimpleSolver,
    "quantified": lambda context: z3.Then("simplify", "blast-term-ite", "simplify", "nlqsat", ctx=context).solver(),
}


def solver_for(engine: str, script: str) -> Any:
    solver = _ENGINES[engine](z3.Context())  # a fresh context, since z3's search depends on what it has seen
    solver.from_string(script)
    return solver


@functools.lru_cache(maxsize=2048)  # a query is put while a proof is sought, and again when it is checked
def ask(engine: str, script: str, resources: int, wanted: tuple[str, ...] = ()) -> Mapping[str, Number] | str | None:
    """`UNSAT`, or a model's values for those of the wanted constants that it needs, or None if z3 gave up."""
    solver = solver_for(engine, script)
    solver.set(rlimit=resources, timeout=BACKSTOP_SECONDS * 1000)
    started, answer = time.monotonic(), solver.check()
    # Some of its solvers give the reason "canceled" for either limit.
    if answer == z3.unknown and time.monotonic() - started > 0.99 * BACKSTOP_SECONDS:
        raise ClockError(f"the clock stopped z3 after {BACKSTOP_SECONDS} s")
    if answer != z3.sat:
        return UNSAT if answer == z3.unsat else None
    model = solver.model() if wanted else []
    return {name: value_in(model, constant()) for constant in model if (name := constant.name()) in wanted}


def checked_degree(degree: int) -> int:
    """A few lines can define a polynomial of huge degree, and z3 does not count the work of multiplying it out."""
    if degree > HIGHEST_DEGREE:
        raise LimitError(f"a polynomial is past z3's limit of degree {HIGHEST_DEGREE}")
    return degree


def number(x: fmpq) -> str:
    magnitude = f"(/ {abs(x.p)}.0 {x.q}.0)" if x.q != 1 else f"{abs(x.p)}.0"
    return f"(- {magnitude})" if x < 0 else magnitude


def value_in(model: Any, constant: Any) -> Number:
    value = model.eval(constant, model_completion=True)
    if not z3.is_algebraic_value(value):
        return fmpq(value.as_string())
    near, roots = fmpq(value.approx(30).as_string()), real_roots(fmpq_poly([fmpq(c.as_string()) for c in value.poly()]))
    return min((root for root, _ in roots), key=lambda root: abs(midpoint(root) - near))


def _quantifies(formula: Value) -> bool:
    parts = formula.parts if isinstance(formula, All) else [formula.part] if isinstance(formula, Not) else []
    return isinstance(formula, ForAll) or any(map(_quantifies, parts))


class _Script:
    """Formulas in SMT-LIB, with the axioms of every unknown that they use."""

    def __init__(self, ring: Ring, formulas: Sequence[Value]) -> None:
        self.ring, self.terms = ring, 0
        self.unknowns: list[int] = []  # the free ones
        self.bound: list[int] = []
        self.integers = set() if any(map(_quantifies, formulas)) else ring.integers  # z3 quantifies over reals alone
        lines = [self.formula(formula) for formula in formulas]
        for position in self.unknowns:  # it grows as the axioms are written
            lines += map(self.formula, ring.axioms.get(position, ()))
        declared = (f"(declare-const x{k} {'Int' if k in self.integers else 'Real'})" for k in self.unknowns)
        self.text = "\n".join([*declared, *(f"(assert {line})" for line in dict.fromkeys(lines))])

    def formula(self, formula: Value) -> str:
        if isinstance(formula, bool):
            return str(formula).lower()
        if isinstance(formula, Not):
            return f"(not {self.formula(formula.part)})"
        if isinstance(formula, All):
            return f"(and {' '.join(map(self.formula, formula.parts))})" if formula.parts else "true"
        if isinstance(formula, ForAll):
            self.bound += formula.unknowns
            reals = [k for k in formula.unknowns if k not in self.ring.indicators]
            axioms = All(tuple(axiom for k in reals for axiom in self.ring.axioms.get(k, ())))
            body = f"(=> {self.formula(axioms)} {self.formula(formula.body)})"
            for k in sorted(self.ring.indicators.keys() & formula.unknowns):  # z3 copes far better than with axioms
                body = f"(let ((x{k} (ite {self.formula(self.ring.indicators[k])} 1.0 0.0))) {body})"
            return f"(forall ({' '.join(f'(x{k} Real)' for k in reals)}) {body})" if reals else body
        return f"({RELATIONS[formula.op]} 0.0 {self.polynomial(formula.polynomial)})"

    def polynomial(self, p: fmpq_mpoly) -> str:
        self.terms += len(p)
        if self.terms > MOST_TERMS:
            raise LimitError("the polynomials are too large for z3")
        checked_degree(int(p.total_degree()))
        positions = used(p)
        self.unknowns += [k for k in positions if k not in self.unknowns and k not in self.bound]
        names = {k: f"(to_real x{k})" if k in self.integers else f"x{k}" for k in positions}
        terms = ([number(c), *(names[k] for k in positions for _ in range(powers[k]))] for powers, c in p.terms())
        return f"(+ 0.0 {' '.join('(* 1.0 ' + ' '.join(term) + ')' for term in terms)})"


def solve(ring: Ring, formulas: Sequence[Value], resources: int = RESOURCES) -> dict[int, Number] | str | None:
    """`UNSAT`, or values by position that may meet all the formulas, or None if z3 gave up."""
    script = _Script(ring, formulas)
    engine = "quantified" if script.bound else "simplifying" if script.integers & {*script.unknowns} else "nonlinear"
    names = {f"x{k}": k for k in script.unknowns}
    model = ask(engine, script.text, resources, tuple(names))
    return {k: model.get(name, fmpq(0)) for name, k in names.items()} if isinstance(model, Mapping) else model


def contradictory(ring: Ring, formulas: Sequence[Value], resources: int = RESOURCES) -> bool:
    return any(formula is False for formula in formulas) or solve(ring, formulas, resources) is UNSAT
