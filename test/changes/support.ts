import { expect } from 'vitest';
import { plain } from '../support/rows.js';

/** Runs a statement in a session of ours, and answers as the oracle does. */
export const attemptOn = (spark) => async (sql) => {
  try {
    const batches = [];
    for await (const batch of spark.executeBatches(sql)) batches.push(batch);
    return { columns: batches[0].schema.map(({ name }) => name), rows: batches.flatMap(({ rows }) => plain(rows)) };
  } catch (error) {
    if (!error.code) throw error;
    return { error: error.code };
  }
};

/** Where Delta has a name of its own for an error that Spark names too, we give Spark's. */
const SPARK_NAMES = {
  DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE: 'MERGE_CARDINALITY_VIOLATION',
  DELTA_CAST_OVERFLOW_IN_TABLE_WRITE: 'CAST_OVERFLOW_IN_TABLE_INSERT',
};

export function asOurs(answer) {
  const name = answer.error?.split('.')[0];
  // Spark refuses some statements with no name for the error.
  if (/^(Py4J|_LEGACY)/.test(name)) return { ...answer, error: expect.not.stringMatching(/^INTERNAL/) };
  return name ? { ...answer, error: SPARK_NAMES[name] ?? name } : answer;
}
