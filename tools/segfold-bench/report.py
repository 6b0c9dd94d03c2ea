"""Writes what was measured as Markdown tables, and as a chart."""

import html
import math
import statistics
from collections.abc import Iterable
from fractions import Fraction

# Each cell's cost for each system. segfold's comes first.
type Lines = dict[str, dict[str, float]]


def speed(costs: dict[str, float], with_newest: bool = True) -> float:
    """Returns segfold's speed over that of the fastest other system."""
    ours, *others = (cost for name, cost in costs.items() if with_newest or "newest" not in name)
    return min(others) / ours


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _amount(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def format_table(suite: str, lines: Lines) -> str:
    unit, factor = {"memory": ("MB", 1e-6), "serial": ("%", 100)}.get(suite, ("ms", 1e3))
    systems = list(dict.fromkeys(name for costs in lines.values() for name in costs))
    ratios = {}
    if len(systems) > 1:
        is_one = all(len(costs) == 2 for costs in lines.values())
        ratios["speed over the other" if is_one else "speed over the best"] = False
    if any("newest" in name for name in systems):
        ratios["with the newest too"] = True
    # Where a suite has cells of several kinds, those of one have a prefix and a colon.
    kinds = dict.fromkeys(cell[: cell.find(":") + 2] for cell in lines if ":" in cell) or [""]
    last = []
    for kind in kinds:
        alike = [costs for cell, costs in lines.items() if cell.startswith(kind)]
        if (
            len(alike) > 2
            and ratios
            and (kind or suite not in ("compiling", "threads", "spill", "store"))
        ):
            # The mean of the speeds is not the speed of the means, since the best peer varies.
            means = (
                statistics.geometric_mean(speed(costs, with_newest) for costs in alike)
                for with_newest in ratios.values()
            )
            blanks = [""] * len(systems)
            last.append([f"{kind}geometric mean", *blanks, *(f"{mean:.2f}" for mean in means)])
    rows = [
        [f"{suite}, {unit}", *systems, *ratios],
        ["---", *["---:"] * (len(systems) + len(ratios))],
    ]
    for cell, costs in lines.items():
        amounts = (_amount(factor * costs[name]) if name in costs else "" for name in systems)
        rows.append([cell, *amounts, *(f"{speed(costs, new):.2f}" for new in ratios.values())])
    return "\n".join(map(_row, rows + last))


def draw(suites: dict[str, Lines]) -> str:
    """Returns an SVG with a bar for each cell that has a peer, from 1 on a logarithmic scale."""
    bars = [
        (suite, cell, speed(costs))
        for suite, lines in suites.items()
        for cell, costs in lines.items()
        if "DuckDB" in costs
    ]
    powers = [0.0, *(math.log2(value) for *_, value in bars)]
    lo, hi = math.floor(min(powers) - 0.5), math.ceil(max(powers) + 0.5)
    bottom = 52 + 15 * len(bars) + 8 * len({suite for suite, *_ in bars})

    def place(power: float) -> int:
        return round(250 + 440 * (power - lo) / (hi - lo))

    def text(x: int, y: int, words: str, style: str = "") -> str:
        return f'<text x="{x}" y="{y}"{style}>{html.escape(words)}</text>'

    bold, end, middle = ' font-weight="bold"', ' text-anchor="end"', ' text-anchor="middle"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(360, 20, "segfold's speed over the fastest peer's (higher is better)", bold + middle),
    ]
    for power in range(lo, hi + 1):
        color = "#ddd" if power else "black"
        parts.append(f'<path d="M{place(power)} 48V{bottom}" stroke="{color}"/>')
        parts.append(text(place(power), 42, str(Fraction(2) ** power), middle))
    y, previous = 37, ""
    for suite, cell, value in bars:
        y += 15 if suite == previous else 23
        if suite != previous:
            parts.append(text(10, y + 4, previous := suite, bold))
        x, color = place(math.log2(value)), "#3274a1" if value >= 1 else "#d1603d"
        parts.append(text(235, y + 4, cell, end))
        parts.append(f'<path d="M{place(0)} {y}H{x}" stroke="{color}" stroke-width="11"/>')
        parts.append(text(max(x, place(0)) + 4, y + 4, f"{value:.2f}"))
    return "\n".join([*parts, "</svg>\n"])
