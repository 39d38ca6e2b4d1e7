import { readAs } from '../analysis/struct-alignment.js';
import { UnshuffleError, unsupported } from '../errors/error.js';
import { cast } from '../functions/index.js';
import { literal, newAttribute } from '../plan/expression.js';
import type { Layout } from '../plan/layout.js';
import type { LogicalPlan } from '../plan/logical.js';
import type { AlterTable, ColumnChange } from '../plan/syntax/alteration.js';
import { tableFormat } from '../tables/formats.js';
import { refuseIfPublished } from '../tables/publications.js';
import type { Table, TableDefinition } from '../tables/table.js';
import { findField, type Schema, sameName, sameType } from '../values/types.js';
import { changeSchema, fieldAt, pathText } from './column-changes.js';
import { commitWrite, targetOf, type Write } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { firstWithNulls } from './nulls.js';
import { forgetStatistics } from './statistics.js';
import { tableOptions } from './table-options.js';

const OPERATIONS: Partial<Record<ColumnChange['kind'], string>> = {
  add: 'ADD COLUMNS',
  drop: 'DROP COLUMNS',
  rename: 'RENAME COLUMN',
};

/** Any row that a rival changes meanwhile is a conflict. */
const EVERY_ROW: Write['reads'] = { plans: [], wouldDiffer: async () => true };

/** Whether a change gives stored values another name or type, or none. */
function affectsValues(change: ColumnChange, schema: Schema): boolean {
  const field = fieldAt(schema, change.path);
  if (!field) return false;
  return change.kind === 'widen'
    ? !sameType(field.type, change.type)
    : change.kind === 'drop' || change.kind === 'rename';
}

function refuseDroppingLayout({ name, layout }: Table, { kind, path }: ColumnChange): void {
  const { partitionBy, bucketing, sortBy, clusterBy } = layout;
  const roles = { partitioned: partitionBy, bucketed: bucketing?.columns ?? [], sorted: sortBy, clustered: clusterBy };
  const [role] = Object.entries(roles).find(([, names]) => names.some((each) => sameName(each, path[0] ?? ''))) ?? [];
  if (kind === 'drop' && path.length === 1 && role)
    throw unsupported(
      `Dropping ${pathText(path)}, by which ${name} is ${role},`,
      'Change the layout first, with OPTIMIZE.',
    );
}

function followingRename(layout: Layout, change: ColumnChange): Layout {
  if (change.kind !== 'rename' || change.path.length > 1) return layout;
  const renamed = (names: readonly string[]) =>
    names.map((name) => (sameName(name, change.path[0] ?? '') ? change.to : name));
  const { partitionBy, bucketing, sortBy, clusterBy } = layout;
  return {
    partitionBy: renamed(partitionBy),
    bucketing: bucketing && { ...bucketing, columns: renamed(bucketing.columns) },
    sortBy: renamed(sortBy),
    clusterBy: renamed(clusterBy),
  };
}

function alteredDefinition(table: Table, changes: readonly ColumnChange[], context: StatementContext): TableDefinition {
  for (const change of changes) refuseDroppingLayout(table, change);
  const schema = changes.reduce(changeSchema, table.declaredSchema ?? table.schema);
  const layout = changes.reduce(followingRename, table.layout);
  const definition = define({ schema, layout, properties: table.properties }, table.format, context);
  const indexIn = (fields: Schema, name: string): number => fields.findIndex((field) => sameName(field.name, name));
  for (const change of changes) {
    const [name = ''] = change.path;
    if (!('position' in change && change.position) || change.path.length > 1) continue;
    if (indexIn(schema, name) !== indexIn(definition.schema, name))
      throw unsupported(
        `Putting \`${name}\` there`,
        `The partition columns of ${table.name} come last, in their order.`,
      );
  }
  return definition;
}

async function checkNoNulls(table: Table, { schema }: TableDefinition, context: StatementContext): Promise<void> {
  const required = schema.filter(({ name, notNull }) => notNull && !findField(table.schema, name)?.notNull);
  const added = required.find(({ name }) => !findField(table.schema, name));
  if (added && (await table.list(undefined, context.signal)).files.some(({ rows }) => rows !== 0)) {
    throw unsupported(
      `Adding the NOT NULL column \`${added.name}\` to a table that has rows`,
      'They would hold NULL in it. Leave NOT NULL out.',
    );
  }
  const stored = required.flatMap(({ name }) => findField(table.schema, name) ?? []);
  const broken = await firstWithNulls(table, stored, context);
  if (!broken) return;
  throw new UnshuffleError(
    'NOT_NULL_ASSERT_VIOLATION',
    `\`${broken.name}\` cannot be NOT NULL: ${table.name} has rows in which it is NULL. Update or delete those first.`,
  );
}

/** The table's rows under its new columns. A rename keeps every position, and any other change every name. */
function converted(table: Table, schema: Schema, isRename: boolean, { functions }: StatementContext): LogicalPlan {
  const sources = schema.map(({ name }, index) => (isRename ? table.schema[index] : findField(table.schema, name)));
  const columns = sources.map((field) => field && newAttribute(field.name, field.type));
  const items = schema.map(({ name, type }, index) => {
    const column = columns[index] ?? literal(null, type);
    const value = isRename ? cast(column, type, functions) : readAs(column, type, name, functions);
    return { attribute: newAttribute(name, type), value };
  });
  return {
    kind: 'project',
    input: { kind: 'scan', source: table, output: columns.flatMap((each) => each ?? []) },
    items,
  };
}

/** Changes only the log where that can tell readers how to read the files that are there. Otherwise it rewrites them all. */
export async function alterColumns(
  { table: name, changes }: Extract<AlterTable, { kind: 'alterColumns' }>,
  context: StatementContext,
): Promise<void> {
  const { place, table } = await context.catalog.placeAndTable(name);
  const definition = alteredDefinition(table, changes, context);
  const affecting = changes.filter((change) => affectsValues(change, table.schema));
  if (changes.every(({ kind }) => kind === 'drop') && affecting.length === 0) return;
  const operation = OPERATIONS[changes[0]?.kind ?? 'add'] ?? 'CHANGE COLUMN';
  const isRename = changes.some(({ kind }) => kind === 'rename');
  const forbidsNulls = changes.some(
    (change) => (change.kind === 'add' ? change.field : { notNull: false, ...change }).notNull,
  );
  if (forbidsNulls) await checkNoNulls(table, definition, context);
  if (affecting.length > 0) {
    if (tableFormat(table.format).isPlainFolder)
      refuseIfPublished(table, 'Spark would go on reading it by its old columns', context.environment.settings);
    await forgetStatistics(table, context.environment);
  }
  if (affecting.every((change) => table.keepsFilesThrough?.(change))) {
    const alteration = { changes, rewritten: [] };
    return commitWrite(
      targetOf(table),
      { operation, definition, alteration, reads: forbidsNulls ? EVERY_ROW : undefined },
      context,
    );
  }
  const { files: rewritten } = await table.list(undefined, context.signal);
  await commitWrite(
    targetOf(table),
    {
      operation,
      definition,
      alteration: { changes, rewritten },
      plan: converted(table, definition.schema, isRename, context),
      replaced: () => ({ kind: 'partitions' }),
      reads: EVERY_ROW,
      options: tableOptions(place, table),
    },
    context,
  );
}
