import type { Substitute } from '../../engines/sandbox.js';
import { originOf } from '../../physical/lineage.js';
import { greatestCommonDivisor } from '../../physical/partitioning.js';
import { isShuffled, type Join, joinsOf, otherSide, type Physical, SIDES, type Side } from '../../physical/plan.js';
import { shuffleNote } from '../../physical/shuffle-notes.js';
import type { Bucketing, Layout } from '../../plan/layout.js';
import type { Note, NoteCode } from '../../plan/notes.js';
import type { Settings } from '../../settings/settings.js';
import { typeSql } from '../../sql/index.js';
import { tableFormat } from '../../tables/formats.js';
import { formatBytes } from '../../text/bytes.js';
import { type DataType, findField, isFloating, sameType } from '../../values/types.js';
import { bucketCountFor, bucketedLayout } from '../sizing.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { Finding, Fix } from '../types.js';
import type { WorkloadQuery } from '../workload.js';

const MISMATCHES: readonly NoteCode[] = [
  'BUCKET_COUNT_MISMATCH',
  'BUCKET_KEY_TYPE_MISMATCH',
  'BUCKET_KEY_ORDER_MISMATCH',
];
const MENDED_BY_BUCKETS: readonly NoteCode[] = [
  ...MISMATCHES,
  'NOT_BUCKETED',
  'BUCKETED_ON_OTHER_COLUMNS',
  'JOIN_ON_SOME_BUCKET_COLUMNS',
];

/** The table on one side of a join. */
interface JoinedTable {
  readonly subject: Subject | undefined;
  readonly bucketing: Bucketing | undefined;
  /** For each of the join's keys, the column of that table that it comes from. */
  readonly columns: readonly (string | undefined)[];
  /** Whether the join is on all of its bucket columns. */
  readonly onBuckets: boolean;
  /** Whether any of its files is in one of Iceberg's buckets of a join key. */
  readonly onIcebergBuckets: boolean;
}

interface Shuffle {
  readonly join: Join;
  readonly side: Side;
  readonly note: Note;
  readonly own: JoinedTable;
  readonly other: JoinedTable;
}

function joinedTable(join: Join, side: Side, { subjects }: Study): JoinedTable {
  const origins = join.keys.map((key) => originOf(join[side], key[side]));
  const scans = origins.flatMap((origin) => origin?.scan ?? []);
  const scan = scans.find(({ origin }) => origin.source.layout.bucketing) ?? scans[0];
  const bucketing = scan?.origin.source.layout.bucketing;
  const columns = origins.map((origin) => (origin?.scan === scan ? origin?.column : undefined));
  const onBuckets = bucketing?.columns.every((column) => columns.includes(column)) ?? false;
  const onIcebergBuckets =
    scan?.files.some((file) => file.icebergBuckets?.some(({ column }) => columns.includes(column))) ?? false;
  return { subject: scan && subjects.of(scan.origin.source), bucketing, columns, onBuckets, onIcebergBuckets };
}

function shufflesIn(plans: readonly Physical[], settings: Settings, study: Study): Shuffle[] {
  const joins = plans.flatMap(joinsOf);
  return joins.flatMap((join) =>
    SIDES.filter((side) => join.keys.length > 0 && isShuffled(join[side])).map((side) => ({
      join,
      side,
      note: shuffleNote(join, side, settings),
      own: joinedTable(join, side, study),
      other: joinedTable(join, otherSide(side), study),
    })),
  );
}

/** The layout that lines a shuffled table up with the other side. */
function matchingLayout({ own, other }: Shuffle, subject: Subject, study: Study): Layout | undefined {
  const partner = other.onBuckets ? other.bucketing : undefined;
  const columns = partner
    ? partner.columns.map((column) => own.columns[other.columns.indexOf(column)])
    : [...new Set(own.columns)].filter((column) => column !== undefined);
  if (
    !tableFormat(subject.table.format).hasBuckets ||
    columns.length === 0 ||
    !columns.every((column) => column !== undefined)
  )
    return undefined;
  const count = partner?.count ?? own.bucketing?.count ?? bucketCountFor(subject, study.sizes);
  const { layout } = subject.table;
  const matched = bucketedLayout(layout, columns, count);
  return own.onBuckets && layout.sortBy.length > 0 ? { ...matched, sortBy: layout.sortBy } : matched;
}

/** The types that the join compares its keys as, where those are not the stored ones. They never lose a digit. */
function widenedTypes({ join, side, own }: Shuffle, { table }: Subject): Map<string, DataType> {
  return new Map(
    join.keys.flatMap(({ [side]: { type } }, at) => {
      const field = findField(table.schema, own.columns[at] ?? '');
      return field && !sameType(field.type, type) ? [[field.name, type] as const] : [];
    }),
  );
}

function fixFor(shuffle: Shuffle, study: Study): Fix {
  const { note, own } = shuffle;
  const { subject } = own;
  const setting = /^SET \S+=\w+/.exec(note.fix)?.[0];
  if (setting) return { summary: 'Change the setting before the query.', sql: setting, sparkSql: setting };
  if (subject && note.code === 'BUCKETING_BROKEN')
    return study.fixes.relayout("Rewrite its files under today's spec.", subject, subject.table.layout);
  const layout = subject && MENDED_BY_BUCKETS.includes(note.code) && matchingLayout(shuffle, subject, study);
  if (!subject || !layout) return { summary: note.fix };
  const types = widenedTypes(shuffle, subject);
  if (types.size === 0) return study.fixes.relayout(note.fix, subject, layout);
  if ([...types.values()].some(isFloating)) return { summary: note.fix };
  const stored = [...types].map(([name, type]) => `${subject.table.name}.${name} as ${typeSql(type)}`).join(' and ');
  const isText = [...types.keys()].some((name) => findField(subject.table.schema, name)?.type.kind === 'string');
  const caveat = isText ? ' That drops any leading zeros or spaces.' : '';
  return study.fixes.rewrite(`Store ${stored}, in matching buckets.${caveat}`, subject, layout, types);
}

function findingsOf(shuffle: Shuffle, isBroadcastToday: boolean, study: Study): Finding[] {
  const { join, side, note, own, other } = shuffle;
  const { rows, bytes } = join[side].estimate;
  const [buckets = 0, otherBuckets = 0] = [own.bucketing?.count, other.bucketing?.count];
  const finding: Finding = {
    code: note.code,
    severity: 'warning',
    table: own.subject?.table.name ?? note.table,
    message: isBroadcastToday ? note.cause.replace(' is shuffled ', ' cannot join bucket by bucket ') : note.cause,
    evidence: { buckets, otherBuckets, shuffledRows: Math.round(rows), shuffledBytes: Math.round(bytes) },
    cost: isBroadcastToday
      ? 'A broadcast hides this for now. Once the tables outgrow it, every run will shuffle one of them.'
      : `Each run moves about ${formatBytes(bytes)}.`,
    fix: fixFor(shuffle, study),
  };
  // The planner stops at the first reason, and the counts may be a second.
  const hidesCounts = note.code === 'BUCKET_KEY_TYPE_MISMATCH' && own.onBuckets && other.onBuckets;
  if (!hidesCounts || buckets === otherBuckets || greatestCommonDivisor(buckets, otherBuckets) > 1) return [finding];
  const message = `${finding.table} has ${buckets} buckets while ${other.subject?.table.name} has ${otherBuckets}.`;
  return [finding, { ...finding, code: 'BUCKET_COUNT_MISMATCH', message }];
}

function defeatsBuckets({ note, own, other }: Shuffle): boolean {
  // Iceberg's buckets are lost on both sides when either is at fault, and only that side is reported.
  if (own.onIcebergBuckets) return note.code !== 'LAYOUT_LOST';
  // Files that break Spark's buckets are a finding of their table.
  if (note.code === 'BUCKETING_BROKEN') return false;
  const isExpression = note.code === 'JOIN_KEY_IS_EXPRESSION';
  return Boolean(own.bucketing || other.onBuckets || other.onIcebergBuckets || (isExpression && other.bucketing));
}

/**
 * Shuffles that defeat somebody's buckets. A join of two plain tables is no fault, and a mismatch between two bucketed
 * ones is, even while one is small enough to broadcast. `asMeant` shows folders with the buckets that their files follow.
 */
export async function joinFindings(
  { prepared, plans }: WorkloadQuery,
  asMeant: Substitute,
  study: Study,
): Promise<Finding[]> {
  const today = shufflesIn(plans, prepared.settings, study);
  const faults = today.filter((shuffle) => shuffle.own.subject && defeatsBuckets(shuffle));
  const settings = prepared.settings.snapshot();
  settings.set('spark.sql.autoBroadcastJoinThreshold', '-1');
  const latent = shufflesIn(await prepared.plan(asMeant, settings), settings, study).filter(
    ({ note, own, other }) =>
      (MISMATCHES.includes(note.code) || note.code === 'BUCKET_FUNCTION_MISMATCH') &&
      [own, other].every((table) => table.onBuckets || table.onIcebergBuckets) &&
      !faults.some((fault) => fault.note.cause === note.cause),
  );
  const isShuffledToday = ({ own }: Shuffle): boolean => today.some((shuffle) => shuffle.own.subject === own.subject);
  return [
    ...faults.flatMap((shuffle) => findingsOf(shuffle, false, study)),
    ...latent.flatMap((shuffle) => findingsOf(shuffle, !isShuffledToday(shuffle), study)),
  ];
}
