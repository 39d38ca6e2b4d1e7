import { UnshuffleError } from '../../errors/error.js';
import { newAttribute } from '../../plan/expression.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { filterBy } from '../../plan/plan-building.js';
import type { RowChange } from '../../plan/row-change.js';
import type { ExprSyntax } from '../../plan/syntax/expression.js';
import type { Options } from '../../plan/syntax/query.js';
import { invalidOptions, optionValue } from '../../settings/options.js';
import type { Table, TableDefinition } from '../../tables/table.js';
import type { LocalData } from '../../values/local-data.js';
import { commitWrite, type Target } from '../commit.js';
import { firstRow } from '../constraints.js';
import type { StatementContext } from '../context.js';
import { applyChange, type Prepared } from './apply.js';
import { countsOf } from './index.js';
import { isNotTrue } from './matching.js';

/** A write that replaces the rows which meet a condition. Its plan has exactly the definition's columns. */
export interface Replacement extends Pick<Prepared, 'reopen'> {
  readonly condition: ExprSyntax;
  readonly definition: TableDefinition;
  readonly plan: LogicalPlan;
  readonly options: Options;
}

/** The condition in a writer's own options. It wins over a dynamic mode that the session or the table sets. */
export function replaceWhereOption(options: Options, overwrites: boolean): ExprSyntax | undefined {
  const text = optionValue(options, 'replaceWhere');
  if (text === undefined) return undefined;
  if (!overwrites) throw invalidOptions("replaceWhere says what to overwrite. Give the mode 'overwrite' too.");
  if (optionValue(options, 'partitionOverwriteMode') === 'dynamic' || optionValue(options, 'overwriteSchema'))
    throw invalidOptions('replaceWhere goes with neither overwriteSchema nor a dynamic overwrite. Keep one.');
  return { kind: 'sql', text };
}

async function refuseRowsOutside(condition: ExprSyntax, rows: LogicalPlan, name: string, context: StatementContext) {
  const test = await context.analyzeCondition(condition, rows, name);
  const row = await firstRow(filterBy(rows, [isNotTrue(test)]), test, context);
  if (row === undefined) return;
  throw new UnshuffleError(
    'DELTA_REPLACE_WHERE_MISMATCH',
    `A row${row} is outside the part of ${name} that is being replaced, so nothing was written. Filter the rows, or widen the condition.`,
  );
}

export async function prepareReplacement(
  table: Table,
  { condition, definition: { schema }, plan, options, reopen }: Replacement,
  context: StatementContext,
): Promise<Prepared> {
  const target = table.schema.map(({ name, type }) => newAttribute(name, type));
  const test = await context.analyzeCondition(condition, { kind: 'scan', source: table, output: target }, table.name);
  const change: RowChange = {
    target,
    schema,
    source: plan,
    matched: [],
    notMatched: [{ kind: 'insert', values: outputOf(plan) }],
    notMatchedBySource: [{ kind: 'delete', condition: test, values: [] }],
  };
  const checkSource = (rows: LogicalPlan) => refuseRowsOutside(condition, rows, table.name, context);
  return { operation: 'REPLACE WHERE', table, reopen, options, change, checkSource };
}

export async function replaceWhere(prepare: () => Promise<Prepared>, context: StatementContext): Promise<LocalData> {
  return countsOf(await applyChange(prepare, context), ['deleted', 'inserted']);
}

/** A DataFrame's overwrite. With no table yet there is nothing to replace, but the rows must still meet the condition. */
export async function saveReplacing(target: Target, given: Replacement, context: StatementContext): Promise<void> {
  const { table, name } = target;
  if (table) {
    let isStale = false;
    const prepare = (): Promise<Prepared> => {
      // The engine then runs the whole statement again.
      if (isStale) throw new UnshuffleError('METADATA_CHANGED', `Other writers keep changing ${name}. Try again.`);
      isStale = true;
      return prepareReplacement(table, given, context);
    };
    return void (await applyChange(prepare, context));
  }
  const folder = context.environment.database.scratch.folder();
  try {
    const plan = await context.store(given.plan, folder.path);
    await refuseRowsOutside(given.condition, plan, name, context);
    await commitWrite(target, { ...given, operation: 'CREATE', plan }, context);
  } finally {
    await folder.remove();
  }
}
