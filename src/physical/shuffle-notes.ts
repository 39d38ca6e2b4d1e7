import type { Expr } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import type { JoinType, LogicalPlan } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { Settings } from '../settings/settings.js';
import { findField, isFloating, typeName } from '../values/types.js';
import { expressionText } from './expression-text.js';
import { icebergReason, type JoinedScan } from './iceberg-reasons.js';
import { nameOf, type Origin, originOf, scansOf } from './lineage.js';
import { bareKey, fieldsOf, fieldsOn, hashOf, isBuckets, isStored, keyPositions } from './partitioning.js';
import { type FileScan, type Join, otherSide, type Physical, type Side } from './plan.js';
import {
  computedKeys,
  EARLIER_STEP,
  FLOATING_KEYS,
  type JoinedTable,
  layoutReason,
  NO_TABLE,
  NULL_SAFE_KEYS,
  REPARTITION,
  type Reason,
  typeReason,
} from './shuffle-reasons.js';

function storedType({ scan, column }: Origin): string {
  const field = findField(scan.origin.source.schema, column);
  return field ? typeName(field.type).toUpperCase() : '';
}

export const joinName = (type: JoinType): string => `${type === 'inner' || type === 'anti' ? 'an' : 'a'} ${type} join`;

function operatorName(plan: Physical): string {
  if (plan.kind === 'join') return joinName(plan.origin.type);
  return plan.kind === 'exchange' ? 'an earlier shuffle' : `the ${plan.kind} beneath it`;
}

/** One side of a join, seen through the table that its keys come from. */
interface Traced extends JoinedTable {
  readonly plan: Physical;
  /** The logical plan, which still shows a repartition that the join's own exchange replaced. */
  readonly written: LogicalPlan;

  readonly keys: readonly Expr[];
  readonly origins: readonly (Origin | undefined)[];
  readonly scan: FileScan | undefined;
}

const storedBuckets = ({ partitioning }: Physical) => fieldsOf(partitioning).filter(isBuckets).find(isStored);

function trace(join: Join, side: Side): Traced {
  const child = join[side];
  const plan = child.kind === 'exchange' ? child.input : child;
  const buckets = storedBuckets(plan);
  const keys = join.keys.map((key) => key[side]);
  const origins = keys.map((key) => originOf(plan, key));
  const scans = keys.flatMap(attributesOf).flatMap((attribute) => originOf(plan, attribute)?.scan ?? []);
  const scan = scans.find(({ origin }) => origin.source.layout.bucketing) ?? scans[0];
  return {
    plan,
    written: join.origin[side],
    offer: buckets && { keys: buckets.keys.length, count: buckets.count },
    keys,
    origins,
    scan,
    bucketing: scan?.origin.source.layout.bucketing,
    name: scan?.origin.source.name ?? nameOf(plan),
  };
}

function isRepartitioned(plan: LogicalPlan): boolean {
  return plan.kind === 'repartition'
    ? plan.shuffle || plan.count === 1
    : 'input' in plan && isRepartitioned(plan.input);
}

/** Reasons that no layout of this side could overcome. */
function keyReason(join: Join, side: Traced, other: Traced): Reason | undefined {
  for (const [at, origin] of side.origins.entries()) {
    const twin = other.origins[at];
    if (!origin || !twin || origin.change === 'none') continue;
    const own = { ...side, column: origin.column, type: storedType(origin) };
    // A key that was cast down might not fit the other side's type.
    const wider = own.type === 'BIGINT' && origin.change === 'integer cast' ? own.type : undefined;
    const reason = typeReason(own, { ...other, column: twin.column, type: storedType(twin) }, wider);
    if (reason) return reason;
  }
  if (join.keys.every((key) => key.nullSafe)) return NULL_SAFE_KEYS;
  if (side.keys.every((key) => isFloating(key.type))) return FLOATING_KEYS;
  const isComputed = side.scan && side.origins.every((origin) => origin?.change !== 'none');
  return isComputed ? computedKeys(side.keys.map(expressionText)) : undefined;
}

function stepThatLosesBuckets({ written, offer }: Traced, key: Origin | undefined): string | undefined {
  if (isRepartitioned(written)) return REPARTITION;
  if (offer) return undefined;
  // A projection only drops the key that an operator beneath it left the rows partitioned by.
  const steps = key?.path.filter(({ kind }) => kind !== 'project' && kind !== 'filter') ?? [];
  const step = steps.findLast((each) => !storedBuckets(each)) ?? steps[0];
  return step ? operatorName(step) : EARLIER_STEP;
}

function tableReason(side: Traced, other: JoinedTable, columns: readonly string[], settings: Settings): Reason {
  const { scan } = side;
  if (!scan) return NO_TABLE;
  const stored = side.origins.map((origin) => (origin?.scan === scan && origin.change === 'none' ? origin : undefined));
  const table = {
    ...side,
    format: scan.origin.source.format,
    columns,
    keys: stored.map((origin) => origin?.column),
    isBroken: !scan.bucketed,
    lostIn: stepThatLosesBuckets(side, stored.find(Boolean)),
  };
  const onCounts = settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled')
    ? ''
    : 'Counts with a common divisor line up after SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true.';
  return layoutReason(table, other, settings, onCounts);
}

function joinedScan({ name, scan, keys, origins }: Traced): JoinedScan {
  const columns = origins.map((origin) => (origin?.scan === scan ? origin?.column : undefined));
  const rehashed = keys.flatMap((key, at) => (bareKey(key, 'iceberg').kind === 'cast' && columns[at]) || []);
  return { name, scan, columns, rehashed };
}

/** Where only the other side has folders on a join key, the same folders would spare the shuffle too. */
function folderFix(side: Traced, other: Traced, settings: Settings): string {
  const folders = fieldsOn(other.plan.partitioning, other.keys).find((field) => !isBuckets(field));
  const origin = folders && side.origins[keyPositions(folders, other.keys)[0]?.[0] ?? -1];
  if (!origin || origin.change === 'cast' || settings.value('spark.sql.requireAllClusterKeysForCoPartition')) return '';
  if (origin.scan.origin.source.layout.partitionBy.includes(origin.column)) return '';
  return `Or partition ${side.name} by ${origin.column}, like ${other.name}, to join folder by folder.`;
}

/** Says why one side of a join goes through an exchange, and what would spare it. */
export function shuffleNote(join: Join, shuffled: Side, settings: Settings): Note {
  const [side, other] = [trace(join, shuffled), trace(join, otherSide(shuffled))];
  const keys = hashOf(join[shuffled].partitioning)?.keys.flat() ?? side.keys;
  const columns = keys.map((key) => originOf(side.plan, key)?.column ?? expressionText(key));
  const kept = join[otherSide(shuffled)].kind === 'exchange' ? { ...other, offer: undefined } : other;
  const lostIn = stepThatLosesBuckets(side, side.origins.find(Boolean));
  const [code, because, fix] =
    icebergReason(joinedScan(side), joinedScan(other), lostIn, settings) ??
    keyReason(join, side, other) ??
    tableReason(side, kept, columns, settings);
  return {
    code,
    cause: `${scansOf(side.plan).length > 0 ? side.name : `The join's ${shuffled} side`} is shuffled because ${because}.`,
    fix: [fix, folderFix(side, other, settings)].join(' ').trimEnd(),
    table: side.scan?.origin.source.name,
    columns,
  };
}
