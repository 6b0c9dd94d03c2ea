fold.plan @raw(%key: !fold.lane<ui8>, %fk: !fold.lane<ui32>, %foreign: !fold.lane<si16>,
               %v: !fold.lane<si32>, %missing: !fold.mask, %rows: !fold.extent) {
  %x = fold.null_if %v, %missing : !fold.lane<si32>
  %near = fold.lane %key groups 2 : !fold.lane<ui8>
  %far = fold.lane %foreign groups 3 : !fold.lane<si16>
  %via = fold.via %fk, %far : !fold.lane<ui32>
  %pair = fold.pair %near, %via
  %0 = fold.group count by %pair over %rows
  %1 = fold.group sum %x by %near over %rows : !fold.lane<si32>
  %2 = fold.group sum_sym %x by %via over %rows : !fold.lane<si32>
  %3 = fold.group min %x by %pair over %rows : !fold.lane<si32>
  %4 = fold.group max %x over %rows : !fold.lane<si32>
  %5 = fold.keep %missing over %rows
  %6 = fold.map %x over %rows : !fold.lane<si32>
  fold.return %0, %1, %2, %3, %4, %5, %6 : !fold.state<count>, !fold.state<sum, si32>,
      !fold.state<sum_sym, si32>, !fold.state<min, si32>, !fold.state<max, si32>,
      !fold.output<!fold.mask>, !fold.output<!fold.lane<si32>>
}
