import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { answersFile, attempt, comparable, queriesOf, SETUP, TOPICS } from './cases.js';
import { ALSO_RUN, EXACT_COUNTS, OTHER_ERRORS } from './differences.js';

const { spark } = await sharedSession();
for (const sql of SETUP) await spark.execute(sql);

describe.each(TOPICS)('%s, as recorded from Spark', (topic) => {
  const answers = JSON.parse(readFileSync(answersFile(topic), 'utf8'));

  test.each(queriesOf(topic).map((sql, index) => [sql, answers[index]]))('%s', async (sql, expected) => {
    const actual = comparable(sql, await attempt(spark, sql));
    const listedIn = (list) => Object.entries(list).find(([part]) => sql.includes(part))?.[1];
    const counts = listedIn(EXACT_COUNTS);
    if (counts) expect(actual).toEqual({ ...expected, rows: JSON.stringify(counts.map(String)) });
    else if (listedIn(OTHER_ERRORS)) expect(actual.error).toBe(listedIn(OTHER_ERRORS));
    else if (listedIn(ALSO_RUN)) expect([expected.error, actual.error]).toEqual([expect.any(String), undefined]);
    // Spark has no name for these conditions, so any refusal of our own will do.
    else if (expected.error?.startsWith('_LEGACY')) expect(actual.error).toMatch(/^(?!ENGINE_ERROR)[A-Z_]+$/);
    else expect(actual).toEqual(expected);
  });
});
