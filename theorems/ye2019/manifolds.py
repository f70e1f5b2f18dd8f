"""Section 3.1: embeddings of manifolds."""

from __future__ import annotations

import lemmata as lm
from lemmata.theorems.ye2019.notation import ye

theorem_1 = lm.Cited(
    "ye2019/theorem-1",
    title="A feature map into more than twice the dimension is near an embedding",
    source=ye("Theorem 1, after Shen 2018 and Whitney 1936"),
    label="thm:1",
    note="It needs h to be continuous, and the embedding to be chosen for each ε.",
)

theorem_2 = lm.Cited(
    "ye2019/theorem-2",
    title="A map of manifolds factors through an embedding",
    source=ye("Theorem 2, after Shen 2018"),
    label="thm:2",
    note="The statement about quotient maps needs Z = h(X).",
)

eps, s, t = lm.Real("epsilon"), lm.Real("s"), lm.Real("t")
corners = [lm.constant(corner) for corner in ([-1, -1, eps], [1, 1, eps], [1, -1, 0], [-1, 1, 0])]


def side(k: int, at: lm.Expr) -> lm.Expr:
    return (1 - at) * corners[k % 4] + at * corners[(k + 1) % 4]


figure_eight = lm.Theorem(
    "ye2019/theorem-1/figure-eight",
    title="Any small lift into three dimensions uncrosses a figure of eight",
    source=ye("an instance of Theorem 1"),
    label="thm:1",
    printed=False,
    note="An instance, not the theorem: opposite sides of the lifted polygon never meet, and neighbours meet only at "
    "their corner. At ε = 0 the first and third sides cross.",
    given=[eps > 0, s >= 0, s <= 1, t >= 0, t <= 1],
    then=[
        *(side(k, s) != side(k + 2, t) for k in range(2)),
        *(lm.implies(side(k, s) == side(k + 1, t), (s == 1) & (t == 0)) for k in range(4)),
    ],
)
