import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { plain } from '../support/rows.js';
import { sharedSession, tempFolder } from '../support/session.js';

const { spark } = await sharedSession();

const rowsOf = async (sql) => plain(await spark.execute(sql));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('decimal arithmetic', () => {
  const size = (value) => (value < 0n ? -value : value);
  const roundedQuotient = (a, b) => ((2n * size(a) + size(b)) / (2n * size(b))) * (a < 0n === b < 0n ? 1n : -1n);
  const power = (exponent) => 10n ** BigInt(exponent);
  /** Each result as a fraction, from the operands' digits and their powers of ten. */
  const EXACT = {
    '+': (a, p, b, q) => [a * q + b * p, p * q],
    '*': (a, p, b, q) => [a * b, p * q],
    '/': (a, p, b, q) => [a * q, b * p],
    '%': (a, p, b, q) => [(a * q) % (b * p), p * q],
  };
  const TRY = { '+': 'try_add', '*': 'try_multiply', '/': 'try_divide', '%': 'try_mod' };

  const column = fc
    .integer({ min: 1, max: 38 })
    .chain((precision) => fc.record({ precision: fc.constant(precision), scale: fc.nat(precision) }))
    .chain(({ precision, scale }) => {
      const digits = fc.integer({ min: 1, max: precision }).chain((n) => fc.bigInt(1n - power(n), power(n) - 1n));
      const values = fc.array(digits, { minLength: 12, maxLength: 12 });
      return values.map((all) => ({
        all,
        scale,
        sql: (value) => `CAST('${value}e-${scale}' AS DECIMAL(${precision},${scale}))`,
      }));
    });

  test.each(Object.keys(EXACT))(
    '%s is exact at every precision and scale, or NULL where it overflows',
    async (operator) => {
      const property = fc.asyncProperty(column, column, async (a, b) => {
        const from = `VALUES ${a.all.map((value, i) => `(${i}, ${a.sql(value)}, ${b.sql(b.all[i])})`)} AS v(i, a, b)`;
        const rows = await rowsOf(
          `SELECT ${TRY[operator]}(a, b) AS r, typeof(a ${operator} b) AS t FROM ${from} ORDER BY i`,
        );
        const [precision, scale] = rows[0][1].match(/\d+/g);
        const expected = a.all.map((value, i) => {
          if (b.all[i] === 0n && '/%'.includes(operator)) return null;
          const [numerator, denominator] = EXACT[operator](value, power(a.scale), b.all[i], power(b.scale));
          const digits = roundedQuotient(numerator * power(scale), denominator);
          return size(digits) < power(precision) ? digits : null;
        });
        expect(rows.map(([text]) => text && BigInt(text.replace('.', '')))).toEqual(expected);
      });
      await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true });
    },
  );

  test.each([
    ['DECIMAL(5,2)', 'DECIMAL(3,0)', [128, -128, 2, 100, 3]],
    ['DECIMAL(12,2)', 'DECIMAL(12,2)', [2 ** 16, -(2 ** 16), 2 ** 30, 400]],
    ['DECIMAL(17,2)', 'DECIMAL(17,2)', [2 ** 21, -(2 ** 21), 50]],
    ['DECIMAL(38,2)', 'DECIMAL(20,0)', [32, -32, 10 ** 10]],
  ])('a tie in %s / %s goes away from zero, by a column or a constant', async (left, right, divisors) => {
    const dividends = [1n, -1n, 3n, 5n, -5n, 0n, 99999n];
    const divisorScale = right.match(/(\d+)\)/)[1];
    const constants = divisors.map((b) => `CAST('${b}e-${divisorScale}' AS ${right})`);
    const values = dividends.map((a) => `(CAST('${a}e-2' AS ${left}), ${constants})`);
    const columns = divisors.map((_, i) => `b${i}`);
    const items = [...columns, ...constants].map((b, i) => `a / ${b} AS q${i}`);
    const from = `FROM VALUES ${values} AS v(a, ${columns})`;
    const rows = await rowsOf(`SELECT ${items} ${from}`);
    const zeros = power(rows[0][0].split('.')[1].length + Number(divisorScale) - 2);
    expect(rows.map((row) => row.map((text) => BigInt(text.replace('.', ''))))).toEqual(
      dividends.map((a) => [...divisors, ...divisors].map((b) => roundedQuotient(a * zeros, BigInt(b)))),
    );
    await expect(rowsOf(`SELECT b0 / a ${from}`)).rejects.toMatchObject({ code: 'DIVIDE_BY_ZERO' });
  });
});

test('round and bround go by the digits that a DOUBLE prints as', async () => {
  const ties = fc.sample(fc.integer({ min: -2e9, max: 2e9 }), { seed: 1, numRuns: 300 }).map((n) => n * 10 + 5);
  const values = ties.flatMap((tie) => [-1, 0, 1].map((step) => `('${(tie * 1000 + step) / 1e6}')`));
  const differs = (name) => `${name}(CAST(s AS DOUBLE), 2) <> CAST(${name}(CAST(s AS DECIMAL(18,6)), 2) AS DOUBLE)`;
  const sql = `SELECT count(*), count_if(${differs('round')}), count_if(${differs('bround')}) FROM VALUES ${values} AS v(s)`;
  expect(await rowsOf(sql)).toEqual([['900', '0', '0']]);
});

test('aggregates give the same over buckets, in two steps, as over one table', async () => {
  // Each bucket's total of `big` is beyond BIGINT, though the table's is not.
  const source = `SELECT id % 8 AS k, id % 3 AS g, if(id % 5 = 0, NULL, CAST(id AS INT)) AS n, CAST(id / 7 AS DECIMAL(9,2)) AS m,
    1e9 + id % 11 AS x, if(id % 2 = 0, 1, -1) * 4000000000000000000 AS big FROM range(240)`;
  await spark.execute(`CREATE TABLE spread USING parquet CLUSTERED BY (k) INTO 8 BUCKETS AS ${source}`);
  const aggregates = `count(*); count(n); count_if(n > 9); sum(n); sum(m); sum(m * m * n); sum(big); avg(n); avg(m); avg(big); min(n);
    max(struct(n, m)); max_by(n, m); min_by(n, m); bool_and(n > 0); bit_xor(n); stddev(x); var_pop(x);
    first(n) FILTER (WHERE n = 7); last(if(n = 7, n, NULL), true); sum(6 div k) FILTER (WHERE k = 2); CAST(avg(n * INTERVAL 1 HOUR) AS STRING)`;
  const items = aggregates.split(';').map((item, index) => `${item} AS c${index}`);
  for (const rest of ['', 'GROUP BY g ORDER BY g', 'WHERE x < 0']) {
    const whole = await rowsOf(`SELECT ${items} FROM (${source}) ${rest}`);
    const expected = whole.map((row) => row.map((cell) => (typeof cell === 'number' ? expect.closeTo(cell, 4) : cell)));
    expect(await rowsOf(`SELECT ${items} FROM spread ${rest}`)).toEqual(expected);
  }
});

describe('large expressions', () => {
  test('an IN list may have thousands of values', async () => {
    expect(await rowsOf(`SELECT count(*) FROM range(20000) WHERE id IN (${times(5000, (i) => i * 3)})`)).toEqual([
      ['5000'],
    ]);
  });

  test('a long chain of OR stops at the first true term', async () => {
    const chain = times(200, (i) => `id = ${i} OR 1 / (id - ${i}) > 5`).join(' OR ');
    expect(await rowsOf(`SELECT count_if(${chain}) FROM range(300)`)).toEqual([['200']]);
  });

  test('calls that use an argument several times can be nested deeply', async () => {
    const nested = times(15, (i) => i).reduce((inner, i) => `nullif(round(ln(exp(${inner})), 3), ${i + 9})`, 'id / 2');
    expect(await rowsOf(`SELECT ${nested} AS x FROM range(3, 4)`)).toEqual([[1.5]]);
  });
});

describe('INSERT', () => {
  test('casts between numbers, and refuses what does not fit', async () => {
    await spark.execute('CREATE TABLE narrow (n TINYINT, m DECIMAL(3,1), s STRING) USING parquet');
    await spark.execute('INSERT INTO narrow VALUES (2.7, 1.25D, 5)');
    for (const row of ['300, 1, 1', '1, 99.95, 1', '1, 1e9, 1'])
      await expect(spark.execute(`INSERT INTO narrow VALUES (${row})`)).rejects.toMatchObject({
        code: 'CAST_OVERFLOW_IN_TABLE_INSERT',
      });
    await expect(spark.execute("INSERT INTO narrow VALUES ('1', 1, 1)")).rejects.toMatchObject({
      code: 'INCOMPATIBLE_DATA_FOR_TABLE',
    });
    expect(await rowsOf('SELECT * FROM narrow')).toEqual([[2, '1.3', '5']]);
  });
});

describe('errors', () => {
  test.each(['hll_sketch_agg(id)', 'monotonically_increasing_id()', 'percentile(id, 0.5, id)'])(
    '%s is refused by name',
    async (call) => {
      const message = expect.stringContaining(call.replace(/\(.*/, ''));
      await expect(spark.execute(`SELECT ${call} FROM range(3)`)).rejects.toMatchObject({
        code: 'UNSUPPORTED_FEATURE',
        message,
      });
    },
  );

  test('a date beyond the calendar is an overflow', async () => {
    await expect(spark.execute("SELECT date_add('2026-01-01', 2147483647)")).rejects.toMatchObject({
      code: 'DATETIME_OVERFLOW',
    });
  });

  test("a value's text is quoted in the message and cannot change the code", async () => {
    const text = "x' {} $1 Out of Memory Error: [OTHER] y";
    const failure = spark.sql('SELECT CAST(concat(:text, id) AS INT) FROM range(1)', { text }).collect();
    await expect(failure).rejects.toMatchObject({ code: 'CAST_INVALID_INPUT', message: expect.stringContaining(text) });
  });

  test.each([
    ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
    ['damaged inside a page', (bytes) => bytes.fill(0xff, 30, 400)],
  ])('a data file that is %s is named', async (_, damage) => {
    const [whole, damaged] = ['whole', 'damaged'].map((name) => join(tempFolder(), name));
    await spark.sql('SELECT id FROM range(1000)').write.parquet(whole);
    const name = readdirSync(whole).find((file) => file.endsWith('.parquet'));
    mkdirSync(damaged);
    writeFileSync(join(damaged, name), damage(readFileSync(join(whole, name))));
    await expect(spark.read.parquet(damaged).collect()).rejects.toMatchObject({
      code: 'FAILED_READ_FILE',
      message: expect.stringContaining(name),
    });
  });
});
