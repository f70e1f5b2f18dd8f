"""The pictures in the HTML report. They are laid out here, and drawn by the templates."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lemmata.audit.results import FAILING, Result, SizeRecord, Violation, corrected_by, is_printed
from lemmata.language.core.node import Node, Op
from lemmata.report import wording
from lemmata.report.card.related import Related, failing, holding
from lemmata.report.outline import needed
from lemmata.report.values import difference, entry, shape_of
from lemmata.symbolic.kernel.evaluate.complexes import is_complex

MOST_CELLS = 4_096  # of a heat map
MOST_TICKS = 24  # on an axis of the map of sizes
MOST_LAYERS = 60  # in a drawing of a network
_DOWN = "m-4 -6l4 6l4 -6"  # an arrowhead
# Where several choices of sizes share a cell, the first of these wins.
OUTCOMES = ("refuted", "ill-formed", "undefined", "vacuous", "proved", "tested", "unmet")


class Cell(NamedTuple):
    kind: str = ""  # a CSS class
    tip: str = ""
    strength: float = 1.0


class Grid(NamedTuple):
    columns: Sequence[object]
    rows: Sequence[tuple[object, Sequence[Cell]]]
    across: str = ""
    down: str = ""
    ordered: bool = True  # its two colours say which side is higher


def heat_map(violation: Violation | None) -> Grid | None:
    """Where two vectors or matrices break their relation. The stronger the colour, the further apart they are."""
    if violation is None or not violation.entries:
        return None
    shape = shape_of(violation.left) or shape_of(violation.right)
    if len(shape) > 2 or math.prod(shape) > MOST_CELLS:
        return None
    gaps = {at: difference(entry(violation.left, at), entry(violation.right, at)) for at in violation.entries}
    ordered = not is_complex([violation.left, violation.right])
    widest = max(abs(gap) for gap in gaps.values()) or 1

    def cell(at: tuple[int, ...]) -> Cell:
        if at not in gaps:
            return Cell()
        tip = f"{list(at)} would need {needed(violation, at).text}"
        kind = "below" if ordered and gaps[at] < 0 else "above"
        return Cell(kind, tip, round(0.35 + 0.65 * float(abs(gaps[at]) / widest), 2))

    rows = [(i,) for i in range(shape[0])] if shape[1:] else [()]
    body = [(i[0] if i else "", [cell((*i, j)) for j in range(shape[-1])]) for i in rows]
    return Grid(range(shape[-1]), body, ordered=ordered)


class SizeMap(NamedTuple):
    grid: Grid | None  # over the two sizes that vary most
    folded: Sequence[str]  # the other sizes
    lines: Sequence[tuple[str, str]]  # for each outcome, how it was reached


def size_map(records: Sequence[SizeRecord]) -> SizeMap | None:
    if not records:
        return None
    places = [
        {**record.at, **{f"{name} (case)": str(value) for name, value in record.case.items()}} for record in records
    ]
    ticks: dict[str, set[Any]] = defaultdict(set)
    for name, value in (item for place in places for item in place.items()):
        ticks[name].add(value)
    names = sorted(ticks, key=lambda name: -len(ticks[name]))
    lines = [(outcome, _how(found)) for outcome in OUTCOMES if (found := [r for r in records if r.outcome == outcome])]
    if len(records) == 1 or not any(r.at for r in records) or any(r.outcome == "proved" and not r.at for r in records):
        return SizeMap(None, (), lines)

    across, down, *_ = *names, ""
    cells: dict[tuple[Any, Any], list[SizeRecord]] = defaultdict(list)
    for place, record in zip(places, records, strict=True):
        cells[place.get(down, "any" * bool(down)), place.get(across, "any")].append(record)
    merged = {at: _size_cell(group) for at, group in cells.items()}
    rows, columns = (_axis({at[k]: cell for at, cell in _weakest_first(merged)}) for k in (0, 1))
    body = [(row, [merged.get((row, column), Cell("none")) for column in columns]) for row in rows]
    return SizeMap(Grid(columns, body, across, down), names[2:], lines)


def _weakest_first(cells: dict[tuple[Any, Any], Cell]) -> list[tuple[tuple[Any, Any], Cell]]:
    return sorted(cells.items(), key=lambda item: -OUTCOMES.index(item[1].kind))


def _axis(ticks: dict[Any, Cell]) -> list[Any]:
    """If there are too many ticks, those with a fault or a proof stay, and the largest, and then the smallest."""
    ordered = sorted(ticks, key=lambda tick: (isinstance(tick, str), len(str(tick)), str(tick)))
    kept = sorted(ordered, key=lambda tick: ticks[tick].kind in ("tested", "unmet") and tick != ordered[-1])
    return [tick for tick in ordered if tick in kept[:MOST_TICKS]]


def _size_cell(records: Sequence[SizeRecord]) -> Cell:
    first = min(records, key=lambda record: OUTCOMES.index(record.outcome))
    others = f", and {len(records) - 1} more" if records[1:] else ""
    return Cell(first.outcome, f"{first.outcome} at {wording.assignment({**first.case, **first.at})}{others}")


def _how(records: Sequence[SizeRecord]) -> str:
    if not any(record.at for record in records):
        where = "at every size"
    else:
        where = (
            f"at {wording.assignment(records[0].at)}" if len(records) == 1 else f"at {len(records)} choices of sizes"
        )
    if records[0].outcome not in ("proved", "tested"):
        return where
    samples = sum(record.samples for record in records if not record.trivial)
    methods = dict.fromkeys(method for record in records for method in record.method.split(", ") if method)
    return (
        where
        + f", on {wording.counted(samples, 'sample')}" * bool(samples)
        + f" ({', '.join(methods)})" * bool(methods)
    )


class Box(NamedTuple):
    id: str
    label: str
    verdict: str  # empty if the claim is not in the report
    state: str  # the same in words
    x: int
    y: int
    width: int


class Diagram(NamedTuple):
    boxes: Sequence[Box]
    arrows: Sequence[tuple[Box, Box, bool]]  # and whether it leads to a correction
    width: int
    height: int


def _state(result: Result, related: Related) -> str:
    if result.verdict in FAILING and is_printed(result.claim):
        return f"{failing(result.verdict)} as printed"
    corrects = result.verdict.holds and any(id in related.results for id in corrected_by(result.claim))
    return f"{holding(result.verdict)} as corrected" if corrects else result.verdict.value


def dependencies(results: Sequence[Result], related: Related) -> list[Diagram]:
    """One diagram for each group of claims that `uses` connects. A claim stands to the right of what it uses.

    A correction that is used stands to the right of what it corrects, so that a path leads on from the printed claim.
    """
    edges = [(used.id, result.id) for result in results for used in result.claim.uses]
    if not edges:
        return []
    import networkx as nx

    involved = dict.fromkeys(id for edge in edges for id in edge)
    used = {tail for tail, _ in edges}
    mends = [(id, r.id) for r in results for id in corrected_by(r.claim) if r.id in used or id in involved]
    graph: nx.DiGraph[str] = nx.DiGraph([*edges, *mends])
    if nx.is_directed_acyclic_graph(graph):  # an arrow that others imply would pass behind their boxes
        graph.remove_edges_from(set(graph.edges) - set(nx.transitive_reduction(graph).edges))
    order = {name: k for k, name in enumerate(graph)}
    # Two claims may share an id where only one of them is registered, and could then close a cycle.
    parts = nx.condensation(graph)
    depths = {part: k for k, layer in enumerate(nx.topological_generations(parts)) for part in layer}
    layers = {name: depths[part] for name, part in parts.graph["mapping"].items()}
    layers |= {name: min(layers[user] for user in graph[name]) - 1 for name in graph if not graph.in_degree(name)}
    verdicts = {id: verdict for result in results for id, verdict in result.leans_on.items()}
    verdicts |= {id: result.verdict for id, result in related.results.items()}
    states = {name: str(verdicts.get(name, "not in this report")) for name in graph}
    states |= {name: _state(related.results[name], related) for name in graph if name in related.results}

    def diagram(members: Iterable[str]) -> Diagram:
        members, x = sorted(members, key=order.__getitem__), 1
        boxes: dict[str, Box] = {}
        papers = {name.partition("/")[0] for name in members}
        labels = {name: (name.partition("/")[2] if len(papers) == 1 else "") or name for name in members}

        def level_with_sources(name: str) -> float:
            heights = [boxes[used].y for used in graph.predecessors(name) if used in boxes]
            return sum(heights) / len(heights) if heights else 0

        for k in sorted({layers[name] for name in members}):
            column = sorted((name for name in members if layers[name] == k), key=level_with_sources)
            width, y = 18 + math.ceil(7.3 * max(len(text[name]) for name in column for text in (labels, states))), -47
            passing = sorted(box.y for box in boxes.values() if any(layers[user] > k for user in graph[box.id]))
            for name in column:
                y = max(y + 48, round(level_with_sources(name)))
                for level in passing:  # leave room for an arrow on its way to a later column
                    y = level + 28 if abs(y - level) < 28 else y
                boxes[name] = Box(name, labels[name], verdicts.get(name, ""), states[name], x, y, width)
            x += width + 40
        arrows = [(boxes[tail], boxes[head], (tail, head) in mends) for tail, head in graph.edges if tail in boxes]
        return Diagram(list(boxes.values()), arrows, x - 39, max(box.y for box in boxes.values()) + 42)

    return [diagram(members) for members in nx.weakly_connected_components(graph)]


def networks(nodes: Sequence[Node]) -> list[dict[str, Any]]:
    """The first networks in a statement, laid out."""
    if not any(node.op is Op.NAMED and node.data.about.startswith('{"network":') for node in nodes):
        return []
    from lemmata.graph.drawing import networks_in

    return [_laid_out(network) for network in networks_in(nodes, MOST_LAYERS)[:2] if len(network["nodes"]) > 1]


def _laid_out(network: dict[str, Any]) -> dict[str, Any]:
    """Nodes stand in a column, and whatever skips some runs in a lane beside it: an edge, or two with a node between.

    Each node gets `x` and `y`, and each edge a `path` and a place `at` for its label.
    """
    import networkx as nx

    nodes, edges = network["nodes"], network["edges"]
    graph: nx.MultiDiGraph[int] = nx.MultiDiGraph([(edge["tail"], edge["head"]) for edge in edges])
    spine = set(nx.dag_longest_path(graph))
    aside = [k for k in graph if k not in spine and graph.degree[k] == 2 and set(nx.all_neighbors(graph, k)) <= spine]
    # A node's name is spelled out in its label, unless the graph gave it one.
    half = 34 + 4 * max([0, *(len(node["name"]) - 5 for node in nodes if "mathrm" in node["label"])])
    middle, pitch, lane_width = 3 * half - 20, 66, (4 * half - 16 if aside else 56)
    for row, k in enumerate(k for k in range(len(nodes)) if k not in aside):
        nodes[k] |= {"x": middle, "y": 15 + pitch * row}

    routes = [[edge] for edge in edges if edge["tail"] not in aside and edge["head"] not in aside]
    routes += [sorted((e for e in edges if k in (e["tail"], e["head"])), key=lambda e: e["tail"]) for k in aside]
    spans = [(nodes[route[0]["tail"]]["y"], nodes[route[-1]["head"]]["y"], route) for route in routes]
    taken: list[tuple[int, int, int]] = []
    for top, bottom, route in sorted(spans, key=lambda span: (span[1] - span[0], len(span[2]))):
        beside = [lane for first, last, lane in taken if first < bottom and top < last]
        lane = 1 + max(beside, default=0 if bottom - top > pitch else -1)
        taken.append((top, bottom, lane))
        side, centre = middle + half, (top + bottom) // 2
        x = side + lane * lane_width - (half if aside else 34)
        leave, enter = f"M{side} {top + 4}H{x - 8}q8 0 8 8", f"V{bottom - 12}q0 8 -8 8H{side + 1}m6 -4l-6 4l6 4"
        if route[1:]:
            nodes[route[0]["head"]] |= {"x": x, "y": centre}
            route[0] |= {"path": f"{leave}V{centre - 15}{_DOWN}", "at": (x + 6, centre - 36)}
            route[1] |= {"path": f"M{x} {centre + 14}{enter}", "at": (x + 6, centre + 36)}
        elif lane:
            route[0] |= {"path": leave + enter, "at": (x + 4, top + pitch // 2)}
        else:
            route[0] |= {"path": f"M{middle} {top + 14}V{bottom - 15}{_DOWN}", "at": (middle + 6, centre)}
    width = max(middle, *(edge["at"][0] for edge in edges)) + max(half, 56)
    return network | {"half": half, "width": width, "height": max(node["y"] for node in nodes) + 16}
