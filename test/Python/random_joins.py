"""Makes random queries with each form of join, of subquery, and of looking at rows."""

import pyarrow as pa
from random_functions import FunctionCase
from random_graphs import SetsCase
from random_queries import KINDS, Case, compose, listed, plain
from random_tables import Column, make_column, make_link, with_nulls


class FunctionSetsCase(SetsCase, FunctionCase):
    """Picks of text must follow the grouping sets."""


class JoinCase(Case):
    """The inner tables stand in any order, and their keys in ON or in WHERE."""

    def __init__(self, seed):
        self.inner, self.equalities, self.outer = ["t"], [], []
        self.subqueries, self.all_joins = 0, ""
        super().__init__(seed)

    def add_table(self):
        """Returns a new table, and the equalities of its key, which has one or two columns."""
        rng = self.rng
        near, far = rng.choice(self.inner), f"d{len(self.lengths)}"
        length = self.lengths[far] = rng.choice([0, 1, *[5, 20, 100, 400] * 5])
        keys, target = make_link(rng, self.lengths[near], length, self.zone)
        links = {f"to_{far}": (keys, target)}
        if self.chance(0.3):
            # Only both columns together are a key.
            half = target[: (length + 1) // 2]
            words = pa.array(["a"] * len(half) + ["b"] * (length - len(half)), pa.string())
            links[f"to_{far}"] = keys, pa.concat_arrays([half, half])[:length]
            sides = with_nulls(rng, lambda: rng.choice("ab"), len(keys), pa.string())
            links[f"side_{far}"] = sides, words
        self.columns[near] += [Column(name, "id", own) for name, (own, _) in links.items()]
        self.columns[far] = [Column(name, "id", own) for name, (_, own) in links.items()]
        tests = [" = ".join(rng.sample([f"{near}.{name}", f"{far}.{name}"], 2)) for name in links]
        return far, tests, list(links)

    def join(self):
        far, tests, names = self.add_table()
        self.all_joins += f" LEFT JOIN {far} ON {' AND '.join(tests)}"
        if self.chance(0.35):
            self.outer.append((far, tests))
        else:
            self.inner.append(far)
            self.equalities.append((far, tests, names))
        return ""

    def test_of(self, tables):
        """Returns a test, with one text for both, that reads only these tables."""
        table = self.rng.choice(tables)
        name = f"int_{sum(map(len, self.columns.values()))}"
        self.columns[table].append(
            make_column(self.rng, name, "int", self.lengths[table], self.zone)
        )
        return f"{name} {self.rng.choice(['>', '<', '<>'])} {self.rng.choice([0, 1, 7])}"

    def write_from(self):
        """Sets the FROM, and returns the tests that it leaves to WHERE."""
        rng, left = self.rng, []
        style = rng.choice(["commas", "commas", "on", "using", "turned"])
        if style == "turned" and len(self.inner) == 2:
            [(far, tests, _)] = self.equalities
            self.source = f"FROM {far} JOIN t ON {' AND '.join(tests)}"
        elif style in ("commas", "turned"):
            separator = " CROSS JOIN " if self.outer or self.chance(0.2) else ", "
            self.source = self.product = "FROM " + separator.join(
                rng.sample(self.inner, len(self.inner))
            )
            left = [test for _, tests, _ in self.equalities for test in tests]
        else:
            for place, (far, tests, names) in enumerate(self.equalities):
                extra = [self.test_of(self.inner[: place + 2])] * self.chance(0.4)
                on = f"USING ({', '.join(names)})" if style == "using" else None
                self.source += f" JOIN {far} {on or 'ON ' + ' AND '.join(tests + extra)}"
        for far, tests in self.outer:
            extra = [self.test_of([far, "t"]) for _ in range(rng.choice([0, 1, 2]))]
            if len(self.inner) == 1 and self.source == "FROM t" and self.chance(0.3):
                self.source = f"FROM {far} RIGHT JOIN t ON {' AND '.join(tests + extra)}"
            else:
                self.source += f" LEFT JOIN {far} ON {' AND '.join(extra + tests)}"
        return left

    def probes(self):
        rows = "FROM t" + self.all_joins
        return [(value, rows) for value in self.row_risks] + [
            (value, self.grouping) for value in self.group_risks
        ]

    def subquery(self, is_correlated):
        """Returns the clauses over a new table `s`, and a column of `t` with one of its own."""
        rng = self.rng
        self.subqueries += 1
        name, length = f"s{self.subqueries}", rng.choice([0, 1, 30, 200])
        self.columns[name] = [make_column(rng, f"{name}_v", "int", length, self.zone)]
        for side in "ab":
            keys, distinct = make_link(rng, self.lengths["t"], rng.choice([3, 20]), self.zone)
            repeated = distinct.take(
                pa.array(rng.choices(range(len(distinct)), k=length), pa.int32())
            )
            self.columns["t"].append(Column(f"{side}_of_{name}", "id", keys))
            self.columns[name].append(Column(f"{name}_{side}", "id", repeated))
        tests = [f"{name}_v > 1"] * self.chance(0.3) + [f"{name}_a = a_of_{name}"] * is_correlated
        where = f" WHERE {' AND '.join(tests)}" if tests else ""
        return name, f"FROM {name}{where}"

    def scalar(self, is_correlated):
        name, source = self.subquery(is_correlated)
        forms = ["count(*)", "count({0})", "min({0})", "max({0})", "coalesce(max({0}), 1)"]
        select = f"SELECT {self.rng.choice(forms).format(name + '_v')} {source}"
        if self.chance(0.2):
            select = f"SELECT {name}_v {source} ORDER BY {name}_v DESC LIMIT 1"
        return plain("int", f"({select})::HUGEINT")

    def condition(self, depth):
        if self.chance(0.7) or self.subqueries > 3:
            return super().condition(depth)
        negation = self.rng.choice(["", "NOT "])
        form = self.rng.choice(["in", "in", "exists", "scalar"])
        if form == "scalar":
            return compose("bool", "({} > {})", self.column("int"), self.scalar(self.chance(0.6)))
        name, source = self.subquery(self.chance(0.8 if form == "exists" else 0.3))
        if form == "exists":
            return plain("bool", f"({negation}EXISTS (SELECT * {source}))")
        return plain("bool", f"(b_of_{name} {negation}IN (SELECT {name}_b {source}))")

    def output(self, keys):
        if self.chance(0.85) or self.subqueries > 3:
            return super().output(keys)
        return compose("bool", "(count(*) > {})", self.scalar(False))

    def select(self):
        left = self.write_from()
        if left:
            # The queries below add a WHERE of their own.
            rows, self.source = self.source, "FROM @"
        query = self.look() if self.chance(0.3) else super().select()
        if not left:
            return query
        tests = " AND ".join(left)

        # With no optimizer, DuckDB would make the whole product.
        joins = "".join(f" JOIN {far} ON {' AND '.join(on)}" for far, on, _ in self.equalities)
        their_rows = rows.replace(self.product, f"FROM t{joins}")

        def finish(text, rows=their_rows):
            text = text.replace("FROM @ WHERE ", f"{rows} WHERE {tests} AND ")
            return text.replace("FROM @", f"{rows} WHERE {tests}")

        self.grouping = finish(self.grouping)
        return type(query)(query.kind, finish(query.ours, rows), finish(query.theirs))

    def look(self):
        """Returns a SELECT of plain or distinct rows."""
        rng = self.rng
        outputs = [
            self.value(rng.choice(KINDS), rng.choice([0, 1])) for _ in range(rng.randint(1, 3))
        ]
        self.key_count, self.grouping = len(outputs), self.source
        self.is_ordered = self.chance(0.6)
        self.has_state = self.chance(0.5)
        pattern = f"SELECT {'DISTINCT ' * self.has_state}{{}} {self.source}"
        where = [self.condition(1)] if self.chance(0.6) else []
        pattern += " WHERE {}" * len(where)
        if self.is_ordered:
            order = (f"{i + 1}{rng.choice(['', ' DESC'])}" for i in range(len(outputs)))
            cut = rng.choice(["", " LIMIT 5", " LIMIT 20 OFFSET 3", " OFFSET 60"])
            pattern += f" ORDER BY {', '.join(order)}{cut}"
        return compose("", pattern, listed(outputs), *where)
