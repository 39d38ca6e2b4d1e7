import { sumOf } from '../../collections/lists.js';
import { rowWidth } from '../../physical/estimate.js';
import { originOf } from '../../physical/lineage.js';
import { childrenOf, type FileScan, isShuffled, type Join, nodesOf, type Physical } from '../../physical/plan.js';
import type { Expr } from '../../plan/expression.js';
import type { Layout } from '../../plan/layout.js';
import { groupingKeys } from '../keys.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { Cost } from '../types.js';
import { rowsOf } from './rows.js';

/**
 * Nanoseconds on one core, fitted to the `advise` benchmark. Another machine scales them all much alike, which leaves
 * the payback, a ratio of two times, about the same.
 */
const NANOSECONDS = {
  openFile: 300_000,
  writeFile: 3_000_000,
  readByte: 0.35,
  writeByte: 13.5,
  clusterByte: 18,
  /** For each input row: with a hash table that fits the cache, and what is added when none of it does. */
  join: { cached: 28, missed: 80 },
  grouping: { cached: 18, missed: 120 },
};

/** Between these numbers of entries, a hash table goes from all in the cache to none. */
const CACHED_ENTRIES = 200_000;
const UNCACHED_ENTRIES = 15_000_000;
/** Misses cost little at first, while the outer caches still catch them. */
const MISS_CURVE = 1.5;

function hashing(rows: number, entries: number, { cached, missed }: { cached: number; missed: number }): number {
  const growth = Math.log(entries / CACHED_ENTRIES) / Math.log(UNCACHED_ENTRIES / CACHED_ENTRIES);
  return rows * (cached + missed * Math.min(1, Math.max(0, growth)) ** MISS_CURVE);
}

/** Into how many hash tables an operator's work is split. That takes buckets on every input. */
function bucketsUnder(node: Physical): number {
  const counts = childrenOf(node).map(({ partitioning }) =>
    partitioning.kind === 'hash' && partitioning.stored ? partitioning.count : 1,
  );
  return Math.min(...counts);
}

/** A key that is computed counts as one value, so that it sways no choice. */
function groupsIn(input: Physical, keys: readonly Expr[], study: Study): number {
  const { subjects, columns } = study;
  const counts = keys.map((key) => {
    const origin = originOf(input, key);
    const subject = origin && subjects.of(origin.scan.origin.source);
    return subject ? columns.of(subject, origin.column).distinct : 1;
  });
  return Math.min(
    rowsOf(input, study),
    counts.reduce((product, count) => product * count, 1),
  );
}

/** The planner's share of a file's bytes for the columns read. */
function bytesRead({ files, output, origin }: FileScan): number {
  return (sumOf(files, (file) => file.bytes) * rowWidth(output)) / rowWidth(origin.source.schema);
}

function joinNanoseconds(join: Join, study: Study): number {
  const [left, right] = [rowsOf(join.left, study), rowsOf(join.right, study)];
  return hashing(left + right, Math.min(left, right) / bucketsUnder(join), NANOSECONDS.join);
}

function nanosecondsOf(node: Physical, study: Study): number {
  if (node.kind === 'scan')
    return node.files.length * NANOSECONDS.openFile + node.estimate.rows * rowWidth(node.output) * NANOSECONDS.readByte;
  if (node.kind === 'join') return joinNanoseconds(node, study);
  if (node.kind !== 'aggregate' && node.kind !== 'window') return 0;
  const entries = groupsIn(node.input, groupingKeys(node), study) / bucketsUnder(node);
  return hashing(rowsOf(node.input, study), entries, NANOSECONDS.grouping);
}

const seconds = (nanoseconds: number, { sandbox }: Study): number =>
  nanoseconds / 1e9 / sandbox.environment.database.threads;

export function costOf(plans: readonly Physical[], study: Study): Cost {
  const nodes = plans.flatMap((plan) => nodesOf(plan));
  return {
    exchanges: nodes.filter(isShuffled).length,
    bytesRead: Math.round(sumOf(nodes, (node) => (node.kind === 'scan' ? bytesRead(node) : 0))),
    seconds: seconds(
      sumOf(nodes, (node) => nanosecondsOf(node, study)),
      study,
    ),
  };
}

export function rewriteSeconds(
  { table, rows, files }: Subject,
  layout: Layout,
  newFiles: number,
  study: Study,
): number {
  const perByte = layout.clusterBy.length > 0 ? NANOSECONDS.clusterByte : NANOSECONDS.writeByte;
  const forFiles = files.length * NANOSECONDS.openFile + newFiles * NANOSECONDS.writeFile;
  return seconds(rows * rowWidth(table.schema) * perByte + forFiles, study);
}
