import { type Origin, originOf } from '../../physical/lineage.js';
import type { Physical } from '../../physical/plan.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import type { Run } from '../run.js';
import { columnName } from '../sql.js';
import { queryOver } from './statement.js';
import type { Task } from './task.js';

/** Below this many rows, finding a string's values costs more than their codes save. */
export const MIN_ROWS_TO_CODE = 2_000_000;
const MAX_VALUES = 254;

/** A string column of a scan. */
export interface StoredString extends Origin {
  readonly attribute: Attribute;
}

/** The stored column whose strings, unchanged, are all that a value can be, besides NULL. */
export function storedStringOf(plan: Physical, value: Expr): StoredString | undefined {
  const origin = value.type.kind === 'string' ? originOf(plan, value) : undefined;
  const attribute = origin?.scan.output.find(({ name }) => name === origin.column);
  return attribute && origin?.change === 'none' ? { ...origin, attribute } : undefined;
}

/** The strings that a task's share of a column holds, if they are few. */
export async function fewValuesIn(
  { scan, attribute }: StoredString,
  task: Task,
  run: Run,
): Promise<string[] | undefined> {
  const distinct = (sql: string): string =>
    `SELECT DISTINCT ${columnName(attribute)} FROM (${sql}) LIMIT ${MAX_VALUES + 1}`;
  const found = await queryOver(scan, task, run, distinct);
  return found.length <= MAX_VALUES ? found.flat().filter((value) => typeof value === 'string') : undefined;
}
