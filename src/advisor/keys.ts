import { originOf } from '../physical/lineage.js';
import { clusterKey } from '../physical/partitioning.js';
import { isShuffled, type Join, nodesOf, type Physical, SIDES } from '../physical/plan.js';
import type { Expr } from '../plan/expression.js';
import { isNested } from '../values/types.js';
import type { Subject, Subjects } from './subjects.js';
import type { WorkloadQuery } from './workload.js';

/** Stored columns of one table, by which it could be bucketed. */
export interface TableKey {
  readonly subject: Subject;
  readonly columns: readonly string[];
}

/** A join, grouping or window that needs equal keys together. */
export interface KeyUse {
  readonly query: WorkloadQuery;
  readonly purpose: 'join' | 'grouping';
  /** One for each side whose keys come straight from a table. Their columns correspond. */
  readonly keys: readonly (TableKey & { readonly shuffled: boolean })[];
}

export const keyId = ({ subject, columns }: TableKey): string => JSON.stringify([subject.table.location, ...columns]);

/** The values that a grouping or window needs together. */
export function groupingKeys(node: Physical): readonly Expr[] {
  if (node.kind === 'window') return node.partitionBy;
  return node.kind === 'aggregate' && !node.groupingSets ? node.groups.map((group) => group.value) : [];
}

function keyOf(input: Physical, values: readonly Expr[], subjects: Subjects): KeyUse['keys'] {
  const origins = values.map((value) =>
    clusterKey(value) === value && !isNested(value.type) ? originOf(input, value) : undefined,
  );
  const scan = origins[0]?.scan;
  const subject = scan && subjects.of(scan.origin.source);
  const columns = origins.flatMap((origin) =>
    origin && origin.scan === scan && origin.change === 'none' ? origin.column : [],
  );
  return subject && new Set(columns).size === values.length ? [{ subject, columns, shuffled: isShuffled(input) }] : [];
}

/** All of a join's keys, in an order that does not depend on how the query was written, and then each alone. */
function keySets<T>(keys: readonly T[], nameOf: (key: T) => string): (readonly T[])[] {
  const all = keys.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  return all.length > 1 ? [all, ...all.map((key) => [key])] : all.map((key) => [key]);
}

function joinKeys(join: Join, subjects: Subjects): KeyUse['keys'][] {
  if (join.strategy !== 'SortMergeJoin' && join.strategy !== 'ShuffledHashJoin') return [];

  return keySets(
    join.keys.filter((key) => !key.nullSafe),
    (key) =>
      SIDES.map((side) => originOf(join[side], key[side])?.column)
        .sort()
        .join(),
  ).map((keys) =>
    SIDES.flatMap((side) =>
      keyOf(
        join[side],
        keys.map((key) => key[side]),
        subjects,
      ),
    ),
  );
}

/** Every key that buckets could serve in a workload. A broadcast join has no need of them. */
export function keyUses(queries: readonly WorkloadQuery[], subjects: Subjects): KeyUse[] {
  return queries.flatMap((query) =>
    query.plans
      .flatMap(nodesOf)
      .flatMap((node): KeyUse[] => {
        if (node.kind === 'join') return joinKeys(node, subjects).map((keys) => ({ query, purpose: 'join', keys }));
        if (!('input' in node)) return [];
        return keySets(groupingKeys(node), (value) => originOf(node.input, value)?.column ?? '').map((values) => ({
          query,
          purpose: 'grouping',
          keys: keyOf(node.input, values, subjects),
        }));
      })
      .filter(({ keys }) => keys.length > 0),
  );
}

/** The statements behind some uses, each once. */
export function statementsOf(uses: readonly { readonly query: WorkloadQuery }[]): number[] {
  return [...new Set(uses.flatMap(({ query }) => query.statements))].sort((a, b) => a - b);
}
