"""Text functions on a column of URLs: their table, their SQL and their Polars."""

from collections.abc import Callable

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from datasets import Tables
from expressions import Frames
from polars import col
from queries import Data, Query

WORDS = "news sport Search item cart video help Login blog maps mail photos"


def make_urls(rows: int, pages: int) -> Tables:
    """A host's share falls with its rank. With no `pages`, hardly any URL repeats."""
    random, count, words = np.random.default_rng(7), pages or rows, WORDS.split()
    hosts = [f"{'www.' * (i % 2)}{words[i % len(words)]}{i}.example.com" for i in range(1000)]

    def numbers(end: int) -> pa.Array:
        return pa.array(random.integers(0, end, count)).cast(pa.string())

    parts = [
        pa.array(["http://", "https://"]).take(random.integers(0, 2, count)),
        pa.array(hosts).take(random.zipf(1.2, count) % len(hosts)),
        pa.array([f"/{word}/" for word in words]).take(random.integers(0, len(words), count)),
        numbers(100),
        "?session=",
        numbers(10**12),
    ]
    urls = pc.binary_join_element_wise(*parts, "")
    if pages:
        urls = urls.take(random.integers(0, pages, rows))
    return {"t": pa.table({"url": urls, "status": random.choice([200, 200, 301, 404, 500], rows)})}


URL, HOST = col("url"), r"^https?://(?:www\.)?([^/]+)/.*$"


def _count_by(key: pl.Expr) -> Callable[[Frames], pl.LazyFrame]:
    return lambda frames: frames["t"].group_by(key).agg(pl.len())


def _by_status(test: pl.Expr, fold: pl.Expr) -> Callable[[Frames], pl.LazyFrame]:
    return lambda frames: frames["t"].filter(test).group_by("status").agg(fold)


COUNT_BY = "SELECT {} AS k, count(*) AS r0 FROM t GROUP BY k"
WHERE = "SELECT status, count(*) AS r0 FROM t WHERE {} GROUP BY status"
SHAPES = {
    "LIKE": (
        WHERE.format("url LIKE '%video%'"),
        _by_status(URL.str.contains("video", literal=True), pl.len()),
    ),
    "ILIKE": (
        WHERE.format("url ILIKE '%/search/%'"),
        _by_status(URL.str.contains("(?i)/search/"), pl.len()),
    ),
    "regexp_matches": (
        WHERE.format("regexp_matches(url, '/(item|cart)/[0-9]+')"),
        _by_status(URL.str.contains("/(item|cart)/[0-9]+"), pl.len()),
    ),
    "length": (
        "SELECT status, avg(length(url)) AS r0 FROM t GROUP BY status",
        _by_status(pl.lit(True), URL.str.len_chars().mean()),
    ),
    "split_part": (
        COUNT_BY.format("split_part(url, '/', 3)"),
        _count_by(URL.str.splitn("/", 4).struct.field("field_2")),
    ),
    "lower, substring": (
        COUNT_BY.format("lower(substring(url, 8, 12))"),
        _count_by(URL.str.slice(7, 12).str.to_lowercase()),
    ),
    "regexp_extract": (
        COUNT_BY.format("regexp_extract(url, 'https?://([^/]+)', 1)"),
        _count_by(URL.str.extract("https?://([^/]+)")),
    ),
    "regexp_replace": (
        COUNT_BY.format(rf"regexp_replace(url, '{HOST}', '\1')"),
        _count_by(URL.str.replace(HOST, "${1}")),
    ),
    "min": (
        "SELECT status, length(min(url)) AS r0 FROM t GROUP BY status",
        _by_status(pl.lit(True), URL.min().str.len_chars()),
    ),
}
QUERIES = [
    Query(f"{name}, {kind}", Data(make_urls, 5_000_000, (pages,)), sql)
    for kind, pages in (("5,000 URLs", 5000), ("all distinct", 0))
    for name, (sql, _) in SHAPES.items()
]
BY_SQL = dict(SHAPES.values())
