import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();

test.each([
  ["'a' RLIKE 'a++'", 'possessive quantifier'],
  ["'a' RLIKE '(?>a)'", 'atomic group'],
  ["'a' RLIKE '[a-z&&[^b]]'", 'intersection'],
  ["'a' RLIKE '(?u)a'", '(?u)'],
  ["'a' RLIKE '\\\\p{InGreek}'", 'InGreek'],
  ["'a' RLIKE '(a)?\\\\1'", 'back reference'],
  ["regexp_extract('a', '(a*)*')", 'Repeating what may be empty'],
  ["regexp_extract('ab', '(?=a)(?:(a)|b)+')", 'A repeated group'],
  ["'a' RLIKE s", 'possessive quantifier'],
  ['date_format(now(), s)', 'pattern of date_format'],
  ["to_timestamp('10 PST', 'HH z')", 'PST'],
  ["format_string('%tY', 1)", '%t'],
  ["format_number(1, '0.0E0')", '0.0E0'],
  ["from_json('{}', 'a INT', map('allowComments', 'true'))", 'allowComments'],
  ["named_struct('a', 1, 'A', 2)", 'repeated field name'],
  ['make_interval(1)', 'make_interval'],
])('%s is refused by name', async (expression, feature) => {
  await expect(spark.execute(`SELECT ${expression} FROM VALUES ('a*+') AS v(s)`)).rejects.toMatchObject({
    code: 'UNSUPPORTED_FEATURE',
    message: expect.stringContaining(feature),
  });
});

test.each([
  'sequence(1, 2147483647)',
  "sequence(now(), now() + INTERVAL 1 DAY, INTERVAL '0.000001' SECOND)",
  'array_repeat(1, 2000000000)',
  'array_insert(array(1), 2000000000, 1)',
])('%s is refused before it fills the memory', async (expression) => {
  await expect(spark.execute(`SELECT size(${expression})`)).rejects.toMatchObject({
    code: 'COLLECTION_SIZE_LIMIT_EXCEEDED',
  });
});

test.each([
  ["repeat('ab', 2000000000)", 'EXCEED_LIMIT_LENGTH'],
  ["lpad('a', 2147483647, 'é')", 'EXCEED_LIMIT_LENGTH'],
  ["rpad('a', int(id) + 2000000000, 'é')", 'EXCEED_LIMIT_LENGTH'],
  ['timestamp_seconds(1e300)', 'CAST_OVERFLOW'],
])('%s is too large', async (expression, code) => {
  await expect(spark.execute(`SELECT ${expression} FROM range(1)`)).rejects.toMatchObject({ code });
});

test('a regular expression means the same as a literal, which DuckDB runs, and in a column, which it does not', async () => {
  const atom = fc.constantFrom('a', 'B', '.', '\\d', '\\s', '\\W', '[^a]', '(a|é)', '(?i:b)');
  const piece = fc.tuple(atom, fc.constantFrom('', '', '*', '+', '?', '+?', '{2}')).map((parts) => parts.join(''));
  const patterns = fc
    .array(fc.oneof(piece, piece, fc.constantFrom('^', '$', '\\b')), { minLength: 1, maxLength: 3 })
    .map((pieces) => pieces.join(''));
  const texts = fc.sample(fc.string({ unit: fc.constantFrom(...'aabB1 é\n😀'), maxLength: 6 }), {
    seed: 1,
    numRuns: 40,
  });
  const rows = texts.map((text) => `('${text}', :pattern)`).join(', ');
  const uses = (regex) =>
    `struct(s RLIKE ${regex}, regexp_extract(s, ${regex}, 0), regexp_extract_all(s, ${regex}, 0),
      regexp_replace(s, ${regex}, '<$0>'), regexp_replace(s, ${regex}, ''), split(s, ${regex}))`;
  const agree = fc.asyncProperty(patterns, async (pattern) => {
    const query = `SELECT ${uses(':pattern')} AS fast, ${uses('p')} AS exact FROM VALUES ${rows} AS v(s, p)`;
    for (const { fast, exact } of await spark.sql(query, { pattern }).collect()) expect(fast).toEqual(exact);
  });
  await fc.assert(agree, { seed: 1, numRuns: 30 });
});

test.each(['yyyy-MM-dd HH:mm:ss', 'd MMMM y h:m:s a', "yyyyDDD'T'kkmmssXXX", 'dd/MM/yyyy HH:mm:ss.SSS VV'])(
  'timestamps of two centuries survive being written and read as %s',
  async (pattern) => {
    const query = `SELECT count_if(to_timestamp(date_format(t, :pattern), :pattern) = t) AS same
      FROM (SELECT timestamp_seconds(id * 1262307 - 2208988800) AS t FROM range(5000))`;
    expect(await spark.sql(query, { pattern }).collect()).toEqual([{ same: 5000n }]);
  },
);

test('quotes, braces and NUL in patterns, names and paths stay text', async () => {
  const text = "');{}\0";
  const query = `SELECT :text LIKE :text AS liked, split(:text || 'a', '\\\\Q' || :text) AS parts,
    regexp_replace('a', 'a', :text) AS replaced, format_string(:text) AS formatted, concat_ws(:text, array('', '')) AS joined`;
  expect(await spark.sql(query, { text }).collect()).toEqual([
    { liked: true, parts: ['', 'a'], replaced: text, formatted: text, joined: text },
  ]);
});
