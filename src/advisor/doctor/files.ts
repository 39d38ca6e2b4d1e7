import { sumOf } from '../../collections/lists.js';
import { groupsBy } from '../../tables/partition-groups.js';
import type { TableFile } from '../../tables/table.js';
import { counted, grouped } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import type { Study } from '../study.js';
import { bytesOf, type Subject } from '../subjects.js';
import type { Finding } from '../types.js';

/** Merging away fewer files than this saves no time that anyone would notice. */
const MANY_SPARE_FILES = 32;
const MANY_FILES_PER_BUCKET = 4;
const STALE_SHARE = 0.25;
const SHREDDING: readonly Finding['code'][] = ['HIGH_CARDINALITY_PARTITION', 'OVER_PARTITIONED', 'TOO_MANY_BUCKETS'];

/** How many files would be left of these, if the small ones were merged. */
function filesAfterMerging(files: readonly TableFile[], { sizes }: Study): number {
  const small = files.filter((file) => file.bytes < sizes.small);
  return files.length - small.length + Math.ceil(bytesOf(small) / sizes.target);
}

/** Where the layout itself forces small files, `shredding` is that finding, and its fix is theirs. */
function smallFiles(subject: Subject, merged: number, shredding: Finding | undefined, study: Study): Finding[] {
  const { table, files, bytes } = subject;
  const needed = shredding ? filesAfterMerging(files, study) : merged;
  if (files.length - needed < Math.max(MANY_SPARE_FILES, files.length / 4)) return [];
  const small = files.filter((file) => file.bytes < study.sizes.small).length;
  const medianBytes = files.map((file) => file.bytes).sort((a, b) => a - b)[files.length >> 1] ?? 0;
  return [
    {
      code: 'SMALL_FILES',
      severity: 'warning',
      table: table.name,
      message: `${grouped(small)} of the ${grouped(files.length)} files of ${table.name} are under ${formatBytes(study.sizes.small)}. The median is ${formatBytes(medianBytes)}.`,
      evidence: { files: files.length, smallFiles: small, medianBytes, bytes, filesNeeded: needed },
      cost: `A full scan opens ${grouped(files.length)} files where ${grouped(needed)} would do. On S3 each is several requests.`,
      fix: shredding?.fix ?? study.fixes.compact('Merge them.', subject),
    },
  ];
}

function crowdedBuckets(subject: Subject, buckets: number, merged: number, study: Study): Finding[] {
  const { table, files } = subject;
  if (!table.layout.bucketing || files.length === 0 || files.length < merged * MANY_FILES_PER_BUCKET) return [];
  const filesPerBucket = Math.round(files.length / buckets);
  return [
    {
      code: 'MANY_FILES_PER_BUCKET',
      severity: files.length - merged < MANY_SPARE_FILES ? 'info' : 'warning',
      table: table.name,
      message: `${table.name} has ${filesPerBucket} files in a bucket, as appends and Spark's tasks each add their own.`,
      evidence: { filesPerBucket, files: files.length, filesNeeded: merged },
      cost: 'A bucket of several files is no longer in order, so a merge join sorts it again, and a lookup opens them all.',
      fix: study.fixes.compact('Merge the files of each bucket.', subject),
    },
  ];
}

/** The columns that a file was Z-ordered by. Its tag may come from another program. */
function zOrderOf({ tags }: TableFile, { table }: Subject): string[] {
  if (tags?.ZCUBE_ZORDER_CURVE !== 'zorder') return [];
  const position = (name: string): number => tags.ZCUBE_ZORDER_BY?.indexOf(JSON.stringify(name)) ?? -1;
  const names = table.schema.map(({ name }) => name).filter((name) => position(name) >= 0);
  return names.sort((a, b) => position(a) - position(b));
}

function staleClustering(subject: Subject, study: Study): Finding[] {
  const { table, files, bytes, partitions } = subject;
  const { clusterBy, sortBy } = table.layout;
  const ordered =
    clusterBy.length + sortBy.length > 0 ? undefined : files.findLast((file) => zOrderOf(file, subject)[0]);
  const zOrderBy = ordered ? zOrderOf(ordered, subject) : [];
  const columns = ordered ? zOrderBy : clusterBy;
  if (columns.length === 0 || bytes / Math.max(1, partitions.length) <= study.sizes.target) return [];
  const stale = files.filter((file) => file.tags?.ZCUBE_ZORDER_BY !== JSON.stringify(columns));
  const share = bytesOf(stale) / bytes;
  if (share < STALE_SHARE) return [];
  return [
    {
      code: 'STALE_CLUSTERING',
      severity: 'warning',
      table: table.name,
      message: `${Math.round(100 * share)}% of ${table.name}, in ${counted(stale.length, 'file')}, is not yet clustered by ${columns.join(', ')}.`,
      evidence: { unclusteredFiles: stale.length, unclusteredBytes: bytesOf(stale), bytes },
      cost: `A filter on those columns may read all ${formatBytes(bytesOf(stale))} of it.`,
      fix: study.fixes.compact('Cluster the new files.', subject, zOrderBy),
    },
  ];
}

/** What OPTIMIZE would mend, given what is already known to be wrong with the layout. */
export function fileFindings(subject: Subject, ofLayout: readonly Finding[], study: Study): Finding[] {
  const groups = subject.partitions.flatMap((files) => groupsBy(files, (file) => String(file.bucket)));
  const merged = sumOf(groups, (files) => filesAfterMerging(files, study));
  const shredding = ofLayout.find(({ code }) => SHREDDING.includes(code));
  return [
    ...smallFiles(subject, merged, shredding, study),
    ...crowdedBuckets(subject, groups.length, merged, study),
    ...staleClustering(subject, study),
  ];
}
