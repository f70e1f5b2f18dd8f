"""The text that claims are taken from. It only describes, and no engine reads it."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from lemmata.language.core.errors import SpecError


@dataclass(frozen=True)
class Source:
    """A paper. A report gathers the claims whose `source` is `paper.at("Lemma 2")` under its title."""

    cite: str  # such as "Smith 2024"
    _: KW_ONLY
    title: str = ""
    caveat: str = ""  # about the version that was audited

    def __post_init__(self) -> None:
        if not all(isinstance(words, str) for words in vars(self).values()) or not self.cite.strip():
            raise SpecError('Source takes words, as in lm.Source("Smith 2024", title="On sums", caveat="Version 1.")')

    def at(self, place: str) -> str:
        """A claim's `source`: the citation and a place in the paper."""
        words = Place(f"{self.cite}, {place}")
        words.paper = self
        return words


class Place(str):
    paper: Source
