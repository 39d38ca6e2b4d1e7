import { sumOf } from '../../collections/lists.js';
import { maxRepeatRows } from '../../physical/adaptive/repeats.js';
import { operator } from '../../physical/describe.js';
import { notesOn } from '../../physical/notes.js';
import type { Physical } from '../../physical/plan.js';
import type { LogicalPlan } from '../../plan/logical.js';
import type { Definition } from '../../rules/find-repeats.js';
import { optimizeWithReuse } from '../../rules/index.js';
import { unlessItFails } from '../listing.js';
import type { Run } from '../run.js';
import { prepareStage, storeStage } from '../schedule.js';

type FinalPlan = (plan: LogicalPlan, run: Run) => Promise<Physical>;

/** Tells whether the rows were few enough to keep. */
async function store(definition: Definition, finalPlan: FinalPlan, run: Run): Promise<boolean> {
  const physical = await finalPlan(definition.plan, run);
  const maxRows = maxRepeatRows(definition, physical, run);
  const { files, ran } = await storeStage(await prepareStage(physical, 'other', run), run, { maxRows });
  const rows = sumOf(files, (file) => file.rows);
  if (maxRows !== undefined && rows >= maxRows) return false;
  if (run.profiled) run.notes.push(...notesOn(physical, run.settings));
  const name = `#${run.subqueries.filter((each) => each.name === 'CTERelationDef').length + 1}`;
  run.subqueries.push(operator('CTERelationDef', name, [ran]));
  run.reused.set(definition.key, { files, ran: operator('CTERelationRef', name, [], { rows }) });
  return true;
}

/**
 * Optimises a plan and stores what it repeats. Gives nothing if each use must compute its own rows after all:
 * a repeat has every use's columns for every use's rows, and so may meet a fault that no use would.
 */
export async function withRepeatsStored(
  original: LogicalPlan,
  finalPlan: FinalPlan,
  run: Run,
  withJoins = true,
): Promise<LogicalPlan | undefined> {
  const { plan, notes, definitions } = optimizeWithReuse(original, withJoins);
  const ranBefore = run.subqueries.length;
  for (const definition of definitions) {
    if (await unlessItFails(store(definition, finalPlan, run), run)) continue;
    run.subqueries.length = ranBefore;
    return definition.isGrouped ? undefined : withRepeatsStored(original, finalPlan, run, false);
  }
  run.notes.push(...notes);
  return plan;
}
