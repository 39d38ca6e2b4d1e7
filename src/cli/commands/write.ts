import { type Command, Option } from 'commander';
import { hasCode } from '../../errors/error.js';
import {
  type DataFrame,
  type DataFrameWriter,
  type Schema,
  type Session,
  UnshuffleError,
  type WriteMode,
  type WriteResult,
} from '../../index.js';
import { FORMAT_NAMES, isTextFormat, TABLE_FORMATS } from '../../tables/formats.js';
import { counted } from '../../text/amounts.js';
import { addLayoutFlags, examples, keyAndValue, type LayoutFlags } from '../flags.js';
import { type Action, withSession } from '../run.js';
import { formatOf, readerFor, readToFit, type SourceFlags, TEXT_FILE } from '../sources.js';
import { summaryText, tableDetail } from '../table-detail.js';
import { checkTableName, findTarget, type Target, targetOf, targetSql } from '../targets.js';
import { print, safeLines } from '../terminal.js';

interface WriteFlags extends LayoutFlags, SourceFlags {
  readonly mode: WriteMode | 'overwrite-partitions';
  readonly dropLayout?: boolean;
  readonly tableFormat?: string;
  readonly writeOption?: Record<string, string>;
}

const overwriteModeOf = ({ writeOption = {} }: WriteFlags): string | undefined =>
  Object.entries(writeOption).find(([key]) => key.toLowerCase() === 'partitionoverwritemode')?.[1];

const writesOneFile = ({ writeOption = {} }: WriteFlags): boolean =>
  Object.entries(writeOption).some((pair) => /^singlefile=true$/i.test(pair.join('=')));

/** Whether an overwrite of a table that exists spares the partitions that get no rows. */
async function sparesPartitions(spark: Session, target: Target, flags: WriteFlags, action: Action): Promise<boolean> {
  if (flags.mode !== 'overwrite') return flags.mode === 'overwrite-partitions';
  const [created] = spark.isRemote ? [] : await spark.sql(`SHOW CREATE TABLE ${targetSql(target)}`).collect(action);
  const asked =
    overwriteModeOf(flags) ??
    /^ +'partitionOverwriteMode' = '(\w+)'/im.exec(String(created?.createtab_stmt))?.[1] ??
    spark.engine.settings.value('spark.sql.sources.partitionOverwriteMode');
  return asked.toLowerCase() === 'dynamic';
}

function writerFor(rows: DataFrame, flags: WriteFlags): DataFrameWriter {
  let writer = rows.write
    .mode(flags.mode === 'overwrite-partitions' ? 'overwrite' : flags.mode)
    .options(flags.writeOption ?? {});
  if (flags.mode === 'overwrite-partitions') writer = writer.option('partitionOverwriteMode', 'dynamic');
  if (flags.tableFormat) writer = writer.format(flags.tableFormat);
  if (flags.dropLayout) writer = writer.dropLayout();
  if (flags.partitionBy) writer = writer.partitionBy(flags.partitionBy);
  if (flags.bucketBy && flags.buckets) writer = writer.bucketBy(flags.buckets, flags.bucketBy);
  if (flags.sortBy) writer = writer.sortBy(flags.sortBy);
  if (flags.clusterBy) writer = writer.clusterBy(flags.clusterBy);
  return writer;
}

/** Undefined if there is no such target yet, or if it is a folder on a cluster, whose format is unknown here. */
async function columnsOf(spark: Session, target: Target, action: Action): Promise<Schema | undefined> {
  if (spark.isRemote && target.isPath) return undefined;
  try {
    return await spark.table(targetSql(target)).schema(action);
  } catch (error) {
    if (hasCode(error, 'TABLE_OR_VIEW_NOT_FOUND', 'PATH_NOT_FOUND', 'UNABLE_TO_INFER_SCHEMA')) return undefined;
    throw error;
  }
}

async function rowsFor(
  spark: Session,
  from: string,
  target: Target,
  flags: WriteFlags,
  action: Action,
): Promise<DataFrame> {
  if (!(await findTarget(spark, from, action)).isPath) {
    if (!(flags.sourceFormat ?? flags.schema ?? flags.option)) return spark.table(from);
    const message = `--source-format, --schema and --option are for files, and ${from} names a table. For a file, write ./${from}.`;
    throw new UnshuffleError('INVALID_ARGUMENT', message);
  }
  const reader = readerFor(spark, from, flags);
  const infersTypes = flags.schema === undefined && isTextFormat(formatOf(from, flags));
  const columns =
    infersTypes && !writesOneFile(flags) && /append|overwrite/.test(flags.mode)
      ? await columnsOf(spark, target, action)
      : undefined;
  const keepsRows = columns && (flags.mode === 'append' || (await sparesPartitions(spark, target, flags, action)));
  return keepsRows ? readToFit(reader, from, columns, action) : reader.load(from);
}

/** With no partitions to spare, the mode would replace every row. */
async function refuseUnpartitioned(spark: Session, target: Target, action: Action): Promise<void> {
  if (spark.isRemote || !(await columnsOf(spark, target, action))) return;
  if ((await tableDetail(spark, target, action)).partitionColumns.length > 0) return;
  throw new UnshuffleError(
    'TABLE_LAYOUT_MISMATCH',
    `${target.given} has no partitions. Use --mode overwrite to replace all its rows, or --mode append to keep them.`,
  );
}

function writtenText({ version, rows, files }: WriteResult): string {
  const as = version === null ? '' : `, as version ${version}`;
  return `wrote ${counted(rows ?? 0, 'row')} in ${counted(files ?? 0, 'file')}${as}`;
}

async function printDropped(spark: Session, rows: DataFrame, flags: WriteFlags, action: Action): Promise<void> {
  if (spark.isRemote || !Object.values(flags.option ?? {}).some((value) => /^dropmalformed$/i.test(value))) return;
  for (const { code, cause, fix } of (await rows.explanation({ ...action })).notes)
    if (code === 'MALFORMED_ROWS_DROPPED') await print(safeLines(`note: ${cause}\n      ${fix}`));
}

/** The flags for a target that is named as a CSV or JSON file. */
function forTextFile(to: string, flags: WriteFlags): WriteFlags {
  const tableFormat = /json\w?(\.gz)?$/i.test(to) ? 'json' : 'csv';
  const dialect = tableFormat === 'csv' && { header: 'true', ...(/\.tsv(\.gz)?$/i.test(to) && { sep: '\t' }) };
  return { tableFormat, ...flags, writeOption: { singleFile: 'true', ...dialect, ...flags.writeOption } };
}

async function write(spark: Session, from: string, to: string, flags: WriteFlags, action: Action): Promise<void> {
  const isFile = writesOneFile(flags);
  const target = { ...targetOf(to), ...(isFile && { isPath: true }) };
  if (!target.isPath) checkTableName(to);
  if (flags.mode === 'overwrite-partitions') await refuseUnpartitioned(spark, target, action);
  const rows = await rowsFor(spark, from, target, flags, action);
  await printDropped(spark, rows, flags, action);
  const writer = writerFor(rows, flags);
  const isIgnored = flags.mode === 'ignore' && !isFile && (await columnsOf(spark, target, action)) !== undefined;
  const written = await (target.isPath ? writer.save(to, { ...action }) : writer.saveAsTable(to, { ...action }));
  if (isIgnored || (isFile && written.files === 0))
    return print(safeLines(`${to} already exists, so nothing was written.`));
  if (spark.isRemote) return print(safeLines(`${to}: written`));
  if (written.version === null) return print(safeLines(`${to}: ${writtenText(written)}`));
  await print(safeLines(`${to}: ${summaryText(await tableDetail(spark, target, action))}\n${writtenText(written)}`));
}

export function addWrite(program: Command): void {
  addLayoutFlags(program.command('write'))
    .summary('lay out Parquet, CSV or JSON as a table')
    .description(
      'Lays out Parquet, CSV or JSON as a table. An append or overwrite keeps the parts of the layout that no flag names.',
    )
    .argument('<source>', 'a file, a folder or a table')
    .argument('<target>', 'a table, a folder if it holds a slash, or a CSV or JSON file')
    .addOption(
      new Option('--mode <mode>', 'if the target exists; overwrite-partitions replaces only those that get rows')
        .choices(['error', 'errorifexists', 'ignore', 'append', 'overwrite', 'overwrite-partitions'])
        .default('error'),
    )
    .option('--drop-layout', 'on overwrite, forget the parts of the layout that no flag names')
    .addOption(
      new Option('--table-format <format>', "the target's format").choices(
        TABLE_FORMATS.flatMap(({ name, create }) => (create ? [name] : [])),
      ),
    )
    .addOption(new Option('--source-format <format>', "if the files' extension does not tell").choices(FORMAT_NAMES))
    .option('--schema <ddl>', "the source's columns, as in 'id BIGINT, city STRING'")
    .option('--option <key=value>', "an option of the source's reader, such as sep=';'; may be repeated", keyAndValue)
    .option(
      '--write-option <key=value>',
      'an option of the writer, such as compression=zstd; may be repeated',
      keyAndValue,
    )
    .addHelpText(
      'after',
      examples(
        'write raw/rides rides --partition-by ride_date --bucket-by driver_id --buckets 64 --sort-by driver_id',
        'write drivers.csv drivers --mode overwrite',
        'write 2026-03-14.csv rides --mode overwrite-partitions',
        'write rides rides.csv --write-option spreadsheet=true',
        'write rides out/rides --table-format delta --cluster-by city,driver_id',
      ),
    )
    .action((from: string, to: string, flags: WriteFlags, command: Command) => {
      if (!flags.bucketBy !== !flags.buckets) command.error('error: --bucket-by and --buckets go together');
      if (flags.mode === 'overwrite-partitions' && overwriteModeOf(flags)?.toLowerCase() === 'static')
        command.error('error: --mode overwrite-partitions and partitionOverwriteMode=static contradict each other');
      return withSession(command, (spark, action) =>
        write(spark, from, to, TEXT_FILE.test(to) ? forTextFile(to, flags) : flags, action),
      );
    });
}
