SELECT u.h, date_trunc('month', t.l) AS x, sum(t.j * (1 - u.k)) FILTER (WHERE t.g), avg(t.e)
FROM t LEFT JOIN u ON t.a = u.b
WHERE t.h LIKE 'a%' OR t.c IN (1, 2) AND t.o BETWEEN '2024-01-01' AND DATE '2024-02-01'
GROUP BY ALL HAVING count(*) > 1 ORDER BY x DESC NULLS FIRST LIMIT 3
