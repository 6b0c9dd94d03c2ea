"""Makes random queries with distinct counts, quantiles, sketches and deviations."""

from dataclasses import replace

from random_graphs import NestedCase, SetsCase
from random_joins import JoinCase
from random_queries import KINDS, NUMBERS, Case, compose, listed, plain

FRACTIONS = ["0", "0.07", "0.25", "0.5", "0.9", "0.99", "1"]
SPREADS = ["var_samp", "var_pop", "variance", "stddev", "stddev_samp", "stddev_pop"]
PAIRED = ["covar_samp", "covar_pop", "corr", "regr_slope", "regr_intercept", "regr_r2"]


def filtered(tests):
    return compose("", " FILTER (WHERE {})", listed(tests, " AND ")) if tests else plain("", "")


class Statistics:
    def aggregate(self):
        if self.chance(0.25):
            return super().aggregate()
        where = [self.condition(1)] if self.chance(0.25) else []
        makers = [self.distinct, self.distinct, self.quantile, self.quantile, self.mode]
        makers += [self.deviation, self.deviation, self.exact_sum, self.sketch]
        value = self.rng.choice(makers)(where)
        self.group_risks.append(value)
        return value

    def any_value(self, kinds):
        return self.value(self.rng.choice(kinds), self.rng.choice([0, 0, 1]))

    def modest(self, where):
        """Returns a number, and keeps it to the rows in which DuckDB's floats can hold it."""
        value = self.any_value(NUMBERS)
        where.append(self.risk(compose("bool", "CAST({} AS DOUBLE) BETWEEN -1e6 AND 1e6", value)))
        return replace(value, extreme=False)

    def distinct(self, where):
        name = self.rng.choice(["count", "count", "sum", "avg"])
        if name == "count":
            value = compose("int", "count(DISTINCT {}){}", self.any_value(KINDS), filtered(where))
            return replace(value, extreme=False, unsigned=False)
        number = self.modest(where)
        kind = "float" if name == "avg" else number.kind
        value = compose(kind, name + "(DISTINCT {}){}", number, filtered(where))
        return replace(value, rough=kind == "float")

    def quantile(self, where):
        """Several may take one value, and so share their groups."""
        rng, is_exact = self.rng, self.chance(0.5)
        value = self.any_value(KINDS) if is_exact else self.modest(where)
        name, fraction = "disc" if is_exact else "cont", rng.choice(FRACTIONS)
        if value.kind == "decimal" and not is_exact:
            # DuckDB may be a unit off where a float does not hold the fraction.
            fraction = rng.choice(["0.125", "0.5", "0.75"])
        kind = "float" if value.kind == "int" and not is_exact else value.kind
        forms = [f"quantile_{name}({{0}}, {fraction}){{1}}"] * 2
        forms += [f"quantile_{name}({rng.choice(['DISTINCT ', ''])}{{0}}, -0.25){{1}}"]
        way = rng.choice(["", " DESC"]) if fraction != "0" else ""
        forms += [f"percentile_{name}({fraction}) WITHIN GROUP (ORDER BY {{0}}{way}){{1}}"]
        forms += ["median({0}){1}"] * (not is_exact or value.kind in ("text", "bool")) * 2
        form = rng.choice(forms)
        if self.chance(0.3):
            form = f"CASE WHEN count(*) % 2 = 0 THEN {form} ELSE {rng.choice(forms)} END"
        result = compose(kind, form, value, filtered(where))
        return replace(result, rough=kind == "float" and not is_exact)

    def mode(self, where):
        """DuckDB breaks ties by the order of the rows."""
        value = self.any_value(["int", "decimal", "text", "date", "bool"])
        result = compose(value.kind, "mode({}){}", value, filtered(where))
        both = f"histogram({value.theirs}){filtered(where).theirs}"
        first = f"list_position(map_values({both}), list_max(map_values({both})))"
        return replace(result, theirs=f"(map_keys({both})[{first}])")

    def deviation(self, where):
        name = self.rng.choice(SPREADS + PAIRED)
        numbers = listed([self.modest(where) for _ in range(1 + (name in PAIRED))])
        return replace(compose("float", name + "({}){}", numbers, filtered(where)), rough=True)

    def exact_sum(self, where):
        number = self.modest(where)
        return replace(compose("float", "fsum({}){}", number, filtered(where)), rough=True)

    def sketch(self, where):
        """Returns whether it is close. DuckDB has the exact value in its place."""
        if self.chance(0.5):
            value, fraction = self.modest(where), self.rng.choice(FRACTIONS)
            approximate = f"approx_quantile({{0}}, {fraction}){{1}}"
            exact, slack = f"quantile_disc({{0}}, {fraction}){{1}}", 0
        else:
            value, approximate = self.any_value(KINDS), "approx_count_distinct({0}){1}"
            exact, slack = "count(DISTINCT {0}){1}", 3
        bound = f"{slack} + abs(({exact})::DOUBLE) * {0.04 if slack else 0.008}"
        ours, theirs = (
            compose("bool", f"(abs(({x})::DOUBLE - {exact}) <= {bound})", value, filtered(where))
            for x in (approximate, exact)
        )
        return replace(ours, theirs=theirs.theirs)


BASES = {"flat": Case, "nested": NestedCase, "sets": SetsCase, "joins": JoinCase}
FORMS = {name: type(name, (Statistics, base), {}) for name, base in BASES.items()}
