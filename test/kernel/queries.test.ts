// Random tables and queries, with the kernel and without it.
import { it } from 'vitest';
import { openSession } from '../support/session.js';
import { chooser, expectSameRows, KERNEL, ROUNDS, SEED } from './support.js';

/** Each makes a key from a small number, keeping different numbers apart. */
const KEYS = {
  int: [(n) => `int(${n} - 50)`],
  bigint: [
    (n) =>
      `CASE ${n} WHEN 0 THEN -9223372036854775807 - 1 WHEN 1 THEN 9223372036854775807 ELSE shiftleft(bigint(hash(${n})), 32) + ${n} END`,
  ],
  string: [
    (n) =>
      `CASE ${n} WHEN 0 THEN '' ELSE concat(elt(int(${n} % 4) + 1, 'a long shared prefix ', 'é', '😀', '～'), ${n}) END`,
  ],
  date: [(n) => `date_add(DATE '1969-12-01', int(${n}))`],
  timestamp: [(n) => `timestamp_micros(${n} * 1000003 - 5000000)`],
  decimal: [(n) => `CAST(${n} - 20 AS DECIMAL(9, 0)) * 0.01`],
  wide: [(n) => `CAST(${n} - 20 AS DECIMAL(10, 0)) * 1234567890123456789.5`],
  pair: [(n) => `int(${n} % 7)`, (n) => `nullif(concat('k', char(0), ${n} DIV 7), concat('k', char(0), 2))`],
};

const VALUES = {
  flag: (n) => `${n} % 3 = 0`,
  tiny: (n) => `tinyint(${n} % 100)`,
  amount: (n) => `CAST(${n} % 100000 AS DECIMAL(7, 0)) * 0.01`,
  big: (n) => `CAST(${n} AS DECIMAL(10, 0)) * 1000000000000.001`,
  real: (n) => `${n} % 4096 / 8`,
  small: (n) => `float(${n} % 64 / 4)`,
  city: (n) => `concat('city ', ${n} % 9)`,
  text: (n) => `md5(string(${n}))`,
  seen: (n) => `timestamp_seconds(${n})`,
};

async function makeTable(spark, name, keyKind, { rows, keys, isHot }, choose) {
  const { below, one } = choose;
  const draw = () => `bigint(pmod(hash(id, ${below(10000)}), 1000000007))`;
  const orNull = (value) => (below(2) ? value : `if(${draw()} % ${one([2, 11])} = 0, NULL, ${value})`);
  const spread = one([`${draw()} % ${keys}`, 'id']);
  const number = isHot ? `if(id % 10 = 0, ${spread}, 21)` : spread;
  const keyNames = KEYS[keyKind].map((_, i) => `k${i}`);
  const columns = [
    ...KEYS[keyKind].map((key, i) => `${orNull(key('n'))} AS k${i}`),
    ...Object.entries(VALUES).map(([column, value]) => `${orNull(value(draw()))} AS ${column}`),
    'id',
    'nullif(int(id % 4), 3) AS day',
  ];
  const select = (from, to) => `SELECT ${columns} FROM (SELECT id, ${number} AS n FROM range(${from}, ${to}))`;
  const sorted = one([
    `SORTED BY (${keyNames})`,
    `SORTED BY (${keyNames})`,
    `SORTED BY (${keyNames}, id)`,
    'SORTED BY (id)',
    '',
  ]);
  const layout = `${one(['', 'PARTITIONED BY (day)'])} CLUSTERED BY (${keyNames}) ${sorted} INTO ${one([2, 2, 4, 6])} BUCKETS`;
  const first = one([rows, Math.floor(rows * 0.7)]);
  await spark.execute(
    `SET spark.sql.parquet.compression.codec=${one(['snappy', 'snappy', 'zstd', 'uncompressed', 'gzip', 'lz4_raw'])}`,
  );
  await spark.execute(`CREATE TABLE ${name} USING parquet ${layout} AS ${select(0, first)}`);
  if (first < rows) await spark.execute(`INSERT INTO ${name} ${select(first, rows)}`);
}

function queries(keys, { one }) {
  const on = (left, right) => keys.map((key) => `${left}.${key} = ${right}.${key}`).join(' AND ');
  const of = (table) => keys.map((key) => `${table}.${key}`);
  const named = (table) => keys.map((key) => `${table}.${key} AS ${table}${key}`);
  const value = () => one(Object.keys(VALUES));
  const filter = (table) =>
    one([
      'true',
      'true',
      `${table}.real > 100`,
      `${table}.city <> 'city 3'`,
      `${table}.id % 997 = 0`,
      `${table}.id BETWEEN 100 AND 4000`,
      `upper(${table}.city) LIKE '%1' OR ${table}.flag`,
    ]);
  const condition = () =>
    one([
      '',
      '',
      ' AND a.real < b.real',
      ' AND a.day = b.day',
      ' AND (a.flag OR b.tiny > 50)',
      ' AND a.city <=> b.city',
    ]);
  const outer = () => one(['INNER', 'LEFT', 'RIGHT', 'FULL']);
  const joined = (type = outer()) =>
    `(SELECT * FROM a WHERE ${filter('a')}) a ${type} JOIN (SELECT * FROM b WHERE ${filter('b')}) b ON ${on('a', 'b')}${condition()}`;
  const measures = (table) => {
    const number = () => `${table}.${one(['tiny', 'amount', 'big', 'real', 'small', 'id'])}`;
    const any = () => `${table}.${value()}`;
    return [
      `count(*)`,
      `count(${any()})`,
      `sum(${number()})`,
      `avg(${number()})`,
      `min(${any()})`,
      `max(${any()}) FILTER (WHERE ${table}.flag)`,
      `${one(['max_by', 'min_by'])}(${any()}, ${one([`${table}.id`, `${table}.id * 1e0`, `${table}.id * 1000000000000000000.5`])})`,
    ].map((measure, i) => `${measure} AS m${i}`);
  };
  const direction = () => one(['', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST']);
  return [
    `SELECT ${named('a')}, ${named('b')}, a.${value()} AS x, b.${value()} AS y, b.day FROM ${joined()}`,
    `SELECT ${of('a')}, a.${value()} FROM ${joined(one(['SEMI', 'ANTI']))}`,
    `SELECT a.${value()} AS x, b.${one(['city', 'day', 'flag'])} AS y, ${measures(one(['a', 'b']))} FROM ${joined()} GROUP BY 1, 2`,
    `SELECT ${measures('b')} FROM ${joined()}`,
    `SELECT ${of('a')}, ${measures('b')} FROM ${joined(one(['INNER', 'LEFT']))} GROUP BY ALL`,
    `SELECT ${of('a')}, ${measures('a')} FROM a WHERE ${filter('a')} GROUP BY ALL`,
    `SELECT ${of('a')}, a.${value()}, ${measures('a')} FROM a GROUP BY ALL`,
    `SELECT DISTINCT ${of('b')} FROM b`,
    `SELECT count(*) AS n, sum(c.real) AS total FROM a ${one(['INNER', 'LEFT'])} JOIN b ON ${on('a', 'b')}${condition()} ${outer()} JOIN b c ON ${on('a', 'c')}`,
    `SELECT b.city, sum(a.n) AS n, max(a.total) AS most FROM (SELECT ${keys}, count(*) AS n, sum(amount) AS total FROM a GROUP BY ALL) a ${outer()} JOIN b ON ${on('a', 'b')} GROUP BY 1`,
    `SELECT ${keys}, id, ${value()} FROM (SELECT *, row_number() OVER (PARTITION BY ${keys} ORDER BY ${one([`${value()}${direction()}, `, ''])}id${direction()}) AS place FROM a) WHERE place = 1`,
    `SELECT a.id AS x, b.id AS y, a.text FROM ${joined()} ORDER BY ${one(['a', 'b'])}.${value()}${direction()}, x, y LIMIT ${one([1, 10, 700])}`,
    `SELECT /*+ BROADCAST(c) */ c.name, count(*) AS n, sum(b.amount) AS total FROM ${joined('INNER')} ${one(['INNER', 'LEFT'])} JOIN (SELECT concat('city ', id % ${one([5, 99])}) AS city, concat('name ', id) AS name FROM range(7)) c ON a.city = c.city GROUP BY 1`,
    ...(keys.length === 1 ? [`SELECT count(DISTINCT k0) AS n, sum(amount) AS total FROM a`] : []),
  ];
}

const SIZES = [
  [
    { rows: 300, keys: 60 },
    { rows: 200, keys: 80 },
  ],
  [
    { rows: 24000, keys: 9000 },
    { rows: 20000, keys: 30000 },
  ],
  [
    { rows: 20000, keys: 2000, isHot: true },
    { rows: 500, keys: 3000 },
  ],
];
const cases = Array.from({ length: 8 * ROUNDS }, (_, i) => [SEED + i, Object.keys(KEYS)[(SEED + i) % 8]]);

it.each(cases)('gives the rows that DuckDB gives (seed %i, %s keys)', async (seed, keyKind) => {
  const choose = chooser(seed * 7919);
  const spark = await openSession({ conf: KERNEL });
  const [a, b] = SIZES[seed % 3];
  const isSwapped = a.isHot ? false : choose.below(2);
  await makeTable(spark, 'a', keyKind, isSwapped ? b : a, choose);
  await makeTable(spark, 'b', keyKind, isSwapped ? a : b, choose);
  const all = queries(
    KEYS[keyKind].map((_, i) => `k${i}`),
    choose,
  );
  for (const sql of ROUNDS > 1 || a.rows < 1000 ? all : all.filter((_, i) => (i + seed) % 2 === 0))
    await expectSameRows(spark, sql);
});
