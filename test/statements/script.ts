import { expect } from 'vitest';
import { plain, sorted } from '../support/rows.js';

/** Shorthands for running SQL in a session. */
export function scripting(spark) {
  return {
    async run(...statements) {
      for (const statement of statements) await spark.execute(statement);
    },
    rows: async (query) => sorted(await spark.execute(query)),
    inOrder: async (query) => plain(await spark.execute(query)),
    detail: async (table) => (await spark.execute(`DESCRIBE DETAIL ${table}`))[0],
    fails: (work, code, words = '') =>
      expect(typeof work === 'string' ? spark.execute(work) : work).rejects.toMatchObject({
        code,
        message: expect.stringContaining(words),
      }),
  };
}
