SELECT id, row_number() OVER (ORDER BY x, id), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(3) OVER (ORDER BY id)
  FROM VALUES (1, 10), (2, 20), (3, 20), (4, NULL), (5, 45) AS v(id, x) WINDOW w AS (ORDER BY x) ORDER BY id;
SELECT id, lag(x) OVER w, lead(x, 2, -1) OVER w, lag(x, -1) OVER w, lag(x, 0) OVER w, lag(x) IGNORE NULLS OVER w, lead(x, 1, id) IGNORE NULLS OVER w, nth_value(x, 2) OVER w, nth_value(x, 2) IGNORE NULLS OVER w,
  first(x) OVER w, first(x, true) OVER w, last(x) OVER w, last_value(x) IGNORE NULLS OVER w, any_value(x) OVER w FROM VALUES (1, NULL), (2, 20), (3, NULL), (4, 40), (5, NULL) AS v(id, x) WINDOW w AS (ORDER BY id) ORDER BY id;
SELECT id, sum(x) OVER w, avg(x) OVER w, count(x) OVER w, count_if(x > 1) OVER w, max(struct(x)) OVER w, collect_list(x) OVER w, size(collect_set(x) OVER w), stddev(x) OVER w, max_by(id, x) OVER w, skewness(x) OVER w
  FROM VALUES (1, NULL), (2, 1.00), (3, 2.50), (4, 7.25), (5, NULL) AS v(id, x) WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) ORDER BY id;
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING), sum(x) OVER (ORDER BY x DESC RANGE BETWEEN CURRENT ROW AND 2 FOLLOWING), count(*) OVER (ORDER BY x * 0.5 RANGE 0.5 PRECEDING),
  count(*) OVER (ORDER BY x / 2 RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), median(x) OVER (), rank() OVER (ORDER BY array(x)) FROM VALUES (1), (2), (2), (4), (9), (NULL) AS v(x) ORDER BY x;
SELECT d, count(*) OVER (ORDER BY d RANGE 1 PRECEDING), count(*) OVER (ORDER BY d RANGE INTERVAL 2 DAYS PRECEDING), count(*) OVER (ORDER BY d DESC RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING)
  FROM VALUES (DATE '2026-02-28'), (DATE '2026-03-01'), (DATE '2026-03-03'), (DATE '2026-03-31'), (NULL) AS v(d) ORDER BY d;
SELECT s, rank() OVER (PARTITION BY split(s, '/')[1] ORDER BY to_date(s, 'd/M/yyyy')), row_number() OVER (ORDER BY rand()) > 0 FROM VALUES ('2/3/2026'), ('10/3/2026'), ('1/4/2026'), (NULL) AS v(s) ORDER BY s;
SELECT ntile(0) OVER (ORDER BY x) FROM VALUES (1) AS v(x);
SELECT lag(x, x) OVER (ORDER BY x) FROM VALUES (1) AS v(x);
SET TIME ZONE 'America/New_York';
SELECT t, count(*) OVER (ORDER BY t RANGE INTERVAL 1 DAY PRECEDING), count(*) OVER (ORDER BY t DESC RANGE INTERVAL 30 MINUTES PRECEDING), count(*) OVER (ORDER BY t RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING)
  FROM VALUES (TIMESTAMP '2026-03-07 11:30:00'), (TIMESTAMP '2026-03-07 12:00:00'), (TIMESTAMP '2026-03-08 12:00:00'), (TIMESTAMP '2026-04-07 12:00:00'), (NULL) AS v(t) ORDER BY t;
