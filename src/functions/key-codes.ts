import { SMALLINT, STRING } from '../values/types.js';
import { scalar } from './definition.js';
import { raise, textsFromJson } from './sql.js';

/** Raised when a row's key is not among the values that were given codes. */
export const UNSEEN_KEY = 'UNSEEN_KEY';

/**
 * The engine groups by these codes where a string has few values. The known values come as a JSON array,
 * since one literal parses far faster than a list of them, and every task parses it.
 */
export const KEY_CODE_FUNCTIONS = [
  scalar({
    name: 'key_code',
    internal: true,
    takes: [STRING, STRING, SMALLINT],
    returns: SMALLINT,
    neverFails: true,
    // With no cast around it, DuckDB works this out once for each entry of a Parquet dictionary instead of for each row.
    exact: true,
    // Picking from a constant list tells DuckDB the range of the codes, so it groups in an array instead of a hash table.
    sql: ([key, values, count]) => `(range(${count})::SMALLINT[])[list_position(${textsFromJson(values)}, ${key})]`,
  }),
  scalar({
    name: 'key_value',
    internal: true,
    takes: [SMALLINT, STRING],
    returns: STRING,
    sql: ([code, values]) =>
      `${textsFromJson(values)}[coalesce(${code} + 1, ${raise(UNSEEN_KEY, 'A key has no code.')})]`,
  }),
];
