import type { ChangeRows } from '../../plan/syntax/statement.js';
import type { LocalData } from '../../values/local-data.js';
import { BIGINT } from '../../values/types.js';
import type { StatementContext } from '../context.js';
import { tableOptions } from '../table-options.js';
import { applyChange, type Prepared } from './apply.js';
import type { Survey } from './survey.js';

export async function prepareChange(command: ChangeRows, context: StatementContext): Promise<Prepared> {
  const { place, table } = await context.catalog.placeAndTable(command.table);
  const change = await context.analyzeChange(command, table);
  const reopen = () => context.catalog.table(command.table);
  return { operation: command.operation, table, reopen, options: tableOptions(place, table), change };
}

/** One row, under Delta's column names. */
export function countsOf(found: Survey, kinds: readonly ('updated' | 'deleted' | 'inserted')[]): LocalData {
  const affected = found.updated + found.deleted + found.inserted;
  return {
    schema: ['affected', ...kinds].map((kind) => ({ name: `num_${kind}_rows`, type: BIGINT })),
    rows: [[affected, ...kinds.map((kind) => found[kind])].map(BigInt)],
  };
}

export async function changeRows(command: ChangeRows, context: StatementContext): Promise<LocalData> {
  const found = await applyChange(() => prepareChange(command, context), context);
  return countsOf(found, command.operation === 'MERGE' ? ['updated', 'deleted', 'inserted'] : []);
}
