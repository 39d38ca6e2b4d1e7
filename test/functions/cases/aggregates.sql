SELECT g, count(*), count(x), count(DISTINCT x), count(x, y), count(DISTINCT x, y), count(NULL), count_if(x > 1), sum(x), sum(DISTINCT x), try_sum(x), avg(x), mean(x), try_avg(x), avg(DISTINCT x), min(x), max(y)
  FROM VALUES (1, 1, 'a'), (1, 2, 'a'), (1, 2, 'a'), (1, 5, NULL), (1, NULL, 'b'), (2, NULL, NULL) AS v(g, x, y) GROUP BY g;
SELECT count(*), count_if(x > 0), sum(x), avg(x), avg(x * 1.0), max(x), first(x), collect_list(x), listagg(x), median(x), stddev(x), skewness(x), bool_and(x > 0), regr_count(x, x), percentile(x, array(0.5)) FROM VALUES (1) AS v(x) WHERE x > 1;
SELECT sum(x), avg(x), avg(DISTINCT x), sum(CAST(x AS DECIMAL(38,18))), avg(CAST(x AS DECIMAL(38,18))), avg(CAST(x AS DECIMAL(38,0))), sum(CAST(x AS FLOAT)), sum(CAST(x AS STRING)), sum(NULL), avg(NULL)
  FROM VALUES (10.00), (-2.50), (0.05), (0.05), (99999.99), (1.00), (NULL) AS v(x);
SELECT CAST(sum(i) AS STRING), CAST(avg(i) AS STRING), CAST(avg(m) AS STRING), CAST(max(i) AS STRING) FROM VALUES (INTERVAL 1 DAY, INTERVAL 1 MONTH), (INTERVAL 2 DAYS, INTERVAL 2 MONTHS), (NULL, NULL) AS v(i, m);
SELECT g, sum(p * (1 - d)), sum(p * (1 - d) * (1 + d)), sum(p * g + d), avg(p * d) FROM (SELECT g, CAST(p AS DECIMAL(15,2)) p, CAST(d AS DECIMAL(15,2)) d FROM VALUES
  (1, 10.5, 0.05), (1, 9999999999999.99, -5000), (1, NULL, 0), (2, 9999999999999.99, 700), (3, 1, 0.1), (4, NULL, NULL) AS v(g, p, d)) GROUP BY g;
SELECT try_sum(x), avg(x) FROM VALUES (9223372036854775807L), (1L) AS v(x);
SELECT try_sum(x), try_avg(x) FROM VALUES (99999999999999999999999999999999999999), (99999999999999999999999999999999999999) AS v(x);
SELECT sum(x) FROM VALUES (9223372036854775807L), (1L) AS v(x);
SELECT sum(x) FROM VALUES (99999999999999999999999999999999999999), (1) AS v(x);
SELECT sum(x) FROM VALUES (true) AS v(x);
SELECT sum(6 / x) FILTER (WHERE x <> 0), count(*) FILTER (WHERE x > 1), avg(x * 1.0) FILTER (WHERE x > 0), collect_list(x) FILTER (WHERE x > 2) FROM VALUES (0), (2), (3), (NULL) AS v(x);
SELECT count(DISTINCT x) FILTER (WHERE x < 3), sort_array(array_agg(DISTINCT x)) FROM VALUES (2), (2), (3), (NULL) AS v(x);
SELECT min(x), max(x), sum(x), avg(x), stddev(x), var_pop(x), skewness(x), median(x) FROM VALUES (1D), (CAST('NaN' AS DOUBLE)), (CAST('-inf' AS DOUBLE)), (NULL) AS v(x);
SELECT min(a), max(a), min(struct(k, x)), max_by(x, k), min_by(x, k), min_by(x, a), max_by(k, x) FROM VALUES (array(1, NULL), 3, NULL), (array(1, 2), 1, 'b'), (array(2), NULL, 'c'), (NULL, 2, 'a') AS v(a, k, x);
SELECT first(x), first(x, true), first_value(x) IGNORE NULLS, last(x), last(x, true), last_value(x) IGNORE NULLS, any_value(x, true) FROM VALUES (NULL), (1), (NULL) AS v(x);
SELECT g, bool_and(b), every(b), bool_or(b), any(b), some(b), bit_and(n), bit_or(n), bit_xor(n), bit_xor(DISTINCT n) FROM VALUES (1, true, 6), (1, false, 3), (1, NULL, 3), (2, NULL, NULL) AS v(g, b, n) GROUP BY g;
SELECT sort_array(collect_list(x)), sort_array(collect_set(x)), listagg(x) WITHIN GROUP (ORDER BY x DESC), mode(x)
  FROM VALUES ('b'), ('a'), ('b'), (NULL), ('') AS v(x);
SELECT string_agg(DISTINCT x, ', ') WITHIN GROUP (ORDER BY x) FROM VALUES ('b'), ('a'), ('b'), (NULL), ('') AS v(x);
SELECT listagg(DISTINCT x) WITHIN GROUP (ORDER BY n) FROM VALUES ('b', 1) AS v(x, n);
SELECT mode(x, true), mode() WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY x DESC) FROM VALUES (2), (1), (3), (3), (2), (1), (NULL) AS v(x);
SELECT g, stddev(x), std(x), stddev_samp(x), stddev_pop(x), variance(x), var_samp(x), var_pop(x), skewness(x), kurtosis(x) FROM VALUES
  (1, 10), (1, 20), (1, 20), (1, 45), (1, NULL), (2, 7), (3, NULL), (4, 1), (4, 2), (5, 3), (5, 3) AS v(g, x) GROUP BY g;
SELECT g, covar_pop(y, x), covar_samp(y, x), regr_count(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_avgx(y, x), regr_avgy(y, x), regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x) FROM VALUES
  (1, 1, 2), (1, 2, 5), (1, 4, 4), (1, NULL, 9), (2, 7, 1), (3, NULL, 1), (4, 1, 1), (4, 1, 2), (5, 1, 3), (5, 2, 3) AS v(g, x, y) GROUP BY g;
SELECT g, corr(x, y) FROM VALUES (1, 1, 2), (1, 2, 5), (1, 4, 4), (1, NULL, 9), (2, 7, 1), (3, NULL, 1) AS v(g, x, y) GROUP BY g;
SELECT corr(x, y) FROM VALUES (1, 2), (1, 5) AS v(x, y);
SELECT median(x), percentile(x, 0.9), percentile(x, array(0, 0.25, 1)), percentile(DISTINCT x, 0.5), percentile_approx(x, 0.5), approx_percentile(x, array(0, 0.3, 0.6, 0.9, 1), 100),
  percentile_cont(0.3) WITHIN GROUP (ORDER BY x), percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY x), percentile_disc(0.5) WITHIN GROUP (ORDER BY x DESC)
  FROM VALUES (1.5), (2.0), (2.0), (4.0), (7.0), (10.0), (11.0), (12.0), (20.0), (30.0), (NULL) AS v(x);
SELECT percentile_approx(d, 0.5) FROM VALUES (DATE '2026-01-01'), (DATE '2026-03-01') AS v(d);
SELECT percentile(x, 1.5) FROM VALUES (1) AS v(x);
SELECT approx_count_distinct(x) FROM VALUES (1), (2), (2), (NULL) AS v(x);
SELECT window_time(session_window) AS last, n FROM (SELECT session_window, count(*) AS n
  FROM VALUES (TIMESTAMP '2026-03-14 10:00:00'), (TIMESTAMP '2026-03-14 10:04:00'), (TIMESTAMP '2026-03-14 10:30:00') AS v(t)
  GROUP BY session_window(t, '5 minutes')) ORDER BY last;
