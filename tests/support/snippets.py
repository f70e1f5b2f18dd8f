"""Reads a snippet, and says what became of each relation in it."""

import lemmata as lm
from lemmata.reader.paper import read
from lemmata.reader.source.load import read_snippet


def relations(text):
    return read(read_snippet(text)).relations


def links(text):
    return [relation.link for relation in relations(text) if relation.link]


def outcome(relation):
    """One of "error", "holds", "if" (a hypothesis would settle it) and "doubt", or else the relation's kind."""
    if not relation.link:
        return relation.kind
    result = lm.check(relation.link)
    if result.verdict in ("refuted", "ill-formed"):
        return "error"
    return "holds" if result.verdict.holds else "if" if result.holds_if else "doubt"


def outcomes(text):
    return [outcome(relation) for relation in relations(text)]
