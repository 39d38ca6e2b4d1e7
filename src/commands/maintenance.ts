import type { Command } from '../plan/syntax/statement.js';
import type { LocalData } from '../values/local-data.js';
import { STRING } from '../values/types.js';
import type { StatementContext } from './context.js';
import { result } from './results.js';
import { eraseStatistics, forgetStatistics } from './statistics.js';
import { subjectOf } from './subject.js';

type Of<Kind> = Extract<Command, { kind: Kind }>;

export async function restore({ table, to }: Of<'restore'>, { catalog, environment }: StatementContext): Promise<void> {
  const restored = await catalog.table(table, { forWriting: true });
  // The same files may come to stand for other columns.
  await forgetStatistics(restored, environment);
  await restored.restore(to);
}

export async function vacuum(command: Of<'vacuum'>, { catalog, environment }: StatementContext): Promise<LocalData> {
  const table = await catalog.table(command.table);
  if (!command.dryRun) await eraseStatistics(table, environment);
  const paths = await table.vacuum(command);
  return result(
    { path: STRING },
    paths.map((path) => [path]),
  );
}

/** Every query lists the folder afresh, so only a log that has lost track of its files needs anything done. */
export async function refresh({ table }: Of<'refresh'>, context: StatementContext): Promise<void> {
  await (await subjectOf(table, context)).source?.repair?.();
}
