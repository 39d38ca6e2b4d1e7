import type { FunctionContext } from '../functions/index.js';
import type { ActionOptions, WriteResult } from '../plan/action.js';
import type { Explanation } from '../plan/explanation.js';
import type { Expr } from '../plan/expression.js';
import type { LogicalPlan } from '../plan/logical.js';
import type { SqlFunction } from '../plan/routine.js';
import type { RowChange } from '../plan/row-change.js';
import type { DataFile, Source } from '../plan/source.js';
import type { ExprSyntax, Parameters } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import type { ChangeRows } from '../plan/syntax/statement.js';
import type { Catalog } from '../tables/catalog/catalog.js';
import type { RowBuckets, RowSource } from '../tables/row-source.js';
import type { TableEnvironment } from '../tables/table.js';
import type { Scalar } from '../values/scalars.js';

/** What the engine lends to a statement while it runs. */
export interface StatementContext extends ActionOptions {
  readonly environment: TableEnvironment;
  readonly catalog: Catalog;
  readonly functions: FunctionContext;
  readonly parameters: Parameters | undefined;
  /** Told what a write did, once it has taken effect. SQL's writes give no rows, so it is no part of the result. */
  readonly onWrite?: ((result: WriteResult) => void) | undefined;
  /** Resolves a query, with the statement's parameters, against tables as they are now. */
  analyze(query: Query): Promise<LogicalPlan>;
  /** Resolves a new function's body, and gives a plan that reads what it does. */
  analyzeFunction(routine: SqlFunction): Promise<LogicalPlan>;
  analyzeChange(command: ChangeRows, table: Source): Promise<RowChange>;
  /** Resolves a condition on a plan's columns, which may be qualified by the table's name. */
  analyzeCondition(condition: ExprSyntax, plan: LogicalPlan, table: string): Promise<Expr>;
  explain(plan: LogicalPlan, analyze: boolean): Promise<Explanation>;
  /** The files of a source that a plan's filters do not rule out. */
  filesRead(plan: LogicalPlan, source: Source): Promise<DataFile[]>;
  /** Runs a plan into a scratch folder, and gives one with the same columns that reads it from there. */
  store(plan: LogicalPlan, folder: string): Promise<LogicalPlan>;
  /** Runs a small plan none of whose columns is nested. */
  evaluate(plan: LogicalPlan): Promise<Scalar[][]>;
  /** Runs a plan up to its last stage, which is left for `work` to run. */
  withRows<T>(plan: LogicalPlan, work: (rows: RowSource) => Promise<T>, wanted?: RowBuckets): Promise<T>;
  /** Exactly the partitions that pass a filter. A filter on any other column is refused. */
  filterPartitions(
    source: Source,
    where: ExprSyntax,
    partitions: readonly (readonly Scalar[])[],
  ): Promise<readonly boolean[]>;
}
