import type { DataType } from '../plan/types.js';
import { C1, C2, FINISH_1, FINISH_2, SEED, STEP } from './murmur3.js';
import { HASH_FUNCTION } from './vectors.js';

/** A DuckDB expression of exactly its Spark type's DuckDB type. */
export interface HashKey {
  readonly sql: string;
  readonly type: DataType;
}

/** Spark's `hash()`, as an INTEGER expression. */
export function hashSql(args: readonly HashKey[]): string {
  return args.length === 0 ? `${SEED}` : `${HASH_FUNCTION}(${args.map(({ sql }) => sql).join(', ')})`;
}

// DuckDB's integers do not wrap, so 32-bit words are held in UBIGINT and masked.
const word = (value: number): string => `${value}::UBIGINT`;
const masked = (sql: string): string => `(${sql} & ${word(0xffffffff)})`;
const times = (sql: string, factor: number): string => masked(`(${sql} * ${word(factor)})`);
/** Multiplying by 2^32 + 1 lays two copies side by side, so the operand is computed only once. */
const rotated = (sql: string, by: number): string => masked(`((${sql} * ${word(2 ** 32 + 1)}) >> ${word(32 - by)})`);
const folded = (column: string, by: number): string => `xor(${column}, ${column} >> ${word(by)})`;

function mixed(hash: string, input: string): string {
  const scrambled = times(rotated(times(input, C1), 15), C2);
  return masked(`(${rotated(`xor(${hash}, ${scrambled})`, 13)} * ${word(5)} + ${word(STEP)})`);
}

/** The 32-bit words of a key that is an integer underneath. */
function wordsOf({ sql, type }: HashKey): string[] | undefined {
  const low = (value: string): string => `(${value} & 4294967295)::UBIGINT`;
  const both = (value: string): string[] => [low(value), low(`(${value} >> 32)`)];
  switch (type.kind) {
    case 'boolean':
    case 'tinyint':
    case 'smallint':
    case 'int':
      return [low(`(${sql})::BIGINT`)];
    case 'date':
      return [low(`((${sql}) - DATE '1970-01-01')`)];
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
 */
export function withBucket(selectSql: string, keys: readonly HashKey[], count: number, columnName: string): string {
  const keyWords = keys.map(wordsOf);
  if (keys.length === 0 || !keyWords.every((words) => words !== undefined)) {
    return `SELECT *, (${hashSql(keys)} % ${count} + ${count}) % ${count} AS ${columnName} FROM (${selectSql})`;
  }
  const step = `${columnName}_step`;
  const hash = `${columnName}_hash`;
  let sql = `SELECT *, ${word(SEED)} AS ${hash}, ${word(0)} AS ${step} FROM (${selectSql})`;
  const assign = (column: string, value: string): void => {
    sql = `SELECT * REPLACE (${value} AS ${column}) FROM (${sql})`;
  };
  for (const words of keyWords) {
    assign(step, `xor(${words.reduce(mixed, hash)}, ${word(words.length * 4)})`);
    assign(step, times(folded(step, 16), FINISH_1));
    assign(step, times(folded(step, 13), FINISH_2));
    assign(hash, `coalesce(${folded(step, 16)}, ${hash})`);
  }
  // Flipping the sign bit gives the signed hash plus 2^31; the offset makes that a multiple of the count.
  const offset = (count - (2 ** 31 % count)) % count;
  const bucket = `((xor(${hash}, ${word(2 ** 31)}) + ${word(offset)}) % ${word(count)})::INTEGER`;
  return `SELECT * EXCLUDE (${hash}, ${step}), ${bucket} AS ${columnName} FROM (${sql})`;
}
