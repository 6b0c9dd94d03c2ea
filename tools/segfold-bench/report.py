"""Writes what was measured as Markdown tables, and as a chart."""

import html
import math
import statistics
from collections.abc import Iterable
from fractions import Fraction

# Each cell's cost for each system. segfold's comes first.
type Lines = dict[str, dict[str, float]]

# The chart's bars: the suite of each, and a word in the names of its cells.
CHARTED = {
    "Parquet: reports and group-bys": ("files", ""),
    "Parquet: star joins": ("stars", ""),
    "Parquet: functions of text": ("urls", ""),
    "Parquet: top 10 of millions of groups": ("groups", "Parquet"),
    "Parquet: distinct counts, medians": ("statistics", "Parquet"),
    "Parquet: most rows skipped": ("skipping", ""),
    "Memory: filtered sums": ("grid", ""),
    "Memory: db-benchmark": ("h2o", ""),
    "Memory: TPC-H 1, 6 and 12": ("tpch", ""),
    "Memory: top 10 of millions of groups": ("groups", "in memory"),
    "Memory: distinct counts, medians": ("statistics", "in memory"),
    "CSV": ("text", "CSV"),
    "JSON lines": ("text", "JSON"),
    "A new query on 10 million rows": ("compiling", "10M rows"),
    "A new query on 300,000 rows": ("compiling", "300,000 rows"),
}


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
    """Returns an SVG with a bar for each of `CHARTED`, from 1 on a logarithmic scale."""
    bars = {
        label: speeds
        for label, (suite, word) in CHARTED.items()
        if (speeds := [speed(c, False) for n, c in suites.get(suite, {}).items() if word in n])
    }
    powers = [0.0, *(math.log2(value) for speeds in bars.values() for value in speeds)]
    lo, hi = math.floor(min(powers) - 0.1), math.ceil(max(powers) + 0.1)
    bottom = 68 + 20 * len(bars)

    def place(value: float) -> int:
        return round(310 + 390 * (math.log2(value) - lo) / (hi - lo))

    def text(x: int, y: int, words: str, style: str = "") -> str:
        return f'<text x="{x}" y="{y}"{style}>{html.escape(words)}</text>'

    bold, end, middle = ' font-weight="bold"', ' text-anchor="end"', ' text-anchor="middle"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(360, 20, "Speed over the faster of DuckDB and Polars", bold + middle),
        text(360, 37, "Bars are geometric means, and lines span the queries", middle),
    ]
    for power in range(lo, hi + 1):
        x, color = place(2**power), "#ddd" if power else "black"
        parts.append(f'<path d="M{x} 64V{bottom}" stroke="{color}"/>')
        parts.append(text(x, 58, str(Fraction(2) ** power), middle))
    for y, (label, speeds) in zip(range(78, bottom, 20), bars.items(), strict=True):
        mean = statistics.geometric_mean(speeds)
        color = "#8fb8d8" if mean >= 1 else "#e8a48d"
        parts.append(text(255, y + 4, label, end))
        parts.append(text(295, y + 4, f"{mean:.1f}", bold + end))
        parts.append(
            f'<path d="M{place(1)} {y}H{place(mean)}" stroke="{color}" stroke-width="14"/>'
        )
        parts.append(f'<path d="M{place(min(speeds))} {y}H{place(max(speeds))}" stroke="#333"/>')
    return "\n".join([*parts, "</svg>\n"])
