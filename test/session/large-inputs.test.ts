import { col } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession({ memory: '256MB' });
const numbers = (count, make) => Array.from({ length: count }, (_, i) => make(i));

describe('100 rows of 1,000 columns fit 256MB', () => {
  const wide = spark.range(100).selectExpr(numbers(1000, (i) => `${i % 2 ? `id + ${i}` : 'string(id)'} AS c${i}`));
  test.each([
    ['bucketed', wide.write.bucketBy(2, 'c1').sortBy('c1')],
    ['nested', wide.selectExpr('c999', 'struct(*) AS s').write],
  ])('%s', async (name, writer) => {
    await writer.saveAsTable(name);
    expect(await spark.execute(`SELECT sum(c999) AS n FROM ${name}`)).toEqual([{ n: 104_850n }]);
  });
});

describe('a long IN list', () => {
  test('of 100,000 values', async () => {
    const evens = numbers(100_000, (i) => 2 * i);
    expect(await spark.range(300_000).filter(col('id').isin(evens)).count()).toBe(100_000);
  });

  test.each([
    ['id', (i) => `${i}`],
    ["concat('\"\\\\,\\0é', id)", (i) => `'"\\\\,\\0é${i}'`],
    ['id / 4', (i) => `${i / 4}D`],
    ['CAST(id AS DECIMAL(8,2))', (i) => `${i}.00`],
    ['CAST(string(id) AS BINARY)', (i) => `X'${Buffer.from(String(i)).toString('hex')}'`],
    ["DATE '1970-01-01' + int(id)", (i) => `DATE '${new Date(i * 864e5).toISOString().slice(0, 10)}'`],
    ['timestamp_seconds(id)', (i) => `TIMESTAMP '${new Date(i * 1000).toISOString()}'`],
  ])('answers as a short one does for %s', async (value, constant) => {
    const list = numbers(1100, (i) => constant(2 * i));
    const rows = await spark.execute(`
      SELECT v IN (${list}) AS a, v NOT IN (${list}, NULL) AS b, transform(array(v), x -> x IN (${list}, NULL))[0] AS c
      FROM (SELECT id, ${value} AS v FROM VALUES (4L), (5L), (NULL) t(id)) ORDER BY id`);
    expect(rows).toEqual([
      { a: null, b: null, c: null },
      { a: true, b: false, c: true },
      { a: false, b: null, c: null },
    ]);
  });

  test.each([
    ['SELECT count(*) FROM range(9) WHERE id <> 0 AND 8 div id IN (#)', 4n],
    ['SELECT count(b.id) FROM range(3) a FULL JOIN range(3) b ON a.id + b.id IN (#)', 5n],
    ['SELECT try_sum(if(id IN (#), id, 0)) FROM range(5)', 6n],
    ['SELECT count(*) FROM range(5) GROUP BY id IN (#) ORDER BY 1', 2n],
    ['SELECT count_if(id IN (#)) OVER () FROM range(5)', 3n],
    ['SELECT sum(try_add(if(id IN (#), 1, 0), 1)) FROM range(5)', 8n],
    ['SELECT count(*) FROM range(5) a WHERE EXISTS (SELECT 1 FROM range(1) b WHERE a.id + b.id IN (#))', 3n],
  ])('stands in %s', async (sql, answer) => {
    const [row] = await spark.execute(sql.replace('#', numbers(1100, (i) => 2 * i).join()));
    expect(Object.values(row)).toEqual([answer]);
  });
});

test('statements on different DuckDB instances share the budget', async () => {
  const { database } = spark.engine.sandbox({}).environment;
  const limitOfTasks = async () => {
    const [[limit]] = await database.query("SELECT current_setting('memory_limit')", { mode: 'task' });
    return Number.parseFloat(limit);
  };
  const whole = await limitOfTasks();
  const sorting = database.stream('SELECT hash(range) AS h FROM range(8000000) ORDER BY h');
  await sorting.next();
  const scanning = database.stream('FROM range(1000000000)', { mode: 'task' });
  await scanning.next();
  await expect.poll(limitOfTasks, { timeout: 20_000 }).toBeLessThan(whole - 50);
  await sorting.return();
  await expect.poll(limitOfTasks, { timeout: 20_000 }).toBe(whole);
  await scanning.return();
});
