// Whether other writers' commits bear on a write that read its own table.
import type { LogicalPlan } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { Source } from '../plan/source.js';
import { withSources } from '../rules/traversal.js';
import { isSamePlace, mayReadFrom } from '../storage/identity.js';
import type { Table, TableFile } from '../tables/table.js';
import { sameType, structOf } from '../values/types.js';
import type { StatementContext } from './context.js';

/** Equal for two listings of a file only if it holds the same rows in both. */
export function fileIdentity({ path, bytes, revision = '' }: TableFile): string {
  return `${path} ${bytes} ${revision}`;
}

/** Whether a plan would read other files if it were run on the table's newest version. */
export async function readsOtherFiles(plan: LogicalPlan, newest: Table, context: StatementContext): Promise<boolean> {
  const identities = async (reading: LogicalPlan, source: Source): Promise<string> =>
    [...new Set((await context.filesRead(reading, source)).map(fileIdentity))].sort().join('\n');
  for (const source of sourcesOf(plan).filter(({ location }) => mayReadFrom(location, newest.location))) {
    const isComparable =
      isSamePlace(source.location, newest.location) && sameType(structOf(source.schema), structOf(newest.schema));
    if (!isComparable) return true;
    const again = withSources(plan, (other) => (other === source ? newest : other));
    if ((await identities(plan, source)) !== (await identities(again, newest))) return true;
  }
  return false;
}
