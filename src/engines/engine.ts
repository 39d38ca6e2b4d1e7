import type { ActionOptions, WriteResult } from '../plan/action.js';
import type { Explanation } from '../plan/explanation.js';
import type { ViewRelation } from '../plan/relation.js';
import type { UserFunction } from '../plan/routine.js';
import type { Query } from '../plan/syntax/query.js';
import type { Insert, Save, Statement, TableName } from '../plan/syntax/statement.js';
import type { Settings } from '../settings/settings.js';
import type { Table } from '../tables/table.js';
import type { Schema } from '../values/types.js';
import type { Rows } from '../values/values.js';
import type { Sandbox } from './sandbox.js';

/** Where a session's plans run. */
export interface Engine {
  readonly settings: Settings;
  /** Those that a DataFrame can capture, by lower-case name. */
  readonly temporaryViews: ReadonlyMap<string, ViewRelation>;
  schema(query: Query, options: ActionOptions): Promise<Schema>;
  /** Runs a statement to its end and gives all its rows. */
  collect(statement: Statement, options: ActionOptions): Promise<Rows>;
  write(command: Save | Insert, options: ActionOptions): Promise<WriteResult>;
  /** Gives rows as they come, in at least one batch, so that an empty result has a schema. Leaving early cancels the rest. */
  stream(statement: Statement, options: ActionOptions): AsyncIterable<Rows>;
  explain(query: Query, options: ActionOptions & { readonly analyze: boolean }): Promise<Explanation>;
  /** A table in the warehouse's catalog. Only the embedded engine has one. */
  table?(name: TableName): Promise<Table>;
  /** Only the embedded engine can run JavaScript. */
  registerFunction?(udf: UserFunction): void;
  /** For asking what another layout would do. Only the embedded engine has one. */
  sandbox?(options: ActionOptions): Sandbox;
  /** Cancels what is running, and waits for it to stop. */
  close(): Promise<void>;
}
