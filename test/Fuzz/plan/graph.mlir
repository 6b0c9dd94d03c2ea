fold.plan @graph(%t: !fold.table) {
  %days = fold.subplan "days"(%rows = %t) {
    %day = fold.column %rows["day"] : !fold.lane<!fold.date>
    %key = fold.key %day : !fold.lane<!fold.date>
    %by = fold.sets %key [[0], []]
    %c = fold.group count by %by
    %n = fold.finalize %c : !fold.state<count> -> !fold.lane<si64>
    fold.result "n" = %n : !fold.lane<si64>
  }
  %most = fold.subplan "most"(%rows = %days) {
    %n = fold.column %rows["n"] : !fold.lane<si64>
    %s = fold.group max %n : !fold.lane<si64>
    %top = fold.finalize %s : !fold.state<max, si64> -> !fold.lane<si64>
    fold.result "top" = %top : !fold.lane<si64>
  }
  fold.yield %most : !fold.table
}
