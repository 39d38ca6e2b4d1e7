// Random expressions over edge values, with the kernel and without it.
import { describe, expect, it } from 'vitest';
import { sharedSession } from '../support/session.js';
import {
  chooser,
  expectKernel,
  expectSameOutcome,
  expectSameRows,
  KERNEL,
  outcomeOf,
  ROUNDS,
  SEED,
} from './support.js';

const COLUMNS = {
  tiny: ['TINYINT', 0, 1, -1, 100, 127, -128],
  int: ['INT', 0, 3, -1, -7, 46341, 2147483647, -2147483648],
  long: ['BIGINT', 0, 2, -1, 3037000500, '9007199254740993', '9223372036854775807', '-9223372036854775808'],
  float: ['FLOAT', 0, '-0.0', 1.1, -2.5, 3e38, 'NaN'],
  double: ['DOUBLE', 0, '-0.0', 1.005, -2.5, 0.1, 123456789.987654, 1e17, 1e300, 'NaN', '-Infinity'],
  cents: ['DECIMAL(9, 2)', 0, 0.05, -1.5, 3, 9999999.99],
  fine: ['DECIMAL(18, 9)', 0, '0.000000001', '-0.5', '1.999999999', '999999999.999999999'],
  wide: [
    'DECIMAL(38, 10)',
    0,
    7,
    '-0.0000000005',
    '12345678901234567890.5',
    '-9999999999999999999999999999.9999999999',
  ],
  whole: ['DECIMAL(38, 0)', 0, -3, '18446744073709551616', '9'.repeat(38)],
};
const NAMES = Object.keys(COLUMNS);
const ROWS = 120;

const { spark } = await sharedSession({ conf: KERNEL });
const columns = Object.entries(COLUMNS).map(([name, [type, ...values]], salt) => {
  const texts = [...values.map((value) => `'${value}'`), 'NULL'];
  return `CAST(array(${texts})[pmod(hash(id, ${salt}), ${texts.length})] AS ${type}) AS ${name}_`;
});
await spark.execute(`CREATE TABLE edges USING parquet CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS
  AS SELECT id, ${columns}, concat('12', elt(int(id % 3) + 1, '3', '4', 'x')) AS text FROM range(${ROWS})`);

const overJoin = (expression, where = 'true') =>
  `SELECT a.id, ${expression} AS value FROM edges a JOIN edges b ON a.id = b.id WHERE ${where}`;

function expressions({ one, below }) {
  const column = () => `${one(['a', 'b'])}.${one(NAMES)}_`;
  const type = () => one([...Object.values(COLUMNS).map(([name]) => name), 'SMALLINT', 'DECIMAL(20, 4)']);
  const test = () =>
    one([
      () => `${column()} ${one(['=', '<', '>=', '<>', '<=>'])} ${column()}`,
      () => `${column()} ${one(['IN', 'NOT IN'])} (0, 3, ${one(['NULL', '-1', column()])})`,
      () => `${column()} IS NULL`,
    ])();
  // One operation that can fail, so that every order of evaluation meets the same error.
  const operation = () =>
    one([
      () => `${column()} ${one(['+', '-', '*', '/', '%'])} ${column()}`,
      () => `${column()} ${one(['+', '-', '*', '/', '%'])} ${column()}`,
      () => `${one(['a.int_', 'a.long_', 'a.cents_', 'a.wide_'])} DIV ${one(['b.tiny_', 'b.long_', 'b.fine_'])}`,
      () => `pmod(${one(['a.int_', 'a.long_', 'a.double_'])}, ${one(['b.int_', 'b.tiny_'])})`,
      () => `CAST(${column()} AS ${type()})`,
      () => `round(${column()}, ${below(5)})`,
      () => `${one(['-', 'abs'])}(${column()})`,
    ])();
  return one([
    operation,
    operation,
    () => `CASE WHEN ${test()} ${one(['AND', 'OR'])} NOT (${test()}) THEN ${operation()} END`,
    () => `(${test()}) ${one(['AND', 'OR'])} (${test()})`,
  ])();
}

it('computes what DuckDB computes, and raises the same errors', async () => {
  const choose = chooser(SEED);
  const outcomes = [];
  for (let i = 0; i < 60 * ROUNDS; i++) {
    const expression = expressions(choose);
    const all = overJoin(expression);
    if (Array.isArray(await outcomeOf(spark, all))) outcomes.push(await expectSameRows(spark, all));
    else
      for (let row = 0; row < 3; row++)
        outcomes.push(await expectSameOutcome(spark, overJoin(expression, `a.id % ${ROWS} = ${choose.below(ROWS)}`)));
  }
  const errors = outcomes.filter((outcome) => typeof outcome === 'string');
  expect(new Set(errors).size).toBeGreaterThan(2);
  expect(errors.length).toBeLessThan(outcomes.length / 2);
});

it.each([
  ['a.int_ + b.int_', 'ARITHMETIC_OVERFLOW'],
  ['a.tiny_ * b.tiny_', 'BINARY_ARITHMETIC_OVERFLOW'],
  ['a.cents_ / b.cents_', 'DIVIDE_BY_ZERO'],
  ['a.whole_ + b.whole_', 'NUMERIC_VALUE_OUT_OF_RANGE'],
  ['CAST(a.long_ - b.tiny_ * 0 AS INT)', 'CAST_OVERFLOW'],
  ['CAST(a.text AS INT) + b.id', 'CAST_INVALID_INPUT'],
])('raises for %s', async (expression, code) => {
  expect(await expectSameOutcome(spark, overJoin(expression))).toBe(code);
});

it.each([
  'CASE WHEN b.cents_ <> 0 THEN a.cents_ / b.cents_ END',
  'b.int_ = 0 OR a.double_ / b.int_ > 1',
  'coalesce(a.id, 1 / (b.id - a.id))',
  'CASE WHEN b.id % 3 < 2 THEN CAST(a.text AS INT) END',
])('raises nothing for rows that do not reach the fault in %s', async (expression) => {
  expect(await expectSameRows(spark, overJoin(expression))).toHaveLength(ROWS);
});

it('keeps the sign of zero, but groups by neither', async () => {
  const signs = overJoin('-(a.double_ + b.id * 0)', 'a.double_ = 0');
  await expectKernel(spark, signs);
  expect((await spark.execute(signs)).every(({ value }) => Object.is(value, -0))).toBe(true);
  const groups = await expectSameRows(
    spark,
    'SELECT a.double_, count(*) FROM edges a JOIN edges b USING (id) GROUP BY 1',
  );
  expect(groups).toHaveLength(COLUMNS.double.length - 1);
});

it('needs only the total of a sum to fit', async () => {
  const sum = (value) => `SELECT sum(${value}) FROM edges a JOIN edges b USING (id) GROUP BY id % 1`;
  const limit = '9223372036854775807';
  expect(await expectSameRows(spark, sum(`if(id < ${ROWS / 2}, ${limit}, -${limit})`))).toEqual([['0']]);
  expect(await expectSameOutcome(spark, sum(`if(id < 2, ${limit}, 0)`))).toBe('ARITHMETIC_OVERFLOW');
});

it('takes dates apart, at every turn of the calendar and far from today', async () => {
  const days = 'CASE WHEN id % 999 = 0 THEN NULL WHEN id < 50000 THEN id - 30000 ELSE (id - 55000) * 100003 END';
  await spark.execute(`CREATE TABLE dates USING parquet CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS
    AS SELECT id, date_from_unix_date(int(${days})) AS d FROM range(60000)`);
  const parts = ['year', 'quarter', 'month', 'day'].map((field) => `sum(${field}(a.d) * b.id), count(${field}(a.d))`);
  await expectSameRows(spark, `SELECT id % 7, ${parts} FROM dates a JOIN dates b USING (id) GROUP BY 1`);
});

describe('a function of a column of days', async () => {
  // The days rise with the key, so they are stored as differences and each batch brings new ones. One is left out.
  await spark.execute(`CREATE TABLE days USING parquet CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS
    AS SELECT id, date_add('2020-01-01', int(id / 50)) AS day FROM range(90000) WHERE int(id / 50) <> 100`);

  it.each([
    "date_format(day, 'yyyy-MM')",
    // It fails for the day that no row has.
    "int(10000 / datediff(day, '2020-04-10'))",
  ])('runs on the kernel for %s', async (value) => {
    const rows = await expectSameRows(
      spark,
      `SELECT ${value}, count(*) FROM days JOIN days b USING (id, day) GROUP BY 1`,
    );
    expect(rows.length).toBeGreaterThan(50);
  });
});

it.each([
  ['close together', 'id - 20'],
  ['far apart', '(id - 20) * 100000000000000000'],
])('looks up integer keys that are %s, and never NULL', async (_, key) => {
  const from = `(SELECT id, if(id % 7 = 0, NULL, ${key}) AS k FROM edges WHERE id < 60) a JOIN edges b USING (id)`;
  const small = `(SELECT if(id % 5 = 1, NULL, ${key}) AS k, id AS v FROM range(10, 40)) s`;
  const joined = await expectSameRows(
    spark,
    `SELECT /*+ BROADCAST(s) */ a.id, v FROM ${from} LEFT JOIN ${small} ON a.k = s.k`,
  );
  expect(joined.filter(([, v]) => v !== null)).toHaveLength(21);
  await expectSameRows(spark, `SELECT a.id, k + b.id * 0 IN (0, 3, NULL), k + b.id * 0 IN (-3, 0) FROM ${from}`);
});
