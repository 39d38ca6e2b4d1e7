import type { Note, NoteCode } from '../../../plan/notes.js';
import { sameName } from '../../../plan/types.js';
import type { Settings } from '../../../settings/settings.js';
import type { CatalogTable } from '../catalog.js';
import type { JoinSide } from './join-sides.js';

/** A side of a join, with what the cluster's catalog says of its table. */
export interface KnownSide extends JoinSide {
  readonly table: CatalogTable | undefined;
}

type Reason = readonly [code: NoteCode, because: string, fix: string];

const list = (names: readonly string[]): string => (names.length === 1 ? names.join() : `(${names.join(', ')})`);
const nameOf = ({ scan }: JoinSide): string => scan?.name ?? 'a derived side';
const columnsOf = ({ keys }: JoinSide): string[] => keys.map(({ column, text }) => column ?? text);

function storedType({ table, keys }: KnownSide, at: number): string | undefined {
  return table?.columns.find(({ name }) => sameName(name, keys[at]?.column ?? ''))?.type.toUpperCase();
}

function keyReason(side: KnownSide, other: KnownSide): Reason | undefined {
  const at = side.keys.findIndex(({ cast }) => cast);
  const [own, theirs] = [storedType(side, at), storedType(other, at)];
  if (own && theirs && own !== theirs && (side.table?.layout.bucketing || other.table?.layout.bucketing)) {
    return [
      'BUCKET_KEY_TYPE_MISMATCH',
      `its key ${columnsOf(side)[at]} is ${own} while ${nameOf(other)}.${columnsOf(other)[at]} is ${theirs}, and the two hash differently`,
      `Store both as ${theirs} to join bucket by bucket.`,
    ];
  }
  if (side.keys.some(({ column, cast }) => column !== undefined && !cast)) return undefined;
  const texts = side.keys.map(({ text }) => text);
  if (texts.some((text) => text.startsWith('isnull('))) {
    return [
      'JOIN_KEY_IS_EXPRESSION',
      'a null-safe comparison (<=>) cannot use buckets',
      'Join with = if NULL keys need not match.',
    ];
  }
  if (texts.some((text) => text.startsWith('knownfloatingpointnormalized('))) {
    return [
      'JOIN_KEY_IS_EXPRESSION',
      'a floating-point key cannot use buckets',
      'Store the key as an integer, a DECIMAL or a string.',
    ];
  }
  return [
    'JOIN_KEY_IS_EXPRESSION',
    `it is joined on ${list(texts)}, which is computed rather than stored`,
    'Store that value as a column and bucket by it, or join on the stored column.',
  ];
}

function layoutReason(side: KnownSide, other: KnownSide, settings: Settings): Reason {
  const [name, columns] = [nameOf(side), columnsOf(side)];
  const bucketing = side.table?.layout.bucketing;
  const kept = other.shuffled ? undefined : other.table?.layout.bucketing;
  const like = kept ? ` into ${kept.count} buckets, like ${nameOf(other)}` : ', and the other side alike';
  const rebucket = `Bucket ${name} by ${list(columns)}${like}.`;
  if (!side.table) {
    return [
      'NOT_BUCKETED',
      'Spark knows of buckets only through its catalog, and it is read as a folder',
      'If the folder is bucketed, register it with `unshuffle publish` and join it by that name. If not, bucket it first.',
    ];
  }
  if (side.table.format === 'delta')
    return [
      'NOT_BUCKETED',
      'a Delta table has no buckets',
      'Broadcast the smaller side, or keep a bucketed Parquet copy for this join.',
    ];
  if (!bucketing) return ['NOT_BUCKETED', 'it is not bucketed', rebucket];
  if (!settings.value('spark.sql.sources.bucketing.enabled')) {
    return ['BUCKETING_DISABLED', 'bucketing is turned off', 'SET spark.sql.sources.bucketing.enabled=true.'];
  }
  const has = `it is bucketed by ${list(bucketing.columns)}`;
  const unused = bucketing.columns.filter((column) => !columns.some((key) => sameName(key, column)));
  if (unused.length === bucketing.columns.length) {
    return ['BUCKETED_ON_OTHER_COLUMNS', `${has} but joined on ${list(columns)}`, rebucket];
  }
  if (unused.length > 0) {
    return [
      'JOIN_ON_SOME_BUCKET_COLUMNS',
      `${has} and the join leaves out ${list(unused)}`,
      `Join on ${list(unused)} too. Or: ${rebucket}`,
    ];
  }
  if (columns.length > bucketing.columns.length && settings.value('spark.sql.requireAllClusterKeysForCoPartition')) {
    return [
      'EXTRA_JOIN_KEYS',
      `${has} and the join has more keys`,
      'SET spark.sql.requireAllClusterKeysForCoPartition=false.',
    ];
  }
  if (side.movedBefore || !kept) {
    return [
      'LAYOUT_LOST',
      `${has}, but an earlier step loses that`,
      'Join on the bucket key first, before other joins, unions and groupings.',
    ];
  }
  if (kept.count !== bucketing.count) {
    const coalescing = settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled')
      ? 'Spark lines counts up only when one is the other times 4 or less (spark.sql.bucketing.coalesceBucketsInJoin.maxBucketRatio).'
      : 'A count that is a multiple of the other lines up after SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true.';
    return [
      'BUCKET_COUNT_MISMATCH',
      `it has ${bucketing.count} buckets while ${nameOf(other)} has ${kept.count}`,
      `${rebucket} ${coalescing}`,
    ];
  }
  const positions = (of: KnownSide, keys: readonly string[]) =>
    keys.map((key) => columnsOf(of).findIndex((column) => sameName(column, key))).join();
  if (positions(side, bucketing.columns) === positions(other, kept.columns)) {
    return [
      'LAYOUT_LOST',
      `${has}, but an earlier step loses that`,
      'Join on the bucket key before outer joins and unions.',
    ];
  }
  return [
    'BUCKET_KEY_ORDER_MISMATCH',
    `${has} while ${nameOf(other)} is bucketed by ${list(kept.columns)}, which hashes differently`,
    rebucket,
  ];
}

const DERIVED: Reason = [
  'NOT_BUCKETED',
  'its keys do not come straight from a table',
  'Broadcast it if it is small, or save it as a bucketed table if it is joined often.',
];

/** Says why Spark shuffles one side of a join, under the codes that the embedded engine uses. */
export function shuffleNote(side: KnownSide, other: KnownSide, settings: Settings): Note {
  const [code, because, fix] = side.scan ? (keyReason(side, other) ?? layoutReason(side, other, settings)) : DERIVED;
  return {
    code,
    cause: `${nameOf(side)} is shuffled because ${because}.`,
    fix,
    table: side.scan?.name,
    columns: columnsOf(side),
  };
}
