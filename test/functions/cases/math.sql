SELECT abs(x), sign(x), signum(x), sqrt(x), cbrt(x), exp(x), expm1(x), ln(x), log(x), log10(x), log2(x), log1p(x), rint(x), degrees(x), radians(x) FROM VALUES
  (0D), (1D), (-1D), (2.5D), (-3.5D), (1e-12), (1e300), (CAST('NaN' AS DOUBLE)), (CAST('inf' AS DOUBLE)), (CAST('-inf' AS DOUBLE)), (NULL) AS v(x);
SELECT sin(x), cos(x), tan(x), cot(x), sec(x), csc(x), asin(x), acos(x), atan(x), sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x) FROM VALUES
  (0D), (1D), (-1D), (0.5D), (-3.5D), (1e300), (CAST('NaN' AS DOUBLE)), (CAST('inf' AS DOUBLE)), (CAST('-inf' AS DOUBLE)), (NULL) AS v(x);
SELECT power(a, b), pow(a, 2), log(a, b), atan2(a, b), hypot(a, b), pi(), e() FROM VALUES (2D, 8D), (-8D, 0.5D), (0D, 0D), (0D, -1D), (1D, 2D), (1D, CAST('NaN' AS DOUBLE)), (3e200, 4e200),
  (CAST('inf' AS DOUBLE), CAST('NaN' AS DOUBLE)), (CAST('inf' AS DOUBLE), NULL), (NULL, 0D) AS v(a, b);
SELECT abs(-1Y), abs(-1.50), abs('-2'), abs(NULL), sqrt('4'), sign(-1.5), sign(INTERVAL -1 DAY);
SELECT abs(a) FROM VALUES (-2147483648) AS v(a);
SELECT sqrt(true);
SELECT factorial(n), width_bucket(n, 0, 10, 4), width_bucket(n, 10, 0, 4), width_bucket(1, 0, 10, n), width_bucket(1, n, 5, 2) FROM VALUES (0), (5), (10), (20), (21), (-1), (NULL) AS v(n);
-- Rounding
SELECT round(x), round(x, 2), round(x, -1), round(x, 25), bround(x), bround(x, 2), round(CAST(x AS FLOAT), 2), ceil(x), ceiling(x), floor(x) FROM VALUES
  (2.5D), (-2.5D), (1.005D), (0.285D), (1.015D), (-0.001D), (25D), (0.49999999999999994D), (123456789012345.67D), (1e300), (-1e300), (CAST('NaN' AS DOUBLE)), (NULL) AS v(x);
SELECT round(x), round(x, 1), round(x, 5), round(x, -1), round(x, -6), bround(x, 1), bround(x, -1), ceil(x), floor(x), ceil(x, 1), floor(x, 1), ceil(x, -1), floor(x, -5), round(x, NULL) FROM VALUES
  (2.50), (-2.25), (999.95), (0.05), (-25.00), (0.00), (NULL) AS v(x);
SELECT round(n / 7, 1 + 1), 1.5 * (2 * 3), round(n, 1), round(n, -1), bround(n, -1), round(n, -30), ceil(n), floor(n, -1), round(CAST(n AS BIGINT), -2), ceil(n / 7, 2) FROM VALUES (15), (25), (-25), (1250), (NULL) AS v(n);
SELECT round(n, -1) FROM VALUES (2147483647) AS v(n);
SELECT round(1.5, n) FROM VALUES (1) AS v(n);
-- Bits
SELECT a & b, a | b, a ^ b, ~a, shiftleft(a, b), a << b, shiftright(a, b), a >> b, shiftrightunsigned(a, b), a >>> b, shiftleft(CAST(a AS BIGINT), b), shiftrightunsigned(CAST(a AS BIGINT), b), bit_count(a) FROM VALUES
  (12, 2), (-7, 1), (1, 31), (1, 33), (-1, 0), (5, -1), (NULL, 1), (1, NULL) AS v(a, b);
SELECT 1Y & 3L, shiftleft(1Y, 10), bit_count(true), bit_count(-1Y), bit_get(5, 2), getbit(-1L, 63), bit_get(NULL, 1);
SELECT bit_get(n, 32) FROM VALUES (1) AS v(n);
SELECT 1.5 & 1;
SELECT bin(n), hex(n), hex(CAST(n AS STRING)), hex(CAST('é' AS BINARY)) FROM VALUES (0), (255), (-1), (NULL) AS v(n);
SELECT unhex(s), conv(s, 16, 10), conv(s, 10, -2), conv(s, 36, 16), conv(s, 1, 10) FROM VALUES ('4d'), ('F'), ('abc'), ('-10'), (' 12 '), ('zz'), (''), (NULL) AS v(s);
SELECT conv(s, 10, 16) FROM VALUES ('18446744073709551616') AS v(s);
