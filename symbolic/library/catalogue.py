"""The axioms and the stored lemmas, with their triggers. A lemma is built only when a goal has the terms for it."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lemmata.language.core.expr import Expr, Prop, value
from lemmata.language.core.flat import dump, load
from lemmata.language.core.node import Node, Op, conjuncts, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.lemma import Lemma, Trigger
from lemmata.symbolic.kernel.library import entries, names_in, stored_statement
from lemmata.symbolic.library.matcher import Head, head, normal, operands

# The modules of `topics/`. A lemma's proof may use those before it.
TOPICS = (
    "scalars", "vectors", "sums", "series", "frames", "spectra", "extremes", "ranks", "singular_values", "definite",
    "determinants", "matrices", "norms", "operators", "perturbations", "columns", "functions", "analysis",
)  # fmt: skip
_ARITHMETIC = (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.NEG, Op.EQ, Op.LE, Op.LT, Op.NOT, Op.AND, Op.OR)


class Library(Mapping[str, Lemma]):
    """Axioms and lemmas by name."""

    def __init__(self, names: Iterable[str]) -> None:
        self.heads = {name: _heads(name) for name in names}
        self.names_for: dict[frozenset[Head], list[str]] = {}
        for name, triggers in self.heads.items():
            for heads in triggers:
                self.names_for.setdefault(frozenset(heads), []).append(name)

    def __getitem__(self, name: str) -> Lemma:
        if name not in self.heads:
            raise KeyError(name)
        return lemma_named(name)

    def __contains__(self, name: object) -> bool:
        return name in self.heads

    def __iter__(self) -> Iterator[str]:
        return iter(self.heads)

    def __len__(self) -> int:
        return len(self.heads)

    def among(self, heads: Iterable[Head]) -> list[Lemma]:
        """Those with a trigger whose patterns all have one of these outermost operations."""
        found = {name for needed in filter({*heads}.issuperset, self.names_for) for name in self.names_for[needed]}
        return [self[name] for name in filter(found.__contains__, self.heads)]


@functools.cache
def library() -> Library:
    stored = (name for topic in TOPICS for name, entry in entries().items() if entry["topic"] == topic)
    return Library([*axioms(), *stored])


def _heads(name: str) -> list[list[Head]]:
    if name in axioms():
        return [[*map(head, trigger.patterns)] for trigger in lemma_named(name).triggers or ()]
    return [[(Op(op), key) for op, key in trigger["heads"]] for trigger in entries()[name]["triggers"]]


@functools.cache
def lemma_named(name: str) -> Lemma:
    if name in axioms():
        return replace(axioms()[name], triggers=triggers_of(axioms()[name]))
    entry, statement = entries()[name], stored_statement(name)
    terms = load(entry["terms"])

    def term(k: int | None) -> Expr | None:
        return None if k is None else Expr(terms[k])

    triggers = [
        Trigger(
            tuple(terms[k] for k in each["patterns"]),
            each["claim"],
            term(each["product"]),
            term(each["constant"]),
            {Expr(terms[x]): Expr(terms[k]) for x, k in each["values"]},
        )
        for each in entry["triggers"]
    ]
    pair = (Expr(terms[entry["pair"][0]]), Expr(terms[entry["pair"][1]])) if entry["pair"] else None
    options = {"triggers": triggers, "chains": entry["chains"], "late": entry["late"], "pair": pair}
    return Lemma(name, Prop(statement.then), given=[*map(Prop, statement.given)], **options)


def entry_for(lemma: Lemma, topic: str, proofs: Sequence[Step]) -> dict[str, Any]:
    """What is stored of a lemma, beside its proofs."""
    terms: dict[Node, int] = {}

    def row(term: Any) -> int | None:
        return None if term is None else terms.setdefault(term if isinstance(term, Node) else value(term), len(terms))

    triggers = [
        {
            "heads": [[*map(str, head(pattern))] for pattern in each.patterns],
            "patterns": [*map(row, each.patterns)],
            "claim": each.claim,
            "product": row(each.product),
            "constant": row(each.constant),
            "values": [[row(x), row(term)] for x, term in each.values.items()],
        }
        for each in triggers_of(lemma)
    ]
    pair, statement = [*map(row, lemma.pair or ())], dump([*lemma.statement.given, lemma.statement.then])
    steering = {"triggers": triggers, "chains": lemma.chains, "late": lemma.late, "pair": pair, "terms": dump([*terms])}
    return {"topic": topic, "uses": names_in(proofs), "statement": statement, **steering}


def triggers_of(lemma: Lemma) -> Sequence[Trigger]:
    return default_triggers(lemma.statement) if lemma.triggers is None else lemma.triggers


def default_triggers(statement: Statement) -> list[Trigger]:
    """The first term of the conclusion that has all of its variables, or else all of its terms together.

    A property such as `psd(S)`, or a bound by a variable such as `lambda_max(S) <= c`, waits to be the claim.
    """
    if statement.has_functions or statement.laws:  # their own tactics choose the terms
        return []
    first = normal(conjuncts(statement.then)[0])
    if first.key or (first.op in (Op.LE, Op.LT) and any(side.op is Op.VAR and not side.shape for side in first.args)):
        return [Trigger((first,), claim=True)]
    if first.op is Op.EQ and first.args[0].shape:
        return [Trigger(first.args[:1])]
    outer = walk([first], lambda node: operands(node) if _is_arithmetic(node) else ())
    terms = [node for node in outer if not (_is_arithmetic(node) or node.static or node.op is Op.VAR)]
    terms = [*dict.fromkeys(norm(Expr(x.args[1])).node if x.key == "norm_power" else x for x in terms)]
    variables = {node for node in walk([first]) if node.op is Op.VAR}
    return [Trigger(next(((term,) for term in terms if variables.issubset(walk([term]))), tuple(terms)))]


def _is_arithmetic(node: Node) -> bool:
    return node.op in _ARITHMETIC or node.key in ("abs", "sqrt")
