import type { Physical } from '../physical/plan.js';
import type { Explanation } from '../plan/explanation.js';
import type { Source } from '../plan/source.js';
import type { Parameters } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import type { Statement } from '../plan/syntax/statement.js';
import type { Settings } from '../settings/settings.js';
import type { Catalog } from '../tables/catalog/catalog.js';
import type { TableEnvironment } from '../tables/table.js';
import type { Rows } from '../values/values.js';

/** What a query should read in place of a source. It must have the same columns. */
export type Substitute = (source: Source) => Source;

/** A query with its names resolved, to be planned over any layout of its tables. */
export interface PreparedQuery {
  /** As they were when it was prepared. */
  readonly settings: Settings;
  readonly sources: readonly Source[];
  /** The first plan, followed by those of its subqueries. */
  plan(substitute: Substitute, settings?: Settings): Promise<Physical[]>;
  explain(substitute: Substitute, analyze: boolean): Promise<Explanation>;
}

/** A copy of a session. It has the same tables, but what it does to settings and temporary views stays in it. */
export interface Sandbox {
  readonly environment: TableEnvironment;
  readonly catalog: Catalog;
  readonly signal: AbortSignal | undefined;
  collect(statement: Statement): Promise<Rows>;
  prepare(query: Query, parameters?: Parameters): Promise<PreparedQuery>;
}
