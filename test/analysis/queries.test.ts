import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { answersFile, attempt, comparable, queriesOf, SETUP, TOPICS } from './cases.js';

const { spark } = await sharedSession();
for (const sql of SETUP) await spark.execute(sql);

describe.each(TOPICS)('%s, as recorded from Spark', (topic) => {
  const answers = JSON.parse(readFileSync(answersFile(topic), 'utf8'));

  test.each(queriesOf(topic).map((sql, index) => [sql, answers[index]]))('%s', async (sql, expected) => {
    const actual = comparable(sql, await attempt(spark, sql));
    // Spark has no name for these conditions, so any refusal of our own will do.
    if (expected.error?.startsWith('_LEGACY')) expect(actual.error).toMatch(/^(?!ENGINE_ERROR)[A-Z_]+$/);
    else expect(actual).toEqual(expected);
  });
});
