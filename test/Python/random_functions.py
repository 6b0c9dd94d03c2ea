"""Makes random queries that call every scalar function and aggregate."""

from dataclasses import replace

from random_queries import (
    CASTS,
    KINDS,
    MOMENTS,
    NUMBERS,
    ZONES,
    Case,
    compose,
    listed,
    plain,
    widen,
)

DATE_PARTS = ["millennium", "century", "decade", "year", "quarter", "month", "day", "dayofyear"]
DATE_PARTS += ["dayofweek", "isodow", "week", "isoyear", "yearweek"]
TIME_PARTS = ["hour", "minute", "second", "millisecond", "microsecond"]
UNITS = ["century", "decade", "year", "quarter", "month", "week", "day", *TIME_PARTS]
FIELDS = [*"aAwudbBmyYGHIpMSfgjUWVxXc", *(f"-{letter}" for letter in "dmyHIMSj")]
LIKES = ["%", "%", "_", "a", "A", "b", "1", "É", "!%", "!_", "!!"]
REGEXES = ["a", "^a", "b$", "[0-9]+", "(a)(b)?", r"(\w+) (\w+)", "(é|本).", "(x*)", "^(.)(.*)$", ""]
ORDERS = ["", " ASC", " DESC", " NULLS FIRST", " DESC NULLS FIRST"]
VALUES = [*KINDS, "text", "duration"]


def exact(value, **changes):
    """For a result that says nothing of its operands' sizes."""
    return replace(value, **{"extreme": False, "unsigned": False} | changes)


def spelt(value, theirs):
    return replace(value, theirs=theirs)


class FunctionCase(Case):
    def call(self, kind, name, *arguments):
        return compose(kind, f"{name}({', '.join(['{}'] * len(arguments))})", *arguments)

    def pick_one(self, *makers):
        return self.rng.choice(makers)()

    def column(self, kind):
        value = super().column(kind)
        # DuckDB's difference of timestamps has days, and hours below 24.
        start = "TIMESTAMP '2000-01-01'"
        return (
            spelt(value, f"({start} + {value.theirs} - {start})") if kind == "duration" else value
        )

    def literal(self, kind):
        if kind == "duration":
            return plain(kind, self.interval(["day", "hour", "minute", "second"]))
        return super().literal(kind)

    def count(self, depth):
        if self.chance(0.7):
            return plain("int", str(self.rng.choice([0, 1, 1, 2, 3, 20, -1, -2, -20])))
        return compose("int", "({} % 7)::INTEGER", self.value("int", depth))

    def value(self, kind, depth, rough=False):
        if kind == "duration" and (depth <= 0 or self.chance(0.3)):
            return self.column(kind)
        if depth <= 0 or (kind != "duration" and self.chance(0.35)) or kind == "binary":
            return super().value(kind, depth, rough)
        if self.chance(0.2):
            return self.risk(self.choose(kind, depth - 1))
        if kind == "float" and rough and self.chance(0.5):
            return self.risk(self.math(depth - 1))
        return self.risk(getattr(self, f"make_{kind}")(depth - 1))

    def choose(self, kind, depth):
        first, second = self.value(kind, depth), self.operand(kind, depth)
        if kind == "timestamp":
            first, second = (compose(kind, "({})::TIMESTAMP", arm) for arm in (first, second))
        name = self.rng.choice(["greatest", "least", "nullif", "ifnull", "if", "case"])
        if name == "case":
            return self.choice(kind, depth)
        if name == "if":
            return self.call(kind, name, self.condition(depth), first, second)
        return self.call(kind, name, first, second)

    def rounded(self, kind, depth):
        name = self.rng.choice(["round", "trunc", *["floor", "ceil"] * (kind != "int")])
        digits = [plain("int", str(self.rng.randint(-2, 3)))] * (name in ("round", "trunc"))
        digits = digits * self.chance(0.6)
        value = self.value(kind, depth)
        if kind == "int":
            value = compose(kind, "({})::BIGINT", value)
            # DuckDB wraps at the ends of BIGINT.
            wide = self.call(kind, name, compose(kind, "{}::HUGEINT", value), *digits)
            self.risk(compose(kind, "{}::BIGINT", wide))
        rounded = replace(self.call(kind, name, value, *digits), unsigned=False)
        # With 38 whole digits, DuckDB would round the other arms of a CASE.
        if kind == "decimal":
            return compose(kind, "TRY_CAST({} AS DECIMAL(30, 3))", self.risk(rounded))
        return rounded

    def parsed(self, kind, type, depth):
        """Reads back the text of some value, or tries some other text."""
        if self.chance(0.3):
            return compose(kind, f"TRY_CAST({{}} AS {type})", self.value("text", 0))
        source = self.column(self.rng.choice(NUMBERS) if kind in NUMBERS else kind)
        cast = self.rng.choice(["CAST", "TRY_CAST"])
        return replace(compose(kind, f"{cast}({{}}::VARCHAR AS {type})", source), unsigned=False)

    def tried(self, kind, depth):
        type = self.rng.choice(CASTS[kind])
        if self.chance(0.4):
            return self.parsed(kind, type.replace("HUGEINT", "BIGINT"), depth)
        source = self.value(
            self.rng.choice(["int", "decimal"] if kind != "float" else ["int"]), depth
        )
        if kind == "int" and type != "HUGEINT" and self.chance(0.4):
            # DuckDB checks the range before it rounds.
            source = self.value("float", depth)
            source = compose("float", "floor({})", source)
        return replace(compose(kind, f"TRY_CAST({{}} AS {type})", source), unsigned=False)

    def part(self, depth):
        rng = self.rng
        name = rng.choice(DATE_PARTS + TIME_PARTS)
        kinds = [*MOMENTS, *["time", "duration"] * (name in TIME_PARTS)]
        value = self.value(rng.choice([*kinds, *["duration"] * (name == "day")]), depth)
        if value.kind == "duration":
            value = self.column("duration")
        forms = [f"{name}({{}})", f"extract({name} FROM {{}})", f"date_part('{name}', {{}})"]
        return exact(compose("int", rng.choice(forms), value))

    def difference(self, depth):
        unit, kind = self.rng.choice(UNITS), self.rng.choice(MOMENTS)
        ends = [self.value(kind, depth), self.operand(kind, depth)]
        self.rng.shuffle(ends)
        value = exact(compose("int", f"date_diff('{unit}', {{}}, {{}})", *ends))
        if kind != "zoned":
            return value
        # DuckDB moves the first of two hours with the same name to the second.
        clocks = (f"({end.theirs})::TIMESTAMP" for end in ends)
        if unit in TIME_PARTS:
            starts = [self.start_of(unit, end) for end in ends]
            clocks = (f"make_timestamp(epoch_us({start}))" for start in starts)
        return spelt(value, f"date_diff('{unit}', {', '.join(clocks)})")

    def start_of(self, unit, zoned):
        clock = f"({zoned.theirs})::TIMESTAMP"
        excess = f"epoch_us({clock}) - epoch_us(date_trunc('{unit}', {clock}))"
        return f"(({zoned.theirs})::TIMESTAMPTZ - to_microseconds({excess}))"

    def make_int(self, depth):
        text = lambda: self.value("text", depth)  # noqa: E731
        return self.pick_one(
            lambda: self.part(depth),
            lambda: self.part(depth),
            lambda: self.difference(depth),
            lambda: self.rounded("int", depth),
            lambda: self.tried("int", depth),
            lambda: exact(self.call("int", "sign", self.value(self.rng.choice(NUMBERS), depth))),
            lambda: self.call("int", "abs", *widen(self.value("int", depth))),
            lambda: self.call("int", "mod", *widen(self.value("int", depth), self.count(depth))),
            lambda: self.call("int", self.rng.choice(["length", "strlen"]), text()),
            lambda: self.call("int", "strpos", text(), self.operand("text", depth)),
            lambda: self.epoch(depth),
        )

    def epoch(self, depth):
        name = self.rng.choice(["epoch_ms", "epoch_us", "epoch_ns"])
        value = self.value(self.rng.choice([*MOMENTS, "time", "duration"]), depth)
        if self.chance(0.3):
            value = self.call(
                "zoned", "to_timestamp", self.column(self.rng.choice(["int", "float"]))
            )
        return replace(self.call("int", name, value), extreme=True, unsigned=False)

    def make_decimal(self, depth):
        return self.pick_one(
            lambda: self.rounded("decimal", depth), lambda: self.tried("decimal", depth)
        )

    def make_float(self, depth):
        moment = lambda: self.value(self.rng.choice([*MOMENTS, "time", "duration"]), depth)  # noqa: E731
        return self.pick_one(
            lambda: self.rounded("float", depth),
            lambda: self.rounded("float", depth),
            lambda: self.tried("float", depth),
            lambda: self.call("float", "floor", self.value("int", depth)),
            lambda: compose("float", "floor(epoch({}))", moment()),
        )

    def math(self, depth):
        name = self.rng.choice(["sqrt", "exp", "ln", "log", "log2", "log10", "pow", "log"])
        arguments = [self.value(self.rng.choice(NUMBERS), depth)]
        if name != "exp" and self.chance(0.85):
            arguments = [compose("float", "(abs(({})::DOUBLE) + 0.5)", *arguments)]
        if name == "pow" or (name == "log" and self.chance(0.5)):
            arguments.insert(name == "pow", plain("float", self.rng.choice(["2", "0.5", "3"])))
        value = self.call("float", name, *arguments)
        return replace(value, rough=True, extreme=value.extreme or name in ("exp", "pow"))

    def regex(self, name, depth):
        pattern = self.rng.choice(REGEXES)
        arguments = [self.value("text", depth), plain("text", f"'{pattern}'")]
        group = self.rng.randint(0, pattern.count("("))
        if name == "regexp_extract":
            arguments += [plain("int", str(group))]
        if name == "regexp_replace":
            arguments += [plain("text", self.rng.choice(["''", "'-'", f"'<\\{group}>'"]))]
        options = self.rng.choice([None, "i", "g" if name == "regexp_replace" else "s"])
        arguments += [plain("text", f"'{options}'")] * bool(options)
        return self.call("bool" if "match" in name else "text", name, *arguments)

    def spelling(self, depth):
        """The sign of a zero or a NaN may differ, and so may a timestamp's digits."""
        kind = self.rng.choice([*NUMBERS, *MOMENTS, "time", "bool", "duration"])
        value = (
            self.column(kind)
            if kind in ("float", "decimal", "duration")
            else self.value(kind, depth)
        )
        text = compose("text", self.rng.choice(["({})::VARCHAR", "CAST({} AS TEXT)"]), value)
        return spelt(text, f"replace({text.theirs}, '-nan', 'nan')")

    def formatted(self, depth):
        format = " ".join("%" + field for field in self.rng.sample(FIELDS, 3))
        moment = self.value(self.rng.choice(MOMENTS), depth)
        return self.pick_one(
            lambda: compose("text", f"strftime({{}}, '{format}')", moment),
            lambda: self.call("text", self.rng.choice(["dayname", "monthname"]), moment),
        )

    def make_text(self, depth):
        rng, text = self.rng, self.value("text", depth)
        other = lambda: self.operand("text", depth)  # noqa: E731
        trim = rng.choice(["trim", "ltrim", "rtrim"])
        value = self.pick_one(
            lambda: self.call("text", rng.choice(["lower", "upper", trim]), text),
            lambda: self.call("text", trim, text, other()),
            lambda: self.call("text", rng.choice(["left", "right"]), text, self.count(depth)),
            lambda: self.substring(text, depth),
            lambda: self.call("text", "split_part", text, other(), self.count(depth)),
            lambda: self.call("text", "replace", text, other(), other()),
            lambda: compose("text", "({} || {})", *rng.sample([text, other()], 2)),
            lambda: self.call("text", "concat", other(), text, self.operand("int", depth)),
            lambda: self.call("text", "concat_ws", other(), text, other()),
            lambda: self.regex(rng.choice(["regexp_extract", "regexp_replace"]), depth),
            lambda: self.spelling(depth),
            lambda: self.formatted(depth),
        )
        return exact(value)

    def substring(self, text, depth):
        counts = [self.count(depth) for _ in range(self.rng.choice([1, 2]))]
        forms = ["substring({}, {})", "substring({} FROM {})"]
        if len(counts) == 2:
            forms = ["substr({}, {}, {})", "substring({} FROM {} FOR {})"]
        return compose("text", self.rng.choice(forms), text, *counts)

    def make_bool(self, depth):
        rng, negation = self.rng, self.rng.choice(["", "NOT "])
        kind = rng.choice(VALUES)
        text = lambda: self.value("text", depth)  # noqa: E731
        like = f"{negation}{rng.choice(['LIKE', 'ILIKE'])}"
        pattern = "".join(rng.choices(LIKES, k=rng.randint(0, 4)))
        symbol = rng.choice(["=", "<>", "<", ">="])
        tests = ["starts_with", "ends_with", "contains"]
        ordered = rng.choice(["text", "binary", "duration"])

        def sides(kind):
            return self.value(kind, depth), self.operand(kind, depth)

        return self.pick_one(
            lambda: compose("bool", f"({{}} IS {negation}DISTINCT FROM {{}})", *sides(kind)),
            lambda: compose("bool", f"({{}} IS {negation}TRUE)", self.condition(depth)),
            lambda: compose("bool", f"({{}} {symbol} {{}})", *sides(ordered)),
            lambda: compose("bool", f"({{}} {like} '{pattern}' ESCAPE '!')", text()),
            lambda: compose("bool", f"({{}} {like} {{}})", *sides("text")),
            lambda: self.call("bool", rng.choice(tests), *sides("text")),
            lambda: self.regex(rng.choice(["regexp_matches", "regexp_full_match"]), depth),
            lambda: self.parsed("bool", "BOOLEAN", depth),
        )

    def condition(self, depth):
        if self.chance(0.4):
            return self.risk(self.make_bool(max(depth - 1, 0)))
        return super().condition(depth)

    def make_date(self, depth):
        moment = lambda: self.value(self.rng.choice(MOMENTS), depth)  # noqa: E731
        pattern = "make_date(2000 + {} % 50, 1 + abs({} % 12), " + self.rng.choice(["28)", "30)"])
        integer = lambda: compose("int", "({})::BIGINT", self.value("int", depth))  # noqa: E731
        return self.pick_one(
            lambda: compose("date", self.rng.choice(["({})::DATE", "date({})"]), moment()),
            lambda: self.call("date", "last_day", moment()),
            lambda: compose("date", pattern, integer(), integer()),
            lambda: self.parsed("date", "DATE", depth),
        )

    def make_time(self, depth):
        moment = self.value(self.rng.choice(["timestamp", "zoned"]), depth)
        value = compose("time", "({})::TIME", moment)
        return self.pick_one(
            lambda: spelt(value, f"({moment.theirs})::TIMESTAMP::TIME"),
            lambda: self.parsed("time", "TIME", depth),
        )

    def make_timestamp(self, depth):
        zones = [f"AT TIME ZONE '{self.rng.choice(ZONES)}'" for _ in range(2)]
        naive = lambda: compose("timestamp", "({})::TIMESTAMP", self.value("timestamp", depth))  # noqa: E731
        unit = self.rng.choice(["decade", "century", "millisecond"])
        return self.pick_one(
            lambda: compose("timestamp", "({})::TIMESTAMP", self.value("zoned", depth)),
            lambda: compose("timestamp", f"({{}} {zones[0]})", self.column("zoned")),
            lambda: compose("timestamp", f"({{}} {' '.join(zones)})", naive()),
            lambda: compose("timestamp", "({} - {})", naive(), self.value("duration", depth)),
            lambda: compose("timestamp", f"date_trunc('{unit}', {{}})", naive()),
            lambda: compose("timestamp", "({} + {})", self.column("date"), self.column("time")),
            lambda: compose("timestamp", "epoch_ms(({} % 1000000)::BIGINT)", self.column("int")),
            lambda: self.parsed("timestamp", "TIMESTAMP", depth),
        )

    def make_zoned(self, depth):
        if self.chance(0.5):
            moved = f"({{}} {self.rng.choice('+-')} INTERVAL ({{}}) DAY)"
            return compose("zoned", moved, self.value("zoned", depth), self.count(depth))
        moved = f"date_add({{}}, {self.interval(['day', 'week'])})"
        return compose("zoned", moved, self.value("zoned", depth))

    def make_duration(self, depth):
        def between(kind):
            ends = [self.value(kind, depth), self.value(kind, depth)]
            # In a zone DuckDB counts days on the clocks, which may have 23 hours.
            ticks = " - ".join(f"epoch_us({end.theirs})" for end in ends)
            return spelt(compose("duration", "({} - {})", *ends), f"to_microseconds({ticks})")

        length = lambda: self.value("duration", depth)  # noqa: E731
        return self.pick_one(
            lambda: between(self.rng.choice(["timestamp", "zoned"])),
            lambda: compose("duration", "({} + {})", length(), self.operand("duration", depth)),
            lambda: compose("duration", "({} * {})", length(), self.count(depth)),
            lambda: compose("duration", "(- {})", length()),
            lambda: compose("duration", "(INTERVAL ({}) SECOND / 7)", self.count(depth)),
            lambda: compose("duration", "INTERVAL ({}) MINUTE", self.count(depth)),
        )

    def aggregate(self):
        if self.chance(0.5):
            return super().aggregate()
        rng, depth = self.rng, self.rng.choice([0, 0, 1, 2])
        where = [self.condition(1)] if self.chance(0.25) else []
        suffix = " FILTER (WHERE {})" if where else ""
        name = rng.choice(["count_if", "bit", "extreme", "any_value", "by", "first", "first"])
        if name == "count_if":
            return exact(compose("int", "count_if({})" + suffix, self.condition(depth), *where))
        if name == "bit":
            name = rng.choice(["bit_and", "bit_or", "bit_xor"])
            return compose("int", name + "({})" + suffix, self.value("int", depth), *where)
        value = self.value(rng.choice(["text", "text", "binary", *VALUES]), depth)
        if name in ("extreme", "any_value"):
            name = rng.choice(["min", "max"]) if name == "extreme" else name
            result = compose(value.kind, name + "({})" + suffix, value, *where)
            return spelt(result, result.theirs.replace("any_value(", "min("))
        keys = [self.value(rng.choice(VALUES), 0) for _ in range(rng.choice([1, 1, 2]))]
        if name == "by":
            name, way = rng.choice([("min_by", "ASC"), ("max_by", "DESC")])
            result = compose(value.kind, name + "({}, ({}))" + suffix, value, listed(keys), *where)
            order = ", ".join(f"{key.theirs} {way}" for key in keys)
            tests = [f"{part.theirs} IS NOT NULL" for part in [value, *keys]]
            tests = " AND ".join([part.theirs for part in where] + tests)
            theirs = f"first({value.theirs} ORDER BY {order}, {value.theirs})"
            return spelt(result, f"{theirs} FILTER (WHERE {tests})")
        # Ties take the smaller value.
        name, tie = rng.choice([("first", ""), ("last", " DESC NULLS FIRST")])
        order = listed([compose("", "{}" + rng.choice(ORDERS), key) for key in keys])
        pattern = name + "({} ORDER BY {})" + suffix
        result = compose(value.kind, pattern, value, order, *where)
        order = spelt(order, f"{order.theirs}, {value.theirs}{tie}")
        return spelt(result, compose("", pattern, value, order, *where).theirs)
