"""What the words before a formula say about it: that it is assumed, defined, denied or derived."""

from __future__ import annotations

import enum
import functools
import re


class Role(enum.Enum):
    PLAIN = enum.auto()
    DERIVED = enum.auto()  # "hence", "we get"
    STATED = enum.auto()  # "its trace is", or a main clause: a claim, unless it names something
    REASON = enum.auto()  # "since", "using"
    DEFINED = enum.auto()  # "let", "where"
    RANGING = enum.auto()  # "for all": it defines, up to the comma before the claim
    CLAIMED = enum.auto()  # "we claim that": what follows is its proof
    ASSUMED = enum.auto()  # "suppose", "such that"
    CASE = enum.auto()  # "if", "when": assumed for one sentence
    DENIED = enum.auto()  # "it is not true that", "we ask whether"

    @property
    def sets(self) -> bool:
        """Whether it is a condition, and no claim."""
        return self in (Role.DEFINED, Role.RANGING, Role.ASSUMED, Role.CASE)

    @property
    def settled(self) -> Role:
        return Role.DEFINED if self is Role.RANGING else self


_CUES = {
    Role.DERIVED: r"then|thus|hence|so|therefore|consequently|gives?|giving|yield(s|ing)?"
    r"|have|(one|it) has|get|obtain\w*|finds?"
    r"|impl(y|ies|ying)|equivalent(ly)?|re-?writ\w+|rearrang\w+|becomes?|follows|simplif\w+|expand\w*|i\.e|that is"
    r"|show\w*|prove|see|conclude|arrive|leads?|reduces?|equals|same as|holds|relation|means"
    r"|subtracting|adding|multiplying|dividing|substitut\w+|plugging|combining|applying",
    Role.REASON: r"since|because|us(e|es|ed|ing)|recall\w*|not(e|ing|ice)|observ\w+|fact|identity|know",
    Role.DEFINED: r"let(ting)?|where|with|here|defin\w+|denot\w+|put|introduc\w+|fix|consider\w*",
    Role.RANGING: r"for|given(?! by)",
    Role.CLAIMED: r"claims?|conjecture\w*|(want|need|wish|remains|suffices|enough) to (show|prove)|will (show|prove)",
    Role.ASSUMED: r"suppos\w+|assum(e|es|ed|ing)|such that|s\.t|so that|satisf\w+|subject to|set(ting)?|choos\w+|pick"
    r"|constrain\w*|condition|requir\w+|impos\w+|solv\w+|solutions? (of|to)|roots? of|equat(e|ing)|called|said to",
    Role.CASE: r"if|iff|when(ever)?|provided|in case|as long as",
}
_CUE = re.compile("|".join(rf"\b(?P<{role.name}>{words})\b" for role, words in _CUES.items()), re.IGNORECASE)
_NAMING = re.compile(r"\b(defined|known|such|long) as\W*$")
_NEARBY = re.compile("for|with|given|solutions? (of|to)|roots? of|called|set", re.IGNORECASE)


def concludes(sentence: str) -> bool:
    """Whether the start of a theorem's sentence leads to its conclusion, as "then the iterates satisfy" does."""
    verb = re.search(r"(?<!that )(?<!which )(?<!must )(?<!to )\bsatisf(y|ies)\b(?: the \w+)?\W*$", sentence)
    cues = re.findall(r"\b(then|let|suppose|assume|if|where|such that|choose|define)\b", sentence.lower())
    return bool(verb) and cues[-1:] in ([], ["then"])


def _is_set(cue: re.Match[str]) -> bool:
    return Role[cue.lastgroup or ""].sets


@functools.lru_cache(maxsize=20_000)
def role_after(words: str, before: Role, display: bool, last: bool = False) -> Role:
    """The role of a formula, from the words since the formula before it in the sentence, and that one's role.

    It is `last` if no comma follows it.
    """
    if display and (ended := list(re.finditer(r"(?<!\.\w)\. ?$|(^|[a-z]{3})\. (?=[A-Z])", words))):
        words, before = words[ended[-1].end() :], Role.PLAIN
    if re.search(r"\bequality (holds |holding )?(if|iff|only|when|for|at)\b", words):
        return Role.DENIED
    cues = list(_CUE.finditer(words))
    # A word such as "for" or "solution to" governs only what follows it closely.
    while cues and _NEARBY.fullmatch(cues[-1][0]) and len(words[cues[-1].end() :].split()) > (0 if display else 5):
        before = Role.PLAIN if display else before
        cues.pop()
    if cues and re.fullmatch("satisf(y|ies)", cues[-1][0]) and len(cues) == 1 and not before.sets:
        return Role.ASSUMED if re.search(r"\b(that|which|must|to) satisf", words) else Role.PLAIN
    if (
        re.search(r"\b(is|are|reads|as)\W*$", words)
        and not _NAMING.search(words)
        and (not cues or not _is_set(cues[-1]))
    ):
        return Role.DERIVED if cues and cues[-1].lastgroup == "DERIVED" else Role.STATED
    if cues and Role[cues[-1].lastgroup or ""].sets and re.search(r"\w.*,\s*$", words[cues[-1].end() :]):
        return Role.STATED  # its clause has ended, as in "when the inverses exist, ..."
    if cues and cues[-1][0] == "so that" and not before.sets and not any(map(_is_set, cues[:-1])):
        return Role.DERIVED
    if cues:
        role = Role[cues[-1].lastgroup or ""]
        conditional = cues[-1][0].lower() in ("have", "one has", "holds") and len(cues) > 1 and cues[-2].lastgroup
        if conditional in ("CASE", "ASSUMED") and "," not in words[cues[-2].end() :]:  # "if we have"
            return Role[conditional]
        return role
    if re.fullmatch(r"\W*or\W*", words) and display:
        return before if before.sets else Role.DERIVED
    main_clause = display or before is Role.CASE or (before is Role.RANGING and last)
    after_clause = re.search(r",\s*$", words) and "and" not in words
    return (
        Role.STATED
        if after_clause and (main_clause if before.sets else display and before is not Role.DERIVED)
        else before
    )
