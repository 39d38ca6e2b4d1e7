import type { Command } from 'commander';
import { quoteIdentifier, quoteString, type Session } from '../../index.js';
import { parseExpression } from '../../sql/index.js';
import { counted } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import { addLayoutFlags, columnList, examples, formatOption, type LayoutFlags, size } from '../flags.js';
import { reportJson } from '../json-text.js';
import { type Action, withSession } from '../run.js';
import { layoutText, tableDetail } from '../table-detail.js';
import { findTarget, targetSql } from '../targets.js';
import { print, safeLines } from '../terminal.js';

interface OptimizeFlags extends LayoutFlags {
  readonly zorderBy?: string[];
  readonly dropLayout?: boolean;
  readonly full?: boolean;
  readonly where?: string;
  readonly targetSize?: string;
  readonly dryRun?: boolean;
  readonly format: 'text' | 'json';
}

type Outcome = Record<'files_before' | 'files_after' | 'bytes_before' | 'bytes_after' | 'files_removed', bigint>;

const list = (columns: readonly string[]): string => `(${columns.map(quoteIdentifier).join(', ')})`;

function clauses(flags: OptimizeFlags): string[] {
  const { partitionBy, bucketBy, buckets, sortBy, clusterBy, zorderBy, dropLayout, where, targetSize } = flags;
  return [
    flags.full && 'FULL',
    // The line break ends any comment in the filter.
    where !== undefined && `WHERE ${where}\n`,
    zorderBy && `ZORDER BY ${list(zorderBy)}`,
    partitionBy ? `PARTITIONED BY ${list(partitionBy)}` : dropLayout && 'NOT PARTITIONED',
    bucketBy ? `CLUSTERED BY ${list(bucketBy)} INTO ${buckets} BUCKETS` : dropLayout && 'NOT CLUSTERED',
    sortBy ? `SORTED BY ${list(sortBy)}` : dropLayout && 'NOT SORTED',
    clusterBy ? `CLUSTER BY ${list(clusterBy)}` : dropLayout && 'CLUSTER BY NONE',
    targetSize && `OPTIONS (targetFileSize ${quoteString(targetSize)})`,
    flags.dryRun && 'DRY RUN',
  ].filter((clause) => typeof clause === 'string');
}

function outcomeText(name: string, outcome: Outcome, isDryRun: boolean): string {
  const state = (files: bigint, bytes: bigint): string => `${counted(files, 'file')} (${formatBytes(Number(bytes))})`;
  const before = state(outcome.files_before, outcome.bytes_before);
  if (outcome.files_removed === 0n) return `${name} has ${before}, and none needs rewriting.`;
  const change = `${isDryRun ? 'would become about' : 'became'} ${state(outcome.files_after, outcome.bytes_after)}`;
  return `${name}: ${before} ${change}.${isDryRun ? ' Nothing was changed.' : ''}`;
}

async function optimize(
  spark: Session,
  name: string,
  flags: OptimizeFlags,
  command: Command,
  action: Action,
): Promise<void> {
  if (flags.where !== undefined) parseExpression(flags.where);
  const target = await findTarget(spark, name, action);
  let { bucketBy, buckets } = flags;
  if (!bucketBy !== !buckets) {
    const now = await tableDetail(spark, target, action);
    if (!now.numBuckets) command.error(`error: ${name} has no buckets yet, so give both --bucket-by and --buckets`);
    bucketBy ??= [...now.bucketColumns];
    buckets ??= Number(now.numBuckets);
  }
  const statement = ['OPTIMIZE', targetSql(target), ...clauses({ ...flags, bucketBy, buckets })].join(' ');
  const [outcome] = (await spark.execute<Outcome>(statement, undefined, action)) as [Outcome];
  if (flags.format === 'json') return print(reportJson(outcome));
  await print(safeLines(outcomeText(name, outcome, flags.dryRun === true)));
  // One part of a layout can displace others, as clustering does partitions and buckets.
  if (!flags.dryRun && (flags.partitionBy ?? bucketBy ?? flags.sortBy ?? flags.clusterBy ?? flags.dropLayout))
    await print(safeLines(`Layout: ${layoutText(await tableDetail(spark, target, action))}`));
}

export function addOptimize(program: Command): void {
  addLayoutFlags(program.command('optimize'))
    .summary('merge small files, cluster, or change the layout')
    .description(
      'Merges small files, keeping the layout. With layout flags it changes those parts of the layout, in one commit.',
    )
    .argument('<table>', 'a table or a folder')
    .option('--drop-layout', 'forget the parts of the layout that no flag names')
    .option('--zorder-by <columns>', 'interleave these columns, so that filters on any of them skip files', columnList)
    .option('--full', 'rewrite every file, even those that are finished')
    .option('--where <filter>', 'only the partitions that pass this filter')
    .option('--target-size <size>', 'the size to aim for in each file (default: 128MB)', size)
    .option('--dry-run', 'say what would be done, and change nothing')
    .addOption(formatOption('text', 'json'))
    .addHelpText(
      'after',
      examples('optimize rides', 'optimize rides --buckets 64', 'optimize raw/events --partition-by day --dry-run'),
    )
    .action((name: string, flags: OptimizeFlags, command: Command) =>
      withSession(command, (spark, action) => optimize(spark, name, flags, command, action), { remote: false }),
    );
}
