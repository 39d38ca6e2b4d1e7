import type { Bucketing } from '../../plan/layout.js';
import { counted, grouped } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import { bucketCountFor, shreds } from '../sizing.js';
import type { Study } from '../study.js';
import { filledCells, type Subject } from '../subjects.js';
import type { Finding, Fix } from '../types.js';
import { findSkew } from './skew.js';

/** A small table may be bucketed to match a partner, so only counts from this one are questioned. */
const SOME_BUCKETS = 32;
const FEW_ROWS_PER_BUCKET = 100;

type Check = (subject: Subject, bucketing: Bucketing, study: Study) => Omit<Finding, 'table'> | undefined;

function recount(subject: Subject, { columns }: Bucketing, count: number, { fixes }: Study): Fix {
  const layout = { ...subject.table.layout, bucketing: { columns, count } };
  return fixes.relayout(`Use ${count} buckets.`, subject, layout);
}

function dropBuckets(summary: string, subject: Subject, { fixes }: Study): Fix {
  return fixes.relayout(summary, subject, { ...subject.table.layout, bucketing: undefined, sortBy: [] });
}

const tooSmall: Check = (subject, { count }, study) => {
  const { table, rows, bytes, files } = subject;
  const isBroadcast = bytes <= study.settings.value('spark.sql.autoBroadcastJoinThreshold');
  if (!isBroadcast || files.length < SOME_BUCKETS || count < SOME_BUCKETS || rows / count >= FEW_ROWS_PER_BUCKET)
    return undefined;
  return {
    code: 'TOO_SMALL_TO_BUCKET',
    severity: 'info',
    message: `${table.name} spreads ${counted(rows, 'row')} (${formatBytes(bytes)}) over ${grouped(count)} buckets.`,
    evidence: { rows, bytes, buckets: count },
    cost: `A join broadcasts a table this small and ignores its buckets, yet opens ${counted(files.length, 'file')}.`,
    fix: dropBuckets('Drop the buckets.', subject, study),
  };
};

const tooMany: Check = (subject, bucketing, study) => {
  const { table, bytes, files, partitions } = subject;
  const { count } = bucketing;
  const cells = partitions.length * count;
  if (count < partitions.length || !shreds(bytes, filledCells(subject), study.sizes)) return undefined;
  const most = bucketCountFor({ rows: 0, bytes: bytes / partitions.length }, study.sizes);
  // A divisor of the old count still lines up with the tables that it joins.
  const divisor = Array.from({ length: most - 1 }, (_, i) => most - i).find((fewer) => count % fewer === 0);
  const bytesPerBucket = Math.round(bytes / cells);
  return {
    code: 'TOO_MANY_BUCKETS',
    severity: 'warning',
    message: `${table.name} has ${grouped(count)} buckets of ${formatBytes(bytesPerBucket)}${partitions.length > 1 ? ' in each partition' : ''}.`,
    evidence: { buckets: count, bytesPerBucket, files: files.length },
    cost: `A full scan opens ${counted(files.length, 'file')}, and each append adds as many again.`,
    fix: recount(subject, bucketing, divisor ?? most, study),
  };
};

const tooFew: Check = (subject, bucketing, study) => {
  const { table, bytes, partitions } = subject;
  const { count } = bucketing;
  const bytesPerBucket = Math.round(bytes / Math.max(1, partitions.length) / count);
  if (bytesPerBucket <= study.sizes.huge) return undefined;
  const more = count * 2 ** Math.ceil(Math.log2(bytesPerBucket / study.sizes.target));
  return {
    code: 'TOO_FEW_BUCKETS',
    severity: 'warning',
    message: `${table.name} has ${counted(count, 'bucket')} of ${formatBytes(bytesPerBucket)}.`,
    evidence: { buckets: count, bytesPerBucket },
    cost: `A join runs at most ${counted(count, 'task')} at once, and each must hold or sort a whole bucket.`,
    fix: recount(
      subject,
      bucketing,
      Math.min(more, study.settings.value('spark.sql.sources.bucketing.maxBuckets')),
      study,
    ),
  };
};

const skewed: Check = (subject, { columns, count }, study) => {
  const sizes = new Array<number>(count).fill(0);
  for (const { bucket, bytes } of subject.files) if (bucket !== undefined) sizes[bucket] = (sizes[bucket] ?? 0) + bytes;
  const skew = findSkew(sizes, study.settings);
  if (!skew) return undefined;
  return {
    code: 'SKEWED_BUCKETS',
    severity: 'warning',
    message: `Bucket ${skew.index} of ${subject.table.name} ${skew.description}, so a few values of ${columns.join(', ')} are very common.`,
    evidence: { buckets: count, ...skew.evidence },
    cost: `One task gets ${skew.percent}% of a join's or grouping's input, and the others wait for it.`,
    fix: dropBuckets(
      'More buckets cannot split one value. Move its rows to another table, or drop the buckets so that skewed joins are split as they run.',
      subject,
      study,
    ),
  };
};

/** Each of these is mended by another bucket count or by none, so only the first is reported. */
export function bucketFindings(subject: Subject, study: Study): Finding[] {
  const { name, layout } = subject.table;
  const { bucketing } = layout;
  if (!bucketing) return [];
  const found = [tooSmall, skewed, tooMany, tooFew].flatMap((check) => check(subject, bucketing, study) ?? []);
  return found.slice(0, 1).map((finding) => ({ ...finding, table: name }));
}
