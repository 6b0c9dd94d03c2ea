// Folds two halves of an Arrow table into states, merges them, and finalizes.

#include <arrow/api.h>
#include <arrow/json/from_string.h>
#include <segfold/Plan.h>

#include <iostream>

static std::shared_ptr<arrow::Table> makeTrades() {
  using arrow::json::ArrayFromJSONString;
  return arrow::Table::Make(
      arrow::schema({{"sym", arrow::utf8()}, {"size", arrow::int32()}}),
      {*ArrayFromJSONString(arrow::utf8(), R"(["ASH", "OAK", "ASH"])"),
       *ArrayFromJSONString(arrow::int32(), "[100, 120, 250]")});
}

int main() try {
  segfold::Tables tables = {{"trades", segfold::Table(makeTrades())}};
  auto plan = segfold::Plan::fromSql(
      "SELECT sym, avg(size) AS size FROM trades GROUP BY sym ORDER BY sym",
      tables);

  std::vector states = {plan.fold(tables, {}, segfold::Extent{0, 2}),
                        plan.fold(tables, {}, segfold::Extent{2, 3})};
  std::shared_ptr<arrow::Table> result =
      segfold::State::merge(states).finalize();
  for (int64_t row = 0; row < result->num_rows(); ++row)
    std::cout << (*result->column(0)->GetScalar(row))->ToString() << ": "
              << (*result->column(1)->GetScalar(row))->ToString() << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
