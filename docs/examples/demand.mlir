// The units sold in each category, at a price of at least `floor`.
fold.plan @demand(%product: !fold.lane<ui32>, %units: !fold.lane<si32>,
                  %price: !fold.lane<f64>, %returned: !fold.mask,
                  %category: !fold.lane<ui8>, %floor: f64, %rows: !fold.extent) {
  %least = fold.splat %floor : !fold.lane<f64>
  %dear = fold.compare ge %price, %least : !fold.lane<f64>
  %sold = fold.null_if %units, %returned : !fold.lane<si32>
  %of_product = fold.lane %category groups 3 : !fold.lane<ui8>
  %by = fold.via %product, %of_product : !fold.lane<ui32>
  %total = fold.group sum_sym %sold by %by where %dear over %rows : !fold.lane<si32>
  fold.return %total : !fold.state<sum_sym, si32>
}
