import { INT, STRING } from '../plan/types.js';
import { scalar } from './definition.js';
import { raise } from './sql.js';

/** Raised when a row's key is not among the values that were given codes. */
export const UNSEEN_KEY = 'UNSEEN_KEY';

/** The engine groups by these codes where a string has few values. Each takes the known values after its first argument. */
export const KEY_CODE_FUNCTIONS = [
  scalar({
    name: 'key_code',
    internal: true,
    takes: [STRING],
    rest: STRING,
    returns: INT,
    neverFails: true,
    // With nothing around it, DuckDB works this out once for each entry of a Parquet dictionary instead of for each row.
    exact: true,
    sql: ([key, ...values]) => `list_position([${values.join(', ')}], ${key})`,
  }),
  scalar({
    name: 'key_value',
    internal: true,
    takes: [INT],
    rest: STRING,
    returns: STRING,
    sql: ([code, ...values]) =>
      `CASE WHEN ${code} IS NULL THEN ${raise(UNSEEN_KEY, 'A key has no code.')} ELSE [${values.join(', ')}][${code}] END`,
  }),
];
