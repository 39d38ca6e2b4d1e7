SELECT approx_count_distinct(k), approx_count_distinct(s), approx_count_distinct(d) FROM a
SELECT s, approx_count_distinct(v) FROM a GROUP BY s
SELECT approx_count_distinct(k), approx_count_distinct(NULL) FROM a WHERE k > 100
SELECT approx_count_distinct(DISTINCT k), approx_count_distinct(k) FILTER (WHERE v > 0) FROM a
SELECT k, approx_count_distinct(s) OVER (PARTITION BY k) AS c FROM a
SELECT approx_count_distinct(k, 0.01), approx_count_distinct(k, 0.2D) FROM a
SELECT approx_count_distinct(xs), approx_count_distinct(p) FROM n
SELECT approx_count_distinct(m) FROM n
SELECT approx_count_distinct(x) FROM VALUES (0.0D), (-0.0D), (double('NaN')), (double('NaN')) t(x)
SELECT approx_count_distinct(k, 0.5) FROM a
SELECT approx_count_distinct(k, 0) FROM a
SELECT approx_count_distinct(k, 'x') FROM a
SELECT approx_count_distinct(k, v) FROM a
SELECT approx_count_distinct(k, 0.1, 1) FROM a
SELECT approx_count_distinct() FROM a
SELECT approx_count_distinct(id), approx_count_distinct(id % 100), approx_count_distinct(id % 300), approx_count_distinct(id % 1000), approx_count_distinct(id % 2000) FROM range(20000)
SELECT approx_count_distinct(CAST(id AS INT)), approx_count_distinct(concat('user', id)), approx_count_distinct(id / 2), approx_count_distinct(id * 0.01) FROM range(5000)
SELECT approx_count_distinct(id, 0.01), approx_count_distinct(id, 0.1), approx_count_distinct(id, 0.3) FROM range(20000)
