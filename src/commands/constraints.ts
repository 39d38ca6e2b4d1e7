import { UnshuffleError } from '../errors/error.js';
import { cast } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import { attributesOf, predicate } from '../plan/expression-tree.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { LogicalPlan } from '../plan/logical.js';
import { filterBy, withoutRepeats } from '../plan/plan-building.js';
import type { DataFile, Source } from '../plan/source.js';
import { readParquet, scanColumns } from '../tables/files/index.js';
import type { StagedFile, Table, TableDefinition } from '../tables/table.js';
import { BOOLEAN, STRING } from '../values/types.js';
import type { StatementContext } from './context.js';

const MAX_VALUE_LENGTH = 80;

/** The values that a condition uses in a plan's first row, as ` with a = 1, b = 2`. Undefined if there is no row. */
export async function firstRow(plan: LogicalPlan, condition: Expr, context: StatementContext) {
  const columns = withoutRepeats(attributesOf(condition));
  const items = [...columns, literal('', STRING)].map((value) => ({
    attribute: newAttribute('value', STRING),
    value: cast(value, STRING, context.functions),
  }));
  const input: LogicalPlan = { kind: 'limit', input: plan, count: 1, offset: 0 };
  const [row] = await context.evaluate({ kind: 'project', input, items });
  const values = columns.map(({ name }, i) => `${name} = ${String(row?.[i] ?? 'NULL').slice(0, MAX_VALUE_LENGTH)}`);
  return row && (values.length > 0 ? ` with ${values.join(', ')}` : '');
}

function stagedSource(
  table: Table,
  { schema, layout }: TableDefinition,
  staged: readonly StagedFile[],
  { environment }: StatementContext,
): Source {
  const files = staged.map(
    (file): DataFile => ({
      path: file.localPath,
      bytes: file.bytes,
      rows: file.rows,
      modified: 0,
      // To every other reader an empty partition value is NULL.
      partition: file.partition.map((value) => (value === '' ? null : value)),
      sorted: false,
      bounds: () => undefined,
    }),
  );
  const location = staged[0]?.localPath ?? table.location;
  return {
    name: table.name,
    location,
    format: 'parquet',
    schema,
    layout: NO_LAYOUT,
    list: async () => ({ files, bucketed: false, notes: [] }),
    read: async (wanted, options) =>
      readParquet(
        await environment.storageFor(location),
        wanted.map((file) => ({ ...file, stamp: '' })),
        scanColumns(options.columns, schema, layout.partitionBy),
        options,
      ),
  };
}

/** Checks a write's new files against the table's CHECK constraints. As in Delta, NULL fails one. */
export async function checkConstraints(
  table: Table,
  definition: TableDefinition,
  staged: readonly StagedFile[],
  context: StatementContext,
): Promise<void> {
  if (staged.length === 0) return;
  for (const { name, sql } of table.constraints ?? []) {
    const output = definition.schema.map((field) => newAttribute(field.name, field.type));
    const scan: LogicalPlan = { kind: 'scan', source: stagedSource(table, definition, staged, context), output };
    const test = await context.analyzeCondition({ kind: 'sql', text: sql }, scan, table.name);
    const broken = predicate('not', predicate('coalesce', test, literal(false, BOOLEAN)));
    const row = await firstRow(filterBy(scan, [broken]), test, context);
    if (row === undefined) continue;
    throw new UnshuffleError(
      'DELTA_VIOLATE_CONSTRAINT_WITH_VALUES',
      `A row${row} breaks the CHECK constraint ${name} (${sql}) of ${table.name}, so nothing was written. Fix or drop those rows.`,
    );
  }
}
