import { originOf } from '../../physical/lineage.js';
import type { Physical } from '../../physical/plan.js';
import { type Task, WHOLE } from '../../physical/stages/graph.js';
import { SAMPLE_ROWS, sampleTask } from '../../physical/stages/tasks.js';
import type { Attribute } from '../../plan/expression.js';
import { isLocal } from '../../storage/index.js';
import type { Run } from '../run.js';
import { queryOver } from './probes.js';
import { columnName } from './sql.js';

/** Below this many rows, finding a string's values costs a writer more than their codes save. */
const MIN_ROWS = 2_000_000;
const MAX_VALUES = 254;

/**
 * Reads a whole stored column to learn its strings, if a sample has few. That is cheap beside the write
 * only where the table is local, in large files, and mostly used.
 */
export async function fewValuesOf(root: Physical, column: Attribute, run: Run): Promise<string[] | undefined> {
  const origin = column.type.kind === 'string' ? originOf(root, column) : undefined;
  const attribute = origin?.scan.output.find(({ name }) => name === origin.column);
  if (!attribute || origin?.change !== 'none') return undefined;
  const { scan } = origin;
  if (root.estimate.rows < Math.max(MIN_ROWS, scan.estimate.rows / 2)) return undefined;
  if (!isLocal(scan.origin.source.location) || scan.estimate.rows < scan.files.length * SAMPLE_ROWS) return undefined;
  const valuesIn = async (task: Task): Promise<string[] | undefined> => {
    const found = await queryOver(
      scan,
      task,
      run,
      (sql) => `SELECT DISTINCT ${columnName(attribute)} FROM (${sql}) LIMIT ${MAX_VALUES + 1}`,
    );
    return found.length <= MAX_VALUES ? found.flat().filter((value) => typeof value === 'string') : undefined;
  };
  const sample = sampleTask(scan);
  return sample && (await valuesIn(sample)) && valuesIn(WHOLE);
}
