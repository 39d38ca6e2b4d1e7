import { INT, STRING } from '../plan/types.js';
import { type Argument, scalar } from './definition.js';
import { raise } from './sql.js';

/** Raised when a row's key is not among the values that were given codes. */
export const UNSEEN_KEY = 'UNSEEN_KEY';

/** One literal parses far faster than a list of them, and every task parses it. */
const listOf = (json: Argument): string => `from_json(${json}, '["VARCHAR"]')`;

/** The engine groups by these codes where a string has few values. Each takes the known values as a JSON array. */
export const KEY_CODE_FUNCTIONS = [
  scalar({
    name: 'key_code',
    internal: true,
    takes: [STRING, STRING],
    returns: INT,
    neverFails: true,
    // With nothing around it, DuckDB works this out once for each entry of a Parquet dictionary instead of for each row.
    exact: true,
    sql: ([key, values]) => `list_position(${listOf(values)}, ${key})`,
  }),
  scalar({
    name: 'key_value',
    internal: true,
    takes: [INT, STRING],
    returns: STRING,
    sql: ([code, values]) => `${listOf(values)}[coalesce(${code}, ${raise(UNSEEN_KEY, 'A key has no code.')})]`,
  }),
];
