SELECT arg_max(m, (n, f)), bool_or(i IS NULL), min(CASE WHEN d > 1.5 THEN b // 2 ELSE -a % 3 END),
  max(coalesce(k::DOUBLE, 1e3)), count(extract(year FROM n + INTERVAL 1 DAY))
FROM t GROUP BY time_bucket(INTERVAL '5 minutes', o), CAST(f AS DECIMAL(9, 2))
