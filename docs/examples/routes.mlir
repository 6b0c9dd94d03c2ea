// The flights and the total delay of each route.
fold.plan @routes(%flights: !fold.table) {
  %origin = fold.column %flights["origin"] : !fold.lane<!fold.text>
  %dest = fold.column %flights["dest"] : !fold.lane<!fold.text>
  %delay = fold.column %flights["arr_delay"] : !fold.lane<si64>

  %from = fold.key %origin : !fold.lane<!fold.text>
  %to = fold.key %dest : !fold.lane<!fold.text>
  %route = fold.pair %from, %to
  %n = fold.group count by %route
  %s = fold.group sum_sym %delay by %route : !fold.lane<si64>

  %origins = fold.label %from : !fold.lane<!fold.text>
  %dests = fold.label %to : !fold.lane<!fold.text>
  %count = fold.finalize %n : !fold.state<count> -> !fold.lane<si64>
  %total = fold.finalize %s : !fold.state<sum_sym, si64> -> !fold.lane<si64>
  fold.result "origin" = %origins : !fold.lane<!fold.text>,
              "dest" = %dests : !fold.lane<!fold.text>,
              "flights" = %count : !fold.lane<si64>,
              "delay" = %total : !fold.lane<si64>
              order(%origins : !fold.lane<!fold.text>, %dests : !fold.lane<!fold.text>)
}
