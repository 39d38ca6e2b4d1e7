import { duckType, quotePath, scalarListSql, scalarSql } from '../../duckdb/sql-text.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { retryingOn } from '../../errors/retry.js';
import { mergeKeyOf } from '../../physical/ordering.js';
import { keyValue } from '../../physical/partitioning.js';
import type { FileScan, Physical } from '../../physical/plan.js';
import { rowFilterOf } from '../../physical/pruning/bounds.js';
import { filesHolding, rowsNeeded } from '../../physical/pruning/limits.js';
import {
  type Fragment,
  filesOf,
  isLeaf,
  type Leaf,
  type LeafFile,
  type Task,
  type TaskInput,
} from '../../physical/stages/graph.js';
import { operatorsOf } from '../../physical/stages/inline.js';
import { buildSide } from '../../physical/stages/tasks.js';
import type { Attribute } from '../../plan/expression.js';
import { hasRowIndex } from '../../plan/file-column.js';
import type { DataFile, Read, Source } from '../../plan/source.js';
import { fingerprint } from '../../tables/files/fingerprint.js';
import { BIGINT, isFloating } from '../../values/types.js';
import type { Run } from '../run.js';
import { compilePlan } from './compile.js';
import { fileColumnSql } from './file-column.js';
import { columnName, plainSql, selectList } from './sql.js';

interface StatementOptions {
  readonly pinFolder?: string;
  readonly relocate: boolean;
}

/** How often a task looks again for files that commits keep moving. A file moves at most twice. */
const MAX_ATTEMPTS = 5;

function materializedSql({ output }: Leaf, files: readonly LeafFile[], rowNumbers: boolean): string {
  if (files.length === 0) {
    return `SELECT ${[...output.map(({ type }, i) => `NULL::${duckType(type)} AS f${i}`), '0 AS row_number']} WHERE false`;
  }
  const options = `hive_partitioning=false${output.some(({ type }) => isFloating(type)) ? ', can_have_nan=true' : ''}`;
  return `SELECT *${rowNumbers ? ', file_row_number AS row_number' : ''} FROM read_parquet([${files.map(({ path }) => quotePath(path))}], ${options})`;
}

/** The columns of a scan that its files or folders hold. */
function storedColumns({ output, origin: { position, metadata } }: FileScan): Attribute[] {
  return output.filter(({ id }) => id !== position?.file.id && id !== position?.row.id && id !== metadata?.id);
}

/** A SELECT of a scan's columns as `f0`, `f1`, .... */
async function readScan(
  scan: FileScan,
  files: readonly DataFile[],
  options: Omit<Parameters<Source['read']>[1], 'columns'>,
): Promise<Read> {
  const { source, position, metadata } = scan.origin;
  const stored = storedColumns(scan);
  const columns = stored.map(({ name }) => name);
  if (stored.length === scan.output.length)
    return source.read(files, { ...options, columns, filter: rowFilterOf(scan.filters) });
  const rowNumbers = hasRowIndex(source.format);
  const read = await source.read(files, { ...options, columns, fileIndexes: true, rowNumbers });
  const hashes = files.map(({ path }) => BigInt.asIntN(64, BigInt(`0x${fingerprint(path)}`)));
  const values = scan.output.map((column) => {
    if (column.id === metadata?.id) return fileColumnSql(source, files);
    if (column.id === position?.file.id) return `${scalarListSql(hashes, BIGINT)}[file_index + 1]`;
    return column.id === position?.row.id ? 'row_number' : `f${stored.indexOf(column)}`;
  });
  return {
    release: read.release,
    sql: `SELECT ${values.map((value, i) => `${value} AS f${i}`)}${rowNumbers ? ', row_number' : ''} FROM (${read.sql})`,
  };
}

function inputSql(leaf: Leaf, input: TaskInput | undefined, files: string, run: Run): string {
  const positions = new Map(leaf.output.map((column, i) => [columnName(column), i]));
  const rows = input?.rows ? ` WHERE row_number >= ${input.rows.from} AND row_number < ${input.rows.to}` : '';
  const named = `SELECT ${selectList([...positions].map(([name, i]) => `f${i} AS ${name}`))} FROM (${files})${rows}`;
  const mergeKey = mergeKeyOf(leaf);
  if (!input?.keys || !mergeKey) return named;
  const { low, high } = input.keys;
  const key = plainSql(keyValue(mergeKey), run);
  const bounds = [
    ...(low === undefined ? [] : [`${key} >= ${scalarSql(low, mergeKey.type)}`]),
    ...(high === undefined ? [] : [`${key} < ${scalarSql(high, mergeKey.type)}`]),
  ];
  return `FROM (${named}) WHERE ${bounds.join(' AND ')}${low === undefined ? ` OR ${key} IS NULL` : ''}`;
}

/** Makes a task's files ready, and compiles its statement. */
export async function openStatement(
  fragment: Fragment,
  task: Task,
  run: Run,
  options: StatementOptions,
): Promise<Read> {
  const reads: Read[] = [];
  const release = async (): Promise<void> => void (await Promise.all(reads.map((read) => read.release())));
  try {
    const sqls = new Map<Leaf, string>();
    const operators = operatorsOf(fragment);
    for (const leaf of operators.filter(isLeaf)) {
      const input = task.inputs.get(leaf);
      const files = filesOf(leaf, task);
      const rowNumbers = input?.rows !== undefined;
      const isWhole = leaf.kind === 'scan' && !input?.rows && !input?.keys;
      const limit = isWhole ? rowsNeeded(operators, leaf) : undefined;
      const read =
        leaf.kind === 'scan' &&
        (await readScan(leaf, filesHolding(limit, files as readonly DataFile[]), {
          ...options,
          limit,
          signal: run.signal,
          rowNumbers,
        }));
      if (read) reads.push(read);
      sqls.set(leaf, inputSql(leaf, input, read ? read.sql : materializedSql(leaf, files, rowNumbers), run));
    }
    const sql = compilePlan(fragment.root, {
      timeZone: run.functions.timeZone,
      lowMemory: run.lowMemory,
      leafSql: (leaf) => sqls.get(leaf) as string,
      buildSide: (join) => buildSide(join, task),
      planSubquery: (plan) => fragment.subqueries.get(plan) as Physical,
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
export async function namingDamage(error: unknown, fragment: Fragment, task: Task, run: Run): Promise<unknown> {
  if (!hasCode(error, 'FAILED_READ_FILE')) return error;
  const { message } = error as Error;
  const scans = operatorsOf(fragment).filter((leaf) => leaf.kind === 'scan');
  const suspects = scans.flatMap((scan) => filesOf(scan, task).map((file) => ({ scan, file: file as DataFile })));
  if (suspects.some(({ file }) => message.includes(file.path))) return error;
  for (const { scan, file } of suspects) {
    const { source } = scan.origin;
    const read = await source.read([file], {
      columns: storedColumns(scan).map(({ name }) => name),
      signal: run.signal,
    });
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
  fragment: Fragment,
  task: Task,
  run: Run,
  work: (sql: string) => Promise<T>,
): Promise<T> {
  return relocating(async (relocate) => {
    const statement = await openStatement(fragment, task, run, { relocate });
    try {
      return await work(statement.sql);
    } catch (error) {
      throw await namingDamage(error, fragment, task, run);
    } finally {
      await statement.release();
    }
  });
}
