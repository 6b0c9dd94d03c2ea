// Each symbol's median size, from a count of each of its sizes.
fold.plan @median(%trades: !fold.table) {
  %sym = fold.column %trades["sym"] : !fold.lane<!fold.text>
  %size = fold.column %trades["size"] : !fold.lane<si64>
  %by_sym = fold.key %sym : !fold.lane<!fold.text>
  %by_size = fold.key %size : !fold.lane<si64>
  %by = fold.pair %by_sym, %by_size
  %count = fold.group count by %by

  %syms = fold.label %by_sym : !fold.lane<!fold.text>
  %sizes = fold.label %by_size : !fold.lane<si64>
  %n = fold.finalize %count : !fold.state<count> -> !fold.lane<si64>
  %median = fold.summary "quantile_cont"(%sizes, %n) at 0.5
      : (!fold.lane<si64>, !fold.lane<si64>) -> !fold.lane<f64>
  fold.result "sym" = %syms : !fold.lane<!fold.text>, "median" = %median : !fold.lane<f64>
}
