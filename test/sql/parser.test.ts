import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  isQueryText,
  parseExpression,
  parseSchema,
  parseStatement,
  parseTableName,
  parseType,
  quoteIdentifier,
  quoteString,
  splitStatements,
  typeSql,
} from '../../src/sql/index.js';

const withoutPlaces = (tree) =>
  JSON.stringify(tree, (key, value) => (key === 'at' ? undefined : typeof value === 'bigint' ? `${value}n` : value));

function errorOf(text) {
  try {
    parseStatement(text);
  } catch (error) {
    return error;
  }
  throw new Error(`${text} was accepted`);
}

describe('literals', () => {
  test.each([
    ['-2147483648', -2147483648, 'INT'],
    ['2147483648', 2147483648n, 'BIGINT'],
    ['9223372036854775808', 9223372036854775808n, 'DECIMAL(19,0)'],
    ['-128Y', -128, 'TINYINT'],
    ['1s', 1, 'SMALLINT'],
    ['1.50', 150n, 'DECIMAL(3,2)'],
    ['-.05', -5n, 'DECIMAL(2,2)'],
    ['0.0', 0n, 'DECIMAL(1,1)'],
    ['12e2BD', 1200n, 'DECIMAL(4,0)'],
    ['1e3', 1000, 'DOUBLE'],
    ['0.1F', Math.fround(0.1), 'FLOAT'],
    [String.raw`'a\n\'\u00e9\101\%\q'`, "a\n'éA\\%q", 'STRING'],
    [`'it''s' " ""x"""`, `it's "x"`, 'STRING'],
    [String.raw`r'\d\'`, '\\d\\', 'STRING'],
    ["X'1ff'", new Uint8Array([1, 255]), 'BINARY'],
    ['INTERVAL 1 YEAR -2 MONTHS', 10, 'INTERVAL YEAR TO MONTH'],
    ["INTERVAL '1 week 1.5 seconds'", 604_801_500_000n, 'INTERVAL DAY TO SECOND'],
    ["INTERVAL -'1 02:03' DAY TO MINUTE", -93_780_000_000n, 'INTERVAL DAY TO MINUTE'],
    ["interval '-3' hour", -10_800_000_000n, 'INTERVAL HOUR'],
  ])('%s', (text, value, type) => {
    const literal = parseExpression(text);
    expect([literal.value, typeSql(literal.type)]).toEqual([value, type]);
  });

  test('any quoted text or name reads back as it was', () => {
    const texts = fc.string({
      unit: fc.oneof(fc.constantFrom(...'\'"`\\;-/*{$}\n\0u0'), fc.string({ unit: 'binary', maxLength: 1 })),
    });
    const readsBack = (text) => {
      expect(parseExpression(quoteString(text)).value).toBe(text);
      expect(parseTableName(quoteIdentifier(text))).toEqual([text]);
      expect(splitStatements(`SELECT ${quoteString(text)} AS ${quoteIdentifier(text)}; SELECT 2`)).toHaveLength(2);
    };
    fc.assert(fc.property(texts, readsBack), { seed: 1, numRuns: 300 });
  });
});

test.each([
  ['SELECT a OR NOT b = 1 AND c', 'SELECT a OR ((NOT (b = 1)) AND c)'],
  ['SELECT a | b ^ c & d << 1 + 2 * -e', 'SELECT a | (b ^ (c & (d << (1 + (2 * (-e))))))'],
  ['SELECT (values * 2), (from)', 'SELECT `values` * 2, `from`'],
  ['SELECT a - b - c || d', 'SELECT concat((a - b) - c, d)'],
  ['SELECT a -1, a <> b, a !< b, a == b', 'SELECT a - (1), NOT a = b, a >= b, a = b'],
  ['SELECT a NOT BETWEEN 1 AND 2 AND b', 'SELECT (NOT (a BETWEEN 1 AND 2)) AND b'],
  ["SELECT a NOT LIKE ALL ('x', 'y')", "SELECT NOT a LIKE 'x' AND NOT a LIKE 'y'"],
  ['SELECT a IS DISTINCT FROM b, a IS NOT FALSE', 'SELECT NOT a <=> b, NOT a <=> false'],
  [
    'SELECT x::array<array<int>>, CASE a WHEN 1 THEN 2 END',
    'SELECT CAST(x AS ARRAY<ARRAY<INTEGER> >), CASE WHEN a = 1 THEN 2 END',
  ],
  [
    "SELECT trim(LEADING 'x' FROM s), trim(FROM s), substring(s FROM 2 FOR 3)",
    "SELECT ltrim('x', s), trim(s), substring(s, 2, 3)",
  ],
  [
    "SELECT position('a' IN s), overlay(s PLACING 'x' FROM 2), extract(year FROM d)",
    "SELECT locate('a', s), overlay(s, 'x', 2), extract('YEAR', d)",
  ],
  ['SELECT datediff(day, f(a, b), c), datediff(day, b)', 'SELECT timestampdiff(DAY, f(a, b), c), datediff(`day`, b)'],
  [
    'SELECT order, end, from, sum(values) limit, 1a FROM table',
    'SELECT `order`, `end`, `from`, sum(`values`) AS `limit`, `1a` FROM `table`',
  ],
  ['select /* a /* nested */ comment */ 1 -- more\n;;', 'SELECT 1'],
  [
    'SELECT ((SELECT 1) + 1) FROM (((SELECT 1)) UNION (SELECT 2))',
    'SELECT (SELECT 1) + 1 FROM (SELECT 1 UNION DISTINCT SELECT 2)',
  ],
  ['SELECT * FROM ((SELECT 1) a JOIN b)', 'SELECT * FROM (SELECT 1) AS a INNER JOIN b'],
  [
    'TABLE a UNION TABLE b INTERSECT TABLE c MINUS TABLE d',
    '(TABLE a UNION (TABLE b INTERSECT TABLE c)) EXCEPT TABLE d',
  ],
  ['FROM t SELECT a WHERE b CLUSTER BY a LIMIT ALL', 'SELECT a FROM t WHERE b DISTRIBUTE BY a SORT BY a'],
  ['SELECT 1 FROM t GROUP BY a, ROLLUP(b, (c, d))', 'SELECT 1 FROM t GROUP BY GROUPING SETS ((a, b, c, d), (A, b), a)'],
  ['SELECT 1 FROM t GROUP BY a, b WITH CUBE', 'SELECT 1 FROM t GROUP BY a, b GROUPING SETS ((a, b), (a), (b), ())'],
  [
    'SELECT * FROM t LATERAL VIEW explode(x) v a, b WHERE c',
    'SELECT * FROM t LATERAL VIEW explode(x) v AS a, b WHERE c',
  ],
  ['SELECT * FROM t TABLESAMPLE (BUCKET 1 OUT OF 4)', 'SELECT * FROM t TABLESAMPLE (25 PERCENT)'],
  ["SET TIME ZONE INTERVAL '-05:30' HOUR TO MINUTE", 'SET `spark.sql.session.timeZone` = -5:30'],
])('%s means %s', (text, plainer) => {
  expect(withoutPlaces(parseStatement(text))).toBe(withoutPlaces(parseStatement(plainer)));
});

test.each([
  [
    "CREATE OR REPLACE TABLE db.t (a INT NOT NULL) USING DELTA LOCATION 'p' PARTITIONED BY (d DATE) CLUSTERED BY (a) SORTED BY (a ASC) INTO 8 BUCKETS",
    {
      table: ['db', 't'],
      ifExists: 'replace',
      format: 'delta',
      location: 'p',
      columns: [{ name: 'a' }, { name: 'd' }],
      layout: { partitionBy: ['d'], bucketing: { columns: ['a'], count: 8 }, sortBy: ['a'] },
    },
  ],
  ['CREATE TABLE t (SELECT 1)', { columns: undefined, query: { kind: 'select' } }],
  ['CREATE TABLE t (values ARRAY<INT>, from STRING)', { columns: [{ name: 'values' }, { name: 'from' }] }],
  [
    'WITH w AS (SELECT 1) INSERT OVERWRITE TABLE t PARTITION (y = 2019, r) (a) (SELECT * FROM w)',
    {
      overwrite: true,
      partition: [{ value: { value: 2019 } }, { value: undefined }],
      columns: ['a'],
      query: { kind: 'with' },
    },
  ],
  [
    'CREATE VIEW v (a) AS SELECT /* kept */ 1;',
    { temporary: false, query: { kind: 'sql', text: 'SELECT /* kept */ 1' } },
  ],
  [
    "OPTIMIZE t FULL WHERE d > 1 NOT PARTITIONED NOT CLUSTERED CLUSTER BY NONE OPTIONS (targetFileSize '1MB') DRY RUN",
    {
      full: true,
      layout: { partitionBy: [], bucketing: null, clusterBy: [] },
      options: { targetfilesize: '1MB' },
      dryRun: true,
    },
  ],
  ['RESTORE TABLE t TO VERSION AS OF 3', { to: { version: 3 } }],
  ["SET a.b = it's x=1 ", { key: 'a.b', value: "it's x=1" }],
  ['RESET', { kind: 'reset', key: undefined }],
  ['DESC FORMATTED t', { query: { inspection: { kind: 'describeTable', extended: true } } }],
  ['DESCRIBE history', { query: { inspection: { kind: 'describeTable', table: ['history'] } } }],
  ["SHOW TABLES IN db LIKE 'r*'", { query: { inspection: { database: 'db', pattern: 'r*' } } }],
])('%s', (text, parts) => {
  expect(parseStatement(text)).toMatchObject(parts);
});

test('a schema is a list of columns or a struct', () => {
  const { fields } = parseType('STRUCT<a: MAP<STRING, DECIMAL(5, 2)>, `b c` VARCHAR(3)>');
  expect(parseSchema('a map<string,numeric(5,2)>, `b c`: string')).toEqual(fields);
  expect(parseSchema(typeSql({ kind: 'struct', fields }))).toEqual(fields);
});

describe('errors', () => {
  test('a syntax error has a line, a column and a caret', () => {
    expect(errorOf('SELECT a\nFROM t GROUP a').message).toBe(
      'Syntax error at or near "a". Expected `BY`. (line 2, column 14)\n  FROM t GROUP a\n               ^',
    );
  });

  test.each([
    [' -- nothing', 'PARSE_EMPTY_STATEMENT', /empty/],
    ["SELECT 'a", 'PARSE_SYNTAX_ERROR', /never closed/],
    ['SELECT 1 /* a', 'UNCLOSED_BRACKETED_COMMENT', /never closed/],
    ['SELECT 1; SELECT 2', 'PARSE_SYNTAX_ERROR', /one statement/],
    ['SELECT a, FROM t', 'TRAILING_COMMA_IN_SELECT', /comma/],
    ['SELECT 128Y', 'INVALID_NUMERIC_LITERAL_RANGE', /TINYINT/],
    ['SELECT CAST(1 AS strng)', 'UNSUPPORTED_DATATYPE', /STRING/],
    ['SELECT INTERVAL 1 MONTH 1 DAY', 'INVALID_INTERVAL_FORMAT', /mixed/],
    ['CREATE TABLE t USING a USING b', 'DUPLICATE_CLAUSES', /USING/],
    ['FROM t |> WHERE a', 'UNSUPPORTED_FEATURE', /^Pipe/],
    ["ALTER TABLE t SET LOCATION 'u'", 'UNSUPPORTED_FEATURE', /SET LOCATION/],
    ["CREATE TEMPORARY FUNCTION f AS 'org.F'", 'UNSUPPORTED_FEATURE', /Java class/],
  ])('%s is %s', (text, code, message) => {
    expect(errorOf(text)).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test('any jumble of tokens parses or gets a coded error', () => {
    const words =
      "SELECT FROM WHERE ( ) , a 1 'x' * . AS CASE WHEN THEN END IN NOT INTERVAL DAY - JOIN VALUES trim substring GROUP BY SET ? :".split(
        ' ',
      );
    const survives = (start, rest) => {
      try {
        parseStatement(`${start} ${rest.join(' ')}`);
      } catch (error) {
        expect(error.name).toBe('UnshuffleError');
      }
    };
    const starts = fc.constantFrom('', 'SELECT', 'SELECT * FROM', 'CREATE TABLE t', 'DESCRIBE', 'INSERT INTO');
    fc.assert(fc.property(starts, fc.array(fc.constantFrom(...words), { maxLength: 8 }), survives), {
      seed: 2,
      numRuns: 1000,
    });
  });
});

// A grammar that backtracked over any of these would need some 2^60 steps.
test.each([
  ['(', ')'],
  ['(SELECT ', ')'],
  ['((SELECT ', ') + 1)'],
  ['(SELECT 1 FROM (SELECT ', ') t)'],
  ['CASE WHEN ', ' THEN 1 END'],
  ['CASE (', ') WHEN 1 THEN 1 END'],
  ['CAST(', ' AS INT)'],
  ['NOT (', ')'],
  ['trim(', ')'],
  ['substring(', ', 1)'],
  ['position(', ' IN s)'],
  ['datediff(day, ', ', b)'],
  ['f(x -> ', ')'],
  ['a IN (', ')'],
  ['a LIKE ANY (', ')'],
  ['EXISTS (SELECT ', ')'],
  ['(SELECT 1 FROM t LATERAL VIEW explode(', ') v)'],
  ['(SELECT 1 GROUP BY ROLLUP(', '))'],
  ['(SELECT * FROM VALUES (', '))'],
  ['(WITH w AS (SELECT ', ') SELECT 1)'],
  ['sum(a) OVER (ORDER BY a ROWS BETWEEN (', ') PRECEDING AND CURRENT ROW)'],
  ['(SELECT * FROM t PIVOT (f(', ') FOR a IN (1)))'],
  ['(SELECT * FROM t TABLESAMPLE ((', ') ROWS))'],
])('nesting %s...%s parses, or fails, without backtracking', (open, close) => {
  const nested = (core) => `SELECT ${open.repeat(60)}${core}${close.repeat(60)}`;
  expect(parseStatement(nested('a')).kind).toBe('query');
  expect(errorOf(nested('a +')).code).toBe('PARSE_SYNTAX_ERROR');
});

test('a script splits at semicolons outside quotes and comments', () => {
  expect(splitStatements("-- a;\nSELECT ';' /* ; */;; SET a=`;`\n; /* end */")).toEqual(["SELECT ';'", 'SET a=`;`']);
});

test('queries are told from changes by their words', () => {
  const queries = [
    '/* c */ (SELECT 1)',
    'with a as (select 1) select 1 |> limit 1',
    'EXPLAIN INSERT INTO t SELECT 1',
    'SHOW CATALOGS',
  ];
  const changes = [
    'WITH a AS (SELECT 1) INSERT INTO t SELECT 1',
    'FROM t INSERT OVERWRITE u SELECT 1',
    'SET a=1',
    'MERGE INTO t',
  ];
  expect([...queries, ...changes].filter(isQueryText)).toEqual(queries);
});
