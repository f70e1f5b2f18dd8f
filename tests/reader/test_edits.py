"""A repair is the author's own LaTeX with one change, and what it gives holds."""

import pytest
from snippets import links, outcomes

import lemmata as lm

MACROS = (
    r"\newcommand{\T}{^\mathsf{T}} \newcommand{\m}[1]{\mathbf{#1}} \newcommand{\sq}[1]{\left\| #1 \right\|^2}" + "\n"
)


@pytest.mark.parametrize(
    ("wrong", "mended"),
    [
        (r"\sq{\m x - \m y} = \sq{\m x} + 2 \m x\T \m y + \sq{\m y}", r"\sq{\m x} - 2 \m x\T \m y"),
        (r"\sq{\m x} - 2 \m x\T \m y + \sq{\m y} = \sq{\m x + \m y}", r"\sq{\m x - \m y}"),
        (r"(a + b)^2 = a^2 + ab + b^2", "a^2 + 2 ab + b^2"),
        (r"(a + b)^2 = a^2 + 3ab + b^2", "a^2 + 2ab + b^2"),
        (r"\eta (\eta a + b) = \eta a + \eta b", r"= \eta^2 a"),
        (r"(\m{A} \m{B})^{-1} = \m{A}^{-1} \m{B}^{-1}", r"= \m{B}^{-1} \m{A}^{-1}"),
        (r"(\m{A} \m{x})\T \m{y} = \m{x} \m{A}\T \m{y}", r"= \m{x}\T \m{A}\T"),
        (r"(I - F) \sum_{j=0}^n F^j = I - F^n", "I - F^{n+1}"),
        (r"\frac x{24} + \frac x{24} = \frac x6", r"= \frac x{12}"),
        (r"2^n + 2^n = 2^n", r"= 2^{n+1}"),
        (r"(a - b) (-c) = -ac - bc", "-ac + bc"),
    ],
)
def test_the_repair(wrong, mended):
    [link] = links(rf"{MACROS}\[ {wrong} \]")
    edit = link.edits[0]
    assert (edit.before, edit.location.first) == (rf"\[ {wrong} \]", 2)
    assert mended in edit.after
    assert [outcomes(MACROS + each.after) for each in link.edits] == [["holds"]] * len(link.edits)


def test_a_wrong_fraction_is_removed_and_the_other_edits_keep_their_positions():
    [link] = links(r"\[ (p + q)^2 = p^2 + 2pq + \frac{1}{2} q^2 \]")
    assert [edit.text for edit in link.edits[:2]] == ["replace `1` by `2`", "replace `2` by `1`"]
    assert [(edit.position, edit.text) for edit in lm.check(link).edits] == [(2, r"remove `\frac{1}{2}`")]
