"""Run this after changing an axiom or a lemma: it stores the lemmas with their proofs, and rewrites their tables.

With the names of topics, it only stores those.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

from lemmata.language.core.node import Node, conjuncts
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.convexity import SCALAR
from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.library.catalogue import TOPICS, library
from lemmata.symbolic.publish import publish

MANUAL = Path(__file__).with_name("inequalities.md")
START, END = "<!-- Written by update_library.py -->\n", "<!-- End of what it writes -->\n"


def proved_lemmas() -> list[Lemma]:
    return [lemma for name, lemma in library().items() if name not in axioms()]


def table(heading: str, lemmas: Iterable[Lemma]) -> str:
    def cell(propositions: Iterable[Node]) -> str:
        return "<br>".join(f"`{proposition!r}`" for proposition in propositions).replace("|", r"\|")

    rows = [
        f"| `{lemma.name}` | {cell(lemma.statement.given)} | {cell(conjuncts(lemma.statement.then))} |\n"
        for lemma in sorted(lemmas, key=lambda lemma: lemma.name)
        if not lemma.name.endswith(SCALAR)
    ]
    return f"\n### {heading} ({len(rows)})\n\n| name | given | then |\n|---|---|---|\n{''.join(rows)}\n"


def updated(manual: str) -> str:
    tables = table("Axioms", axioms().values()) + table("Lemmas", proved_lemmas()).lstrip()
    return manual[: manual.index(START)] + START + tables + manual[manual.index(END) :]


if __name__ == "__main__":
    gaps: list[str] = []
    for topic in sys.argv[1:] or TOPICS:
        publish(topic, lambda lemma, gap: gaps.append(f"{lemma.name}: {gap}"))
    if not sys.argv[1:]:
        MANUAL.write_text(updated(MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
    sys.exit("\n\n".join(gaps) or 0)
