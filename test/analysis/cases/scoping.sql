SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1L
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING abs(a) > 1
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND count(*) > 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND count(*) > 0L
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND sum(b) > 0L
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1L
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING abs(a) > 1
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND count(*) > 0
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND count(*) > 0L
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND sum(b) > 0L
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND grouping_id() = 0L
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a BETWEEN 2 AND 6
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a IN (2, 10)
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a IS NULL
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > (SELECT 1)
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a / 2 > 0.9D
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND current_date() IS NOT NULL
SELECT a, count(*) OVER () AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1
SELECT a, count(*) OVER () AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING sum(b) > 6
SELECT a, rank() OVER (ORDER BY sum(b)) AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY CUBE(a) HAVING sum(b) > 6
SELECT a, rank() OVER (ORDER BY sum(b)) AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY CUBE(a) HAVING a < 2
SELECT -a AS a, count(*) OVER () AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1
SELECT -a AS a, count(*) OVER () AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a < -1L
SELECT b, count(*) OVER () AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a, b HAVING a > 1
SELECT -a AS a, rank() OVER (ORDER BY -a) AS n FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING a > 0
SELECT a + 1 AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a + 1 HAVING a + 1 > 2 AND a > 2
SELECT a + 1 AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a + 1 HAVING 1 + a = a
SELECT -a AS a, explode(array(1, 2)) AS e FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING a > 0
SELECT -a AS a, a AS z, z + 1 AS y FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING a > 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ALL HAVING a > 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY 1 HAVING -a < -1
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING EXISTS (SELECT 1 WHERE a > 0)
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING exists(array(0), z -> a > z)
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a ORDER BY a + max(b) * 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a HAVING a > 0 ORDER BY a + 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY -a ORDER BY -a
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) ORDER BY a + b * 0
SELECT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) ORDER BY t.a
SELECT DISTINCT -a AS a FROM VALUES (1, 10), (2, 5) t(a, b) ORDER BY -a
SELECT DISTINCT -a AS z FROM VALUES (1, 10), (2, 5) t(a, b) ORDER BY -a
SELECT (SELECT max(id) FROM range(5) WHERE id < a) AS z, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY (SELECT max(id) FROM range(5) WHERE id < a)
SELECT (SELECT max(id) FROM range(5) WHERE id < a) AS z, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY z
SELECT (SELECT 1) AS z, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP((SELECT 1))
SELECT (SELECT max(x) FROM (SELECT t.a AS x FROM range(2))) AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT (SELECT sum(x) OVER () FROM (SELECT t.a AS x FROM range(2)) LIMIT 1) AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT a, x FROM VALUES (1, 10), (2, 5) t(a, b), LATERAL (SELECT sum(x) AS x FROM (SELECT t.a AS x FROM range(2)))
SELECT (SELECT count(*) FROM (SELECT t.a AS x FROM range(2)) GROUP BY x) AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT a, 1 AS one FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY a, one HAVING one = 1
SELECT 2 AS two, a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY two, a
SELECT 2 AS two, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ALL
SELECT 7 AS c, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(c) HAVING c IS NULL
SELECT a, transform(array(1), z -> z + a) AS x FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a)
SELECT a + b AS s, a + b + 1 AS u, 1 + a + b AS v FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY GROUPING SETS ((a + b), (a, b))
SELECT p.x, p, count(*) FROM n GROUP BY GROUPING SETS ((p.x), (p))
SELECT nvl(a, 0) AS z, coalesce(a, 0) AS y FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY GROUPING SETS ((nvl(a, 0)), (coalesce(a, 0)))
SELECT struct(1 AS a) AS x UNION ALL SELECT struct(2L AS b)
SELECT struct(1 AS a) AS x, 1 AS y UNION ALL SELECT struct(2 AS b), 2L
SELECT struct(1 AS a, 2 AS b) AS x UNION ALL SELECT struct(3 AS b, 4 AS a)
SELECT struct(1 AS a) AS x INTERSECT SELECT struct(1 AS b)
SELECT array(struct(1 AS a)) AS x EXCEPT SELECT array(struct(1 AS b))
SELECT CAST(1 AS INT) / 3.00 AS x, (CASE WHEN true THEN 3 END) * 1.0 AS y, positive(3) * 1.0 AS z, 1.0 * (3) AS w
SELECT count(*) FROM VALUES (map('a', 1, 'b', 2)), (map('b', 2, 'a', 1)) t(m) GROUP BY m
SELECT m, count(*) FROM VALUES (map('b', 2, 'a', 1)), (map('b', 2, 'a', 1)), (NULL) t(m) GROUP BY m
SELECT map_keys(m), count(*) FROM VALUES (map('b', 2, 'a', 1)), (map('a', 1, 'b', 2)) t(m) GROUP BY m
SELECT m, count(*) FROM VALUES (array(map('b', 2, 'a', 1))), (array(map('a', 1, 'b', 2))) t(m) GROUP BY m
SELECT m, count(*) FROM VALUES (named_struct('x', map('b', 2, 'a', 1))), (named_struct('x', map('a', 1, 'b', 2))), (NULL) t(m) GROUP BY m
SELECT m, count(*) FROM VALUES (map(1, map('b', 2, 'a', 1))), (map(1, map('a', 1, 'b', 2))) t(m) GROUP BY m
SELECT m, count(*) FROM VALUES (map('b', 2, 'a', 1)), (map('a', 1, 'b', 2)) t(m) GROUP BY ROLLUP(m)
SELECT count(DISTINCT m) FROM VALUES (map('b', 2, 'a', 1)), (map('a', 1, 'b', 2)) t(m)
SELECT count(DISTINCT m), count(DISTINCT i) FROM VALUES (map('b', 2, 'a', 1), 1), (map('a', 1, 'b', 2), 1) t(m, i)
SELECT count(*) OVER (PARTITION BY m) AS n FROM VALUES (map('b', 2, 'a', 1)), (map('a', 1, 'b', 2)) t(m)
SELECT collect_set(m) FROM VALUES (map('b', 2, 'a', 1)), (map('a', 1, 'b', 2)) t(m)
SELECT m IN (SELECT m FROM n) AS x FROM n
SELECT * FROM n PIVOT (count(*) FOR id IN (1))
SELECT * FROM VALUES (map('b', 2, 'a', 1), 1), (map('a', 1, 'b', 2), 1) t(m, i) PIVOT (count(*) FOR i IN (1))
SELECT v FROM VALUES (-5), (-4), (5), (-1), (1) t(v) WHERE v div 2 >= 0
SELECT current_date FROM VALUES (7) t(current_date)
SELECT current_timestamp, current_user, user, session_user, current_time FROM VALUES (1, 2, 3, 4, 5) t(current_timestamp, current_user, user, session_user, current_time)
SELECT current_date + 1, current_date.x FROM VALUES (7) t(current_date)
SELECT current_date.x FROM VALUES (named_struct('x', 1)) t(current_date)
SELECT current_date.x FROM VALUES (7) current_date(x)
SELECT (SELECT current_date) = current_date() AS x FROM VALUES (DATE '2020-01-01') t(current_date)
SELECT DATE '2020-01-01' AS current_date, current_date = current_date() AS x
SELECT transform(array(1), current_date -> typeof(current_date)) AS x
SELECT a AS current_date FROM VALUES (1, 10), (2, 5) t(a, b) ORDER BY current_date DESC
SELECT max(a) AS user FROM VALUES (1, 10), (2, 5) t(a, b) HAVING user = 2
SELECT typeof(`current_date`) AS x
SELECT grouping__id FROM VALUES (7) t(grouping__id)
SELECT true, false, null FROM VALUES (1, 2, 3) t(`true`, `false`, `null`)
SELECT interval, date, timestamp, x FROM VALUES (1, 2, 3, 4) t(interval, date, timestamp, x)
SELECT all FROM VALUES (1) t(all)
SELECT distinct FROM VALUES (1) t(distinct)
SELECT all, count(*) FROM VALUES (1, 2), (1, 3) t(all, b) GROUP BY all
SELECT b, count(*) FROM VALUES (1, 2), (2, 2) t(all, b) GROUP BY all
SELECT count(*) FROM VALUES (1, 2), (2, 2) t(all, b) GROUP BY all
SELECT b AS all, a, count(*) FROM VALUES (1, 2), (2, 2) t(a, b) GROUP BY all
SELECT b FROM VALUES (1, 3), (2, 2) t(all, b) ORDER BY all
SELECT not, exists, case, end, cast, div, between, like, in, is FROM VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10) t(not, exists, case, end, cast, div, between, like, in, is)
SELECT rollup, cube, grouping, count(*) FROM VALUES (1, 2, 3) t(rollup, cube, grouping) GROUP BY rollup, cube, grouping
SELECT limit, offset, order, window, values, table FROM VALUES (1, 2, 3, 4, 5, 6) t(limit, offset, order, window, values, table)
SELECT trim(both), trim(leading) FROM VALUES (' a ', ' b ') t(both, leading)
SELECT datediff(day, d), date_add(day, 1) FROM VALUES (DATE '2020-01-05', DATE '2020-01-01') t(day, d)
SELECT count(distinct), count(all) FROM VALUES (1, 2) t(distinct, all)
SELECT x + y, count(*) FROM VALUES (1, 2) t(x, y) GROUP BY GROUPING SETS ((x + y), (y + x))
SELECT x, y, count(*) FROM VALUES (1, 2) t(x, y) GROUP BY x, y GROUPING SETS ((x))
SELECT x, y, grouping_id(), grouping(y) FROM VALUES (1, 2) t(x, y) GROUP BY y, x GROUPING SETS ((x), ())
SELECT x, y, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY x GROUPING SETS ((y))
SELECT x, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY x GROUPING SETS (())
SELECT x, grouping_id() FROM VALUES (1, 2) t(x, y) WHERE false GROUP BY ROLLUP(x)
SELECT count(*) FROM VALUES (1, 2) t(x, y) WHERE false GROUP BY GROUPING SETS (())
SELECT x, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY x, x WITH ROLLUP
SELECT x, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY CUBE(x, t.x)
SELECT x, y, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY ROLLUP(x), y
SELECT x, y, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY x, ROLLUP(y, x)
SELECT x, y, grouping_id() FROM VALUES (1, 2) t(x, y) GROUP BY GROUPING SETS ((y), (x, y))
SELECT x + y + 1, grouping(y + x + 1) FROM VALUES (1, 2) t(x, y) GROUP BY ROLLUP(1 + y + x)
SELECT x + (y + 1), x > y, x * 2 + y FROM VALUES (1, 2) t(x, y) GROUP BY 1 + y + x, y < x, y + 2 * x
SELECT x + y, x, y FROM VALUES (1, 2) t(x, y) GROUP BY GROUPING SETS ((y + x), (x, y))
SELECT greatest(x, y) FROM VALUES (1, 2) t(x, y) GROUP BY greatest(y, x)
SELECT x IN (1, 2), NOT (x > y) FROM VALUES (1, 2) t(x, y) GROUP BY x IN (2, 1), x <= y
SELECT x + 1, 1, count(*) FROM VALUES (5, 2) t(x, y) GROUP BY x, ROLLUP(2)
SELECT 'k' AS c, concat('k', x) AS d FROM VALUES (5, 2) t(x, y) GROUP BY x, ROLLUP(c)
SELECT x, sum(x) FROM VALUES (5, 2) t(x, y) GROUP BY ROLLUP(x) ORDER BY sum(x + 1), x
SELECT x FROM VALUES (5, 2) t(x, y) GROUP BY ROLLUP(x) HAVING sum(x) > 0
SELECT x, sum(x) FROM VALUES (5, 2) t(x, y) GROUP BY ROLLUP(x) HAVING sum(x) > 0
SELECT -a AS a, count(*) OVER () FROM VALUES (1), (2) t(a) GROUP BY a HAVING a > 0
SELECT sum(b) AS a FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(a) HAVING a > 1 AND grouping_id() = 0
SELECT (SELECT max(t.a) FROM range(1)) FROM VALUES (1), (2) t(a)
SELECT b, (SELECT max(t.a) FROM range(1)) AS x FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b
SELECT b, max(a), (SELECT max(t.a) FROM range(1)) AS x FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b
SELECT (SELECT max(t.a + id) FROM range(2)) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT b FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b HAVING EXISTS (SELECT 1 FROM range(2) WHERE id = max(t.a))
SELECT b, max(a) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b HAVING EXISTS (SELECT 1 FROM range(2) WHERE id = max(t.a))
SELECT b, max(a) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b HAVING (SELECT max(t.a)) = 1
SELECT b, max(a) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY b HAVING EXISTS (SELECT 1 FROM range(2) HAVING max(id) = max(t.a))
SELECT a FROM VALUES (1, 10), (2, 5) t(a, b) WHERE a = (SELECT max(t.a) FROM range(2))
SELECT a, x FROM VALUES (1, 10), (2, 5) t(a, b), LATERAL (SELECT max(t.a) AS x FROM range(2))
SELECT (SELECT count(*) FROM range(3) WHERE id < max(t.a)) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT (SELECT sum(id) FILTER (WHERE id < t.a) FROM range(3)) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT (SELECT count(*) FILTER (WHERE 1 < t.a) FROM range(3)) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT struct(1 AS a) = struct(1L AS b) AS x
SELECT struct(1 AS a) IN (struct(1 AS b)) AS x
SELECT struct(1 AS a) IN (SELECT struct(1 AS b)) AS x
SELECT array_contains(array(struct(1 AS a)), struct(1 AS b)) AS x
SELECT array_position(array(struct(1 AS a)), struct(1 AS b)) AS x
SELECT element_at(map(struct(1 AS a), 2), struct(1 AS b)) AS x
SELECT map(struct(1 AS a), 2)[struct(1 AS b)] AS x
SELECT struct(1 AS a) AS x UNION ALL SELECT struct(2 AS b)
SELECT * FROM VALUES (struct(1 AS a)), (struct(2 AS b)) t(x)
SELECT if(true, struct(1 AS a), struct(2 AS b)) AS x
SELECT lag(struct(a), 1, struct(0 AS z)) OVER (ORDER BY a) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT nullif(struct(1 AS a), struct(1 AS b)) AS x
SELECT a IN (SELECT NULL::INT) AS x, a NOT IN (SELECT NULL::INT) AS y, (a IN (SELECT NULL::INT)) IS NULL AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT k, k IN (SELECT k FROM b) AS x, k NOT IN (SELECT k FROM b) AS y FROM a
SELECT transform(array(1), q -> sum(q) OVER ()) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT transform(array(1), q -> rank() OVER (ORDER BY q)) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT sum(transform(array(1), q -> q + (SELECT 1))[0]) AS x FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT a, (SELECT percentile(y, 0.5) FROM e WHERE k > t.a) AS x, (SELECT collect_list(y) FROM e WHERE k = t.b) AS y, (SELECT try_sum(y) FROM e WHERE k = t.b) AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT a, (SELECT regr_count(y, k) FROM e WHERE k = t.b) AS x, (SELECT count(*) FROM e WHERE k = t.b HAVING count(*) = 0) AS y, (SELECT count(*) FROM e WHERE k = t.b GROUP BY k) AS z FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT a, (SELECT count(*) FROM e WHERE k > t.b) AS x, (SELECT count(DISTINCT y, k) FROM e WHERE k > t.b) AS y, (SELECT count_if(y = 1) FROM e WHERE k > t.b) AS z, (SELECT collect_set(y) FROM e WHERE k > t.b) AS w FROM VALUES (1, 10), (2, 5) t(a, b)
SELECT m, p, count(*) FROM n GROUP BY m, p HAVING size(m) > 1
SELECT count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY GROUPING SETS ((), ())
SELECT grouping_id() AS g, count(*) FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY GROUPING SETS ((), ())
SELECT 'x' AS c, upper('x') AS d, 'x' AS e FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(c)
SELECT 'x' AS c, 'x' AS e FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(1)
SELECT 'x' AS c, 'x' AS e, grouping_id() AS g FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP(c, e)
SELECT 'x' AS c, 'x' AS e FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP('x')
SELECT 'x' AS c, grouping('x') AS g FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY ROLLUP('x')
SELECT 'x' AS c, a, grouping_id() AS g FROM VALUES (1, 10), (2, 5) t(a, b) GROUP BY GROUPING SETS ((c, a), (c), (1))
SELECT from + 1 AS z FROM VALUES (7) t(`from`)
SELECT from * 2 AS z FROM VALUES (7) t(`from`)
SELECT 1 AS z FROM VALUES (7) t(`from`) WHERE from > 1 AND from IS NOT NULL
SELECT sum(from) AS z FROM VALUES (7) t(`from`) GROUP BY from ORDER BY from DESC
SELECT when + 1 AS z FROM VALUES (7) t(`when`)
SELECT when * 2 AS z FROM VALUES (7) t(`when`)
SELECT 1 AS z FROM VALUES (7) t(`when`) WHERE when > 1 AND when IS NOT NULL
SELECT sum(when) AS z FROM VALUES (7) t(`when`) GROUP BY when ORDER BY when DESC
