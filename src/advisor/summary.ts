import { compareScalars } from '../values/scalars.js';
import { findField, STRING } from '../values/types.js';
import { toValue } from '../values/values.js';
import type { Files, Subject } from './subjects.js';
import type { HeatMap, TableSummary } from './types.js';

/** 4KB, 16KB and so on up to 1GB. */
const SIZE_STEPS = Array.from({ length: 10 }, (_, step) => 4 ** (step + 6));
const MAX_HEAT_ROWS = 24;
const MAX_HEAT_COLUMNS = 64;
const MAX_HEAT_CELLS = 384;

export function partitionLabel([{ partition }]: Files, { table }: Subject): string {
  const valueAt = (column: string, depth: number) =>
    toValue(partition[depth] ?? null, findField(table.schema, column)?.type ?? STRING) ?? 'NULL';
  return table.layout.partitionBy.map((column, depth) => `${column}=${valueAt(column, depth)}`).join('/');
}

function comparePartitions([a]: Files, [b]: Files): number {
  return a.partition.reduce<number>(
    (order, value, depth) => order || compareScalars(value, b.partition[depth] ?? null),
    0,
  );
}

/** Cuts a list into at most `count` runs of neighbours. */
function runsOf<T>(items: readonly T[], count: number): T[][] {
  const length = Math.ceil(items.length / count);
  return Array.from({ length: Math.ceil(items.length / length) }, (_, run) =>
    items.slice(run * length, (run + 1) * length),
  );
}

function runLabel<T>(run: readonly T[], label: (item: T) => string): string {
  return run.flatMap((item, index) => (index === 0 || index === run.length - 1 ? [label(item)] : [])).join(' to ');
}

function heatMapOf(subject: Subject): HeatMap | undefined {
  const { partitionBy, bucketing } = subject.table.layout;
  if (subject.files.length === 0 || (partitionBy.length === 0 && !bucketing)) return undefined;
  const isGrid = partitionBy.length > 0 && bucketing !== undefined;
  const ids = Array.from({ length: bucketing?.count ?? 1 }, (_, id) => id);
  const rows = runsOf(subject.partitions.toSorted(comparePartitions), isGrid ? MAX_HEAT_ROWS : MAX_HEAT_CELLS);
  const columns = runsOf(ids, isGrid ? MAX_HEAT_COLUMNS : MAX_HEAT_CELLS);
  const bucketsPerColumn = columns[0]?.length ?? 1;
  const bytes = rows.map((run) => {
    const largest = columns.map(() => 0);
    for (const files of run) {
      const byBucket = new Map<number, number>();
      for (const file of files) {
        const bucket = bucketing ? file.bucket : 0;
        if (bucket !== undefined) byBucket.set(bucket, (byBucket.get(bucket) ?? 0) + file.bytes);
      }
      for (const [bucket, size] of byBucket) {
        const column = Math.floor(bucket / bucketsPerColumn);
        largest[column] = Math.max(largest[column] ?? 0, size);
      }
    }
    return largest;
  });
  return {
    partitions: rows.map((run) => runLabel(run, (files) => partitionLabel(files, subject))),
    buckets: columns.map((run) => (bucketing ? `bucket ${runLabel(run, String)}` : '')),
    bytes,
  };
}

export function summarize(subject: Subject): TableSummary {
  const { table, files, bytes, rows } = subject;
  const fileSizes = [...SIZE_STEPS, undefined].map((below) => ({ below, files: 0 }));
  for (const file of files) {
    const step = fileSizes.find(({ below = Infinity }) => file.bytes < below);
    if (step) step.files++;
  }
  const { name, location, format, layout } = table;
  const partitions = (table.partitionSpec ?? layout.partitionBy).length > 0 ? subject.partitions.length : 0;
  const heatMap = heatMapOf(subject);
  return { name, location, format, layout, files: files.length, bytes, rows, partitions, fileSizes, heatMap };
}
