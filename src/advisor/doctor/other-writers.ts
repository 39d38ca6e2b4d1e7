import { hasCode } from '../../errors/error.js';
import type { Bucketing } from '../../plan/layout.js';
import type { Note } from '../../plan/notes.js';
import { findBucketing, hasBucketIds } from '../../tables/parquet/find-layout.js';
import { ParquetTable } from '../../tables/parquet/parquet-table.js';
import { counted } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import type { Study } from '../study.js';
import { type Subject, spreadSample } from '../subjects.js';
import type { Finding } from '../types.js';

const SAMPLE_FILES = 16;

/** Buckets that a folder's files follow, though nothing declares them. */
export interface Undeclared {
  readonly bucketing: Bucketing;
  /** How many files have no bucket id. */
  readonly strays: number;
}

export async function findUndeclared({ table }: Subject, { sandbox }: Study): Promise<Undeclared | undefined> {
  if (!(table instanceof ParquetTable) || table.version !== undefined || table.layout.bucketing) return undefined;
  const files = (await table.survey()).listed.filter((file) => file.rows !== 0);
  const named = files.filter((file) => hasBucketIds([file]));
  try {
    const bucketing = await findBucketing(table.snapshot, spreadSample(named, SAMPLE_FILES), {}, sandbox.signal);
    return bucketing && { bucketing, strays: files.length - named.length };
  } catch (error) {
    if (hasCode(error, 'CANNOT_ADOPT')) return undefined;
    throw error;
  }
}

const shuffleCost = ({ bytes }: Subject): string =>
  `A join on the key shuffles up to ${formatBytes(bytes)} that it could read bucket by bucket.`;

function fromNote({ code, cause, fix }: Note, subject: Subject, { fixes }: Study): Finding {
  const { table, files } = subject;
  const finding = { code, severity: 'error', table: table.name, message: cause } as const;
  if (code === 'BUCKETING_BROKEN') {
    return {
      ...finding,
      evidence: { files: files.length, strayFiles: files.filter((file) => file.bucket === undefined).length },
      cost: `${shuffleCost(subject)} Spark believes file names, and would fail or lose rows.`,
      fix: fixes.compact('Put every row back in its bucket.', subject),
    };
  }
  if (code === 'SUBFOLDER_SKIPPED') {
    const cost = 'Programs that read subfolders see rows that queries here do not.';
    return { ...finding, severity: 'warning', evidence: { files: files.length }, cost, fix: { summary: fix } };
  }
  return {
    ...finding,
    evidence: { files: files.length, rows: subject.rows },
    cost:
      code === 'FILE_MISSING'
        ? 'Queries that need those rows fail.'
        : 'Queries check files that the log should vouch for.',
    fix: table.version === undefined ? { summary: fix } : fixes.repair(fix, subject),
  };
}

function undeclaredBuckets(subject: Subject, { bucketing, strays }: Undeclared, { fixes }: Study): Finding {
  const { table, files, place } = subject;
  const layout = { ...table.layout, bucketing };
  const but =
    strays > 0 ? `another writer has added ${counted(strays, 'file')} with no bucket id` : 'nothing records that';
  return {
    code: strays > 0 ? 'BUCKETING_BROKEN' : 'BUCKETING_LOST',
    severity: strays > 0 || place.id ? 'warning' : 'info',
    table: table.name,
    message: `Files of ${table.name} are in ${bucketing.count} buckets by ${bucketing.columns.join(', ')}, but ${but}.`,
    evidence: { buckets: bucketing.count, files: files.length, strayFiles: strays },
    cost: shuffleCost(subject),
    fix:
      strays > 0 || place.id
        ? fixes.relayout('Bucket it again.', subject, layout)
        : fixes.adopt('Adopt the folder, which checks its buckets and rewrites nothing.', subject, layout),
  };
}

function logRemoved(subject: Subject, { fixes }: Study): Finding {
  const { table, files } = subject;
  return {
    code: 'BUCKETING_LOST',
    severity: 'warning',
    table: table.name,
    message: `Another program has overwritten ${table.name}. Its log is gone, and with it any buckets or order that it had.`,
    evidence: { files: files.length, bytes: subject.bytes },
    cost: shuffleCost(subject),
    fix: fixes.rewrite(
      'Write it again. Add the CLUSTERED BY clause that it had, if any.',
      subject,
      table.layout,
      new Map(),
    ),
  };
}

/** What other programs have done to a table's folder. */
export function otherWriterFindings(subject: Subject, undeclared: Undeclared | undefined, study: Study): Finding[] {
  if (subject.notes.length > 0) return subject.notes.map((note) => fromNote(note, subject, study));
  // A join would broadcast so small a folder, and gain nothing by adopting it.
  const isBroadcast = subject.bytes <= study.settings.value('spark.sql.autoBroadcastJoinThreshold');
  if (undeclared?.strays === 0 && !subject.place.id && isBroadcast) return [];
  if (undeclared) return [undeclaredBuckets(subject, undeclared, study)];
  const hasLostLog = subject.place.entry?.kind === 'managed' && subject.table.version === undefined;
  return hasLostLog ? [logRemoved(subject, study)] : [];
}
