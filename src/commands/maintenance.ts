import { unsupported } from '../errors/error.js';
import type { Command } from '../plan/syntax/statement.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';
import { commitWrite, targetOf } from './commit.js';
import type { StatementContext } from './context.js';
import { define } from './definitions.js';
import { result } from './results.js';
import { subjectOf } from './subject.js';

type Of<Kind> = Extract<Command, { kind: Kind }>;

export async function addColumns(command: Of<'addColumns'>, context: StatementContext): Promise<void> {
  const table = await context.catalog.table(command.table);
  const { layout, properties } = table;
  const required = command.columns.find(({ notNull }) => notNull);
  if (required && (await table.list(undefined, context.signal)).files.some(({ rows }) => rows !== 0)) {
    throw unsupported(
      `Adding the NOT NULL column \`${required.name}\` to a table that has rows`,
      'They would hold NULL in it. Leave NOT NULL out.',
    );
  }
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

export async function restore({ table, to }: Of<'restore'>, { catalog }: StatementContext): Promise<void> {
  await (await catalog.table(table, { forWriting: true })).restore(to);
}

export async function vacuum(command: Of<'vacuum'>, { catalog }: StatementContext): Promise<LocalData> {
  const paths = await (await catalog.table(command.table)).vacuum(command);
  return result(
    { path: STRING },
    paths.map((path) => [path]),
  );
}

/** Every query lists the folder afresh, so only a log that has lost track of its files needs anything done. */
export async function refresh({ table }: Of<'refresh'>, context: StatementContext): Promise<void> {
  await (await subjectOf(table, context)).source?.repair?.();
}
