SELECT year(d), quarter(d), month(d), day(d), dayofmonth(d), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), dayname(d), monthname(d), extract(YEAROFWEEK FROM d), extract(DOW_ISO FROM d), date_part('doy', d), datepart('Mon', d), hour(d), last_day(d), unix_date(d), date_from_unix_date(unix_date(d))
FROM VALUES (DATE '2024-02-29'), (DATE '2027-01-01'), (DATE '2024-12-30'), (DATE '2026-03-15'), (DATE '1582-10-10'), (DATE '0001-01-01'), (DATE '9999-12-31'), (NULL) AS v(d);
SELECT year(t), hour(t), minute(t), second(t), extract(SECOND FROM t), extract(HOUR FROM string(t)), month(string(t)), extract(MINUTE FROM to_timestamp_ntz(t)), date_part(NULL, t), unix_seconds(t), unix_millis(t), unix_micros(t), unix_timestamp(t), to_unix_timestamp(date(t))
FROM VALUES (TIMESTAMP '2026-03-14 23:59:59.999999'), (TIMESTAMP '1969-12-31 23:59:58.5'), (TIMESTAMP '1970-01-01'), (NULL) AS v(t);
SELECT extract(DAY FROM i), extract(HOUR FROM i), extract(MINUTE FROM i), extract(SECOND FROM i), extract(YEAR FROM y), extract(MONTH FROM y)
FROM VALUES (INTERVAL '3 04:05:06.7' DAY TO SECOND, INTERVAL '2-11' YEAR TO MONTH), (INTERVAL '-3 04:05:06.7' DAY TO SECOND, INTERVAL '-2-11' YEAR TO MONTH), (NULL, NULL) AS v(i, y);
SELECT extract(EPOCH FROM DATE '2026-01-01');
SELECT extract(HOUR FROM INTERVAL 1 DAY);
SELECT year('soon');
SELECT year(2026);
SELECT date_add(d, n), dateadd(d, 1), date_sub(d, n), d + n, n + d, d - n, add_months(d, n), datediff(d, '2026-01-01'), date_diff(TIMESTAMP '2026-01-01 23:00:00', d), string(d - DATE '2026-01-01'), d + INTERVAL 1 MONTH, d - INTERVAL 1 YEAR, d - INTERVAL 2 WEEKS, INTERVAL 1 DAY + d, d + INTERVAL 36 HOURS, d + make_ym_interval(0, n), d + n * INTERVAL 1 DAY, d + (d - DATE '2026-01-01')
FROM VALUES (DATE '2026-01-31', 1), (DATE '2024-02-29', -12), (DATE '2026-02-28', 1), (DATE '2026-01-01', NULL), (NULL, 1) AS v(d, n);
SELECT date_add('2026-02-27', 2Y), date_add(DATE '2026-01-01', '3'), date_sub(TIMESTAMP '2026-01-01 10:00:00', 1), add_months(DATE '2026-01-31', 1), add_months('2024-02-29', -12), DATE '1998-12-01' - INTERVAL '90' DAY, DATE '2026-03-31' - INTERVAL 1 MONTH, '2026-01-01' + INTERVAL 1 DAY, DATE '2026-01-01' + NULL,
  string(DATE '2026-01-05' - '2026-01-01'), typeof(DATE '2026-01-01' - NULL), typeof(TIMESTAMP_NTZ '2026-01-01' - DATE '2026-01-01'), typeof(NULL + INTERVAL 1 DAY), date_add(DAY, 1, DATE '2026-01-01'), datediff(MONTH, DATE '2026-01-01', DATE '2026-03-01');
SELECT date_add(DATE '2026-01-01', 1L);
SELECT DATE '2026-01-01' + DATE '2026-01-01';
SELECT TIMESTAMP '2026-01-01' + 1;
SELECT DATE '2026-01-01' * 2;
SELECT months_between(a, b), months_between(a, b, false), timestampdiff(MICROSECOND, a, b), timestampdiff(SECOND, a, b), timestampdiff(DAY, a, b), timestampdiff(WEEK, a, b), timestampdiff(MONTH, a, b), timestampdiff(MONTH, b, a), timestampdiff(QUARTER, a, b), timestampdiff(YEAR, a, b), string(b - a), string(b - date(a))
FROM (SELECT timestamp(x) AS a, timestamp(y) AS b FROM VALUES ('2026-01-31', '2026-02-28'), ('2026-01-15 12:00:00', '2026-02-15 11:59:59.5'), ('2024-02-29', '2025-02-28 10:00:00'), ('2026-03-30 08:00:00', '2023-01-01 20:30:00'), ('2026-01-02', '2026-01-20'), ('2026-01-01', '2027-01-01'), ('2026-01-01', NULL) AS v(x, y));
SELECT timestampadd(MILLISECOND, n, t), timestampadd(MINUTE, n, t), timestampadd(WEEK, n, t), timestampadd(MONTH, n, t), timestampadd(QUARTER, n, to_timestamp_ntz(t)), timestampadd(YEAR, n, t), t - INTERVAL '1 02:03:04.5' DAY TO SECOND, t + INTERVAL '1-1' YEAR TO MONTH, t - make_dt_interval(n)
FROM VALUES (TIMESTAMP '2024-01-31 10:00:00.5', 1), (TIMESTAMP '2024-02-29', -13), (TIMESTAMP '2024-02-29', NULL), (NULL, 1) AS v(t, n);
SELECT trunc(t, u), date_trunc(u, t)
FROM VALUES ('YYYY'), ('yy'), ('quarter'), ('Mon'), ('week'), ('DD'), ('hour'), ('minute'), ('second'), ('millisecond'), ('microsecond'), ('decade'), (NULL) AS v(u), VALUES (TIMESTAMP '1969-08-17 13:45:56.789123') AS w(t);
SELECT trunc(t, 'MM'), trunc(t, 'day'), date_trunc('WEEK', t), date_trunc('day', date(t)), date_trunc('never', t), date_trunc('hour', to_timestamp_ntz(t)), date_trunc('year', string(t)) FROM VALUES (TIMESTAMP '2026-03-15 13:45:56'), (NULL) AS v(t);
SELECT next_day(d, w), next_day(d, 'TUE') FROM VALUES (DATE '2026-03-15', 'su'), (DATE '2026-03-15', 'Monday'), (DATE '1969-12-30', 'SAT'), (DATE '2026-03-15', NULL), (NULL, 'never') AS v(d, w);
SELECT next_day(DATE '2026-03-15', 'never');
SELECT make_date(y, m, d), make_timestamp(y, m, d, 23, 59, s), make_timestamp_ltz(y, m, d, 1, 2, s, 'Asia/Kolkata'), make_timestamp_ntz(y, m, d, 0, 0, s) FROM VALUES (2024, 2, 29, 1.5), (1969, 12, 31, 60), (100, 1, 1, 0), (2026, NULL, 99, 0), (2026, 1, 1, NULL) AS v(y, m, d, s);
SELECT try_make_timestamp(2026, m, d, h, 0, s), try_make_timestamp_ltz(2026, m, d, h, 0, s, '+01:00'), try_make_timestamp_ntz(2026, m, d, h, 0, s) FROM VALUES (2, 28, 0, 0), (2, 29, 0, 0), (13, 1, 0, 0), (1, 0, 0, 0), (1, 1, 24, 0), (1, 1, 0, 60.5), (1, 1, 0, -1), (NULL, 1, 0, 0) AS v(m, d, h, s);
SELECT make_date(2026, 2, 30);
SELECT make_timestamp(2026, 1, 1, 25, 0, 0);
SELECT make_timestamp(2026, 1, 1, 0, 0, 60.5);
SELECT timestamp_seconds(n), timestamp_seconds(n / 4), timestamp_seconds(n * 0.001), timestamp_millis(n), timestamp_micros(n), from_unixtime(n), from_unixtime(n, 'dd MMM yyyy'), from_unixtime(n / 1000), from_unixtime(string(n)), timestamp_seconds(double('nan')) FROM VALUES (1773532801), (0), (-1), (NULL) AS v(n);
SELECT from_unixtime(1773532800000), from_unixtime(0, NULL);
SELECT string(make_dt_interval(n, 2, 3, 4.5)), string(make_dt_interval()), string(make_ym_interval(n, 14)), string(INTERVAL 1 DAY * n), string(n * INTERVAL 1 MONTH), string(INTERVAL 1 HOUR * x), string(INTERVAL 1 MONTH * x), string(INTERVAL 1 MONTH * double(x)), string(INTERVAL 1 SECOND / n), string(INTERVAL 1 YEAR / x), string(INTERVAL 1 DAY / double(x)), string(INTERVAL 3 MONTHS / n)
FROM VALUES (2, 1.5), (-6, -2.5), (7, 0.07), (NULL, NULL) AS v(n, x);
SELECT INTERVAL 1 DAY / 0;
SELECT string(make_ym_interval(2147483647, 1));
SELECT from_utc_timestamp(t, z), to_utc_timestamp(t, z), convert_timezone(z, 'Europe/London', to_timestamp_ntz(t)), from_utc_timestamp(t, 'America/New_York'), to_utc_timestamp(t, 'America/New_York'), to_utc_timestamp(t, '-03:30'), from_utc_timestamp(t, 'IST')
FROM (SELECT timestamp(s) AS t, z FROM VALUES ('2026-03-08 02:30:00', 'America/New_York'), ('2026-11-01 01:30:00', 'America/New_York'), ('2026-07-01', '+05:30'), ('2026-07-01', 'GMT-8'), ('2026-07-01', 'PST'), ('2026-07-01', 'UTC'), ('1850-01-01', 'Asia/Kolkata'), ('2026-07-01', 'CET'), ('2026-07-01', NULL), (NULL, 'UTC') AS v(s, z));
SELECT from_utc_timestamp(TIMESTAMP '2026-01-01', 'Mars/Olympus');
SELECT to_utc_timestamp(TIMESTAMP '2026-01-01', z) FROM VALUES ('asia/tokyo') AS v(z);
SELECT current_timestamp() = now(), current_date() = curdate(), current_date = date(current_timestamp), typeof(localtimestamp()), unix_timestamp() = unix_seconds(now()), current_timezone();
SELECT d + make_interval(0, n, 1, 1), d - make_interval(n), timestamp(d) - make_interval(1, 1, 1, n, 25, 1, 1.5), make_interval(0, 0, 0, 0, n) + to_timestamp_ntz(d) FROM VALUES (DATE '2024-01-31', 1), (DATE '2024-02-29', -13), (DATE '2024-01-01', NULL), (NULL, 1) AS v(d, n);
SELECT DATE '2026-01-01' + make_interval(0, 0, 0, 0, 5);
SELECT from_utc_timestamp(t, z), to_utc_timestamp(t, z), from_utc_timestamp(t, 'EST') FROM VALUES (TIMESTAMP '1800-01-01', 'EST'), (TIMESTAMP '1800-01-01', 'MST'), (TIMESTAMP '1933-05-01', 'HST') AS v(t, z);
SELECT timestamp_seconds(d), timestamp_seconds(1.0000010) FROM VALUES (1.0000019D), (double('inf')), (double('nan')), (NULL) AS v(d);
SELECT timestamp_seconds(1.0000001);
