import type { LocalData } from '../../../plan/local-data.js';
import type { Command } from '../../../plan/syntax/statement.js';
import { STRING } from '../../../plan/types.js';
import { openTable } from '../../../tables/formats.js';
import { keepPublications } from '../../../tables/publications.js';
import { commitWrite, targetOf } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { result } from './results.js';

type Of<Kind> = Extract<Command, { kind: Kind }>;

export async function addColumns(command: Of<'addColumns'>, context: StatementContext): Promise<void> {
  const table = await context.catalog.table(command.table);
  const { layout, properties } = table;
  const definition = define(
    { schema: [...table.schema, ...command.columns], layout, properties },
    table.format,
    context,
  );
  await commitWrite(targetOf(table), { operation: 'ADD COLUMNS', definition }, context);
}

/** No file changes until the next OPTIMIZE, so the rest of the layout has to stay. */
export async function alterClustering(command: Of<'alterClustering'>, context: StatementContext): Promise<void> {
  const table = await context.catalog.table(command.table);
  const { schema, properties } = table;
  const layout = { ...table.layout, clusterBy: command.clusterBy };
  await commitWrite(
    targetOf(table),
    { operation: 'CLUSTER BY', definition: define({ schema, layout, properties }, table.format, context) },
    context,
  );
}

export async function restore(command: Of<'restore'>, { catalog, environment }: StatementContext): Promise<void> {
  const table = await catalog.table(command.table);
  const { name, location, format } = table;
  const earlier = await openTable(location, { name, format, asOf: command.to }, environment);
  keepPublications({ name, operation: 'RESTORE', before: table, after: earlier ?? table }, environment.settings);
  await table.restore(command.to);
}

export async function vacuum(command: Of<'vacuum'>, { catalog }: StatementContext): Promise<LocalData> {
  const paths = await (await catalog.table(command.table)).vacuum(command);
  return result(
    { path: STRING },
    paths.map((path) => [path]),
  );
}

/** Every query lists the folder afresh, so there is nothing to refresh or repair. */
export async function refresh({ table }: Of<'refresh'>, { catalog }: StatementContext): Promise<void> {
  if (!(await catalog.relation(table))) throw await catalog.notFound(table);
}
