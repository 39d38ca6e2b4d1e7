// Orders the broadcast joins of a stage that runs in tasks. In a lone statement DuckDB does that itself.
import { canFail } from '../../functions/index.js';
import { attributesOf, hasSubquery } from '../../plan/expression-tree.js';
import { idsOf, isPassThrough, passThrough } from '../../plan/plan-building.js';
import { distinctValues } from '../distinct-values.js';
import {
  type Broadcast,
  type Join,
  mapChildren,
  nodesOf,
  otherSide,
  type Physical,
  SIDES,
  type Side,
} from '../plan.js';
import type { Facts } from '../planner.js';
import type { Split } from './graph.js';
import { isShuffleJoin, type Region } from './region.js';

/** A lookup that keeps more of its rows than this is as likely to gain from the joins beneath it as they are from it. */
const MAX_MOVED_SHARE = 1 / 2;

export const ordersLookups = (split: Split, { settings }: Facts): boolean =>
  split.kind === 'partitions' && settings.value('spark.sql.adaptive.enabled');

/** A broadcast join that drops the rows with no match, and may be given rows that it would not have met. */
interface Lookup {
  readonly join: Join;
  readonly streamed: Side;
  readonly table: Broadcast;
}

function lookupOf(join: Physical): Lookup | undefined {
  if (join.kind !== 'join' || join.strategy !== 'BroadcastHashJoin' || !join.build || join.hinted) return undefined;
  const { type, condition } = join.origin;
  const table = join[join.build];
  const isMovable =
    (type === 'inner' || type === 'semi') && condition && !hasSubquery(condition) && !canFail(condition);
  return isMovable && table.kind === 'broadcast' ? { join, streamed: otherSide(join.build), table } : undefined;
}

const addedBy = ({ join, table }: Lookup) => (join.origin.type === 'inner' ? table.output : []);

function hasColumns({ output }: Physical, { join, table }: Lookup): boolean {
  const ids = idsOf([...output, ...table.output]);
  return !join.origin.condition || attributesOf(join.origin.condition).every(({ id }) => ids.has(id));
}

function lookingUp(rows: Physical, lookup: Lookup): Join {
  const { partitioning, estimate, output } = rows;
  return { ...lookup.join, [lookup.streamed]: rows, output: [...output, ...addedBy(lookup)], partitioning, estimate };
}

/** The side of a join that has a lookup's columns, unless the join pads it with NULLs or it is not the stage's to cut into tasks. */
function sideFor(join: Join, lookup: Lookup): Side | undefined {
  const { type } = join.origin;
  if (!isShuffleJoin(join) && join.strategy !== 'BroadcastHashJoin') return undefined;
  const isKept = (side: Side): boolean =>
    type === 'inner' || type === side || (side === 'left' && (type === 'semi' || type === 'anti'));
  return SIDES.find((side) => isKept(side) && join[side].kind !== 'broadcast' && hasColumns(join[side], lookup));
}

/** Gives a join's new side, which has the lookup's columns too, or nothing to leave the lookup above that join. */
type Place = (join: Join) => readonly [Side, Physical] | undefined;

/** Finds the topmost join beneath any filters and projections, and has `place` put a lookup into it. */
function moveInto(plan: Physical, lookup: Lookup, place: Place): Physical | undefined {
  const output = [...plan.output, ...addedBy(lookup)];
  if (plan.kind === 'join') {
    const placed = place(plan);
    return placed && { ...plan, [placed[0]]: placed[1], output };
  }
  if (plan.kind !== 'filter' && plan.kind !== 'project') return undefined;
  const kept = plan.kind === 'project' ? plan.items.filter(isPassThrough).map((item) => item.attribute) : plan.output;
  const input = hasColumns({ ...plan, output: kept }, lookup) && moveInto(plan.input, lookup, place);
  if (!input) return undefined;
  if (plan.kind === 'filter') return { ...plan, input, output };
  return { ...plan, input, output, items: [...plan.items, ...addedBy(lookup).map(passThrough)] };
}

/** Moves each lookup of a region, lowest first. The columns above it stay as they were. */
function moveLookups(plan: Physical, placeOf: (lookup: Lookup) => Place | undefined): Physical {
  if (plan.kind === 'broadcast' || plan.kind === 'exchange') return plan;
  const rebuilt = mapChildren(plan, (child) => moveLookups(child, placeOf));
  const lookup = lookupOf(rebuilt);
  const place = lookup && placeOf(lookup);
  const input = place && moveInto(lookup.join[lookup.streamed], lookup, place);
  const { output, partitioning, estimate } = plan;
  return input ? { kind: 'project', input, items: output.map(passThrough), output, partitioning, estimate } : rebuilt;
}

const unstored = (side: Physical): Physical => (side.kind === 'materialized' && side.filtered) || side;

/** The rows that a broadcast side has, or had before its filter. */
const tableRows = ({ input }: Broadcast): number =>
  Math.max(...nodesOf(unstored(input)).map(({ estimate }) => estimate.rows));

/** Whether a lookup's table has room for a different key in every row, so that the join is not expected to multiply rows. */
function looksUnique({ join, streamed, table }: Lookup): boolean {
  const distinct = join.keys.map((key) => distinctValues(unstored(table.input), key[otherSide(streamed)]) ?? 0);
  return join.origin.type === 'semi' || distinct.some((values) => values >= tableRows(table));
}

/**
 * Joins a broadcast side to the larger one whose columns it looks up, as a region is joined to its nations and those to their
 * suppliers. That is done once, in one statement, and leaves the tasks one lookup with the filters of all.
 */
export function nestLookups(root: Physical): Physical {
  return moveLookups(root, (lookup) => {
    const place: Place = (join) => {
      const { table, streamed = 'left' } = lookupOf(join) ?? {};
      if (table && join.origin.type === 'inner' && hasColumns(table, lookup)) {
        if (tableRows(lookup.table) > tableRows(table) || !looksUnique(lookup)) return undefined;
        const input = lookingUp(table.input, lookup);
        return [otherSide(streamed), { ...table, input, output: input.output }];
      }
      const side = sideFor(join, lookup);
      const moved = side && moveInto(join[side], lookup, place);
      return moved && [side, moved];
    };
    return place;
  });
}

/** The share of its rows that a lookup is expected to keep: the rows of its table, against the keys that there are. */
function keptShare(lookup: Lookup | undefined): number {
  if (!lookup) return 1;
  const { join, streamed, table } = lookup;
  const keys = Math.max(0, ...join.keys.map((key) => distinctValues(join[streamed], key[streamed]) ?? 0));
  return keys > 0 ? Math.min(1, table.input.estimate.rows / keys) : 1;
}

/** The rows that a plan is expected to give once its lookups have dropped theirs. Keys of several columns are taken to match once. */
export function expectedRows(plan: Physical): number {
  if (plan.kind === 'filter' || plan.kind === 'project')
    return (expectedRows(plan.input) * plan.estimate.rows) / (plan.input.estimate.rows || 1);
  if (plan.kind !== 'join') return plan.estimate.rows;
  const lookup = lookupOf(plan);
  if (lookup) return expectedRows(plan[lookup.streamed]) * keptShare(lookup);
  const { type } = plan.origin;
  if (type !== 'inner' && type !== 'full') return expectedRows(type === 'right' ? plan.right : plan.left);
  const pick = type === 'inner' && plan.keys.length > 1 ? Math.min : Math.max;
  return pick(expectedRows(plan.left), expectedRows(plan.right));
}

/** The share of a region's rows that its lookups are expected to keep, which the estimate of a join leaves out. */
export const keptByLookups = ({ operators }: Region): number =>
  operators.reduce((share, plan) => share * keptShare(lookupOf(plan)), 1);

/** Once the broadcast sides are measured, has the lookups that drop the most rows come first, before any merge. */
export function sinkLookups(root: Physical): Physical {
  return moveLookups(root, (lookup) => {
    const share = keptShare(lookup);
    const place: Place = (join) => {
      const side = keptShare(lookupOf(join)) > share ? sideFor(join, lookup) : undefined;
      return side && [side, moveInto(join[side], lookup, place) ?? lookingUp(join[side], lookup)];
    };
    return share <= MAX_MOVED_SHARE ? place : undefined;
  });
}
