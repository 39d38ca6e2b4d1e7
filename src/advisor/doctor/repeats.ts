import { tableFormat } from '../../tables/formats.js';
import { groupsBy } from '../../tables/partition-groups.js';
import { formatBytes } from '../../text/bytes.js';
import { keyId, keyUses, statementsOf } from '../keys.js';
import { bucketCountFor, bucketedLayout, shreds } from '../sizing.js';
import type { Study } from '../study.js';
import type { Finding } from '../types.js';
import type { WorkloadQuery } from '../workload.js';

/** A grouping with more rows than this in each group shrinks before it is shuffled, and so costs little. */
const ROWS_PER_CHEAP_GROUP = 1000;

/** For each large table with no buckets, the key that most statements shuffle it by, if there are several. */
export async function repeatedShuffles(queries: readonly WorkloadQuery[], study: Study): Promise<Finding[]> {
  const { subjects, settings, columns: facts, sizes, fixes } = study;
  const shuffles = keyUses(queries, subjects)
    .flatMap(({ query, keys }) => keys.map((key) => ({ ...key, query })))
    .filter(({ shuffled, subject: { table, bytes } }) => {
      const canBucket = tableFormat(table.format).hasBuckets && !table.layout.bucketing;
      return shuffled && canBucket && bytes >= settings.value('unshuffle.advisor.minTableSize');
    });
  const repeats = groupsBy(shuffles, keyId)
    .map((group) => ({ ...group[0], statements: statementsOf(group) }))
    .filter(({ statements }) => statements.length > 1)
    .sort((a, b) => b.statements.length - a.statements.length);

  const findings: Finding[] = [];
  for (const { subject, columns, statements } of repeats) {
    const { table, bytes, rows, partitions } = subject;
    if (findings.some((finding) => finding.table === table.name)) continue;
    await facts.study(subject, columns);
    const distinctKeys = facts.distinct(subject, columns);
    const count = bucketCountFor(subject, sizes);
    if (rows / distinctKeys > ROWS_PER_CHEAP_GROUP) continue;
    const layout = shreds(bytes, partitions.length * count, sizes)
      ? { ...table.layout, partitionBy: [] }
      : table.layout;
    const unpartitioned = layout === table.layout ? '' : ', in place of its partitions';
    findings.push({
      code: 'REPEATED_SHUFFLE',
      severity: 'warning',
      table: table.name,
      statements,
      message: `${statements.length} statements shuffle ${table.name} by ${columns.join(', ')}.`,
      evidence: { shuffles: statements.length, bytes, distinctKeys },
      cost: `Each run of the workload moves up to ${formatBytes(bytes * statements.length)}.`,
      fix: fixes.relayout(
        `Shuffle it once, into buckets${unpartitioned}. \`unshuffle advise\` says when that pays back.`,
        subject,
        bucketedLayout(layout, columns, count),
      ),
    });
  }
  return findings;
}
