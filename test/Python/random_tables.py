"""Makes random columns of every type, and stores them in Arrow's many layouts."""

import struct
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.int32(), pa.int64()]
INTEGERS += [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
DECIMALS = [(4, 1), (9, 2), (15, 2), (18, 4), (12, 0), (24, 6), (38, 10)]
WORDS = ["", "a", "ab", "abc", "Ab", "b", "oak", "elm", "it's", "50%", "a_c", "é", "日本語", " "]
WORDS += ["a word of more than twelve bytes", "a word of more than twelve letters"]
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# The epoch, DuckDB's origin of buckets, month ends, and changes of the clocks.
MOMENTS = ["1970-01-01", "2000-01-03", "2024-02-29", "2023-12-31 23:00", "2024-01-31 12:00"]
MOMENTS += ["2024-03-10 07:00", "2024-11-03 06:00", "2024-03-31 01:00", "1965-07-31"]
SECONDS = [int(datetime.fromisoformat(m).replace(tzinfo=UTC).timestamp()) for m in MOMENTS]


@dataclass
class Column:
    name: str
    kind: str
    values: pa.Array
    extreme: bool = False


def _integers(rng, type, extreme):
    signed = pa.types.is_signed_integer(type)
    least = -(2 ** (type.bit_width - 1)) if signed else 0
    most = least + 2**type.bit_width - 1
    if extreme:
        edges = [least, least + 1, most, most - 1, 0, 1]
        return lambda: rng.choice([*edges, rng.randint(least, most)])
    span = rng.choice([2, 10, 100, 1000, 100_000])
    lo = rng.choice([0, -span, 1])
    return lambda: rng.randint(max(lo, least), min(span, most))


def _floats(rng, type, extreme):
    edges = [0.0, -0.0]
    if rng.random() < 0.3:
        edges += [float("nan"), -float("nan"), float("inf"), -float("inf")]
    if extreme:
        tenth = struct.unpack("f", struct.pack("f", 0.1))[0]
        edges += [2.0**100, -(2.0**100), 2.0**-130, 2.0**63, -(2.0**31), tenth]
    return lambda: rng.choice(edges) if rng.random() < 0.1 else rng.randint(-400, 400) / 8


def _decimals(rng, type, extreme):
    most = 10**type.precision - 1
    span = min(most, rng.choice([20, 1000, 100_000]))

    def draw():
        units = rng.randint(-span, span)
        if extreme:
            units = rng.choice([most, -most, rng.randint(-most, most), units])
        return Decimal(f"{units}e-{type.scale}")

    return draw


def _seconds(rng):
    spread = rng.choice([2, 7200, 40 * 86400, 2000 * 86400])
    return lambda: rng.choice(SECONDS) + rng.randint(-spread, spread)


def _instants(rng, unit, seconds):
    # DuckDB's functions stop at microseconds.
    steps = min(PER_SECOND[unit], 10**6)
    return lambda: (
        (seconds() * steps + rng.choice([0, rng.randrange(steps)])) * (PER_SECOND[unit] // steps)
    )


def _choose(rng, kind, zone, extreme):
    """Returns a type of that kind, and a function that draws its values."""
    if kind == "int":
        type = rng.choice(INTEGERS)
        return type, _integers(rng, type, extreme)
    if kind == "float":
        type = rng.choice([pa.float32(), pa.float64()])
        return type, _floats(rng, type, extreme)
    if kind == "decimal":
        type = pa.decimal128(*rng.choice(DECIMALS))
        return type, _decimals(rng, type, extreme)
    if kind == "bool":
        density = rng.choice([0.02, 0.5, 0.5, 0.98])
        return pa.bool_(), lambda: rng.random() < density
    if kind == "text":
        suffixes = rng.choice([[""], [""], range(300)])
        return pa.string(), lambda: f"{rng.choice(WORDS)}{rng.choice(suffixes)}"
    if kind == "binary":
        return pa.binary(), lambda: rng.choice([b"\0", b"\xff\xfe", rng.choice(WORDS).encode()])
    if kind == "date":
        seconds, edges = _seconds(rng), [-700_000, 2_900_000] if extreme else []
        return pa.date32(), lambda: rng.choice([*edges, seconds() // 86400])
    if kind == "time":
        unit = rng.choice(["s", "ms", "us"])
        type = pa.time64(unit) if unit == "us" else pa.time32(unit)
        return type, _instants(rng, unit, lambda: rng.randrange(86400))
    unit = rng.choice(list(PER_SECOND))
    if kind == "duration":
        most = 10**9 if extreme else rng.choice([5, 4000, 10**6])
        return pa.duration(unit), _instants(rng, unit, lambda: rng.randint(-most, most))
    type = pa.timestamp(unit, zone if kind == "zoned" else None)
    return type, _instants(rng, unit, _seconds(rng))


def with_nulls(rng, draw, length, type):
    share = rng.choice([0.9, 1, *[0, 0, 0, 0.01, 0.1, 0.3] * 5])
    return pa.array([None if rng.random() < share else draw() for _ in range(length)], type)


def make_column(rng, name, kind, length, zone):
    extreme = rng.random() < 0.15
    type, draw = _choose(rng, kind, zone, extreme)
    return Column(name, kind, with_nulls(rng, draw, length, type), extreme)


def make_link(rng, length, foreign_length, zone):
    """Returns a foreign key, some of which miss, and the unique key that it refers to."""
    kind = rng.choice(["int", "int", "int", "text", "text", "date", "decimal", "zoned"])
    type, draw = _choose(rng, kind, zone, rng.random() < 0.15)
    unique = list(dict.fromkeys(draw() for _ in range(foreign_length)))
    target = unique + [None] * (foreign_length - len(unique))
    rng.shuffle(target)
    keys = with_nulls(
        rng, lambda: rng.choice(unique) if unique and rng.random() < 0.9 else draw(), length, type
    )
    if kind == "int" and type != pa.uint64() and rng.random() < 0.3:
        keys = keys.cast(pa.int64())
    return keys, pa.array(target, type)


def _layouts(type):
    if type == pa.string():
        return [type, pa.large_string(), pa.string_view()]
    if type == pa.binary():
        return [type, pa.large_binary(), pa.binary_view()]
    if type == pa.date32():
        return [type, type, pa.date64()]
    if pa.types.is_decimal(type):
        narrow = [pa.decimal64(type.precision, type.scale)] if type.precision <= 18 else []
        return [type, type, pa.decimal256(type.precision, type.scale), *narrow]
    return [type]


def scatter(rng, values):
    """Returns the same values in some layout, in chunks that are slices of longer arrays."""
    type = rng.choice(_layouts(values.type))
    encode = rng.choice([None] * 6 + ["dictionary"] * (6 if type == pa.string() else 1) + ["runs"])
    if type != values.type:
        encode = None
    nulls = rng.choice(["mask", "encode"])
    cuts = sorted(rng.randint(0, len(values)) for _ in range(rng.choice([0, 0, 1, 4])))
    chunks = []
    for lo, hi in zip([0, *cuts], [*cuts, len(values)], strict=True):
        before = values[: rng.choice([0, 0, 1, 7, 8, 63, 65])]
        chunk = pa.concat_arrays([before, values[lo:hi], values[:3]]).cast(type)
        if encode == "dictionary":
            chunk = pc.dictionary_encode(chunk, nulls)
        elif encode == "runs":
            chunk = pc.run_end_encode(chunk)
        chunks.append(chunk.slice(len(before), hi - lo))
    return pa.chunked_array(chunks)
