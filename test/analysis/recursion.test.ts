import { expect, test } from 'vitest';
import { valuesOf } from '../support/rows.js';
import { openSession } from '../support/session.js';

const DESCENDANTS = `WITH RECURSIVE tree(id) AS (
  SELECT 0L UNION ALL SELECT seen(child) FROM tree JOIN edges ON parent = id) SELECT id FROM tree`;

async function withEdges() {
  const spark = await openSession();
  const counter = { rows: 0 };
  await spark.udf.register('seen', (id) => ++counter.rows && id, 'bigint');
  await spark.execute('CREATE TABLE edges AS SELECT id AS child, id DIV 3 AS parent FROM range(1, 9)');
  return { spark, counter };
}

test('a recursion runs only for an action, and once however often it is read', async () => {
  const { spark, counter } = await withEdges();
  await spark.execute(`CREATE TEMPORARY VIEW tree AS ${DESCENDANTS}`);
  await spark.table('tree').schema();
  expect((await spark.execute('EXPLAIN SELECT * FROM tree'))[0].plan).toMatch(/UnionLoop tree.*edges/s);
  expect(counter.rows).toBe(0);
  expect(await spark.sql(`${DESCENDANTS} JOIN tree USING (id)`).count()).toBe(9);
  expect(counter.rows).toBe(8);
  expect((await spark.execute(`EXPLAIN ANALYZE ${DESCENDANTS}`))[0].plan).toMatch(/UnionLoop tree, 3 levels.*edges/s);
});

test('a cached recursion is run again only when its table changes', async () => {
  const { spark, counter } = await withEdges();
  const tree = spark.sql(DESCENDANTS).cache();
  expect([await tree.count(), await tree.join(tree, 'id').count(), counter.rows]).toEqual([9, 9, 8]);
  await spark.execute('INSERT INTO edges VALUES (20, 8)');
  expect(await tree.count()).toBe(10);
});

test('its rows can replace, or delete from, the table that it reads', async () => {
  const { spark } = await withEdges();
  await spark.execute(`INSERT OVERWRITE edges SELECT id + 1, id FROM (${DESCENDANTS}) WHERE id <> 4`);
  await spark.execute(`DELETE FROM edges WHERE child IN (${DESCENDANTS})`);
  expect(await valuesOf(spark.sql('SELECT child FROM edges ORDER BY child'))).toEqual([[6n], [7n], [8n], [9n]]);
});

test('its limits are settings', async () => {
  const { spark } = await withEdges();
  const count = () =>
    spark
      .sql(DESCENDANTS)
      .count()
      .catch(({ code }) => code);
  spark.conf.set('spark.sql.cteRecursionLevelLimit', 2);
  expect(await count()).toBe('RECURSION_LEVEL_LIMIT_EXCEEDED');
  spark.conf.set('spark.sql.cteRecursionLevelLimit', -1);
  spark.conf.set('spark.sql.cteRecursionRowLimit', 8);
  expect(await count()).toBe('RECURSION_ROW_LIMIT_EXCEEDED');
  spark.conf.set('spark.sql.cteRecursionRowLimit', -1);
  expect(await count()).toBe(9);
});
