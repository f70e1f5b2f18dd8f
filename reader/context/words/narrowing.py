"""Clauses that may narrow a line to some case: "for a bipartite graph", "if the mesh is uniform".

They are known by their grammar, so the words in them may be ones that we have never met.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.reader.context.words.tone import without_neutral

_ASSUMING = r"\b(?:suppos(?:e|ing)|assum(?:e|ing)|if|when(?:ever)?|since|because|provided|as long as)"
# "For the loss" names a thing, and no case.
_THING = r" (?:th(?:e|is|at|ese)|our)\b(?![\w -]*\b(?:case|setting|regime|limit|situation)\b)"
_OPENING = (
    r"(?:^\W*|[,;:] |\b(?:and|but|now|thus|hence|so|then) )"
    rf"(?:on|at|under|without|along|(?:for|in|with|by(?! \w+ing\b)|consider|take)(?!{_THING}))"
)
_END = r"[,.;:]|\b(?:then|we|one|it)\b|$"
_CLAUSE = re.compile(rf"(?:{_ASSUMING}|{_OPENING}) (?P<words>.*?)(?={_END})", re.IGNORECASE | re.DOTALL)
# These name the laws of algebra, an object of no special kind, or a place in the text.
_GENERAL = re.compile(
    r"⟨\d+⟩|\b(?:linear\w*|bilinear\w*|cyclic\w*|associat\w+|distribut(?:iv\w+|es)|trace|transpos\w+|invers\w+|exists?|norms?"
    r"|inner|products?|sums?|factors?|sides?|sizes?|shapes?|dimensions?|compatible|appropriate|suitable|general|generic"
    r"|rectangular|same|pair|values?|choice|weights?|learning|rates?|steps?|iterations?|iterates?|times?|index|indices"
    r"|particular|fact|practice|other|hand|words|addition|turn|view|detail|example|instance|summary|short|order|notation|form"
    r"|components|coordinates|entries|cases?|equations?|section|appendix|above|below|last|previous|these|in|on|as|or)\b",
    re.IGNORECASE,
)


def clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each such clause, and those of its words that may narrow anything. In `text`, ⟨k⟩ is formula k."""
    for clause in _CLAUSE.finditer(text):
        quoted = " ".join(re.sub(r"[⟨⟦]\d+[⟩⟧]", "…", clause[0]).strip(" ,;:…").split())
        yield quoted, without_neutral(_GENERAL.sub("", clause["words"]))


def lasts(clause: str) -> bool:
    """Whether it holds for the next sentence too."""
    return not re.match(r"(\w+ )?(if|when|whenever|since|because|by)\b", clause, re.IGNORECASE)
