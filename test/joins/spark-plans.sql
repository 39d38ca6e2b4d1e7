-- Queries on the tables of the plan-buckets and plan-joins suites, one a line, each group under its SET lines.
-- After changing them, record Spark's rows and plans: npx tsx test/joins/record.ts

SET spark.sql.autoBroadcastJoinThreshold=-1
SELECT customer_id, count(*) n FROM orders FULL JOIN customers USING (customer_id) WHERE customer_id % 9 = 0 GROUP BY 1
SELECT customer_id, count(*) n FROM orders RIGHT JOIN customers USING (customer_id) WHERE credit < 50 GROUP BY 1
SELECT count(*) n FROM orders o LEFT JOIN customers c USING (customer_id) LEFT JOIN refunds ON c.customer_id = payer_id
SELECT count(*) n FROM orders JOIN customers_flat USING (customer_id) JOIN refunds ON customer_id = payer_id
SELECT count(*) n FROM orders o, refunds, customers c WHERE o.customer_id = c.customer_id AND c.customer_id = payer_id
SELECT sum(doubled) n FROM large_orders JOIN customers ON buyer = customer_id
SELECT count(DISTINCT customer_id) n FROM orders
SELECT count(DISTINCT customer_id) a, count(DISTINCT region) b FROM orders
SELECT region, count(DISTINCT amount) a, median(amount) b FROM orders GROUP BY 1
SELECT region, count(DISTINCT amount) FILTER (WHERE amount > 50) n FROM orders GROUP BY 1
SELECT region, size(collect_set(amount % 5)) a, max(DISTINCT amount) b FROM orders GROUP BY 1
SELECT region, size(collect_set(amount % 5)) a, count(DISTINCT customer_id) b FROM orders GROUP BY 1
SELECT region, count(DISTINCT amount) n FROM orders GROUP BY CUBE (region)
SELECT n, count(*) m FROM (SELECT count(*) n FROM orders GROUP BY ROLLUP (customer_id)) GROUP BY 1
SELECT sum(r * amount) n FROM (SELECT amount, rank() OVER (PARTITION BY customer_id ORDER BY amount) r FROM orders)
SELECT DISTINCT region FROM (SELECT DISTINCT region, amount FROM orders)
SELECT count(*) n FROM (SELECT customer_id FROM orders EXCEPT SELECT customer_id FROM customers)
SELECT count(*) n FROM orders WHERE (customer_id, region) NOT IN (SELECT customer_id, region FROM customers)
SELECT count(*) n FROM orders o WHERE amount > (SELECT avg(credit) FROM customers WHERE customer_id = o.customer_id)
SELECT sum(amount) n FROM orders LEFT JOIN (SELECT DISTINCT customer_id FROM customers) USING (customer_id)
SELECT sum(amount) n FROM orders LEFT JOIN (SELECT DISTINCT customer_id, region r FROM customers) USING (customer_id)
SELECT DISTINCT o.region FROM orders o LEFT JOIN customers USING (customer_id)
SELECT o.region, count(*) n FROM orders o LEFT JOIN customers USING (customer_id) GROUP BY 1
SELECT count(*) n FROM orders o JOIN customers_flat USING (region) SEMI JOIN refunds ON o.customer_id = payer_id
SELECT count(*) n FROM orders o LEFT JOIN customers c USING (customer_id) ANTI JOIN refunds ON c.customer_id = payer_id
SELECT count(*) n FROM orders o JOIN refunds ON customer_id = payer_id OR (payer_id IS NULL AND customer_id IS NULL)
SELECT sum(credit) n FROM orders o, LATERAL (SELECT credit FROM customers WHERE customer_id = o.customer_id)
SELECT count(*) n, sum(x) x FROM orders o LEFT JOIN LATERAL (SELECT 1 x FROM refunds WHERE payer_id = o.customer_id)
SELECT count(*) n FROM (SELECT * FROM orders ORDER BY amount LIMIT 20) JOIN customers USING (customer_id)
SELECT count(*) n FROM sales a JOIN stock_by_item_then_store b ON a.store = b.item AND a.item = b.store
SELECT count(*) n FROM (SELECT /*+ REPARTITION(16, customer_id) */ * FROM customers_flat) JOIN orders USING (customer_id)
SELECT count(*) n FROM (SELECT /*+ REPARTITION(3) */ * FROM orders) JOIN customers USING (customer_id)
SELECT region, count(*) n FROM (SELECT /*+ COALESCE(1) */ * FROM orders) GROUP BY 1
SELECT /*+ BROADCAST(large_orders) */ count(*) n FROM large_orders JOIN customers ON buyer = customer_id
SELECT /*+ BROADCAST(drivers) */ count(*) n FROM trips t JOIN drivers d USING (driver_id)
WITH d AS (SELECT * FROM drivers) SELECT /*+ BROADCAST(d) */ count(*) n FROM trips JOIN d USING (driver_id)
SELECT count(*) n FROM trips WHERE driver_id IN (SELECT /*+ BROADCAST(d) */ driver_id FROM drivers d)
SELECT /*+ MERGE(d), BROADCAST(d) */ count(*) n FROM trips JOIN drivers d USING (driver_id)
SELECT /*+ SHUFFLE_HASH(t) */ count(*) n FROM trips t FULL JOIN drivers USING (driver_id)
SELECT /*+ BROADCAST(t) */ count(*) n FROM trips t ANTI JOIN drivers ON fare < bonus
SELECT /*+ BROADCAST(t) */ count(*) n FROM trips t LEFT JOIN drivers USING (driver_id) WHERE bonus > 5
SELECT /*+ BROADCAST(d), MERGE(c) */ count(*) n FROM trips JOIN drivers d USING (driver_id) JOIN customers c ON customer_id = driver_id
SELECT /*+ BROADCAST(c) */ count(*) n FROM (SELECT day FROM visits UNION ALL SELECT day FROM visits WHERE shop = 1) JOIN calendar c USING (day) WHERE kind = 'holiday'

SET spark.sql.autoBroadcastJoinThreshold=8192
SELECT sum(fare + meters + seconds + bonus) n FROM drivers LEFT JOIN trips USING (driver_id)
SELECT sum(fare + meters + seconds + bonus) n FROM drivers LEFT JOIN trips ON fare < bonus - 800000
SELECT sum(fare + m) n FROM trips JOIN (SELECT driver_id, max(fare) m FROM trips GROUP BY 1) USING (driver_id)
SELECT sum(spend) n FROM visits WHERE day IN (SELECT day FROM calendar WHERE kind = 'holiday')
SELECT sum(spend) n FROM visits WHERE day = (SELECT max(day) FROM calendar WHERE kind = 'work')
SELECT sum(spend) n FROM visits WHERE (day = '2026-03-28' AND shop = 1) OR (day = '2026-03-29' AND shop = 2)

SET spark.sql.autoBroadcastJoinThreshold=8192
SET spark.sql.join.preferSortMergeJoin=false
SELECT sum(fare + meters + seconds + bonus) n FROM drivers FULL JOIN trips USING (driver_id)

SET spark.sql.autoBroadcastJoinThreshold=-1
SET spark.sql.sources.bucketing.autoBucketedScan.enabled=false
SELECT sum(amount) n FROM orders WHERE customer_id IN (3, 17, 5) AND customer_id IN (17, 40, 41)
SELECT sum(amount) n FROM orders WHERE customer_id = region AND region = 3
SELECT sum(credit) n FROM customers_int WHERE customer_id IN (17L, 20L)
SELECT count(*) n FROM orders o LEFT JOIN customers USING (customer_id) WHERE o.customer_id IN (17, 18)

SET spark.sql.autoBroadcastJoinThreshold=-1
SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true
SELECT count(*) n FROM orders JOIN customers_32 USING (customer_id) JOIN refunds ON payer_id = customer_id
