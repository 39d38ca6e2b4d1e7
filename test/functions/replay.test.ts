import { describe, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { differences } from './differences.js';
import { families, readCases } from './recordings.js';

const { spark } = await sharedSession();

describe.each(families())('%s', (family) => {
  for (const recorded of readCases(family)) {
    test(recorded.key, async () => expect(await differences(spark, recorded)).toEqual([]));
  }
});

test('every function has a recorded case', async () => {
  const cases = families().flatMap(readCases);
  const script = cases.map(({ sql }) => sql.toLowerCase()).join('\n');
  const words = new Set(script.match(/\w+/g));
  const names = (await spark.execute('SHOW FUNCTIONS')).map((row) => row.function);
  expect(names.length).toBeGreaterThan(200);
  expect(names.filter((name) => (/^\w+$/.test(name) ? !words.has(name) : !script.includes(name)))).toEqual([]);
});
