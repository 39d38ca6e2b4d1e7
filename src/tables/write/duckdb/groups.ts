import type { RunOptions } from '../../../duckdb/database.js';
import { toScalar } from '../../../duckdb/scalars.js';
import { withBucket } from '../../../hashing/index.js';
import { isFloating } from '../../../values/types.js';
import { FileBudget } from '../file-budget.js';
import type { Column, CountedGroup, Job } from '../job.js';
import { runSteps } from '../steps.js';
import { type CopiedFile, copyToParquet } from './copy.js';
import { readScratch, rowsIn, scratchCopy } from './scratch-files.js';

/** A write's rows in scratch files, with a column for their bucket, and one for their position if that is their order. */
export interface Staged {
  /** A folder for further scratch files. */
  readonly under: string;
  readonly files: readonly CopiedFile[];
}

const BUCKET = 'bucket';
const POSITION = 'input_position';

export const keepsInputOrder = ({ rows, sortColumns }: Job): boolean => rows.ordered && sortColumns.length === 0;

export const orderWithinGroup = (job: Job): string[] =>
  keepsInputOrder(job) ? [POSITION] : job.sortColumns.map(({ sql }) => sql);

const isFloatingColumn = (column: Column | undefined): boolean => column !== undefined && isFloating(column.type);

/** What tells groups apart. As in Spark, -0.0 has a folder of its own, though it equals 0.0. */
export function groupKeys({ partitionColumns, bucketing }: Job): string[] {
  return [
    ...partitionColumns.map(({ sql }) => sql),
    ...(bucketing ? [BUCKET] : []),
    ...partitionColumns.filter(isFloatingColumn).map(({ sql }) => `(${sql} = 0 AND signbit(${sql}))`),
  ];
}

export async function stageRows(job: Job, under: string): Promise<Staged> {
  const { bucketing, schema, environment } = job;
  const copied = await runSteps(job.rows.parts, job, [0, 0.4], (part, run) =>
    part.use((input) => {
      const sql = keepsInputOrder(job) ? `SELECT *, row_number() OVER () AS ${POSITION} FROM (${input})` : input;
      const select = bucketing ? withBucket(sql, bucketing.columns, bucketing.count, BUCKET, schema.length) : sql;
      const copy = scratchCopy({ select, under, splitBy: [] }, { openFiles: 1, columns: schema }, environment.database);
      return copyToParquet(copy, environment.database, run);
    }),
  );
  return { under, files: copied.flat().filter(({ rows }) => rows > 0) };
}

/** GROUP BY drops the sign of -0.0. */
function valueOfGroup(key: string, column: Column | undefined): string {
  if (!isFloatingColumn(column)) return key;
  return `CASE WHEN ${key} <> 0 THEN ${key} WHEN bool_and(signbit(${key})) THEN -abs(${key}) ELSE abs(${key}) END`;
}

/** In the order of their keys. It lists no more than it takes to tell that they are too many. */
export async function groupsOf({ files }: Staged, job: Job, run: RunOptions): Promise<CountedGroup[]> {
  const keys = groupKeys(job);
  if (files.length === 0) return [];
  if (keys.length === 0) return [{ partition: [], rows: rowsIn(files) }];
  const counted = await job.environment.database.query(
    `SELECT count(*), ${keys.map((key, depth) => valueOfGroup(key, job.partitionColumns[depth]))} FROM ${readScratch(files)}
     GROUP BY ${keys} ORDER BY ${keys.map((key) => `${key} NULLS FIRST`)} LIMIT ${new FileBudget(job).most + 1}`,
    run,
  );
  const depth = job.partitionColumns.length;
  return counted.map(([rows, ...values]) => ({
    partition: values.slice(0, depth).map(toScalar),
    bucket: job.bucketing && (values[depth] as number),
    rows: Number(rows),
  }));
}
