SELECT k FROM a GROUP BY 2
SELECT count(*) FROM a GROUP BY 1
SELECT count(*) AS n FROM a GROUP BY n
SELECT k FROM a GROUP BY count(*)
SELECT k FROM a WHERE count(*) > 1
SELECT sum(count(*)) FROM a
SELECT sum(rand()) FROM a
SELECT sum(rank() OVER (ORDER BY k)) FROM a
SELECT * FROM a GROUP BY k
SELECT k + v, count(*) FROM a GROUP BY v + k
SELECT k + 1 AS k, count(*) FROM a GROUP BY k
SELECT k + 1 AS k FROM a GROUP BY k + 1 HAVING k > 2
SELECT k + 1 AS k FROM a GROUP BY k + 1 HAVING k + 1 > 2
SELECT -k AS k FROM a GROUP BY k HAVING k > 2
SELECT k, sum(v) AS v FROM a GROUP BY k HAVING v > 4
SELECT k, sum(v) AS v FROM a GROUP BY k HAVING sum(v) > 4 ORDER BY v, k
SELECT k FROM a GROUP BY k HAVING v > 1
SELECT k FROM a GROUP BY k ORDER BY v
SELECT k FROM a HAVING k > 1
SELECT 1 FROM a HAVING count(*) > 1
SELECT 1 FROM a HAVING true
SELECT k FROM a ORDER BY count(*)
SELECT count(*) AS n FROM a GROUP BY k ORDER BY k DESC
SELECT count(*) AS n FROM a GROUP BY k + 1 ORDER BY k + 1 DESC
SELECT k, count(*) FROM a GROUP BY k ORDER BY `count(1)`, -k
SELECT 'x' AS c, 1 AS i, count(*) FROM a GROUP BY c, i
SELECT 'x' AS c, count(*) FROM a WHERE false GROUP BY c
SELECT 'x' AS c, count(*) FROM a WHERE false GROUP BY ALL
SELECT 'x' AS c, count(*) FROM a GROUP BY ROLLUP (c)
SELECT k + count(*) FROM a GROUP BY ALL
SELECT k, k + count(*) AS n FROM a GROUP BY ALL ORDER BY ALL
SELECT k + 1 AS j, count(*) FROM a GROUP BY j + 1
SELECT k, s, sum(k), grouping(s) FROM a GROUP BY GROUPING SETS ((k), (s), (), (k))
SELECT k, s FROM a GROUP BY CUBE (k, s) HAVING grouping(k) = 0
SELECT k, s FROM a GROUP BY k, ROLLUP (s) ORDER BY grouping(s), k, s
SELECT k, count(*) FROM a WHERE false GROUP BY ROLLUP (k)
SELECT k, count(*) FROM a GROUP BY GROUPING SETS ((k, k), (k), ())
SELECT count(*) FROM a GROUP BY GROUPING SETS ((), ())
SELECT k, count(*), rank() OVER (PARTITION BY grouping(k) ORDER BY count(*)) AS r FROM a GROUP BY CUBE (1)
SELECT grouping(k) FROM a GROUP BY k
SELECT grouping(v) FROM a GROUP BY ROLLUP (k)
SELECT grouping_id(s, k) FROM a GROUP BY ROLLUP (k, s)
SELECT p.x, count(*) FROM n GROUP BY p
SELECT p.x, count(*) FROM n GROUP BY p.x
SELECT m, count(*) FROM n GROUP BY m
SELECT count(*) FILTER (WHERE k) FROM a
SELECT count(*) FILTER (WHERE max(k) > 1) FROM a
SELECT DISTINCT a.k FROM a ORDER BY a.k
SELECT DISTINCT k FROM a ORDER BY v
SELECT DISTINCT k + 1 FROM a ORDER BY k + 1
SELECT DISTINCT count(*) FROM a GROUP BY k ORDER BY count(*)
SELECT k FROM a ORDER BY 2
SELECT k FROM a ORDER BY 0
SELECT m FROM n ORDER BY m
SELECT k AS j FROM a ORDER BY j + v, k
SELECT k FROM a UNION SELECT k FROM b ORDER BY k + 1 DESC
SELECT k FROM a ORDER BY k LIMIT 1 + 1 OFFSET length('abc')
SELECT k FROM a ORDER BY k OFFSET 15
SELECT k FROM a LIMIT -1
SELECT k FROM a LIMIT 1L
SELECT k FROM a LIMIT k
SELECT k FROM a LIMIT 0
SELECT * FROM (SELECT k, s, v FROM a) PIVOT (sum(v) FOR s IN ('a', 'b' AS bee, 'z', NULL))
SELECT * FROM (SELECT k, s, v FROM a) PIVOT (count(v) AS n, max(v) + 1 FOR s IN ('a', 'z'))
SELECT * FROM (SELECT k, s, v FROM a) PIVOT (count(*) AS n, max(s) AS top FOR v IN (0, 4, 9))
SELECT * FROM (SELECT k, s, v FROM a) PIVOT (count(*) FOR (s, v) IN (('a', 0) AS x, ('c', 4)))
SELECT * FROM (SELECT d, v FROM a) PIVOT (sum(v) FOR d IN (DATE '2026-03-01', '2026-03-03'))
SELECT * FROM a PIVOT (v FOR s IN ('a'))
SELECT * FROM a PIVOT (sum(v) FOR s IN (k))
SELECT * FROM b UNPIVOT INCLUDE NULLS (val FOR name IN (k AS key, w, m))
SELECT * FROM (SELECT k, v, k + 1 AS i, v + 1 AS j FROM a) UNPIVOT ((p, q) FOR name IN ((k, v) AS old, (i, j)))
SELECT * FROM a UNPIVOT (val FOR name IN (k, s))
SELECT upper(s) AS u, count(*) FROM a GROUP BY u, length(u)
SELECT * FROM (SELECT k, k FROM a) t(i, j) GROUP BY ROLLUP(i, j)
SELECT k FROM a GROUP BY k HAVING 1
SELECT CASE WHEN grouping(s) = 1 THEN 'all' ELSE s END AS s, sum(v) FROM a GROUP BY ROLLUP(s) ORDER BY s, 2
SELECT * FROM (SELECT k, v, s FROM a) PIVOT (collect_set(v % 1) FOR k IN (1, 9))
SELECT k, v FROM a ORDER BY ALL DESC NULLS FIRST
SELECT a, CAST(a AS INT) c, count(*) FROM VALUES (1) t(a) GROUP BY GROUPING SETS ((a), (CAST(a AS INT)))
SELECT a, CAST(a AS INT) c, grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a, CAST(a AS INT))
SELECT CAST(a AS INT) c, grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a)
SELECT a, int(a) c, grouping_id() FROM VALUES (1) t(a) GROUP BY CUBE (a, int(a))
SELECT a + 2, a + (1 + 1), grouping_id() FROM VALUES (1) t(a) GROUP BY GROUPING SETS ((a + 2), (a + (1 + 1)))
SELECT a + 2, a + (1 + 1), grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a + 2, a + (1 + 1))
SELECT a + 1 + 1, a + (1 + 1), grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a + 1 + 1, a + (1 + 1))
SELECT a, +a, grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a, +a)
SELECT a, coalesce(a), grouping_id() FROM VALUES (1) t(a) GROUP BY ROLLUP (a, coalesce(a))
SELECT a, concat(a), grouping_id() FROM VALUES ('a') t(a) GROUP BY ROLLUP (a, concat(a))
