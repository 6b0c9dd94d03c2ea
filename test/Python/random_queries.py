"""Makes a random query over the whole subset of SQL, and the tables that it reads.

Each expression has two texts. DuckDB's spells out the differences that docs/sql.md lists.
"""

import random
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pyarrow as pa
from random_tables import SECONDS, WORDS, Column, make_column, make_link

# Marks the operands of exact arithmetic in DuckDB's text.
OPERAND = "/* operand */"
NUMBERS = ["int", "int", "int", "float", "decimal"]
MOMENTS = ["date", "timestamp", "zoned"]
FIXED = [*NUMBERS, *NUMBERS, *MOMENTS, "time", "bool"]
KINDS = [*FIXED, "text", "text", "text", "text", "binary"]
ZONES = ["UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata"]
LENGTHS = (0, 1, 63, 64, 65, 9000, *[200, 1500, 2500, 4100] * 4)
COMPARISONS = ["=", "<>", "!=", "<", "<=", ">", ">="]
CASTS = {
    "int": ["TINYINT", "SMALLINT", "INTEGER", "INT", "BIGINT", "BIGINT", "HUGEINT", "UINTEGER"],
    "float": ["FLOAT", "DOUBLE"],
    "decimal": ["DECIMAL(9, 1)", "DECIMAL(18, 2)", "DECIMAL", "DECIMAL(30, 5)", "DECIMAL(12)"],
}


@dataclass(frozen=True)
class Expr:
    kind: str
    ours: str
    theirs: str
    # It may be near its type's bounds, so a float sum of it depends on the order of rows.
    extreme: bool = False
    # It may differ in the last bit, so nothing may branch on it.
    rough: bool = False
    # It may be UBIGINT, which DuckDB computes in as segfold does.
    unsigned: bool = False


def plain(kind, text):
    return Expr(kind, text, text)


def compose(kind, pattern, *parts):
    return Expr(
        kind,
        pattern.format(*(part.ours for part in parts)),
        pattern.format(*(part.theirs for part in parts)),
        any(part.extreme for part in parts),
        any(part.rough for part in parts),
        kind == "int" and any(part.unsigned for part in parts),
    )


def listed(parts, separator=", "):
    return compose("list", separator.join(["{}"] * len(parts)), *parts)


def widen(*sides):
    """Makes DuckDB compute on integers in at least 64 bits."""
    if any(side.kind == "float" for side in sides):
        return list(sides)
    is_narrow = all(side.kind == "int" and not side.unsigned for side in sides)
    suffix = (" + 0::BIGINT" if is_narrow else "") + OPERAND
    return [replace(side, theirs=f"({side.theirs}{suffix})") for side in sides]


class Case:
    """Columns are made when an expression first asks for them."""

    has_state = True

    def __init__(self, seed, lengths=LENGTHS):
        self.rng = rng = random.Random(seed)
        self.zone = rng.choice(ZONES)
        self.lengths = {"t": rng.choice(lengths)}
        self.columns = {"t": [Column("id", "id", pa.array(range(self.lengths["t"]), pa.int32()))]}
        # The expressions that could overflow, over rows and over groups.
        self.row_risks, self.group_risks = [], []
        self.source = "FROM t" + "".join(self.join() for _ in range(rng.choice([0, 0, 0, 1, 2, 3])))
        self.query = self.select()

    def chance(self, probability):
        return self.rng.random() < probability

    def tables(self):
        return {
            name: pa.table({column.name: column.values for column in columns})
            for name, columns in self.columns.items()
        }

    def probes(self):
        """Returns each expression that could overflow, with the clauses that give its rows."""
        rows = re.sub(r"(INNER |LEFT OUTER |LEFT )?JOIN", "LEFT JOIN", self.source)
        return [(value, rows) for value in self.row_risks] + [
            (value, self.grouping) for value in self.group_risks
        ]

    def join(self):
        near, far = self.rng.choice(list(self.lengths)), f"d{len(self.lengths)}"
        self.lengths[far] = self.rng.choice([0, 1, *[5, 20, 100, 400] * 5])
        keys, target = make_link(self.rng, self.lengths[near], self.lengths[far], self.zone)
        self.columns[near].append(Column(f"to_{far}", "id", keys))
        self.columns[far] = [Column("id", "id", target)]
        sides = self.rng.sample([f"{near}.to_{far}", f"{far}.id"], 2)
        join = self.rng.choice(["JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN"])
        return f" {join} {far} ON {' = '.join(sides)}"

    def column(self, kind):
        table = self.rng.choice(["t", *self.lengths])
        known = [column for column in self.columns[table] if column.kind == kind]
        if known and self.chance(0.4):
            column = self.rng.choice(known)
        else:
            name = f"{kind}_{sum(map(len, self.columns.values()))}"
            column = make_column(self.rng, name, kind, self.lengths[table], self.zone)
            self.columns[table].append(column)
        text = self.rng.choice([column.name, column.name.upper(), f'{table}."{column.name}"'])
        unsigned = column.values.type == pa.uint64()
        return Expr(kind, text, text, column.extreme, unsigned=unsigned)

    def literal(self, kind):
        rng = self.rng
        if kind == "int" and self.chance(0.1):
            value = rng.choice([127, 128, 255, -129, 2**31 - 1, 2**31, 2**63 - 1, -(2**62)])
            return replace(plain(kind, str(value)), extreme=True)
        if kind == "int":
            return plain(kind, str(rng.choice([0, 1, 2, 3, -1, 7, 10, rng.randint(-99, 999)])))
        if kind == "decimal":
            return plain(kind, rng.choice(["0.5", "1.25", "-2.50", "0.07", "10.0", "0.001"]))
        if kind == "float":
            return plain(kind, rng.choice(["0e0", "5e-1", "-1.25e1", "3e0", "1e-1"]))
        if kind == "bool":
            return plain(kind, rng.choice(["TRUE", "false"]))
        if kind in ("text", "binary"):
            word = rng.choice([word for word in WORDS if kind == "text" or word.isascii()])
            return plain(kind, "'" + word.replace("'", "''") + "'")
        seconds = rng.choice(SECONDS) + rng.choice([0, 0, 1, -3600 * 4, -3600 * 5, 9000])
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
        if kind == "time":
            return plain(kind, f"TIME '{moment:%H:%M:%S}'")
        if kind == "date" or self.chance(0.2):
            return plain(kind, f"DATE '{moment:%Y-%m-%d}'")
        return plain(kind, f"TIMESTAMP '{moment}'")

    def risk(self, value):
        self.row_risks.append(value)
        return value

    def value(self, kind, depth, rough=False):
        """Returns an expression over rows that reads at least one column."""
        if depth <= 0 or kind in ("text", "binary") or self.chance(0.25):
            return self.column(kind)
        if kind == "time" or self.chance(0.2):
            return self.choice(kind, depth - 1)
        if kind == "bool":
            return self.condition(depth - 1)
        if kind in MOMENTS:
            return self.moment(kind, depth - 1)
        return self.risk(self.number(kind, depth - 1, rough))

    def operand(self, kind, depth, rough=False):
        return self.literal(kind) if self.chance(0.5) else self.value(kind, depth, rough)

    def has_nanoseconds(self, value):
        words = set(re.findall(r"\w+", value.ours.lower()))
        columns = (column for table in self.columns.values() for column in table)
        return any(c.name in words and c.values.type == pa.timestamp("ns") for c in columns)

    def choice(self, kind, depth):
        first = self.value(kind, depth)
        mixes = {"float": ["int"], "decimal": ["int"], "timestamp": ["date"]}.get(kind, [])
        second = self.operand(self.rng.choice([kind, kind, *mixes]), depth)
        if kind == "timestamp" and any(map(self.has_nanoseconds, [first, second])):
            # DuckDB's functions give microseconds, which would hold a far date in the other arm.
            for arm in (first, second):
                self.risk(compose(kind, "CAST(({})::TIMESTAMP AS TIMESTAMP_NS)", arm))
        if self.chance(0.35):
            return self.risk(compose(kind, "coalesce({}, {})", first, second))
        if self.chance(0.2):
            parts = self.value("int", depth), self.literal("int"), first, second
            pattern = "CASE {} WHEN {} THEN {} ELSE {} END"
        else:
            parts = self.condition(depth), first, self.condition(0), second
            pattern = self.rng.choice(
                [
                    "CASE WHEN {0} THEN {1} END",
                    "CASE WHEN {0} THEN {1} ELSE {3} END",
                    "CASE WHEN {0} THEN {3} WHEN {2} THEN {1} ELSE NULL END",
                ]
            )
        unsigned = first.unsigned or (second.unsigned and "THEN {1} END" not in pattern)
        return self.risk(replace(compose(kind, pattern, *parts), unsigned=unsigned))

    def number(self, kind, depth, rough):
        rng = self.rng
        if self.chance(0.2):
            source = self.value(rng.choice(NUMBERS if rough or kind != "float" else ["int"]), depth)
            value = compose(kind, f"CAST({{}} AS {rng.choice(CASTS[kind])})", source)
            return replace(
                value, unsigned=False, rough=kind == "float" and source.kind == "decimal"
            )
        if self.chance(0.08):
            value = replace(self.value(kind, depth), unsigned=False)
            return compose(kind, "(- {})", *widen(value))
        if kind == "int" and self.chance(0.2):
            if self.chance(0.2):
                return compose(
                    kind, "({} - {})", self.value("date", depth), self.operand("date", 0)
                )
            part = rng.choice(["year", "month", "day", "hour"])
            moments = [*MOMENTS, "time"] if part == "hour" else MOMENTS
            return compose(kind, part + "({})", self.value(rng.choice(moments), depth))
        if kind == "float" and self.chance(0.3):
            kinds = rng.choices(NUMBERS if rough else ["int", "float"], k=2)
            value = compose(
                kind, "({} / {})", self.value(kinds[0], depth), self.operand(kinds[1], 0)
            )
            return replace(value, rough="decimal" in kinds)

        sides = widen(self.value(kind, depth), self.operand(rng.choice([kind, "int"]), depth))
        rng.shuffle(sides)
        symbol = rng.choice(["+", "-", "*", "%", "+" if kind == "decimal" else "//"])
        if kind == "decimal" and symbol == "%":
            # Past 38 digits DuckDB turns to floats.
            return compose(
                kind, "(CAST({} AS DECIMAL(24, 4)) % CAST({} AS DECIMAL(18, 2)))", *sides
            )
        return compose(kind, f"({{}} {symbol} {{}})", *sides)

    def interval(self, units):
        unit, amount = self.rng.choice(units), self.rng.choice([1, 1, 2, 3, 5, 7, 15, 90])
        amount = min(amount, 3) if unit == "year" else amount
        forms = [f"'{amount} {unit}s'", f"'{amount}' {unit.upper()}", f"{amount} {unit}"]
        return "INTERVAL " + self.rng.choice(forms)

    def moment(self, kind, depth):
        rng = self.rng
        units = ["year", "month", "month", "week", "day", "hour", "minute", "second"]
        if self.chance(0.35):
            return compose(
                kind, f"time_bucket({self.interval(units)}, {{}})", self.value(kind, depth)
            )
        if kind == "date":
            return compose(kind, f"({{}} + {rng.randint(-400, 400)})", self.value(kind, depth))
        source = self.value(kind, depth)
        if kind == "timestamp" and self.chance(0.3):
            source = self.column("date")
        if self.chance(0.6):
            unit = rng.choice([*units, "quarter"])
            truncated = compose(kind, f"date_trunc('{unit}', {{}})", source)
            if kind != "zoned" or unit not in ("hour", "minute", "second"):
                return truncated
            # DuckDB moves the first of two hours with the same name to the second.
            clock = f"({source.theirs})::TIMESTAMP"
            excess = f"epoch_us({clock}) - epoch_us(date_trunc('{unit}', {clock}))"
            return replace(truncated, theirs=f"({source.theirs} - to_microseconds({excess}))")
        if kind == "zoned" and self.zone != "UTC":
            units = ["month", "hour", "minute"]
        return compose(kind, f"({{}} {rng.choice('+-')} {self.interval(units)})", source)

    def condition(self, depth):
        rng = self.rng
        if depth > 0 and self.chance(0.5):
            parts = [self.condition(depth - 1) for _ in range(rng.choice([1, 2, 2, 3]))]
            if len(parts) == 1:
                return compose("bool", "(NOT {})", *parts)
            return compose("bool", "({})", listed(parts, rng.choice([" AND ", " OR ", " OR "])))
        kind = rng.choice(KINDS)
        subject, negation = self.value(kind, depth), rng.choice(["", "NOT "])
        others = {"int": NUMBERS, "float": ["int", "float"], "decimal": ["int", "decimal"]}
        others = others.get(kind, [kind])
        form = rng.choice(["compare"] * 4 + ["null", "between", "in", "like"])
        if form == "null":
            return compose("bool", f"({{}} IS {negation}NULL)", subject)
        if form == "between":
            other = rng.choice(others)
            bounds = [self.literal(other), self.literal(other)]
            return compose("bool", f"({{}} {negation}BETWEEN {{}} AND {{}})", subject, *bounds)
        if form == "in":
            other = rng.choice(others)
            items = [self.literal(other) for _ in range(rng.choice([1, 2, 4, 60]))]
            items += [plain(kind, "NULL")] * self.chance(0.1)
            return compose("bool", f"({{}} {negation}IN ({{}}))", subject, listed(items))
        if form == "like" and kind == "text":
            pattern = "".join(rng.choices(["%", "%", "_", "a", "b", "1", "é"], k=rng.randint(0, 3)))
            return compose("bool", f"({{}} {negation}LIKE '{pattern}')", subject)
        if kind == "bool" and self.chance(0.6):
            return subject
        other = rng.choice(others)
        other = self.literal(kind) if kind in ("text", "binary") else self.operand(other, depth)
        sides = rng.sample([subject, other], 2)
        return self.risk(compose("bool", f"({{}} {rng.choice(COMPARISONS)} {{}})", *sides))

    def aggregate(self):
        rng, depth = self.rng, self.rng.choice([0, 0, 1, 1, 2])
        where = [self.condition(1)] if self.chance(0.25) else []
        suffix = " FILTER (WHERE {})" if where else ""
        name = rng.choice(
            ["count", "count", "sum", "sum", "sum", "avg", "min", "max", "arg", "bool"]
        )
        if name == "count":
            counted = (
                plain("int", "*") if self.chance(0.5) else self.value(rng.choice(KINDS), depth)
            )
            value = compose("int", "count({})" + suffix, counted, *where)
            return replace(value, extreme=False, unsigned=False)
        if name == "bool":
            name = rng.choice(["bool_or", "bool_and"])
            return compose("bool", name + "({})" + suffix, self.condition(depth), *where)
        if name == "arg":
            return self.pick(depth, where, suffix)
        adds = name in ("sum", "avg")
        value = self.value(rng.choice(NUMBERS if adds else FIXED), depth, rough=True)
        if adds and value.kind == "float" and value.extreme:
            name, adds = "max", False
        result = compose(
            "float" if name == "avg" else value.kind, name + "({})" + suffix, value, *where
        )
        self.group_risks.append(result)
        return replace(result, rough=value.rough or (adds and result.kind == "float"))

    def pick(self, depth, where, suffix):
        name, direction = self.rng.choice([("arg_min", "ASC"), ("arg_max", "DESC")])
        payload = self.value(self.rng.choice(FIXED), depth)
        keys = [self.value(self.rng.choice(FIXED), 0) for _ in range(self.rng.choice([1, 1, 2]))]
        value = compose(payload.kind, name + "({}, ({}))" + suffix, payload, listed(keys), *where)
        order = "".join(f"{key.theirs} {direction}, " for key in keys) + payload.theirs
        tests = [f"{part.theirs} IS NOT NULL" for part in [payload, *keys]]
        tests = " AND ".join([part.theirs for part in where] + tests)
        return replace(
            value, theirs=f"first({payload.theirs} ORDER BY {order}) FILTER (WHERE {tests})"
        )

    def output(self, keys):
        """Returns an expression over groups."""
        rng, value = self.rng, self.aggregate()
        if value.kind not in NUMBERS or self.chance(0.7):
            return value
        small = plain("int", str(rng.choice([2, -3, 10])))
        form = rng.choice(["scale", "ratio", "default", "key"])
        integers = [key for key in keys if key.kind == "int" and not key.unsigned]
        if form == "ratio":
            value = replace(compose("float", "({} / count(*))", value), rough=True)
        elif form == "default":
            value = compose(value.kind, "coalesce({}, {})", value, small)
        elif form == "key" and integers:
            key = rng.choice(integers)
            value = compose(value.kind, "CASE WHEN {} > 1 THEN {} END", key, value)
        else:
            value = compose(value.kind, f"({{}} {rng.choice('+-*')} {{}})", *widen(value, small))
        self.group_risks.append(value)
        return value

    def having(self, keys):
        value = self.rng.choice(keys) if keys and self.chance(0.3) else self.aggregate()
        if value.rough:
            return compose("bool", "{} IS NOT NULL", value)
        if self.chance(0.2):
            items = listed([self.literal(value.kind) for _ in range(self.rng.choice([2, 60]))])
            return compose("bool", "{} NOT IN ({})", value, items)
        symbol = self.rng.choice(COMPARISONS)
        return compose("bool", f"{{}} {symbol} {{}}", value, self.literal(value.kind))

    def select(self):
        rng = self.rng
        count = rng.choice([0, 1, 1, 1, 2, 2, 3, 5])
        keys = [self.value(rng.choice(KINDS), rng.choice([0, 0, 1, 2])) for _ in range(count)]
        by_all = self.chance(0.4)
        # Under GROUP BY ALL, DuckDB does not find a key again in other outputs or in HAVING.
        outputs = keys + [
            self.output([] if by_all else keys) for _ in range(rng.choice([1, 2, 3, 4]))
        ]
        self.key_count = count
        names = [f"out{i}" if self.chance(0.5) else None for i in range(len(outputs))]
        items = [
            compose("", f"{{}} {rng.choice(['AS ', ''])}{name}", value) if name else value
            for value, name in zip(outputs, names, strict=True)
        ]

        def refer(i):
            return rng.choice(
                [outputs[i], plain("", str(i + 1)), plain("", names[i] or str(i + 1))]
            )

        clauses = [compose("", "SELECT {} " + self.source, listed(items))]
        where = [compose("", "WHERE {}", self.condition(2))] if self.chance(0.5) else []
        self.grouping = " ".join([self.source, *(part.theirs for part in where)])
        clauses += where
        if keys:
            self.grouping += " GROUP BY " + listed(keys).theirs
            stated = listed([refer(i) for i in rng.sample(range(count), count)])
            clauses.append(compose("", "GROUP BY {}", plain("", "ALL") if by_all else stated))
        if self.chance(0.2):
            clauses.append(compose("", "HAVING {}", self.having([] if by_all else keys)))
        self.is_ordered = bool(keys) and self.chance(0.4)
        if self.is_ordered:
            exact = [i for i, value in enumerate(outputs) if not value.rough]
            # The keys come last, and leave no ties.
            order = [refer(i) for i in [rng.choice(exact), *range(count)]]
            ways = ["", " ASC", " DESC", " NULLS FIRST", " DESC NULLS FIRST", " DESC NULLS LAST"]
            order = [compose("", "{}" + rng.choice(ways), value) for value in order]
            limit = rng.choice(["", "", " LIMIT 0", " LIMIT 1", " LIMIT 10", " LIMIT 10"])
            clauses.append(compose("", "ORDER BY {}" + limit, listed(order)))
        return listed(clauses, " ")
