// Why a side of a join is shuffled, in the same words for our own plans and for a cluster's.

import type { Bucketing } from '../plan/layout.js';
import type { NoteCode } from '../plan/notes.js';
import type { Settings } from '../settings/settings.js';
import { tableFormat } from '../tables/formats.js';
import { sameName } from '../values/types.js';

export type Reason = readonly [code: NoteCode, because: string, fix: string];

/** The table on one side of a join. */
export interface JoinedTable {
  readonly name: string;
  readonly bucketing: Bucketing | undefined;
  /** The buckets that its rows are in as they reach the join. After an earlier join there may be fewer than it stores. */
  readonly offer: { readonly keys: number; readonly count: number } | undefined;
}

export interface ShuffledTable extends JoinedTable {
  readonly format: string | undefined;
  /** What it is shuffled by. */
  readonly columns: readonly string[];
  /** For each of the join's keys, its column in this table, if the key is that column unchanged. */
  readonly keys: readonly (string | undefined)[];
  /** Whether its files do not follow its bucketing. */
  readonly isBroken?: boolean;
  /** The step that undoes its bucketing on the way to the join. */
  readonly lostIn: string | undefined;
}

export const REPARTITION = 'a repartition';
export const EARLIER_STEP = 'an earlier step';

const list = (names: readonly string[]): string => (names.length === 1 ? names.join() : `(${names.join(', ')})`);

export const NO_TABLE: Reason = [
  'NOT_BUCKETED',
  'its keys do not come straight from a table',
  'Broadcast it if it is small, or save it as a bucketed table if it is joined often.',
];

export const NULL_SAFE_KEYS: Reason = [
  'JOIN_KEY_IS_EXPRESSION',
  'a null-safe comparison (<=>, INTERSECT or EXCEPT) cannot use buckets',
  'If NULL keys need not match, join with =. A SEMI JOIN can replace INTERSECT, and an ANTI JOIN can replace EXCEPT.',
];

export const FLOATING_KEYS: Reason = [
  'JOIN_KEY_IS_EXPRESSION',
  'a floating-point key cannot use buckets',
  'Store the key as an integer, a DECIMAL or a string.',
];

export const computedKeys = (texts: readonly string[]): Reason => [
  'JOIN_KEY_IS_EXPRESSION',
  `it is joined on ${list(texts)}, which is computed rather than stored`,
  'Store that value as a column and bucket by it, or join on the stored column.',
];

type StoredKey = Pick<JoinedTable, 'name' | 'bucketing'> & { readonly column: string; readonly type: string };

/** For a key that is cast to meet the other side's. */
export function typeReason(own: StoredKey, other: StoredKey, sharedType = other.type): Reason | undefined {
  if (own.type === other.type || !(own.bucketing || other.bucketing)) return undefined;
  return [
    'BUCKET_KEY_TYPE_MISMATCH',
    `its key ${own.column} is ${own.type} while ${other.name}.${other.column} is ${other.type}, and the two hash differently`,
    `Store both as ${sharedType}${own.bucketing ? '' : `, and bucket ${own.name} like ${other.name},`} to join bucket by bucket.`,
  ];
}

/** `onCounts` follows the fix for unequal counts, which each engine lines up by its own rule. */
export function layoutReason(side: ShuffledTable, other: JoinedTable, settings: Settings, onCounts: string): Reason {
  const { name, bucketing, columns, keys, offer, lostIn } = side;
  const kept = other.offer;
  const rebucket = `Bucket ${name} by ${list(columns)}${kept ? ` into ${kept.count} buckets, like ${other.name}` : ', and the other side alike'}.`;
  const { hasBuckets, title } = tableFormat(side.format);
  if (!hasBuckets) {
    const fix = 'Broadcast the smaller side, or keep a bucketed Parquet copy for this join.';
    return ['NOT_BUCKETED', `a ${title} table has no buckets`, fix];
  }
  if (!bucketing) return ['NOT_BUCKETED', 'it is not bucketed', rebucket];
  if (!settings.value('spark.sql.sources.bucketing.enabled'))
    return ['BUCKETING_DISABLED', 'bucketing is turned off', 'SET spark.sql.sources.bucketing.enabled=true.'];
  if (side.isBroken)
    return ['BUCKETING_BROKEN', 'its files do not follow its bucketing', `Rewrite it: OPTIMIZE ${name} FULL.`];

  const missing = bucketing.columns.filter((column) => !keys.some((key) => key && sameName(key, column)));
  const bucketedBy = `it is bucketed by ${list(bucketing.columns)}`;
  if (missing.length === bucketing.columns.length)
    return ['BUCKETED_ON_OTHER_COLUMNS', `${bucketedBy} but joined on ${list(columns)}`, rebucket];
  if (missing.length > 0) {
    const fix = `Join on ${list(missing)} too. Or: ${rebucket}`;
    return ['JOIN_ON_SOME_BUCKET_COLUMNS', `${bucketedBy} and the join leaves out ${list(missing)}`, fix];
  }
  if (lostIn) {
    const fix =
      lostIn === REPARTITION
        ? 'Remove the repartition.'
        : 'Join on the bucket key first, before other joins and groupings.';
    return ['LAYOUT_LOST', `${bucketedBy}, but that is lost in ${lostIn}`, fix];
  }
  if (needsMoreKeys(bucketing, keys.length, settings)) {
    const fix = 'SET spark.sql.requireAllClusterKeysForCoPartition=false.';
    return ['EXTRA_JOIN_KEYS', `${bucketedBy} and the join has more keys`, fix];
  }
  const theirs = `${other.name} is bucketed by ${other.bucketing ? list(other.bucketing.columns) : 'other keys'}`;
  if (kept && offer && kept.keys !== offer.keys)
    return ['BUCKETED_ON_OTHER_COLUMNS', `${bucketedBy} while ${theirs}`, rebucket];
  if (kept && offer && kept.count !== offer.count) {
    const because = `it has ${offer.count} buckets while ${other.name} has ${kept.count}`;
    return ['BUCKET_COUNT_MISMATCH', because, `${rebucket} ${onCounts}`.trimEnd()];
  }
  if (!other.bucketing)
    return ['LAYOUT_LOST', `${bucketedBy}, but the other side is partitioned differently`, rebucket];
  return ['BUCKET_KEY_ORDER_MISMATCH', `${bucketedBy} while ${theirs}, which hashes differently`, rebucket];
}

/** Whether the settings turn down these buckets for a join on so many keys. */
export function needsMoreKeys({ columns }: Bucketing, joinKeys: number, settings: Settings): boolean {
  return joinKeys > columns.length && settings.value('spark.sql.requireAllClusterKeysForCoPartition');
}
