import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type DataFrame, type DataFrameWriter, type Session, UnshuffleError, type WriteMode } from '../../index.js';
import { addLayoutFlags, examples, keyAndValue, type LayoutFlags } from '../flags.js';
import { type Action, withSession } from '../run.js';
import { summaryText, tableDetail } from '../table-detail.js';
import { findTarget, targetOf } from '../targets.js';
import { print, safeLines } from '../terminal.js';

interface WriteFlags extends LayoutFlags {
  readonly mode: WriteMode;
  readonly dropLayout?: boolean;
  readonly tableFormat?: string;
  readonly sourceFormat?: string;
  readonly schema?: string;
  readonly option?: Record<string, string>;
}

const TEXT_FILE = /\.(csv|tsv|json|jsonl|ndjson)(\.gz)?$/i;

/** The path itself, or the first data file in a local folder. */
function sampleFile(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  const name = readdirSync(path).find((entry) => !/^[._]/.test(entry));
  return name === undefined ? path : sampleFile(join(path, name));
}

function readFiles(spark: Session, path: string, flags: WriteFlags): DataFrame {
  const extension = TEXT_FILE.exec(sampleFile(path))?.[1]?.toLowerCase() ?? '';
  const format = flags.sourceFormat ?? (extension === '' ? 'parquet' : extension.includes('json') ? 'json' : 'csv');
  const defaults =
    format === 'csv' ? { header: true, inferSchema: true, sep: extension === 'tsv' ? '\t' : undefined } : {};
  const reader = spark.read
    .format(format)
    .options(defaults)
    .options(flags.option ?? {});
  return (flags.schema === undefined ? reader : reader.schema(flags.schema)).load(path);
}

function writerFor(rows: DataFrame, flags: WriteFlags): DataFrameWriter {
  let writer = rows.write.mode(flags.mode);
  if (flags.tableFormat) writer = writer.format(flags.tableFormat);
  if (flags.dropLayout) writer = writer.dropLayout();
  if (flags.partitionBy) writer = writer.partitionBy(flags.partitionBy);
  if (flags.bucketBy && flags.buckets) writer = writer.bucketBy(flags.buckets, flags.bucketBy);
  if (flags.sortBy) writer = writer.sortBy(flags.sortBy);
  if (flags.clusterBy) writer = writer.clusterBy(flags.clusterBy);
  return writer;
}

async function write(spark: Session, from: string, to: string, flags: WriteFlags, action: Action): Promise<void> {
  const source = await findTarget(spark, from, action);
  if (!source.isPath && (flags.sourceFormat ?? flags.schema ?? flags.option)) {
    const message = `--source-format, --schema and --option are for files, and ${from} names a table. For a file, write ./${from}.`;
    throw new UnshuffleError('INVALID_ARGUMENT', message);
  }
  const writer = writerFor(source.isPath ? readFiles(spark, from, flags) : spark.table(from), flags);
  const target = targetOf(to);
  await (target.isPath ? writer.save(to, { ...action }) : writer.saveAsTable(to, { ...action }));
  const summary = spark.isRemote ? 'written' : summaryText(await tableDetail(spark, target, action));
  await print(safeLines(`${to}: ${summary}`));
}

export function addWrite(program: Command): void {
  addLayoutFlags(program.command('write'))
    .summary('lay out Parquet, CSV or JSON as a table')
    .description(
      'Lays out Parquet, CSV or JSON as a table. An append or overwrite keeps the parts of the layout that no flag names.',
    )
    .argument('<source>', 'a file, a folder or a table')
    .argument('<target>', 'a table, or a folder if it holds a slash')
    .addOption(
      new Option('--mode <mode>', 'if the target exists')
        .choices(['error', 'errorifexists', 'ignore', 'append', 'overwrite'])
        .default('error'),
    )
    .option('--drop-layout', 'on overwrite, forget the parts of the layout that no flag names')
    .addOption(new Option('--table-format <format>', "the target's format").choices(['parquet', 'delta']))
    .addOption(
      new Option('--source-format <format>', "if the files' extension does not tell").choices([
        'parquet',
        'delta',
        'csv',
        'json',
      ]),
    )
    .option('--schema <ddl>', "the source's columns, as in 'id BIGINT, city STRING'")
    .option('--option <key=value>', "an option of the source's reader, such as sep=';'; may be repeated", keyAndValue)
    .addHelpText(
      'after',
      examples(
        'write raw/rides rides --partition-by ride_date --bucket-by driver_id --buckets 64 --sort-by driver_id',
        'write drivers.csv drivers --mode overwrite',
        'write rides out/rides --table-format delta --cluster-by city,driver_id',
      ),
    )
    .action((from: string, to: string, flags: WriteFlags, command: Command) => {
      if (!flags.bucketBy !== !flags.buckets) command.error('error: --bucket-by and --buckets go together');
      if (TEXT_FILE.test(to)) {
        command.error(
          `error: write makes Parquet or Delta. For CSV or JSON, use: unshuffle sql "SELECT ..." --format csv > file`,
        );
      }
      return withSession(command, (spark, action) => write(spark, from, to, flags, action));
    });
}
