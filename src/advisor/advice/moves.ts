import { scansOf } from '../../physical/lineage.js';
import { columnTest } from '../../physical/pruning/bounds.js';
import type { Layout } from '../../plan/layout.js';
import { tableFormat } from '../../tables/formats.js';
import { ParquetTable } from '../../tables/parquet/parquet-table.js';
import { groupsBy } from '../../tables/partition-groups.js';
import { findField, isFloating, isNested } from '../../values/types.js';
import { type KeyUse, keyId, statementsOf, type TableKey } from '../keys.js';
import { bucketCountFor, bucketedLayout, MIN_BUCKETS, shreds } from '../sizing.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { WorkloadQuery } from '../workload.js';

/** A key with fewer values than this for each bucket would fill them unevenly. */
const VALUES_PER_BUCKET = 50;
const MAX_PARTITIONS = 2000;
/** How far below the size of a small file a partition may be. */
const PARTITION_SLACK = 2;

/** A column that a query compares with constants. */
export interface FilterUse {
  readonly query: WorkloadQuery;
  readonly subject: Subject;
  readonly column: string;
}

/** One thing to try: for some tables, a change to whatever layout they have been given so far. */
export type Move = ReadonlyMap<Subject, (layout: Layout) => Layout>;

export function filterUses(queries: readonly WorkloadQuery[], { subjects }: Study): FilterUse[] {
  return queries.flatMap((query) =>
    query.plans.flatMap(scansOf).flatMap(({ origin, filters }) => {
      const subject = subjects.of(origin.source);
      const tests = filters.flatMap((filter) => columnTest(filter) ?? []).filter(({ values }) => values.length > 0);
      return subject ? tests.map(({ column }) => ({ query, subject, column: column.name })) : [];
    }),
  );
}

export const isTooSmall = ({ bytes }: Subject, { settings }: Study): boolean =>
  bytes < settings.value('unshuffle.advisor.minTableSize');

/** A file or a pattern, which has no folder to lay out. */
export const isLoose = ({ table }: Subject): boolean =>
  table instanceof ParquetTable && table.snapshot.version.loose !== undefined;

export const mayChange = (subject: Subject, study: Study): boolean => !isTooSmall(subject, study) && !isLoose(subject);

const isRepeated = (uses: readonly { readonly query: WorkloadQuery }[]): boolean => statementsOf(uses).length > 1;

export function partitionsUnder(subject: Subject, { partitionBy }: Layout, { columns }: Study): number {
  const isAsItIs = partitionBy.length > 0 && partitionBy.join() === subject.table.layout.partitionBy.join();
  return isAsItIs ? subject.partitions.length : columns.distinct(subject, partitionBy);
}

/** Whether the doctor would find no fault with a layout. */
export function isSound(subject: Subject, layout: Layout, study: Study): boolean {
  return !shreds(subject.bytes, partitionsUnder(subject, layout, study) * (layout.bucketing?.count ?? 1), study.sizes);
}

/** The uses of keys that are joined to one another, directly or through others. */
function families(uses: readonly KeyUse[]): KeyUse[][] {
  const familyOf = new Map<string, KeyUse[]>();
  for (const use of uses) {
    const family = [...new Set(use.keys.map((key) => familyOf.get(keyId(key)) ?? []))].flat().concat(use);
    for (const key of family.flatMap(({ keys }) => keys)) familyOf.set(keyId(key), family);
  }
  return [...new Set(familyOf.values())];
}

const isBucketedBy = ({ subject, columns }: TableKey): boolean =>
  subject.table.layout.bucketing?.columns.join() === columns.join();

/** Counts to try: that of a table with these buckets already, one that suits the largest, and few enough for partitions. */
function sharedCounts(keys: readonly TableKey[], { sizes }: Study): number[] {
  const bySize = keys.toSorted((a, b) => b.subject.bytes - a.subject.bytes);
  const existing = bySize.find(isBucketedBy)?.subject.table.layout.bucketing?.count;
  const suited = bySize.slice(0, 1).map(({ subject }) => bucketCountFor(subject, sizes));
  return [...new Set([...(existing ? [existing] : []), ...suited, MIN_BUCKETS])];
}

function bucketMove(keys: readonly TableKey[], count: number, study: Study): Move {
  const suited = keys.filter(
    ({ subject, columns }) =>
      mayChange(subject, study) &&
      tableFormat(subject.table.format).hasBuckets &&
      study.columns.distinct(subject, columns) >= count * VALUES_PER_BUCKET,
  );
  return new Map(
    suited.map((key) => [
      key.subject,
      (layout) => {
        const { subject, columns } = key;
        if (isBucketedBy(key) && subject.table.layout.bucketing?.count === count) return subject.table.layout;
        const bucketed = bucketedLayout(layout, columns, count);
        return isSound(subject, bucketed, study) ? bucketed : { ...bucketed, partitionBy: [] };
      },
    ]),
  );
}

/** Buckets for a whole family of keys, for the two sides of each join, and for each table alone. */
export function bucketMoves(uses: readonly KeyUse[], study: Study): Move[] {
  return families(uses)
    .filter(isRepeated)
    .flatMap((family) => {
      const all = family.flatMap(({ keys }) => keys);
      const choices = [all, ...family.map(({ keys }) => keys), ...all.map((key) => [key])];
      const distinct = groupsBy(choices, (keys) => [...new Set(keys.map(keyId))].sort().join());
      return sharedCounts(all, study).flatMap((count) => distinct.map(([keys]) => bucketMove(keys, count, study)));
    });
}

/** Whether each value of a column would make a partition of a fair size. */
export function suitsPartitions(subject: Subject, column: string, { columns, sizes }: Study): boolean {
  const { distinct } = columns.of(subject, column);
  const type = findField(subject.table.schema, column)?.type;
  const isFit =
    type !== undefined &&
    !isFloating(type) &&
    !isNested(type) &&
    type.kind !== 'binary' &&
    subject.table.schema.length > 1;
  return (
    isFit && distinct > 1 && distinct <= MAX_PARTITIONS && subject.bytes / distinct >= sizes.small / PARTITION_SLACK
  );
}

/** Partitions by a column that is filtered often, or clustering by it or by the two that are filtered most. */
export function filterMoves(uses: readonly FilterUse[], study: Study): Move[] {
  const changeable = uses.filter(({ subject }) => mayChange(subject, study));
  return groupsBy(changeable, ({ subject }) => subject.table.location).flatMap((ofTable) => {
    const [{ subject }] = ofTable;
    const columns = groupsBy(ofTable, ({ column }) => column)
      .filter(isRepeated)
      .sort((a, b) => statementsOf(b).length - statementsOf(a).length)
      .map(([{ column }]) => column);
    const partitions = columns
      .filter((column) => suitsPartitions(subject, column, study))
      .map((column) => (layout: Layout): Layout => {
        if (layout.bucketing?.columns.includes(column)) return layout;
        return {
          ...layout,
          partitionBy: [column],
          sortBy: layout.sortBy.filter((name) => name !== column),
          clusterBy: [],
        };
      });
    const clusterings = [
      ...columns.map((column) => [column]),
      ...(columns.length > 1 ? [columns.slice(0, 2)] : []),
    ].map((clusterBy) => (): Layout => ({ partitionBy: [], sortBy: [], clusterBy }));
    return [...partitions, ...clusterings].map((change): Move => new Map([[subject, change]]));
  });
}

/** The same move, but leaving a table alone rather than change the partitions that an overwrite relies on. */
export function sparingPartitions(move: Move, overwritten: ReadonlySet<string>): Move {
  return new Map(
    [...move].map(([subject, change]) => [
      subject,
      (layout) => {
        const changed = change(layout);
        const repartitions = changed.partitionBy.join() !== layout.partitionBy.join();
        return repartitions && overwritten.has(subject.table.location) ? layout : changed;
      },
    ]),
  );
}
