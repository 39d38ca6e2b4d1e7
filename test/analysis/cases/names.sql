SELECT K, A.V, sum(A.k), count(*), count(DISTINCT s), max(v) + 1 FROM a GROUP BY k, v
SELECT CAST(k AS STRING), CAST(1 AS STRING), CAST(k + 1 AS DECIMAL(5,2)), try_cast(s AS INT), -v, +v, ~v, k <> v, NOT k > 1 FROM a
SELECT k IS NULL, k IS NOT NULL, k IN (1, 2), k NOT IN (1), k BETWEEN 1 AND 2, s LIKE 'a%', s RLIKE 'a', s ILIKE 'A', s || 'x' FROM a
SELECT k > 1 AND v > 1 AND s = 'a' AND true, k <=> v, k IS DISTINCT FROM v, k DIV 2, k % 2, k & 1, k / 2 FROM a
SELECT 1, 1L, 1.50, 1e10, 1.5D, 1.5F, 'x', NULL, true, X'0a', DATE '2026-03-01', TIMESTAMP '2026-03-01 10:00:00.5', -1
SELECT d + INTERVAL 1 DAY, d + INTERVAL 1 MONTH, d + INTERVAL 2 HOURS, d + 1, d - 1, d - INTERVAL 1 YEAR, d - INTERVAL 3 DAYS FROM a
SELECT CASE WHEN k > 1 THEN 'x' ELSE 'y' END, CASE k WHEN 1 THEN 2 END, if(k > 1, 1, 2), coalesce(k, 0), nvl(k, 0), nullif(k, 1) FROM a
SELECT extract(YEAR FROM d), year(d), substr(s, 1), substring(s FROM 1 FOR 2), trim(s), trim(LEADING 'a' FROM s), round(k), position('a' IN s) FROM a
SELECT row_number() OVER (ORDER BY k), rank() OVER (PARTITION BY s ORDER BY k DESC), sum(v) OVER (), sum(v) OVER (ORDER BY k) FROM a WHERE k = 1 AND v IS NULL
SELECT lag(v) OVER w, lead(v, 2) OVER w, first(v, true) OVER w, last(v) IGNORE NULLS OVER w FROM a WHERE k = 9 WINDOW w AS (ORDER BY k)
SELECT sum(v) OVER (ORDER BY k ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING), sum(v) OVER (ORDER BY k RANGE 1 PRECEDING) FROM a WHERE k = 9
SELECT count(*) FILTER (WHERE k > 1), count(1), percentile_cont(0.5) WITHIN GROUP (ORDER BY v), mean(v) FROM a
SELECT (SELECT max(w) FROM b), (SELECT max(w) FROM b WHERE b.k = a.k), EXISTS (SELECT 1 FROM b), k IN (SELECT k FROM b) FROM a
SELECT p.x, p.x + 1, p['y'], xs[0], ps[0].x, ps.x, m['a'], m.a, CAST(p.x AS STRING), struct(p.x, xs, 1), (1, 2) FROM n
SELECT transform(xs, x -> x + 1), filter(xs, (x, i) -> i > 0), aggregate(xs, 0, (s, x) -> s + x) FROM n
SELECT k + 1 AS j, j + 1, j FROM a
SELECT k, s, grouping(k), grouping_id(), grouping__id AS g FROM a GROUP BY ROLLUP (k, s)
SELECT hash(*), struct(*), array(k, y), count(*) OVER () FROM e
SELECT count(DISTINCT *) FROM e
SELECT p.*, n.id FROM n
SELECT n.p.* FROM n
SELECT * EXCEPT (k, d) FROM a
SELECT * EXCEPT (p.x, xs, m, ps) FROM n
SELECT * EXCEPT (nope) FROM a
SELECT * EXCEPT (k, k) FROM a
SELECT z.* FROM a
SELECT k.* FROM a
SELECT *
SELECT p.z FROM n
SELECT k.z FROM a
SELECT a.k FROM a t
SELECT k FROM a, b
SELECT k FROM (SELECT k, k FROM a)
SELECT j FROM (SELECT k AS j, v AS j FROM a)
SELECT * FROM (SELECT k FROM a) WHERE v > 1
SELECT k FROM a WHERE EXISTS (SELECT 1 FROM (SELECT w FROM b) WHERE k = w)
SELECT a.k FROM (SELECT k FROM a)
SELECT nope(k) FROM a
SELECT k AS j, v AS j, j FROM a
SELECT k AS j, sum(j) FROM a GROUP BY k
SELECT k AS j, sum(j) OVER () FROM a
SELECT sum(v) AS total, total + 1 AS more, rank() OVER (ORDER BY sum(v)) AS r, r * 2 AS twice FROM a GROUP BY k
SELECT * FROM a t(p, q)
SELECT q FROM e t(p, q, r)
SELECT k AS (p, q) FROM a
SELECT :missing
SELECT transform(xs, id -> id + n.id) AS t FROM n
SELECT transform(xs, (x, x) -> x) FROM n
SELECT transform(xs, (x, y, z) -> x) FROM n
SELECT transform(ps, p -> transform(xs, x -> x + p.x)) AS t FROM n
SELECT abs(x -> x)
SELECT abs(DISTINCT k) FROM a
SELECT * + 1 FROM a
SELECT CAST(CAST(k AS STRING) AS INT), CAST(array(k) AS ARRAY<STRING>), int(v + 1), log(k), array_sort(array(k)), lag(k, 1, 0) OVER (ORDER BY k) FROM a WHERE false
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY v DESC), sum(DISTINCT k) FILTER (WHERE k > 1) FROM a
