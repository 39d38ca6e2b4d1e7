// DuckDB would round a long number to a DOUBLE, so while a record is taken apart the number is a string with a mark before it.
import { quoteText } from '../../../duckdb/sql-text.js';
import { when } from '../../../functions/sql.js';

const MIN_LENGTH = 17;
const LONG_NUMBER = String.raw`-?[\d.]{${MIN_LENGTH},}(?:[eE][+-]?\d+)?`;
/** As JSON spells it, with each backslash escaped for a regular expression or its replacement. */
const MARK_IN_JSON = String.raw`\\u0001\\u0002\\u0003`;
const MARK = String.raw`\x01\x02\x03`;

/** No raw control character occurs in valid JSON, so two can bracket what was matched. */
export function withExactNumbers(json: string): string {
  const token = quoteText(String.raw`("(?:[^"\\]|\\.)*")|(${LONG_NUMBER})`);
  const bracketed = `regexp_replace(${json}, ${token}, '\\1' || chr(1) || '\\2' || chr(2), 'g')`;
  const opening = quoteText(`"${MARK_IN_JSON.replaceAll('\\\\', '\\')}`);
  const quoted = `replace(replace(replace(${bracketed}, chr(1) || chr(2), ''), chr(1), ${opening}), chr(2), '"')`;
  return when(String.raw`regexp_matches(${json}, '[:,\[]\s*-?[\d.]{${MIN_LENGTH}}')`, quoted, json);
}

/** The text of a value, or of an object or array, with its long numbers as they were written. */
export function asWritten(text: string): string {
  const marked = quoteText(`^${MARK}(${LONG_NUMBER})$|"${MARK_IN_JSON}(${LONG_NUMBER})"`);
  const mayBeMarked = String.raw`strlen(${text}) > ${MIN_LENGTH} AND (prefix(${text}, chr(1)) OR contains(${text}, '\u0001'))`;
  return when(mayBeMarked, `regexp_replace(${text}, ${marked}, '\\1\\2', 'g')`, text);
}
