import { sumOf } from '../../collections/lists.js';
import { operator } from '../../physical/describe.js';
import { listText } from '../../physical/expression-text.js';
import type { MaterializedRows } from '../../physical/plan.js';
import { planPhysical } from '../../physical/planner.js';
import { fragmentOf, operatorsOf } from '../../physical/stages/inline.js';
import { outputOf, type Shared } from '../../plan/logical.js';
import type { Run } from '../run.js';
import { prepareStage, storeStage } from '../schedule.js';

/** Names every file that a plan reads, so that a change to any table it reads is a change to this. */
function inputsOf({ input }: Shared, run: Run): string {
  const scans = operatorsOf(fragmentOf(planPhysical(input, run), run)).filter((leaf) => leaf.kind === 'scan');
  const files = scans.map(({ origin, listed }) => [
    origin.source.location,
    listed.map((file) => [file.path, file.bytes, file.modified]),
  ]);
  return JSON.stringify([outputOf(input).map(({ type }) => type), files]);
}

/** The rows of a shared plan: computed once until its tables change. */
export function sharedRows(plan: Shared, run: Run, adaptInput: () => Promise<void>): Promise<MaterializedRows> {
  const compute = async (folder: string): Promise<MaterializedRows> => {
    await adaptInput();
    return storeStage(await prepareStage(planPhysical(plan.input, run), 'other', run), run, { folder });
  };
  const scanned = ({ files, ran }: MaterializedRows, isFresh: boolean): MaterializedRows => ({
    files,
    ran: operator('InMemoryTableScan', `[${listText(outputOf(plan))}]`, isFresh ? [ran] : [], {
      rows: sumOf(files, (file) => file.rows),
    }),
  });
  return run.once(plan.key, async () => {
    const inputs = inputsOf(plan, run);
    const cached = run.cache.get(plan.key);
    if (cached?.inputs === inputs) return scanned(cached.rows, false);
    // The stale folder stays until the session closes, since another query may still be reading it.
    const folder = run.database.scratch.folder();
    const rows = await compute(folder.path);
    run.cache.set(plan.key, { rows, inputs, folder });
    return scanned(rows, true);
  });
}
