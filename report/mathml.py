"""LaTeX as MathML, which browsers typeset with no script and no download."""

from __future__ import annotations

import functools
import re
import unicodedata
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

_ATTRIBUTES = {"columnalign", "fence", "form", "linethickness", "mathvariant", "stretchy", "width"}
_BREAKS = set("=≠<>≤≥∧∨⇒⇔≔+−")
_BEFORE_A_SIGN = _BREAKS | set("([{,;·")
_BOLD = str.maketrans("01", "𝟎𝟏")
_REFERENCE = re.compile("&#x([0-9A-Fa-f]{4,5});")
_DEFINING = re.compile(r"\\(def|(re)?new|Declare)")  # the converter would expand these, perhaps without end
_LONGEST = 4_000
_SHORTEST_RUN = 6  # elements between two places where a line may break


def _converted(source: str) -> Element | None:
    source = re.sub(r"\\mathrm(\{[id]\})", r"{\\text\1}", source)  # the converter would set these in italics
    try:
        return convert_to_element(source.replace(r"\;:=\;", "≔").replace(":=", "≔"))
    except Exception:  # latex2mathml's errors share no base
        return None


def is_plain_mathematics(source: str) -> bool:
    """Whether every command in a stranger's formula is one that the converter typesets."""
    if len(source) > _LONGEST or _DEFINING.search(source) or (root := _converted(source)) is None:
        return False
    return bool(len(root)) and not any(re.search(r"\\[a-zA-Z@]", element.text or "") for element in root.iter())


def mathml_or_source(source: str, written: str) -> Markup:
    """A paper's formula, or else what its author typed."""
    return mathml(source) if is_plain_mathematics(source) else Markup("<code>{}</code>").format(written)


@functools.lru_cache(maxsize=4096)
def mathml(source: str) -> Markup:
    """One formula, in pieces between which the line may break. What cannot be typeset is shown as its source."""
    if (root := _converted(source)) is None:
        return Markup("<code>{}</code>").format(source)
    # The library writes its tree out unescaped, so we write it out ourselves.
    for element in root.iter():
        element.text = element.text and _REFERENCE.sub(lambda match: chr(int(match[1], 16)), element.text)
        element.attrib = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    for element in reversed(list(root.iter())):
        _refine(element)
    pieces = [Element("math", displaystyle="true")]
    for element in root[0]:
        breakable = element.tag == "mo" and element.text in _BREAKS and element.get("form") != "prefix"
        if breakable and len(list(pieces[-1].iter())) > _SHORTEST_RUN:
            element.set("form", "infix")
            pieces.append(Element("math", displaystyle="true"))
        pieces[-1].append(element)
    written = "<wbr>".join(tostring(piece, encoding="unicode", short_empty_elements=False) for piece in pieces)
    return Markup(f'<span class="formula">{written}</span>')


def _refine(element: Element) -> None:
    """Say what TeX would infer, and a browser does not."""
    text, children = element.text or "", list(element)
    if element.tag == "mo" and text.isalpha():
        element.attrib |= (
            {"lspace": "0.2em", "rspace": "0.2em"} if text == "mod" else {"lspace": "0", "rspace": "0.1em"}
        )
    elif element.tag == "mo" and text in "|‖/⊤∘*′":
        element.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"} | element.attrib
    elif text == "∞":
        element.tag = "mi"
    elif text in (":", "≔", "~") and element.tag == "mi":
        element.tag, element.text = "mo", text.replace("~", "∼")
    elif len(text) == 1 and "Α" <= text <= "ϵ" and (variant := element.get("mathvariant", "")).startswith("bold"):
        element.text = _bold_greek(italic=variant != "bold" and text.islower()).get(text, text)
    elif element.tag == "mi" and len(text) == 1 and "Γ" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "msub" and children[0].text in ("max", "min", "lim"):
        element.tag = "munder"
    elif element.tag == "mn" and element.get("mathvariant") == "bold":
        element.text = text.translate(_BOLD)
    elif element.tag == "mrow" and children[1:] and all(c.tag == "mi" and c.get("mathvariant") for c in children):
        word = "".join(child.text or "" for child in children)
        element.tag, element.text, element.attrib, element[:] = "mi", word, children[0].attrib, []
    elif element.tag in ("mrow", "mtd"):
        for before, child in zip([None, *children], children, strict=False):
            if child.text == "−" and (before is None or (before.tag == "mo" and before.text in _BEFORE_A_SIGN)):
                child.set("form", "prefix")
        _group_matrices(element)


@functools.cache
def _bold_greek(*, italic: bool) -> dict[str, str]:
    """Chromium ignores `mathvariant`, and needs Unicode's bold letters."""
    first = ord("𝜜" if italic else "𝚨")
    letters = map(chr, range(first, first + 58))
    return {chr(int(unicodedata.decomposition(bold).split()[1], 16)): bold for bold in letters}


def _group_matrices(row: Element) -> None:
    """Brackets grow to the tallest thing in their row, so each matrix gets a row of its own."""
    for k in reversed(range(len(row) - 2)):
        if [child.tag for child in row[k : k + 3]] == ["mo", "mtable", "mo"] and len(row) > 3:
            group = Element("mrow")
            group.extend(row[k : k + 3])
            row[k : k + 3] = [group]
