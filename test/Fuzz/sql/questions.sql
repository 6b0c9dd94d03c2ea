SELECT DISTINCT CASE WHEN t.g THEN lower(t.h) || 'x' ELSE t.a::VARCHAR END, round(t.j, 1), min(u.h),
  first(t.f ORDER BY t.n DESC), count(*) / (SELECT count(*) FROM t), date_diff('day', t.l, now()),
  max(t.o AT TIME ZONE 'UTC' - t.n + t.q), TRY_CAST(regexp_extract(t.h, '([0-9]+)', 1) AS INT)
FROM u JOIN v USING (a, b), t WHERE t.a = u.c AND t.h ILIKE 'a!%' ESCAPE '!'
  AND t.b NOT IN (SELECT d FROM w WHERE w.l = t.l) AND EXISTS (SELECT * FROM w WHERE w.a = v.a)
GROUP BY ALL ORDER BY 1 LIMIT 3 OFFSET 1
