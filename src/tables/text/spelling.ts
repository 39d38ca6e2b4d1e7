import { quoteText } from '../../duckdb/sql-text.js';
import { type DataType, STRING } from '../../values/types.js';

/** One way in which a column's values may be written. */
export interface Spelling {
  /** Tells it from the other spellings that a column may have. */
  readonly name: string;
  readonly type: DataType;
  /** A regular expression for a whole value, which JavaScript and DuckDB read alike. Case does not count. */
  readonly shape?: string;
  /** SQL for the value of trimmed text, or NULL if it has none. */
  read(text: string): string;
  /** SQL for whether `read` keeps all that the text says. */
  isExact?(text: string): string;
  /** What is wrong with text that does not fit, where another type would not help. */
  fault?(text: string): string;
  /** Set if the same text could mean something else, unless some value of the column holds the `proof`. */
  readonly doubt?: Doubt | undefined;
}

export interface Doubt {
  readonly proof?: string;
  readonly advice: string;
  /** A habit that a file keeps in all its columns, so that one column can settle the doubt for another. */
  readonly convention?: Convention;
}

export interface Convention {
  readonly of: 'decimal mark' | 'date order';
  readonly is: string;
  /** A regular expression for a value that shows it beyond its own column. */
  readonly shownBy: string;
}

export const TEXT: Spelling = { name: 'text', type: STRING, read: (text) => text };

export const matches = (text: string, shape: string): string => `regexp_full_match(${text}, ${quoteText(shape)}, 'i')`;
