"""What the words before a formula say about it: that it is assumed, defined, denied or derived."""

from __future__ import annotations

import enum
import re


class Role(enum.Enum):
    PLAIN = enum.auto()
    DERIVED = enum.auto()  # "hence", "we get"
    REASON = enum.auto()  # "since", "using"
    DEFINED = enum.auto()  # "let", "where"
    ASSUMED = enum.auto()  # "suppose", "such that"
    CASE = enum.auto()  # "if", "when": assumed for one sentence
    DENIED = enum.auto()  # "it is not true that", "we ask whether"

    @property
    def sets(self) -> bool:
        """Whether it is a condition, and no claim."""
        return self in (Role.DEFINED, Role.ASSUMED, Role.CASE)


_CUES = {
    Role.DERIVED: r"then|thus|hence|so|therefore|consequently|gives?|giving|yield(s|ing)?|have|has|get|obtain\w*|finds?"
    r"|impl(y|ies|ying)|equivalent(ly)?|re-?writ\w+|rearrang\w+|becomes?|follows|simplif\w+|expand\w*|i\.e|that is"
    r"|show\w*|prove|see|conclude|arrive|leads?|reduces?|equals|same as|holds|relation|means",
    Role.REASON: r"since|because|us(e|es|ed|ing)|recall\w*|not(e|ing|ice)|observ\w+|fact|identity|know",
    Role.DEFINED: r"let(ting)?|where|with|here|defin\w+|denot\w+|put|introduc\w+|for|given(?! by)|fix|consider\w*",
    Role.ASSUMED: r"suppos\w+|assum(e|es|ed|ing)|such that|s\.t|so that|satisf\w+|subject to|set(ting)?|choos\w+|pick"
    r"|constrain\w*|condition|requir\w+|impos\w+|solv\w+|solutions? (of|to)|roots? of|equat(e|ing)|called|said to",
    Role.CASE: r"if|iff|when(ever)?|provided|in case|as long as",
}
_CUE = re.compile("|".join(rf"\b(?P<{role.name}>{words})\b" for role, words in _CUES.items()), re.IGNORECASE)
_NEARBY = re.compile("for|with|given|solutions? (of|to)|roots? of|called|set", re.IGNORECASE)
_DENIAL = re.compile(
    r"\b(not (true|hold|the case|necessarily|always|in general|generally|have|imply|mean|follow|valid|correct|write)"
    r"|false|wrong(ly)?|incorrect(ly)?|mistak\w+|erroneous(ly)?|whether|unless|tempt\w+|naive(ly)?|fails?|cannot"
    r"|n't|would|disprove|counterexample|contradict\w*|typo|misconception|fallacy|untrue|invalid|never)\b|n't\b|\?",
    re.IGNORECASE,
)
_VARIANT = re.compile(
    r"\b(similar|analog|instead|alternativ|cases?\b|whereas|modif|replac|approximat|neglect|ignor|redefin|convention"
    r"|abuse|up to|order\b|limit|vari(ant|ation)|other hand|likewise|contrast)",
    re.IGNORECASE,
)
_LOOSELY = re.compile(
    r"\b(modulo|mod|in distribution|in law|characteristic (2|two)|up to an?|on average)\b", re.IGNORECASE
)


def role_after(words: str, before: Role, display: bool) -> Role:
    """The role of a formula, from the words since the formula before it in the sentence, and that one's role."""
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
    if cues:
        role = Role[cues[-1].lastgroup or ""]
        conditional = cues[-1][0].lower() in ("have", "has", "holds") and len(cues) > 1 and cues[-2].lastgroup
        if conditional in ("CASE", "ASSUMED") and "," not in words[cues[-2].end() :]:  # "if we have"
            return Role[conditional]
        return role
    if re.fullmatch(r"\W*or\W*", words) and display:
        return before if before.sets else Role.DERIVED
    if before.sets and (re.search(r",\s*$", words) and (display or before is Role.CASE) and "and" not in words):
        return Role.PLAIN
    return before


def denies(sentence: str) -> bool:
    """Whether a sentence may quote a formula without asserting it."""
    return bool(_DENIAL.search(sentence) or _LOOSELY.search(sentence))


def varies(sentence: str) -> bool:
    """Whether a sentence may change what an earlier one set."""
    return bool(_VARIANT.search(sentence))
