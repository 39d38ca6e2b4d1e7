import { sumOf } from '../../collections/lists.js';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { toScalar } from '../../duckdb/scalars.js';
import type { Scalar } from '../../values/scalars.js';
import { groupsBy, partitionKey } from '../partition-groups.js';
import { packInOrder } from './compaction.js';
import { filesNeeded, type Limits, type Piece, type Rewriter, total } from './piece.js';
import { BATCH, rowsOf, type Workshop } from './reading.js';

function evenly(whole: Piece, count: number): Piece[] {
  const share = (amount: number, index: number): number =>
    Math.floor((amount * (index + 1)) / count) - Math.floor((amount * index) / count);
  return Array.from({ length: count }, (_, index) => ({
    ...whole,
    bytes: share(whole.bytes, index),
    rows: share(whole.rows, index),
  }));
}

async function rowsByPartition(
  pieces: readonly Piece[],
  workshop: Workshop,
): Promise<{ partition: Scalar[]; rows: number }[]> {
  const { schema, layout, signal } = workshop.options;
  if (layout.partitionBy.length === 0) return [{ partition: [], rows: total(pieces, 'rows') }];
  const keys = layout.partitionBy.map((name) => `f${schema.findIndex((field) => field.name === name)}`).join(', ');
  const batches = await mapConcurrently(packInOrder(pieces, BATCH), { concurrency: 1, signal }, (batch) =>
    rowsOf(batch, workshop).use((sql) =>
      workshop.environment.database.query(`SELECT count(*), ${keys} FROM (${sql}) GROUP BY ${keys}`, { signal }),
    ),
  );
  const counts = batches.flat().map(([rows, ...values]) => ({ partition: values.map(toScalar), rows: Number(rows) }));
  return groupsBy(counts, ({ partition }) => partitionKey(partition)).map((group) => ({
    partition: group[0].partition,
    rows: sumOf(group, ({ rows }) => rows),
  }));
}

/** The rewriter of a dry run. It writes nothing, and takes rows to keep their size and to fill buckets evenly. */
export function estimator(workshop: Workshop, limits: Limits): Rewriter {
  return {
    rewrite: async (rewrites) =>
      rewrites.map(({ inputs, outputs }) => {
        const [bytes, rows] = [total(inputs, 'bytes'), total(inputs, 'rows')];
        return evenly(
          { ...inputs[0], bytes, rows, deletedRows: 0, sorted: true, file: undefined },
          Math.min(outputs, rows),
        );
      }),

    async spread(pieces) {
      const { bucketing } = workshop.options.layout;
      const bytesPerRow = total(pieces, 'bytes') / total(pieces, 'rows');
      return (await rowsByPartition(pieces, workshop)).flatMap(({ partition, rows }) => {
        const whole = { folder: undefined, partition, rows, bytes: Math.round(rows * bytesPerRow), sorted: true };
        return evenly(whole, Math.min(rows, bucketing?.count ?? 1)).flatMap((piece, bucket) =>
          evenly({ ...piece, bucket: bucketing && bucket }, filesNeeded([piece], limits)),
        );
      });
    },
  };
}
