import type { Schema } from '../values/types.js';
import type { Source } from './source.js';
import type { Parameters } from './syntax/expression.js';
import type { Query } from './syntax/query.js';

export interface ViewRelation {
  readonly kind: 'view';
  readonly query: Query;
  /** The names that it gives to its query's columns. */
  readonly columns?: readonly string[] | undefined;
  /** Its query's columns when it was made. A view stored in format version 1 has none, and takes those of the day. */
  readonly schema?: Schema | undefined;
  /** Whether it casts a column whose type has changed since. Only a view defined by a SQL query does. */
  readonly keepsTypes?: boolean | undefined;
  /** The session's when it was made, in which it goes on working. A view stored in format version 1 has none. */
  readonly timeZone?: string | undefined;
  readonly isTemporary?: boolean | undefined;
  /** The values that its statement gave to its parameters. */
  readonly parameters?: Parameters | undefined;
  /** The database that was current when the view was made, in which its own names are looked up. */
  readonly database?: string | undefined;
}

/** What a name in FROM stands for. */
export type Relation = { readonly kind: 'source'; readonly source: Source } | ViewRelation;
