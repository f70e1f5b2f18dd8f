"""A `Document` as short strings, to compare with what a test expects."""

from lemmata.reader.source.document import Directive, Formula, Reference
from lemmata.reader.source.load import read_snippet


def paper(body, preamble=""):
    """The body starts on line 2, unless the preamble has several lines."""
    return read_snippet(f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n")


def formulas(document):
    return [part for sentence in document.sentences for part in sentence.parts if isinstance(part, Formula)]


def spelled(formula):
    return "".join(token.text for token in formula.tokens if token.text != " ")


def sound(document):
    """The formulas without damage."""
    return [spelled(formula) for formula in formulas(document) if not formula.damage]


def shown(part):
    match part:
        case Formula():
            return f"[[{spelled(part)}]]" if part.environment else f"${spelled(part)}$"
        case Reference():
            return f"<{part.label}>"
        case Directive():
            return f"<{part.kind}{''.join(map(shown, part.parts))}>"
    return part


def sentences(document):
    return ["".join(map(shown, sentence.parts)) for sentence in document.sentences]


def blocks_at(document, words):
    """The blocks around the first sentence that holds these words."""
    return next(
        each.blocks for each, text in zip(document.sentences, sentences(document), strict=True) if words in text
    )


def notes(document):
    return [(note.location.first, note.text) for note in document.notes]
