// Small queries whose answers the planner wants.
import type { DuckDBValue } from '@duckdb/node-api';
import { toScalar } from '../../duckdb/scalars.js';
import { scalarSql } from '../../duckdb/sql-text.js';
import type { Physical } from '../../physical/plan.js';
import type { Task } from '../../physical/stages/graph.js';
import { fragmentOf } from '../../physical/stages/inline.js';
import type { Sample, Sampling } from '../../physical/stages/key-windows.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import type { Scalar } from '../../values/scalars.js';
import type { Run } from '../run.js';
import { columnName, plainSql } from './sql.js';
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

export async function valuesOf(constants: readonly Expr[], run: Run): Promise<Scalar[]> {
  const sql = `SELECT ${constants.map((constant) => plainSql(constant, run)).join(', ')}`;
  return (await run.database.query(sql, { signal: run.signal })).flat().map(toScalar);
}

/** Which rows of partition values pass a predicate on `columns`, as DuckDB evaluates it. */
export async function testPartitions(
  predicate: Expr,
  columns: readonly (Attribute | undefined)[],
  partitions: readonly (readonly Scalar[])[],
  run: Run,
): Promise<boolean[]> {
  if (partitions.length === 0) return [];
  const used = columns.flatMap((column, depth) => (column ? [{ column, depth }] : []));
  const rows = partitions.map(
    (values, i) => `(${[i, ...used.map(({ column, depth }) => scalarSql(values[depth] ?? null, column.type))]})`,
  );
  const names = ['i', ...used.map(({ column }) => columnName(column))];
  const passed = await run.database.query(
    `SELECT i FROM (VALUES ${rows}) v(${names}) WHERE ${plainSql(predicate, run)}`,
    { signal: run.signal },
  );
  const kept = new Set(passed.flat());
  return partitions.map((_, i) => kept.has(i));
}
