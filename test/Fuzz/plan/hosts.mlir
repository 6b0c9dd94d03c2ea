fold.plan @visits(%user: !fold.lane<ui32> stride 16, %seconds: !fold.lane<f64> stride 16,
                  %floor: f64, %users: i64, %rows: !fold.extent) {
  %least = fold.splat %floor : !fold.lane<f64>
  %long = fold.compare ge %seconds, %least : !fold.lane<f64>
  %by = fold.lane %user groups %users : !fold.lane<ui32>
  %seen = fold.group scatter by %by where %long over %rows
  %distinct = fold.group runs %user where %long over %rows : !fold.lane<ui32>
  %time = fold.group sum_sym %seconds by %by where %long over %rows : !fold.lane<f64>
  %kept = fold.keep %long over %rows
  fold.return %seen, %distinct, %time, %kept
      : !fold.state<scatter>, !fold.state<runs, ui32>, !fold.state<sum_sym, f64>, !fold.output<!fold.mask>
}
