import type { Expr } from '../plan/expression.js';
import { attributesOf, hasSubquery } from '../plan/expression-tree.js';
import { substitute } from '../plan/plan-building.js';
import type { Settings } from '../settings/settings.js';
import { valuesInBounds } from './distinct-values.js';
import type { JoinKey } from './join-keys.js';
import { canReplicate } from './join-selection.js';
import { type Origin, originOf, originsOf, scansOf } from './lineage.js';
import {
  childrenOf,
  expressionsIn,
  type FileScan,
  isFiltered,
  type Join,
  type KeyFilter,
  otherSide,
  type Physical,
  SIDES,
  type Side,
} from './plan.js';

/** The keys that one side of a join turns out to hold, which tell a scan on the other side what to skip. */
export interface RuntimeFilter extends KeyFilter {
  readonly scan: FileScan;
  readonly from: Side;
}

/** A side with more keys than this for each bucket all but surely has one in every bucket. */
export const KEYS_PER_BUCKET = 20;

/** The operators beneath any exchange or broadcast on top. */
export function beneathMovement(plan: Physical): Physical {
  return plan.kind === 'exchange' || plan.kind === 'broadcast' ? plan.input : plan;
}

/** Whether a plan only filters and projects one input, so that running it again is safe and cheap. */
export function isRowWise(plan: Physical): boolean {
  if (expressionsIn(plan).some(hasSubquery)) return false;
  return plan.kind === 'filter' || plan.kind === 'project' ? isRowWise(plan.input) : childrenOf(plan).length === 0;
}

/** Dropping rows early must change nothing but rows with that key. A limit or a window would give other rows different results. */
function mayDropRows({ path, change }: Origin): boolean {
  const passes = (node: Physical): boolean =>
    node.kind === 'aggregate'
      ? !node.groupingSets
      : node.kind !== 'limit' && node.kind !== 'window' && node.kind !== 'shared';
  return change !== 'cast' && path.every(passes);
}

/** Filters for a key such as `date_add(day, 1)`. Beneath an outer join a dropped row comes back as NULLs, which `coalesce` could match. */
function computedKeyFilters(plan: Physical, key: JoinKey, from: Side): RuntimeFilter[] {
  const value = key[otherSide(from)];
  const [used, ...others] = attributesOf(value);
  const isPlain = originsOf(plan, value).some(({ change }) => change !== 'cast');
  if (!used || key.nullSafe || isPlain || others.some(({ id }) => id !== used.id)) return [];
  return originsOf(plan, used).flatMap((origin): RuntimeFilter[] => {
    const { scan, column, change, path } = origin;
    const stored = scan.output.find(({ name }) => name === column);
    const isSafe =
      change === 'none' &&
      mayDropRows(origin) &&
      path.every((node) => node.kind !== 'join' || node.origin.type === 'inner');
    if (!stored || !isSafe || !scan.origin.source.layout.partitionBy.includes(column)) return [];
    const computed = substitute(value, new Map([[used.id, stored]]));
    return [{ scan, prunes: 'partitions', columns: [column], computed, from, keys: [key[from]] }];
  });
}

/** Whether a value looks like the key of a whole table of many rows: its bounds have room for each row's, and little more. */
function isKeyOf(table: Physical, value: Expr, manyRows: number): boolean {
  const { rows } = table.estimate;
  const origin = rows > manyRows && isRowWise(table) ? originOf(table, value) : undefined;
  const span = (origin && valuesInBounds(origin.scan, origin.column)) ?? 0;
  return span >= rows && span <= 2 * rows;
}

function filtersFrom(join: Join, from: Side): RuntimeFilter[] {
  const source = beneathMovement(join[from]);
  const target = otherSide(from);
  const isBroadcast = join[from].kind === 'broadcast';
  const dropsUnmatched = join.origin.type === 'semi' || canReplicate(join.origin.type, target);
  if (!dropsUnmatched || join.origin.nullAware || !(isBroadcast || isRowWise(source))) return [];
  const isNarrowed = isFiltered(source) || scansOf(source).some((scan) => scan.filters.length > 0);

  const isWorthIt = ({ scan }: Origin): boolean =>
    scan.listed.length > 1 && (isBroadcast || source.estimate.rows <= scan.estimate.rows);
  const traced = join.keys.flatMap((key) =>
    (key.nullSafe ? [] : originsOf(join[target], key[target]))
      .filter((origin) => isWorthIt(origin) && mayDropRows(origin))
      .map((origin) => ({ ...origin, key: key[from] })),
  );
  const computed = isBroadcast ? join.keys.flatMap((key) => computedKeyFilters(join[target], key, from)) : [];
  const plain = traced.flatMap(({ scan, column, key }): RuntimeFilter[] => {
    const { partitionBy, bucketing } = scan.origin.source.layout;
    if (partitionBy.includes(column)) {
      return isBroadcast || isNarrowed ? [{ scan, prunes: 'partitions', columns: [column], from, keys: [key] }] : [];
    }
    if (!scan.bucketed || bucketing?.columns[0] !== column) return [];
    const keys = bucketing.columns.flatMap(
      (name) => traced.find((other) => other.scan === scan && other.column === name)?.key ?? [],
    );
    // A few keys may repeat over many rows, so a side that is in hand or tiny beside the table is asked, unless it gives a whole table's key.
    const enoughKeys = bucketing.count * KEYS_PER_BUCKET;
    const isCheap = isBroadcast || source.estimate.rows <= Math.max(enoughKeys, scan.estimate.rows / 100);
    const mayMissBuckets = isCheap && (isNarrowed || !isKeyOf(source, key, enoughKeys));
    return mayMissBuckets && keys.length === bucketing.columns.length
      ? [{ scan, prunes: 'buckets', columns: bucketing.columns, from, keys }]
      : [];
  });
  return [...plain, ...computed];
}

export function runtimeFilters(join: Join, settings: Settings): RuntimeFilter[] {
  if (!settings.value('spark.sql.optimizer.dynamicPartitionPruning.enabled')) return [];
  const sides = SIDES.filter((side) => join[otherSide(side)].kind !== 'broadcast');
  return sides.flatMap((side) => filtersFrom(join, side));
}
