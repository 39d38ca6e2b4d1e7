import type { Optimize } from '../plan/syntax/statement.js';
import { checkOptions } from '../settings/options.js';
import type { LocalData } from '../values/local-data.js';
import { BIGINT, type Schema } from '../values/types.js';
import { blamingDrop } from './commit.js';
import type { StatementContext } from './context.js';
import { tableOptions } from './table-options.js';

const REPORT: Schema = [
  'files_before',
  'files_after',
  'bytes_before',
  'bytes_after',
  'files_removed',
  'files_added',
].map((name) => ({ name, type: BIGINT }));

/** Runs OPTIMIZE. Its one row counts the files of the partitions that it covered. */
export async function optimize(command: Optimize, context: StatementContext): Promise<LocalData> {
  const { optimizeTable } = await import('../tables/optimize/index.js');
  checkOptions(command.options, 'optimizing');
  const { place, table } = await context.catalog.placeAndTable(command.table);
  const { where } = command;
  const { before, after, removed, added } = await optimizeTable(
    table,
    {
      ...command,
      options: { ...tableOptions(place, table), ...command.options },
      keep: where && ((partitions) => context.filterPartitions(table, where, partitions)),
      signal: context.signal,
      onProgress: context.onProgress,
    },
    context.environment,
  ).catch(async (error) => Promise.reject(await blamingDrop(error, table, context)));
  const counts = [before.files, after.files, before.bytes, after.bytes, removed.files, added.files];
  return { schema: REPORT, rows: [counts.map(BigInt)] };
}
