// Small queries whose answers the planner wants.
import type { DuckDBValue } from '@duckdb/node-api';
import { toScalar } from '../../duckdb/scalars.js';
import type { Physical } from '../../physical/plan.js';
import type { Task } from '../../physical/stages/graph.js';
import { fragmentOf } from '../../physical/stages/inline.js';
import type { Sample, Sampling } from '../../physical/stages/key-windows.js';
import type { Run } from '../run.js';
import { plainSql } from './sql.js';
import { withStatement } from './statement.js';

/** The rows of a small query over a task's statement, run on all cores. */
export function queryOver(
  root: Physical,
  task: Task,
  run: Run,
  wrap: (sql: string) => string,
): Promise<DuckDBValue[][]> {
  return withStatement(fragmentOf(root, run), task, run, (sql) =>
    run.database.query(wrap(sql), { signal: run.signal }),
  );
}

export async function countRows(root: Physical, task: Task, run: Run): Promise<number> {
  return Number((await queryOver(root, task, run, (sql) => `SELECT count(*) FROM (${sql})`))[0]?.[0]);
}

export async function sampleKeys(sampling: Sampling, task: Task, run: Run): Promise<Sample[]> {
  const { leaf, key, step } = sampling;
  const found = await withStatement(fragmentOf(leaf, run), task, run, (sql) => {
    const numbered = `SELECT ${plainSql(key, run)} AS k, row_number() OVER () AS n FROM (${sql})`;
    return run.database.query(`SELECT k FROM (${numbered}) WHERE n % ${step} = 0`, {
      mode: 'task',
      signal: run.signal,
    });
  });
  return found.map(([value]) => ({ value: toScalar(value ?? null), of: sampling }));
}
