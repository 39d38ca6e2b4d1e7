import {
  computedKeys,
  EARLIER_STEP,
  FLOATING_KEYS,
  type JoinedTable,
  layoutReason,
  NO_TABLE,
  NULL_SAFE_KEYS,
  needsMoreKeys,
  type Reason,
  typeReason,
} from '../../../physical/shuffle-reasons.js';
import type { Note } from '../../../plan/notes.js';
import type { Settings } from '../../../settings/settings.js';
import { sameName } from '../../../values/types.js';
import type { CatalogTable } from '../catalog.js';
import type { JoinSide } from './join-sides.js';

/** A side of a join, with what the cluster's catalog says of its table. */
export interface KnownSide extends JoinSide {
  readonly table: CatalogTable | undefined;
}

const nameOf = ({ scan }: JoinSide): string => scan?.name ?? 'a derived side';
const columnsOf = ({ keys }: JoinSide): string[] => keys.map(({ column, text }) => column ?? text);

const READ_AS_FOLDER: Reason = [
  'NOT_BUCKETED',
  'Spark knows of buckets only through its catalog, and it is read as a folder',
  'If the folder is bucketed, register it with `unshuffle publish` and join it by that name. If not, bucket it first.',
];

function tableOf(side: KnownSide): JoinedTable {
  const bucketing = side.table?.layout.bucketing;
  const offer = bucketing && { keys: bucketing.columns.length, count: bucketing.count };
  return { name: nameOf(side), bucketing, offer };
}

function storedKey(side: KnownSide, at: number) {
  const column = side.keys[at]?.column ?? '';
  const type = side.table?.columns.find(({ name }) => sameName(name, column))?.type.toUpperCase();
  return type === undefined ? undefined : { ...tableOf(side), column, type };
}

function keyReason(side: KnownSide, other: KnownSide): Reason | undefined {
  const at = side.keys.findIndex(({ cast }) => cast);
  const [own, theirs] = [storedKey(side, at), storedKey(other, at)];
  const ofTypes = own && theirs && typeReason(own, theirs);
  if (ofTypes || side.keys.some(({ column, cast }) => column !== undefined && !cast)) return ofTypes;
  const texts = side.keys.map(({ text }) => text);
  if (texts.some((text) => text.startsWith('isnull('))) return NULL_SAFE_KEYS;
  return texts.some((text) => text.startsWith('knownfloatingpointnormalized(')) ? FLOATING_KEYS : computedKeys(texts);
}

/** The same text for two sides whose buckets line up: their count, and the place of each column among the join's keys. */
function bucketShape(side: KnownSide): string {
  const { count, columns = [] } = side.table?.layout.bucketing ?? {};
  return [count, ...columns.map((column) => columnsOf(side).findIndex((key) => sameName(key, column)))].join();
}

function tableReason(side: KnownSide, other: KnownSide, settings: Settings): Reason {
  if (!side.table) return READ_AS_FOLDER;
  const [own, columns] = [tableOf(side), columnsOf(side)];
  const kept = other.shuffled ? { ...tableOf(other), offer: undefined } : tableOf(other);
  // Spark's plan does not show where buckets are lost, so that is what is left when nothing else is amiss.
  const isLost = side.movedBefore || !kept.offer || bucketShape(side) === bucketShape(other);
  const lostIn =
    isLost && own.bucketing && !needsMoreKeys(own.bucketing, columns.length, settings) ? EARLIER_STEP : undefined;
  const onCounts = settings.value('spark.sql.bucketing.coalesceBucketsInJoin.enabled')
    ? 'Spark lines counts up only when one is the other times 4 or less (spark.sql.bucketing.coalesceBucketsInJoin.maxBucketRatio).'
    : 'A count that is a multiple of the other lines up after SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true.';
  return layoutReason({ ...own, format: side.table.format, columns, keys: columns, lostIn }, kept, settings, onCounts);
}

/** Says why Spark shuffles one side of a join, under the codes that the embedded engine uses. */
export function shuffleNote(side: KnownSide, other: KnownSide, settings: Settings): Note {
  const [code, because, fix] = side.scan ? (keyReason(side, other) ?? tableReason(side, other, settings)) : NO_TABLE;
  return {
    code,
    cause: `${nameOf(side)} is shuffled because ${because}.`,
    fix,
    table: side.scan?.name,
    columns: columnsOf(side),
  };
}
