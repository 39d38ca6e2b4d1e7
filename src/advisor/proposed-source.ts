import { sumOf } from '../collections/lists.js';
import type { Layout } from '../plan/layout.js';
import type { ColumnBounds, DataFile, Source } from '../plan/source.js';
import { filterByPartition, groupsBy, partitionKey } from '../tables/partition-groups.js';
import type { Scalar } from '../values/scalars.js';
import type { Sizes } from './sizing.js';
import type { Subject } from './subjects.js';

/** A sample of each column's values, in order. */
export type Samples = (column: string) => readonly Scalar[];

/** The rows of one file to be. */
interface Cell {
  readonly share: number;
  readonly partition: readonly Scalar[];
  readonly bucket?: number;
  readonly bounds?: Readonly<Record<string, ColumnBounds>>;
}

function partitionCells({ table, partitions, files }: Subject, { partitionBy }: Layout, samples: Samples): Cell[] {
  const [column] = partitionBy;
  if (column === undefined) return [{ share: 1, partition: [] }];
  const depths = partitionBy.map((name) => table.layout.partitionBy.indexOf(name));
  const values = depths.includes(-1)
    ? samples(column).map((value) => ({ share: 1 / samples(column).length, partition: [value] }))
    : partitions.map((group) => ({
        share: group.length / files.length,
        partition: depths.map((depth) => group[0].partition[depth] ?? null),
      }));
  return groupsBy(values, ({ partition }) => partitionKey(partition)).map((group) => ({
    share: sumOf(group, ({ share }) => share),
    partition: group[0].partition,
  }));
}

/** Cuts each cell into ranges of a column that hold equally many rows. */
function sliced(cells: readonly Cell[], column: string, slices: number, samples: Samples): Cell[] {
  const values = samples(column).filter((value) => value !== null);
  const quantile = (slice: number) => values[Math.min(values.length - 1, Math.floor((slice * values.length) / slices))];
  return cells.flatMap((cell) =>
    Array.from({ length: slices }, (_, slice) => ({
      ...cell,
      share: cell.share / slices,
      bounds: { ...cell.bounds, [column]: { min: quantile(slice), max: quantile(slice + 1) } },
    })),
  );
}

/**
 * A table as it would be under a layout, for the planner to prune and join. Its files are imaginary and cannot be read.
 * The layout is partitioned by some of the table's partition columns, or else by one other column.
 */
export function proposedSource(subject: Subject, layout: Layout, samples: Samples, { target }: Sizes): Source {
  const { table, bytes, rows } = subject;
  const { bucketing, clusterBy } = layout;
  const slices = Math.max(1, Math.round((bytes / target) ** (1 / Math.max(1, clusterBy.length))));
  const cells = clusterBy
    .reduce((whole, column) => sliced(whole, column, slices, samples), partitionCells(subject, layout, samples))
    .flatMap((cell): Cell[] =>
      bucketing
        ? Array.from({ length: bucketing.count }, (_, bucket) => ({
            ...cell,
            bucket,
            share: cell.share / bucketing.count,
          }))
        : [cell],
    );
  const files = cells.map(
    ({ share, partition, bucket, bounds }, index): DataFile => ({
      path: String(index),
      bytes: bytes * share,
      rows: Math.ceil(rows * share),
      modified: 0,
      partition,
      bucket,
      sorted: true,
      bounds: (column) => bounds?.[column],
    }),
  );
  return {
    name: table.name,
    location: table.location,
    format: table.format,
    schema: table.schema,
    layout,
    list: async (selector) => ({
      files: selector ? await filterByPartition(files, (prefixes) => selector.keep(prefixes)) : files,
      bucketed: bucketing !== undefined,
      notes: [],
    }),
    read: () => Promise.reject(new Error(`The proposed layout of ${table.name} has no files to read`)),
  };
}
