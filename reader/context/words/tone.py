"""What a sentence as a whole does to its formulas: it may deny them, weaken them, or start another case."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


_DENYING = _any_of(
    r"not (true|hold|the case|necessarily|always|in general|generally|have|imply|mean|follow|valid|correct|write)"
    r"|false|wrong|incorrect|mistak|erroneous|whether|unless|tempt|naively|fails?\b|cannot|would|disprove|guess"
    r"|counterexample|typo|misconception|fallacy|untrue|invalid|never (holds|true)|believe"
    r"|(an|sign|spot the|find the) error"
    r"|\w+n't|\w*\W*\?"
)
_RETRACTING = _any_of(
    r"(this|that|it|which|the \w+) (is|are|was) (not (true|correct|right)|wrong|false|incorrect|a mistake|a typo)"
    r"|(a|the) (sign error|mistake|typo)|flips a sign"
)
_ASKING = _any_of(r"which of|true or false|prove or disprove|(spot|find) the (error|mistake)")
_WEAKENING = _any_of(
    r"modulo|mod\b|in (distribution|law)|same (law|distribution)|as distributions|characteristic (2|two)|up to\b"
    r"|on average|absorb|dropping (the )?(const|fact)|ignor|neglect|omit|proportional|row-major|element-?wise prod"
    r"|(even|odd|prime) (numbers|integers|indices|terms|values)|over (the )?(even|odd|primes)|principal value"
    r"|(only|unique) (solution|root)|for which|find all|only (if|when)|iff\b"
    r"|(equip|endow)\w* .*\b(metric|inner product|norm)"
)
_VARYING = _any_of(
    r"similar|analog|instead|alternativ|cases?\b|whereas|modif|replac|approximat|redefin|convention|abuse|order\b|limit"
    r"|vari(ant|ation)|other hand|likewise|contrast|regime|halv|doubl|rescal|flip|revers|negat|chang|switch"
    r"|ascent|opposite"
    r"|(?<!\w )(?<!, )(for|in|with|under|after) "
    r"(?!any|all|every|each|particular|fact|other|addition|turn|view|th(is|at)\b)[a-z]"
)
_TENTATIVE = _any_of(
    r"for (example|instance)|e\.g|either|contradiction|contrary|we say|is (called|said)"
    r"|without assum|not assum|only for"
)
_TURNING = _any_of(
    r"otherwise|else\b|in general|general case|case (\d|i+\b|\(|[a-z]:)"
    r"|(drop|remove|relax)\w* (the|this)\b[\w ]* assumption"
)
_BRANCHING = _any_of(r"cases?\b|if\b|when\b|loss of generality|w\.?l\.?o\.?g|contrary|contradiction")
_PART = re.compile(r"\W*\(?([a-z]|[ivx]+|\d)\) ")
# Words that neither assume anything nor limit a formula.
_NEUTRAL = _any_of(
    r"(then|thus|hence|so|therefore|we|it|one|that|this|which|and|the|an?|by|of|now|also|have|has|gets?|gives?|obtains?"
    r"|yields?|finds?|follows|holds|see|implies|for|all|any|every|let|suppose|assume|where|with|is|are|be|define|set"
    r"|note|finally|first|next|moreover|consequently|expand\w*|simplif\w+|rearrang\w+|collect\w*|terms|squares?|directly"
    r"|inequality|identity|triangle|cauchy|schwarz|young's|proof|lemma|theorem|claim|show|prove|following|ref"
    r"|convexity|smoothness|update|rule|function|points?)\b"
)


class Tone(NamedTuple):
    denying: bool  # it may quote a formula without asserting it
    weakening: bool  # its "=" may hold only up to something
    varying: bool  # it may change what an earlier sentence set
    tentative: bool  # what it assumes is an example, or one of several alternatives
    branching: bool  # it may start a case
    retracting: bool  # it may deny the sentence before
    asking: bool  # it may introduce a list of claims of which some are false
    part: bool  # it starts with "(a)"


@functools.lru_cache(maxsize=20_000)
def tone(prose: str) -> Tone:
    patterns = (_DENYING, _WEAKENING, _VARYING, _TENTATIVE, _BRANCHING, _RETRACTING, _ASKING)
    found = [bool(pattern.search(prose)) for pattern in patterns]
    return Tone._make([*found, bool(_PART.match(prose))])


def turns(words: str) -> bool:
    """Whether some words end the assumptions that came just before them."""
    return bool(_TURNING.search(words))


def without_neutral(prose: str) -> str:
    return _NEUTRAL.sub("", prose)
