"""A paper as the reader would hand it over, with one link of each kind."""

import lemmata as lm
from lemmata.reader.claims import Cue, Edit, Link, Paper, Relation, Rescue
from lemmata.reader.source.document import Location, Note

n, m = lm.sizes("n m")
A, B, U = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Matrix("U", n, m)
x, y, gradient = lm.Vector("x", n), lm.Vector("y", n), lm.Vector(r"\nabla f(x)", n)
eta = lm.Real(r"\eta")
FILE = "sections/proof.tex"
UNKNOWN = r"the meaning of $\nabla f(x)$ is unknown"


def at(line):
    return Location(FILE, line, line)


def statement(then, *given):
    return lm.Theorem("any", given=given, then=then).cases[0].statement


def link(line, written, then, **rest):
    return Link(f"{FILE}:{line}", then=then, location=at(line), line=line, written=written, **rest)


def swap(line, text, then):
    return Edit(text, at(line), r"  (AB)^\top = A^\top B^\top", r"  (AB)^\top = B^\top A^\top", statement(then))


def links(shift=0):
    square = Cue(r"$A, B \in \mathbb{R}^{n \times n}$", at(3 + shift))
    slip, form = (A @ B).T == A.T @ B.T, x @ A @ y == y @ A @ x
    return {
        "true": link(10 + shift, r"(A+B)^\top = A^\top + B^\top", (A + B).T == A.T + B.T, context=(square,)),
        "doubt": link(
            12 + shift,
            r"\eta \nabla f(x)^\top x \ge 0",
            eta * (gradient @ x) >= 0,
            given=[eta > 0],
            partial=UNKNOWN,
            context=(Cue(r"$\eta > 0$", Location("main.tex", 7, 7)),),
        ),
        "rescued": link(
            14 + shift,
            r"x^\top A y = y^\top A x",
            form,
            context=(square,),
            rescues=(
                Rescue("A is invertible", statement(form, lm.invertible(A))),
                Rescue("A is symmetric", statement(form, lm.symmetric(A))),
                Rescue("A is absurd", statement(form, lm.trace(A) > lm.trace(A))),
            ),
        ),
        "slip": link(
            16 + shift,
            r"(AB)^\top = A^\top B^\top",
            slip,
            context=(square,),
            edits=(
                swap(16 + shift, "drop `^\\top`", A @ B == A.T @ B.T),
                swap(16 + shift, "swap the factors", (A @ B).T == B.T @ A.T),
            ),
        ),
        "misfit": link(18 + shift, "UU = U", U @ U == U),
        "never fits": link(20 + shift, "x + A = A", x + A == A),
        "undefined": link(22 + shift, "AA^{-1} = I", A @ lm.inv(A) == lm.eye(n)),
        "vacuous": link(24 + shift, r"\eta = 1", eta == 1, given=[eta > 0, eta < 0]),
    }


def paper(chosen=None, folder=None, title="A short paper"):
    chosen = links().values() if chosen is None else chosen
    relations = [Relation("definition", at(5), "C := AB", "C := AB")]
    relations += [Relation("link", each.location, each.written, each.written, each) for each in chosen]
    relations += [
        Relation("unread", at(line), r"\mine{x} = 1", r"\mine{x} = 1", reason="an unknown command", detail=r"\mine")
        for line in (30, 31)
    ]
    notes = (Note(Location("main.tex", 9, 9), "missing.tex was not found"),)
    return Paper("main.tex", title, tuple(relations), notes, ("main.tex", FILE), folder)
