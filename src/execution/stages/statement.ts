import type { DuckDBValue } from '@duckdb/node-api';
import { sumOf } from '../../collections/lists.js';
import { duckType, quotePath, scalarSql } from '../../duckdb/sql-text.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { retryingOn } from '../../errors/retry.js';
import { mergeKeyOf } from '../../physical/ordering.js';
import { keyValue } from '../../physical/partitioning.js';
import { expressionsIn, type Join, nodesOf, type Physical, type Side, type Stored } from '../../physical/plan.js';
import type { LogicalPlan } from '../../plan/logical.js';
import { subqueryPlansOf } from '../../plan/plan-tree.js';
import type { DataFile, Read } from '../../plan/source.js';
import { isFloating } from '../../values/types.js';
import type { Run } from '../run.js';
import { columnName, plainSql, selectList } from '../sql.js';
import { compilePlan } from './compile.js';
import { planSubquery } from './inline.js';
import { isLeaf, type Leaf, type Share, type Task } from './task.js';

export interface StatementOptions {
  readonly signal?: AbortSignal | undefined;
  readonly pinned?: boolean | undefined;
  readonly relocate?: boolean | undefined;
}

/** How often a task looks again for files that commits keep moving. A file moves at most twice. */
const MAX_ATTEMPTS = 5;

function storedSql({ output }: Stored, files: readonly { readonly path: string }[], rowNumbers: boolean): string {
  if (files.length === 0) {
    return `SELECT ${[...output.map(({ type }, i) => `NULL::${duckType(type)} AS f${i}`), '0 AS row_number']} WHERE false`;
  }
  const options = `hive_partitioning=false${output.some(({ type }) => isFloating(type)) ? ', can_have_nan=true' : ''}`;
  return `SELECT *${rowNumbers ? ', file_row_number AS row_number' : ''} FROM read_parquet([${files.map(({ path }) => quotePath(path))}], ${options})`;
}

function shareSql(leaf: Leaf, share: Share | undefined, files: string, run: Run): string {
  const positions = new Map(leaf.output.map((column, i) => [columnName(column), i]));
  const rows = share?.rows ? ` WHERE row_number >= ${share.rows.from} AND row_number < ${share.rows.to}` : '';
  const named = `SELECT ${selectList([...positions].map(([name, i]) => `f${i} AS ${name}`))} FROM (${files})${rows}`;
  const mergeKey = mergeKeyOf(leaf);
  if (!share?.keys || !mergeKey) return named;
  const { low, high } = share.keys;
  const key = plainSql(keyValue(mergeKey), run);
  const bounds = [
    ...(low === undefined ? [] : [`${key} >= ${scalarSql(low, mergeKey.type)}`]),
    ...(high === undefined ? [] : [`${key} < ${scalarSql(high, mergeKey.type)}`]),
  ];
  return `FROM (${named}) WHERE ${bounds.join(' AND ')}${low === undefined ? ` OR ${key} IS NULL` : ''}`;
}

/** The side that is smaller in this task, unless the plan names one. */
function buildSide(join: Join, { shares }: Task): Side {
  if (join.build) return join.build;
  const weigh = (side: Physical): number => {
    const leaves = nodesOf(side)
      .filter(isLeaf)
      .filter((leaf) => shares.has(leaf));
    const total = sumOf(leaves, (leaf) => leaf.estimate.bytes);
    return side.estimate.bytes * (total > 0 ? sumOf(leaves, (leaf) => shares.get(leaf)?.bytes ?? 0) / total : 1);
  };
  return weigh(join.left) < weigh(join.right) ? 'left' : 'right';
}

/** Every leaf that a plan's statement reads, those of its subqueries too. */
export function leavesOf(root: Physical, subqueries: Map<LogicalPlan, Physical>, run: Run): Leaf[] {
  return nodesOf(root).flatMap((node) => {
    if (isLeaf(node)) return [node];
    return expressionsIn(node)
      .flatMap(subqueryPlansOf)
      .flatMap((plan) => {
        if (subqueries.has(plan)) return [];
        const physical = planSubquery(plan, run);
        subqueries.set(plan, physical);
        return leavesOf(physical, subqueries, run);
      });
  });
}

/** Makes a task's files ready, and compiles its statement. */
export async function openStatement(root: Physical, task: Task, run: Run, options: StatementOptions): Promise<Read> {
  const subqueries = new Map<LogicalPlan, Physical>();
  const reads: Read[] = [];
  const release = async (): Promise<void> => void (await Promise.all(reads.map((read) => read.release())));
  try {
    const sqls = new Map<Leaf, string>();
    for (const leaf of leavesOf(root, subqueries, run)) {
      const share = task.shares.get(leaf);
      const files = share?.files ?? leaf.files;
      const rowNumbers = share?.rows !== undefined;
      const columns = leaf.output.map(({ name }) => name);
      const read =
        leaf.kind === 'scan' &&
        (await leaf.origin.source.read(files as readonly DataFile[], { ...options, columns, rowNumbers }));
      if (read) reads.push(read);
      sqls.set(leaf, shareSql(leaf, share, read ? read.sql : storedSql(leaf as Stored, files, rowNumbers), run));
    }
    const sql = compilePlan(root, {
      timeZone: run.functions.timeZone,
      lowMemory: run.lowMemory,
      leafSql: (leaf) => sqls.get(leaf) as string,
      buildSide: (join) => buildSide(join, task),
      planSubquery: (plan) => subqueries.get(plan) as Physical,
    });
    return { sql, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Calls `attempt` again, with `relocate`, while it fails because a commit moved one of its files. */
export function relocating<T>(attempt: (relocate: boolean) => Promise<T>): Promise<T> {
  return retryingOn('FILE_NOT_FOUND', MAX_ATTEMPTS, attempt);
}

/** DuckDB does not always say which file it could not decode, so this finds it by reading the task's files one by one. */
export async function namingDamage(error: unknown, root: Physical, task: Task, run: Run): Promise<unknown> {
  if (!hasCode(error, 'FAILED_READ_FILE')) return error;
  const { message } = error as Error;
  const scans = leavesOf(root, new Map(), run).filter((leaf) => leaf.kind === 'scan');
  const suspects = scans.flatMap((scan) =>
    (task.shares.get(scan) ?? scan).files.map((file) => ({ scan, file: file as DataFile })),
  );
  if (suspects.some(({ file }) => message.includes(file.path))) return error;
  for (const { scan, file } of suspects) {
    const { source } = scan.origin;
    const read = await source.read([file], { columns: scan.output.map(({ name }) => name), signal: run.signal });
    try {
      await run.database.query(`SELECT max(hash(COLUMNS(*))) FROM (${read.sql})`, { signal: run.signal });
    } catch (again) {
      if (!hasCode(again, 'FAILED_READ_FILE')) throw again;
      return new UnshuffleError('FAILED_READ_FILE', `${source.location}/${file.path}: ${message}`, { cause: error });
    } finally {
      await read.release();
    }
  }
  return error;
}

/** Gives a task's statement to `work`, which must be able to start afresh. */
export function withStatement<T>(
  root: Physical,
  task: Task,
  run: Run,
  options: StatementOptions,
  work: (sql: string) => Promise<T>,
): Promise<T> {
  return relocating(async (relocate) => {
    const statement = await openStatement(root, task, run, { ...options, relocate });
    try {
      return await work(statement.sql);
    } catch (error) {
      throw await namingDamage(error, root, task, run);
    } finally {
      await statement.release();
    }
  });
}

/** The rows of a small query over a task's statement, run on all cores. */
export function queryOver(
  root: Physical,
  task: Task,
  run: Run,
  wrap: (sql: string) => string,
): Promise<DuckDBValue[][]> {
  const { signal } = run;
  return withStatement(root, task, run, { signal }, (sql) => run.database.query(wrap(sql), { signal }));
}

export async function countRows(root: Physical, task: Task, run: Run): Promise<number> {
  return Number((await queryOver(root, task, run, (sql) => `SELECT count(*) FROM (${sql})`))[0]?.[0]);
}
