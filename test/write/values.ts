// Spark SQL for columns of every flat type, as functions of `id`.

const texts = [
  "''",
  "'a'",
  "'a\\0'",
  "'é😀'",
  "'\uFEFF'",
  "repeat('z', 256)",
  "concat(repeat('z', 255), 'é', 'x')",
  "repeat('\u{10FFFF}', 70)",
  "concat('\u{10FFFF}', repeat('\uD7FF', 90))",
];
const floats = ['0.0', '-0.0', 'Infinity', '-Infinity', '1.5', '-1e-40', '3e38'].map((text) => `'${text}'`);
const nines = (precision, scale) => `${'9'.repeat(precision - scale)}.${'9'.repeat(scale)}`;

const decimal = (precision, scale) => ({
  type: `DECIMAL(${precision}, ${scale})`,
  edges: [
    `'${nines(precision, scale)}'`,
    `'-${nines(precision, scale)}'`,
    '0',
    '1',
    '-1',
    "'1.28'",
    "'-1.28'",
    "'-1.29'",
  ],
  from: (n) => `${n} % ${10 ** Math.min(15, precision - scale)} / 7`,
});

/** For each type: its edge values, and a value made from any BIGINT. */
export const TYPES = [
  { type: 'BOOLEAN', edges: ['true', 'false'], from: (n) => `${n} % 2 = 0` },
  { type: 'TINYINT', edges: ['-128', '127', '0'], from: (n) => `${n} % 128` },
  { type: 'SMALLINT', edges: ['-32768', '32767', '0'], from: (n) => `${n} % 32768` },
  { type: 'INT', edges: ['-2147483648', '2147483647', '0', '-1'], from: (n) => `${n} % 2147483648` },
  { type: 'BIGINT', edges: ["'-9223372036854775808'", "'9223372036854775807'", '0', '-1'], from: (n) => n },
  { type: 'FLOAT', edges: [...floats, "'NaN'"], from: (n) => `${n} / 7` },
  { type: 'DOUBLE', edges: [...floats, "'NaN'"], from: (n) => `${n} / 7` },
  { type: 'DOUBLE', edges: floats.slice(0, 2), from: (n) => `${n} / 100` },
  decimal(4, 2),
  decimal(9, 2),
  decimal(18, 4),
  decimal(19, 2),
  decimal(38, 10),
  { type: 'STRING', edges: texts, from: (n) => `concat('k', ${n})` },
  { type: 'STRING', edges: texts, from: (n) => `repeat(md5(string(${n})), int(pmod(${n}, 4)))` },
  {
    type: 'BINARY',
    edges: ["X''", "X'00'", "X'80'", "X'FF00'", "unhex(repeat('FF', 300))", "unhex(repeat('7FFF', 200))"],
    from: (n) => `unhex(hex(${n}))`,
  },
  {
    type: 'DATE',
    edges: ["'0001-01-01'", "'9999-12-31'", "'1582-10-10'", "'1970-01-01'"],
    from: (n) => `date_add(DATE '2026-01-01', int(${n} % 100000))`,
  },
  ...['TIMESTAMP', 'TIMESTAMP_NTZ'].map((type) => ({
    type,
    edges: ["'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'", "'1969-12-31 23:59:59.999999'"],
    from: (n) => `timestamp_micros(${n} % 10000000000000000)`,
  })),
];

const noise = (salt) => `(bigint(hash(id, ${salt})) * 4294967296 + pmod(hash(${salt}, id), 4294967296))`;

/** Ways for a column's values to be spread, which between them call for every encoding. */
export const SPREADS = {
  edges: ({ type, edges }, salt) =>
    `element_at(array(${edges.map((edge) => `CAST(${edge} AS ${type})`)}), pmod(hash(id, ${salt}), ${edges.length}) + 1)`,
  rising: ({ from }) => from('(id * 3 - 5000)'),
  runs: ({ from }) => from('(id div 300)'),
  few: ({ from }, salt) => from(`(${noise(salt)} % 40)`),
  many: ({ from }, salt) => from(`(${noise(salt)} % 3000)`),
  wide: ({ from }, salt) => from(`(${noise(salt)} div ${2 ** (2 + (salt % 7))})`),
  any: ({ from }, salt) => from(noise(salt)),
};

/** Which rows have a value. */
export const PRESENCES = ['true', 'true', 'hash(id, 99) % 10 <> 0', 'id % 500 = 3', 'id >= 17000', 'false'];

export const columnSql = (kind, spread, presence, salt) =>
  `if(${presence}, CAST(${SPREADS[spread](kind, salt)} AS ${kind.type}), NULL)`;
