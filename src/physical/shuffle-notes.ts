import type { Expr } from '../plan/expression.js';
import { attributesOf } from '../plan/expression-tree.js';
import type { Bucketing } from '../plan/layout.js';
import type { JoinType, LogicalPlan } from '../plan/logical.js';
import type { Note, NoteCode } from '../plan/notes.js';
import { findField, isFloating, sameName, typeName } from '../plan/types.js';
import type { Settings } from '../settings/settings.js';
import { expressionText } from './expression-text.js';
import { nameOf, type Origin, originOf, scansOf } from './lineage.js';
import { type FileScan, type Join, otherSide, type Physical, type Side } from './plan.js';

const list = (names: readonly string[]): string => (names.length === 1 ? names.join() : `(${names.join(', ')})`);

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
interface Traced {
  readonly plan: Physical;
  /** The logical plan, which still shows a repartition that the join's own exchange replaced. */
  readonly written: LogicalPlan;
  readonly isShuffled: boolean;
  readonly keys: readonly Expr[];
  readonly origins: readonly (Origin | undefined)[];
  readonly scan: FileScan | undefined;
  readonly bucketing: Bucketing | undefined;
  readonly name: string;
}

function trace(join: Join, side: Side): Traced {
  const child = join[side];
  const plan = child.kind === 'exchange' ? child.input : child;
  const keys = join.keys.map((key) => key[side]);
  const origins = keys.map((key) => originOf(plan, key));
  const scans = keys.flatMap(attributesOf).flatMap((attribute) => originOf(plan, attribute)?.scan ?? []);
  const scan = scans.find(({ origin }) => origin.source.layout.bucketing) ?? scans[0];
  return {
    plan,
    written: join.origin[side],
    isShuffled: child.kind === 'exchange',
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

type Reason = readonly [code: NoteCode, because: string, fix: string];

/** Reasons that no layout of this side could overcome. */
function keyReason(join: Join, side: Traced, other: Traced): Reason | undefined {
  for (const [at, origin] of side.origins.entries()) {
    const twin = other.origins[at];
    if (
      origin &&
      twin &&
      origin.change !== 'none' &&
      storedType(origin) !== storedType(twin) &&
      (side.bucketing || other.bucketing)
    ) {
      // A key that was cast down might not fit the other side's type.
      const sharedType =
        storedType(origin) === 'BIGINT' && origin.change === 'integer cast' ? 'BIGINT' : storedType(twin);
      return [
        'BUCKET_KEY_TYPE_MISMATCH',
        `its key ${origin.column} is ${storedType(origin)} while ${other.name}.${twin.column} is ${storedType(twin)}, and the two hash differently`,
        `Store both as ${sharedType}${side.bucketing ? '' : `, and bucket ${side.name} like ${other.name},`} to join bucket by bucket.`,
      ];
    }
  }
  if (join.keys.every((key) => key.nullSafe)) {
    return [
      'JOIN_KEY_IS_EXPRESSION',
      'a null-safe comparison (<=>, INTERSECT or EXCEPT) cannot use buckets',
      'If NULL keys need not match, join with =. A SEMI JOIN can replace INTERSECT, and an ANTI JOIN can replace EXCEPT.',
    ];
  }
  if (side.keys.every((key) => isFloating(key.type))) {
    return [
      'JOIN_KEY_IS_EXPRESSION',
      'a floating-point key cannot use buckets',
      'Store the key as an integer, a DECIMAL or a string.',
    ];
  }
  if (side.scan && side.origins.every((origin) => origin?.change !== 'none')) {
    return [
      'JOIN_KEY_IS_EXPRESSION',
      `it is joined on ${list(side.keys.map(expressionText))}, which is computed rather than stored`,
      'Store that value as a column and bucket by it, or join on the stored column.',
    ];
  }
  return undefined;
}

function layoutReason(side: Traced, other: Traced, columns: readonly string[], settings: Settings): Reason {
  const { scan, bucketing, name } = side;
  const kept =
    !other.isShuffled && other.plan.partitioning.kind === 'hash' && other.plan.partitioning.stored
      ? other.plan.partitioning
      : undefined;
  const rebucket = `Bucket ${name} by ${list(columns)}${kept ? ` into ${kept.count} buckets, like ${other.name}` : ', and the other side alike'}.`;
  if (!scan) {
    return [
      'NOT_BUCKETED',
      'its keys do not come straight from a table',
      'Broadcast it if it is small, or save it as a bucketed table if it is joined often.',
    ];
  }
  if (scan.origin.source.format === 'delta') {
    return [
      'NOT_BUCKETED',
      'a Delta table has no buckets',
      'Broadcast the smaller side, or keep a bucketed Parquet copy for this join.',
    ];
  }
  if (!bucketing) return ['NOT_BUCKETED', 'it is not bucketed', rebucket];
  if (!settings.value('spark.sql.sources.bucketing.enabled')) {
    return ['BUCKETING_DISABLED', 'bucketing is turned off', 'SET spark.sql.sources.bucketing.enabled=true.'];
  }
  if (!scan.bucketed)
    return ['BUCKETING_BROKEN', 'its files do not follow its bucketing', `Rewrite it: OPTIMIZE ${name} FULL.`];

  const origins = side.origins.flatMap((origin) => (origin?.scan === scan && origin.change === 'none' ? [origin] : []));
  const missing = bucketing.columns.filter((column) => !origins.some((origin) => sameName(origin.column, column)));
  const bucketedBy = `it is bucketed by ${list(bucketing.columns)}`;
  if (missing.length === bucketing.columns.length)
    return ['BUCKETED_ON_OTHER_COLUMNS', `${bucketedBy} but joined on ${list(columns)}`, rebucket];
  if (missing.length > 0) {
    return [
      'JOIN_ON_SOME_BUCKET_COLUMNS',
      `${bucketedBy} and the join leaves out ${list(missing)}`,
      `Join on ${list(missing)} too. Or: ${rebucket}`,
    ];
  }
  if (isRepartitioned(side.written))
    return ['LAYOUT_LOST', `${bucketedBy}, but that is lost in a repartition`, 'Remove the repartition.'];
  const offered = side.plan.partitioning;
  if (offered.kind !== 'hash' || !offered.stored) {
    // A projection only drops the key that an operator beneath it left the rows partitioned by.
    const steps = origins[0]?.path.filter(({ kind }) => kind !== 'project' && kind !== 'filter') ?? [];
    const lostAt =
      steps.findLast(({ partitioning }) => partitioning.kind !== 'hash' || !partitioning.stored) ?? steps[0];
    return [
      'LAYOUT_LOST',
      `${bucketedBy}, but that is lost in ${lostAt ? operatorName(lostAt) : 'an earlier step'}`,
      'Join on the bucket key first, before other joins and groupings.',
    ];
  }
  if (side.keys.length > bucketing.columns.length && settings.value('spark.sql.requireAllClusterKeysForCoPartition')) {
    return [
      'EXTRA_JOIN_KEYS',
      `${bucketedBy} and the join has more keys`,
      'SET spark.sql.requireAllClusterKeysForCoPartition=false.',
    ];
  }
  if (kept && kept.keys.length !== offered.keys.length) {
    const theirs = other.bucketing ? list(other.bucketing.columns) : 'other keys';
    return ['BUCKETED_ON_OTHER_COLUMNS', `${bucketedBy} while ${other.name} is bucketed by ${theirs}`, rebucket];
  }
  if (kept && kept.count !== offered.count) {
    const coalesce = settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled')
      ? ''
      : ' Counts with a common divisor line up after SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true.';
    return [
      'BUCKET_COUNT_MISMATCH',
      `it has ${offered.count} buckets while ${other.name} has ${kept.count}`,
      rebucket + coalesce,
    ];
  }
  if (!other.bucketing)
    return ['LAYOUT_LOST', `${bucketedBy}, but the other side is partitioned differently`, rebucket];
  return [
    'BUCKET_KEY_ORDER_MISMATCH',
    `${bucketedBy} while ${other.name} is bucketed by ${list(other.bucketing.columns)}, which hashes differently`,
    rebucket,
  ];
}

/** Says why one side of a join goes through an exchange, and what would spare it. */
export function shuffleNote(join: Join, shuffled: Side, settings: Settings): Note {
  const [side, other] = [trace(join, shuffled), trace(join, otherSide(shuffled))];
  const { partitioning } = join[shuffled];
  const keys = partitioning.kind === 'hash' ? partitioning.keys.flat() : side.keys;
  const columns = keys.map((key) => originOf(side.plan, key)?.column ?? expressionText(key));
  const [code, because, fix] = keyReason(join, side, other) ?? layoutReason(side, other, columns, settings);
  return {
    code,
    cause: `${scansOf(side.plan).length > 0 ? side.name : `The join's ${shuffled} side`} is shuffled because ${because}.`,
    fix,
    table: side.scan?.origin.source.name,
    columns,
  };
}
