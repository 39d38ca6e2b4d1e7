import type { DataType } from '../values/types.js';
import { HASH_FUNCTION } from './duckdb-functions.js';
import { C1, C2, FINISH_1, FINISH_2, SEED, STEP } from './murmur3.js';

/** A DuckDB expression of exactly its Spark type's DuckDB type. */
export interface HashKey {
  readonly sql: string;
  readonly type: DataType;
}

/** Spark's `hash()`, as an INTEGER expression. */
export function hashSql(args: readonly HashKey[]): string {
  return args.length === 0 ? `${SEED}` : `${HASH_FUNCTION}(${args.map(({ sql }) => sql).join(', ')})`;
}

const MAX_PROJECTED_COLUMNS = 100;

// DuckDB's integers do not wrap, so 32-bit words are held in BIGINT and masked.
// Signed products are the quickest to check for overflow.
const masked = (sql: string): string => `(${sql} & 4294967295)`;
const times = (sql: string, factor: number): string => masked(`(${sql} * ${factor | 0})`);
/** Completes a rotation, given a column that holds the word shifted left. */
const wrapped = (column: string): string => masked(`(${column} | (${column} >> 32))`);
const folded = (column: string, by: number): string => `xor(${column}, ${column} >> ${by})`;
/** Zero scrambles to zero, and the high word of nearly every key is zero. */
const unlessZero = (input: string, sql: string): string => `CASE WHEN ${input} = 0 THEN 0 ELSE ${sql} END`;

/** The 32-bit words of a key that is an integer underneath. */
function wordsOf({ sql, type }: HashKey): string[] | undefined {
  const both = (value: string): string[] => [masked(value), masked(`(${value} >> 32)`)];
  switch (type.kind) {
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
      return [masked(`(${sql})::BIGINT`)];
    case 'date':
      return [masked(`((${sql}) - DATE '1970-01-01')`)];
    case 'bigint':
      return both(`(${sql})`);
    case 'timestamp':
    case 'timestamp_ntz':
      return both(`epoch_us(${sql})`);
    default:
      return undefined;
  }
}

/**
 * All the columns of a SELECT, and last each row's bucket, an INTEGER. Integer keys are hashed in plain SQL, which runs
 * on every core; a projection for each step keeps DuckDB from computing a step twice. `columnName` must need no quotes.
 * Each projection allocates a vector for each of the SELECT's columns, so give their number where it may be large.
 */
export function withBucket(
  selectSql: string,
  keys: readonly HashKey[],
  count: number,
  columnName: string,
  width = 0,
): string {
  const keyWords = keys.map(wordsOf);
  if (keys.length === 0 || width > MAX_PROJECTED_COLUMNS || !keyWords.every((words) => words !== undefined)) {
    return `SELECT *, (${hashSql(keys)} % ${count} + ${count}) % ${count} AS ${columnName} FROM (${selectSql})`;
  }
  const hash = `${columnName}_hash`;
  const mixed = `${columnName}_mixed`;
  const step = `${columnName}_step`;
  let sql = `SELECT *, ${SEED} AS ${hash}, 0 AS ${mixed}, 0 AS ${step} FROM (${selectSql})`;
  const assign = (values: Readonly<Record<string, string>>): void => {
    sql = `SELECT * REPLACE (${Object.entries(values).map(([column, value]) => `${value} AS ${column}`)}) FROM (${sql})`;
  };
  for (const words of keyWords) {
    let soFar = hash;
    for (const [position, word] of words.entries()) {
      const scramble = (input: string, value: string): string => (position > 0 ? unlessZero(input, value) : value);
      assign({ [mixed]: soFar, [step]: scramble(word, `${times(word, C1)} << 15`) });
      assign({ [step]: `xor(${mixed}, ${scramble(step, times(wrapped(step), C2))}) << 13` });
      soFar = masked(`((${step} | (${step} >> 32)) * 5 + ${STEP})`);
    }
    assign({ [step]: `xor(${soFar}, ${words.length * 4})` });
    assign({ [step]: times(folded(step, 16), FINISH_1) });
    assign({ [step]: times(folded(step, 13), FINISH_2) });
    assign({ [hash]: `coalesce(${folded(step, 16)}, ${hash})` });
  }
  // Flipping the sign bit gives the signed hash plus 2^31; the offset makes that a multiple of the count.
  const offset = (count - (2 ** 31 % count)) % count;
  const isPowerOfTwo = (count & (count - 1)) === 0;
  const bucket = isPowerOfTwo ? `${hash} & ${count - 1}` : `(xor(${hash}, ${2 ** 31}) + ${offset}) % ${count}`;
  return `SELECT * EXCLUDE (${hash}, ${mixed}, ${step}), (${bucket})::INTEGER AS ${columnName} FROM (${sql})`;
}
