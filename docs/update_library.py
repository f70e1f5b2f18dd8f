"""Run this after changing an axiom or a lemma: it stores the lemmas' proofs, and rewrites the manual's tables."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

from lemmata.language.core.node import Node, conjuncts
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.convexity import SCALAR
from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.library.catalogue import PROOFS, library
from lemmata.symbolic.prove import proofs_of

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
    if missing := [lemma.name for lemma in proved_lemmas() if not all(proofs_of(lemma))]:
        sys.exit(f"No proof was found of {', '.join(missing)}. Check the statement, or give it `steps`.")
    lines = [f"{json.dumps(x.name)}: {json.dumps(proofs_of(x), separators=(',', ':'))}" for x in proved_lemmas()]
    PROOFS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    MANUAL.write_text(updated(MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
