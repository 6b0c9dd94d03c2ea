// The worst delay of each airline, among the flights that left late.
fold.plan @late(%flights: !fold.table, %airlines: !fold.table) {
  %delay = fold.column %flights["dep_delay"] : !fold.lane<si64>
  %limit = fold.constant 15 : si64
  %late = fold.compare gt %delay, %limit : !fold.lane<si64>

  %carrier = fold.column %flights["carrier"] : !fold.lane<!fold.text>
  %code = fold.column %airlines["carrier"] : !fold.lane<!fold.text>
  %row = fold.link %carrier to %code : !fold.lane<!fold.text>, !fold.lane<!fold.text>
  %matched = fold.is_valid %row : !fold.lane<ui32>
  %both = fold.and %late, %matched

  %names = fold.column %airlines["name"] : !fold.lane<!fold.text>
  %airline = fold.key %names : !fold.lane<!fold.text>
  %by = fold.via %row, %airline : !fold.lane<ui32>
  %s = fold.group max %delay by %by where %both : !fold.lane<si64>

  %name = fold.label %by : !fold.lane<!fold.text>
  %worst = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
  fold.result "name" = %name : !fold.lane<!fold.text>,
              "worst" = %worst : !fold.lane<si64>
              order(%name : !fold.lane<!fold.text>)
}
