"""LaTeX as MathML, which browsers typeset with no script and no download."""

from __future__ import annotations

import functools
import re
import unicodedata
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from lemmata.report.card.breaks import BETWEEN, allow_breaks
from lemmata.report.card.marks import differing

_ATTRIBUTES = {"columnalign", "fence", "form", "linethickness", "mathvariant", "stretchy", "width"}
_BEFORE_A_SIGN = BETWEEN | set("([{,;·")
_REFERENCE = re.compile("&#x([0-9A-Fa-f]{4,5});")
_DEFINING = re.compile(r"\\(def|(re)?new|Declare)")  # the converter would expand these, perhaps without end
_LONGEST = 4_000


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
def mathml(source: str, other: str = "") -> Markup:
    """One formula, which carries its LaTeX. What cannot be typeset is shown as its source.

    What `other`, the same formula before or after a change, lacks is marked.
    """
    if (row := _refined(source)) is None:
        return Markup("<code>{}</code>").format(source)
    if other and (other_row := _refined(other)) is not None:
        own, others = ([leaf for leaf in each.iter() if leaf.text] for each in (row, other_row))
        for k in differing([leaf.text or "" for leaf in own], [leaf.text or "" for leaf in others]):
            own[k].set("class", "changed")
    math = Element("math", {"displaystyle": "true"} | ({"class": "long"} if allow_breaks(row) else {}))
    semantics = SubElement(math, "semantics")
    semantics.append(row)
    SubElement(semantics, "annotation", encoding="application/x-tex").text = source
    # The library writes its tree out unescaped, so we write it out ourselves.
    return Markup(tostring(math, encoding="unicode", short_empty_elements=False))


def _refined(source: str) -> Element | None:
    if (root := _converted(source)) is None:
        return None
    for element in root.iter():
        element.text = element.text and _REFERENCE.sub(lambda match: chr(int(match[1], 16)), element.text)
        element.attrib = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    for element in reversed(list(root.iter())):
        _refine(element)
    return root[0] if len(root) else Element("mrow")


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
    elif element.tag in ("mi", "mn") and (variant := element.get("mathvariant", "")).startswith("bold"):
        slanted = variant != "bold" and not "Α" <= text <= "Ω"
        element.text = text.translate(_bold(italic=slanted))
    elif element.tag == "mi" and len(text) == 1 and "Γ" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "msub" and children[0].text in ("max", "min", "lim"):
        element.tag = "munder"
    elif element.tag == "mrow" and children[1:] and all(c.tag == "mi" and c.get("mathvariant") for c in children):
        word = "".join(child.text or "" for child in children)
        element.tag, element.text, element.attrib, element[:] = "mi", word, children[0].attrib, []
    elif element.tag in ("mrow", "mtd"):
        for before, child in zip([None, *children], children, strict=False):
            if child.text == "−" and (before is None or (before.tag == "mo" and before.text in _BEFORE_A_SIGN)):
                child.set("form", "prefix")
        _group_matrices(element)


@functools.cache
def _bold(*, italic: bool) -> dict[int, int]:
    """Chromium ignores `mathvariant`, and needs Unicode's bold letters and digits."""
    starts = zip("𝑨𝜜𝟎" if italic else "𝐀𝚨𝟎", (52, 58, 10), strict=True)
    codes = (code for first, count in starts for code in range(ord(first), ord(first) + count))
    return {int(unicodedata.decomposition(chr(code)).split()[1], 16): code for code in codes}


def _group_matrices(row: Element) -> None:
    """Brackets grow to the tallest thing in their row, so each matrix gets a row of its own."""
    for k in reversed(range(len(row) - 2)):
        if [child.tag for child in row[k : k + 3]] == ["mo", "mtable", "mo"] and len(row) > 3:
            group = Element("mrow")
            group.extend(row[k : k + 3])
            row[k : k + 3] = [group]
