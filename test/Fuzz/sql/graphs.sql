WITH w(x, n) AS (SELECT h, count(*) FROM (SELECT * FROM t WHERE a > 0) GROUP BY 1)
SELECT n, grouping(n), max(u.b) FROM w JOIN (SELECT h, sum(a) AS b FROM t GROUP BY h) u ON x = h
GROUP BY GROUPING SETS (ROLLUP (n), ())
