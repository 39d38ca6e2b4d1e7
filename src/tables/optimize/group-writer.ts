import { INT } from '../../values/types.js';
import type { RowSource } from '../row-source.js';
import type { PlacedFile } from '../write/encoder.js';
import { writeRows } from '../write/index.js';
import { type Column, columnAt, type Job } from '../write/job.js';
import { locateOnCurve, ROWS_PER_GROUP } from './curve-sql.js';
import { type Clustering, type Limits, type Rewrite, total } from './piece.js';
import { fedRowsOf, rowsOf, splitRowsOf, type Workshop } from './reading.js';

/** Each stretch of a curve is sorted by itself, which is far cheaper than sorting all. */
const MAX_PARTS = 1024;
/** Parts come from a sample, so they may be this much larger than planned. */
const UNEVENNESS = 1.1;
/** A merge holds a page of each column of each file. More files than this are sorted afresh. */
const MAX_MERGED_FILES = 128;

/** Rows that need no curve. The kernel reads them for itself. */
function asStored({ inputs, clustering }: Rewrite, workshop: Workshop, { rows, sortColumns }: Job): RowSource {
  const areSorted = !clustering && sortColumns.length > 0 && inputs.every(({ sorted }) => sorted);
  const merges = areSorted && inputs.length <= MAX_MERGED_FILES;
  const parts = [fedRowsOf(inputs, workshop, areSorted)];
  return { ...rows, parts, ordered: true, ...(!merges && { split: () => splitRowsOf(inputs, workshop) }) };
}

function writeClustered(rewrite: Rewrite, clustering: Clustering, limits: Limits, workshop: Workshop, job: Job) {
  const { inputs, outputs: files } = rewrite;
  const { schema, environment, signal, isTask } = job;
  const columns = clustering.columns.flatMap((name) => job.dataColumns.filter((column) => column.name === name));
  const rows = total(inputs, 'rows');
  // Files that must come close to a limit on rows are cut from one sorted whole, by count.
  const parts = job.lowMemory || (rows / files) * UNEVENNESS > limits.rows ? 1 : Math.min(files, MAX_PARTS);
  // Either curve through one dimension is a plain sort, and within one row group a curve would let nothing be skipped.
  if ((columns.length === 1 && parts === 1) || (files === 1 && rows <= ROWS_PER_GROUP))
    return writeRows({ ...job, rows: asStored(rewrite, workshop, job), sortColumns: columns });
  const added = ['place', 'part'].map((name, i) => columnAt({ name, type: INT }, schema.length + i));
  const [place, part] = added as [Column, Column];
  return rowsOf(inputs, workshop).use(async (input) => {
    const goal = { curve: clustering.curve, columns, rows, files, parts };
    const run = { signal, mode: isTask ? ('task' as const) : undefined };
    const sql = await locateOnCurve(input, schema.length, goal, environment.database, run);
    return writeRows({
      ...job,
      schema: [...schema, ...added],
      rows: { ...job.rows, parts: [{ use: (work) => work(sql) }] },
      partitionColumns: parts > 1 ? [part] : [],
      sortColumns: columns.length === 1 ? columns : [place],
    });
  });
}

/** Writes the rows of one partition and bucket, to the job's placement, as the files that a rewrite asks for. */
export function writeRewrite(rewrite: Rewrite, limits: Limits, workshop: Workshop, whole: Job): Promise<PlacedFile[]> {
  const { inputs, outputs, clustering } = rewrite;
  const usualRows = total(inputs, 'rows') / outputs;
  const filesFor = (rows: number): number => Math.max(1, Math.round(rows / usualRows), Math.ceil(rows / limits.rows));
  const job: Job = {
    ...whole,
    partitionColumns: [],
    bucketing: undefined,
    targetFileBytes: Infinity,
    maxRecordsPerFile: outputs > 1 ? Math.ceil(usualRows) : undefined,
    rowsPerFile: (rows) => Math.ceil(rows / filesFor(rows)),
  };
  if (clustering) return writeClustered(rewrite, clustering, limits, workshop, job);
  return writeRows({ ...job, rows: asStored(rewrite, workshop, job) });
}
