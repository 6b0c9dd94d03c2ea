"""Makes random queries with subqueries, WITH and grouping sets."""

import re
from dataclasses import replace

from random_queries import KINDS, Case, compose, listed, plain


class SetsCase(Case):
    def grouping_item(self, keys, depth):
        rng = self.rng
        some = rng.sample(keys, rng.randint(1, len(keys)))
        form = rng.choice(["ROLLUP", "CUBE", "tuple", "()", *["GROUPING SETS"] * depth])
        if form == "()":
            return plain("", "()")
        if form == "GROUPING SETS":
            some = [self.grouping_item(keys, depth - 1) for _ in range(rng.randint(1, 3))]
        return compose("", form.replace("tuple", "") + " ({})", listed(some))

    def select(self):
        rng = self.rng
        # Keys of one value are refused, so no two read the same columns.
        keys, taken = [], set()
        for _ in range(rng.choice([1, 2, 2, 3])):
            key = self.value(rng.choice(KINDS), rng.choice([0, 0, 1]))
            read = set(re.findall(r"[a-z]+_\d+", key.ours.lower()))
            if not read & taken:
                keys.append(key)
                taken |= read
        whole = rng.choice(["ROLLUP ({})", "CUBE ({})", "GROUPING SETS ({})"])
        items = [compose("", whole, listed(keys))]
        if self.chance(0.4):
            items.append(self.grouping_item(keys, 2))
        level = compose("int", "grouping({})", listed(rng.sample(keys, len(keys))))
        outputs = [level, *keys, *(self.output(keys) for _ in range(rng.randint(1, 3)))]
        self.key_count, self.is_ordered = 1 + len(keys), False

        clauses = [plain("", self.source)]
        if self.chance(0.4):
            clauses.append(compose("", "WHERE {}", self.condition(1)))
        clauses.append(compose("", "GROUP BY {}", listed(items)))
        self.grouping = listed(clauses, " ").theirs
        if self.chance(0.2):
            clauses.append(compose("", "HAVING {}", self.having(keys)))
        return compose("", "SELECT {} {}", listed(outputs), listed(clauses, " "))


class NestedCase(Case):
    """The main SELECT reads a subquery `s`, and may join a summary `r` of the same rows.

    Their outputs are made when an expression first asks for them.
    """

    def select(self):
        rng = self.rng
        self.is_inside, self.outputs = True, {}
        self.rows = self.source
        self.groups = {"s": self.chance(0.7), "r": True}
        link = self.column("int")
        self.outputs = {name: {"link": link} for name in "sr"}
        self.where = {
            name: self.condition(1) if self.chance(0.4) else plain("", "TRUE") for name in "sr"
        }
        self.keys = {name: [link] for name in "sr"}
        self.inner_risks, self.row_risks = self.row_risks, []
        self.joins = self.chance(0.4)
        self.source = "FROM <s>"
        if self.joins:
            self.source += f" {rng.choice(['JOIN', 'LEFT JOIN'])} <r> ON s.link = r.link"

        self.is_inside = False
        query = super().select()
        if self.chance(0.5):
            return replace(
                query, ours=self.inline(query.ours, "ours"), theirs=self.inline(query.theirs)
            )
        named = [compose("", name + " AS ({})", self.subquery(name)) for name in "sr"]
        query = compose("", "WITH {} {}", listed(named), query)
        ours, theirs = (re.sub(r"<([sr])>", r"\1", text) for text in (query.ours, query.theirs))
        return replace(query, ours=ours, theirs=theirs)

    def subquery(self, name):
        items = [
            compose("", "{} AS " + alias, value) for alias, value in self.outputs[name].items()
        ]
        text = (
            "SELECT {} " + self.rows + " WHERE {}" + (" GROUP BY {}" if self.groups[name] else "")
        )
        return compose("", text, listed(items), self.where[name], listed(self.keys[name]))

    def inline(self, text, side="theirs"):
        return re.sub(
            r"<([sr])>",
            lambda found: f"({getattr(self.subquery(found[1]), side)}) {found[1]}",
            text,
        )

    def column(self, kind):
        if self.is_inside:
            return super().column(kind)
        has_folds = kind not in ("text", "binary")
        name = "r" if self.joins and has_folds and self.chance(0.4) else "s"
        self.is_inside, outer_risks, self.row_risks = True, self.row_risks, self.inner_risks
        value = self.value(kind, self.rng.choice([0, 0, 1]))
        self.is_inside, self.row_risks = False, outer_risks

        if self.groups[name] and has_folds and (name == "r" or self.chance(0.7)):
            folds = ["min({})", "max({})", *(["count({})"] if kind == "int" else [])]
            fold = self.rng.choice(folds)
            value = compose(kind, fold, value)
            value = replace(value, unsigned=value.unsigned and fold != "count({})")
        else:
            self.keys[name].append(value)
        alias = f"inner_{sum(map(len, self.outputs.values()))}"
        self.outputs[name][alias] = value
        return replace(value, ours=alias, theirs=f"{name}.{alias}")

    def has_nanoseconds(self, value):
        words = set(re.findall(r"\w+", value.ours))
        inner = [v for own in self.outputs.values() for alias, v in own.items() if alias in words]
        return any(map(super().has_nanoseconds, [value, *inner]))

    def probes(self):
        rows = re.sub(r"(INNER |LEFT OUTER |LEFT )?JOIN", "LEFT JOIN", self.rows)
        outer = [(value, self.inline(source)) for value, source in super().probes()]
        return [(value, rows) for value in self.inner_risks] + outer
