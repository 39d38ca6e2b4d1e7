-- Arithmetic
SELECT a + b, a - b, a * b, a / b, a % b, mod(a, b), a div b, pmod(a, b), -a, +a, negative(b), positive(b) FROM VALUES (7, 2), (-7, 2), (7, -2), (-7, -2), (0, 5), (NULL, 0), (1, NULL) AS v(a, b);
SELECT a + b, a * b, a / b, a % b, pmod(a, b), -a FROM VALUES (7.5D, 2D), (-7.5D, 2D), (1e308, 1e-10), (CAST('inf' AS DOUBLE), 1D), (1D, CAST('NaN' AS DOUBLE)), (NULL, 0D) AS v(a, b);
SELECT 1Y + 1Y, 1Y + 1S, 1 + 1L, 1F + 1F, 1F + 1, 1F / 1F, 1.5 + 1F, NULL + NULL, NULL + 1, NULL * 1.5, '2' + 1, '2.5' * 1.5, '6' / 4, 1.5 * 100, 1.5 * CAST(100 AS BIGINT), 1.5 * 2Y, NULL div NULL;
SELECT a % -1, a div 2 FROM VALUES (-9223372036854775808L) AS v(a);
SELECT a + 1 FROM VALUES (2147483647) AS v(a);
SELECT a * a FROM VALUES (100Y) AS v(a);
SELECT -a FROM VALUES (-2147483648) AS v(a);
SELECT a div -1 FROM VALUES (-9223372036854775808L) AS v(a);
SELECT 1 / a FROM VALUES (0) AS v(a);
SELECT 1 div a FROM VALUES (0) AS v(a);
SELECT 1 % a FROM VALUES (0) AS v(a);
SELECT 1 % a FROM VALUES (0D) AS v(a);
SELECT pmod(1, a) FROM VALUES (0) AS v(a);
SELECT (a + 1) % (a * 0.0) FROM VALUES (1) AS v(a);
SELECT (a % 2) / (a % 1) FROM VALUES (1) AS v(a);
SELECT a * (1 / b), (1 / b) / a, a * 1.0 + 1.0 / b, pmod(-128, n), NULL / 1.5, 1.5 / NULL FROM VALUES (NULL, 0, -2147483648), (2, 4, -5) AS v(a, b, n);
SELECT true + 1;
SELECT 1.5D div 2;
SELECT try_add(a, b), try_subtract(-2, a), try_multiply(a, b), try_divide(a, b), try_mod(a, b), try_divide(a * 1.0, b) FROM VALUES (2147483647, 2), (7, 0), (7, 2), (NULL, 1) AS v(a, b);
SELECT try_add(a + 1, 1) FROM VALUES (2147483647) AS v(a);
SELECT try_add(DATE '2026-01-31', 1), CAST(try_divide(INTERVAL 2 DAYS, n) AS STRING), CAST(try_add(INTERVAL 1 DAY, INTERVAL 1 HOUR) AS STRING) FROM VALUES (0), (4) AS v(n);
SELECT CAST(INTERVAL 1 DAY - INTERVAL 90 MINUTES AS STRING), CAST(-INTERVAL 14 MONTHS AS STRING), INTERVAL 1 DAY div INTERVAL 5 HOURS, CAST(abs(INTERVAL -1 YEAR) AS STRING), INTERVAL 1 DAY > INTERVAL 23 HOURS;
-- Decimals
SELECT a + b, a - b, a * b, a / b, a % b, a div b, pmod(a, b) FROM (SELECT CAST(a AS DECIMAL(10,2)) a, CAST(b AS DECIMAL(5,4)) b FROM VALUES
  ('10', '0.18'), ('-2.5', '0.0725'), ('99999999.99', '0.0003'), ('0.05', '-3'), (NULL, '0'), ('1', NULL) AS v(a, b));
SELECT a + b, a * b, a / b, a % b, a div 1000, a + 1, a * 2.5 FROM (SELECT CAST(a AS DECIMAL(38,18)) a, CAST(b AS DECIMAL(38,18)) b FROM VALUES
  ('1.123456789012345678', '3'), ('-0.0000005', '1'), ('99999999999999999999.999999999999999999', '7.000000000000000001'), ('5', '10000000'), ('0', '1e-18'), (NULL, '1') AS v(a, b));
SELECT a * a, a / 7, 7 / a FROM VALUES (999999999999999.999), (-0.001) AS v(a);
SELECT a + 1 FROM VALUES (99999999999999999999999999999999999999) AS v(a);
SELECT a * a FROM VALUES (99999999999999999999999999999999999999) AS v(a);
SELECT a / 0.001 FROM VALUES (99999999999999999999999999999999999999) AS v(a);
SELECT 1 / a FROM VALUES (0.0) AS v(a);
SELECT 1 % a FROM VALUES (0.0) AS v(a);
-- Comparisons
SELECT a = b, a == b, a <=> b, equal_null(a, b), a < b, a <= b, a > b, a >= b, a != b FROM VALUES (1D, 2D), (0D, CAST('-0.0' AS DOUBLE)), (CAST('NaN' AS DOUBLE), CAST('NaN' AS DOUBLE)),
  (CAST('NaN' AS DOUBLE), CAST('inf' AS DOUBLE)), (NULL, 1D), (NULL, NULL) AS v(a, b);
SELECT a = b, a <=> b, a < b, a >= b, greatest(a, b), least(a, b), struct(a[0], 1) < struct(b[0], 0), a IN (b, array(9)) FROM VALUES
  (array(1, NULL), array(1, 2)), (array(1), array(1, NULL)), (array(NULL), array(NULL)), (array(NULL), array(0)), (NULL, array(1)) AS v(a, b);
SELECT t = 1000, t < 1.5, t = '7', t IN (7, 300), f = 0.1, f = 0.5, l = 9007199254740992D, 2.0 > t, named_struct('a', 1) = named_struct('b', 1) FROM VALUES (7Y, 0.1F, 9007199254740993L), (1Y, 0.5F, 1L) AS v(t, f, l);
SELECT a IN (1, 2), a IN (1, NULL), a NOT IN (1, NULL), a IN ('1', 2.5), a BETWEEN 1 AND 2, a NOT BETWEEN NULL AND 2 FROM VALUES (1), (3), (NULL) AS v(a);
SELECT greatest(a, b, 1.5), least(a, b), greatest(NULL, NULL), least('b', 'B') FROM VALUES (1, 2L), (NULL, -1L), (NULL, NULL) AS v(a, b);
SELECT map(1, 1) = map(1, 1);
SELECT true = 1;
SELECT DATE '2026-01-01' > 1;
SELECT greatest(1, '2');
-- Logic and conditions
SELECT a AND b, a OR b, NOT a, ! a, isnull(a), isnotnull(a) FROM VALUES (true, NULL), (false, NULL), (NULL, true), (NULL, false), (true, false) AS v(a, b);
SELECT n <> 0 AND 6 / n > 1, n = 0 OR 6 / n > 1, coalesce(n, 1 / n), coalesce(n, 1 / n, 2), nvl2(nullif(n, 0), 6 / n, -1), NOT (n <> 0 AND 6 div n = 2 AND 1 / n > 0) FROM VALUES (0), (3), (NULL) AS v(n);
SELECT if(a > 0, a, 0.5), coalesce(a, '7'), nvl(a, 1L), ifnull(a, 0), nvl2(a, 'y', 'n'), nullif(a, 1.0), nullifzero(a), zeroifnull(a), CASE a WHEN 1 THEN 1F WHEN 0 THEN 2 END FROM VALUES (1), (0), (NULL) AS v(a);
SELECT isnan(x), nanvl(x, 0), nanvl(CAST(x AS FLOAT), 1F), nanvl(x, NULL), isnan('NaN') FROM VALUES (1D), (CAST('NaN' AS DOUBLE)), (NULL) AS v(x);
SELECT coalesce(array(1), array(1.5)), if(true, named_struct('a', 1), named_struct('A', 2L)), coalesce(DATE '2026-01-01', TIMESTAMP '2026-01-01 10:00:00'), coalesce(CAST(1 AS DECIMAL(38,20)), CAST(1 AS DECIMAL(38,0)));
SELECT if(true, 1, DATE '2026-01-01');
SELECT CASE WHEN 1 THEN 2 END;
SELECT 1 AND true;
-- Subscripts
SELECT a[0], a[n], m['k'], m['x'], s.f, s['F'], array(s).f, map(1L, 2)[1] FROM VALUES (array(1, NULL), 1, map('k', 1), named_struct('f', 2)), (NULL, 5, NULL, NULL), (array(1), NULL, map(), NULL) AS v(a, n, m, s);
SELECT a[1] FROM VALUES (array(1)) AS v(a);
SELECT a[-1] FROM VALUES (array(1)) AS v(a);
SELECT named_struct('a', 1).b;
SELECT a[0] FROM VALUES (1) AS v(a);
-- Miscellaneous
SELECT typeof(NULL), typeof(array(1.50)), hash(1, 'a', NULL), hash(array(1, 2)), hash(named_struct('a', 1.5D)), current_database(), current_schema(), current_catalog();
SELECT rand() < 1, random() >= 0, abs(randn()) < 100, length(uuid()), assert_true(true), if(n > 0, raise_error('no'), n) FROM VALUES (0) AS v(n);
SELECT count_if(nullif(floor(rand() * 2), 0) = 0), count_if(rand() BETWEEN 0.6 AND 0.4), count_if(round(rand()) NOT IN (0, 1)) FROM range(2000);
SELECT if(n = 0, raise_error('no'), n) FROM VALUES (0) AS v(n);
SELECT assert_true(n > 0, 'must be positive') FROM VALUES (NULL) AS v(n);
SELECT xxhash64(n), xxhash64(CAST(n AS BIGINT), n > 0), xxhash64(n / 2, CAST(n AS FLOAT)), xxhash64(n * 0.01, CAST(n AS DECIMAL(38,2))), xxhash64(repeat('é7', abs(n))),
  xxhash64(struct(date_add('2026-01-01', n), CAST(n AS TIMESTAMP))) FROM VALUES (0), (1), (-5), (47), (NULL) AS v(n);
SELECT array_except(array(1 div n), a) FROM VALUES (0, CAST(NULL AS ARRAY<INT>)) AS v(n, a);
SELECT abs(1, 2);
