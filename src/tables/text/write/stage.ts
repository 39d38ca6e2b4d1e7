import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { toScalar } from '../../../duckdb/scalars.js';
import { quoteName, quotePath, quoteText } from '../../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../../errors/error.js';
import { joinPath } from '../../../storage/paths.js';
import { dataFileName, NULL_PARTITION, partitionFolder } from '../../layout/names.js';
import type { RowPart, RowSource } from '../../row-source.js';
import type { TableEnvironment } from '../../table.js';
import { invalidOption, type TextOptions } from '../options.js';
import { type Column, linesFor } from './lines.js';

export interface Job {
  readonly rows: RowSource;
  readonly partitionBy: readonly string[];
  readonly options: TextOptions;
  readonly environment: TableEnvironment;
  /** An empty local folder. */
  readonly folder: string;
  readonly signal: AbortSignal | undefined;
}

export interface Staged {
  readonly localPath: string;
  /** Relative to the folder being written. */
  readonly path: string;
  readonly rows: number;
}

/** The rows of one file, as a range of the sorted lines. */
interface LineRange {
  readonly folder: string;
  readonly piece: number;
  readonly start: number;
  readonly end: number;
}

function copySettings(options: TextOptions): { settings: string; extension: string } {
  const compression = options.text('compression')?.toLowerCase() ?? 'none';
  if (!/^(none|uncompressed|gzip)$/.test(compression))
    throw unsupported(`The compression ${compression} for ${options.format}`, 'Use gzip or none.');
  if (options.encoding !== 'utf-8') throw unsupported(`Writing the encoding ${options.encoding}`, 'Write UTF-8.');
  const end = options.text('lineSep') ?? (options.flag('spreadsheet') ? '\r\n' : '\n');
  if (!/^\r?\n$/.test(end)) throw invalidOption('lineSep', end, 'LF or CRLF');
  const isPacked = compression === 'gzip';
  return {
    settings: `FORMAT csv, QUOTE '', ESCAPE '', NEW_LINE ${quoteText(end)}, COMPRESSION ${isPacked ? 'gzip' : 'none'}`,
    extension: options.extension + (isPacked ? '.gz' : ''),
  };
}

function folderFor(values: readonly ReturnType<typeof toScalar>[], keys: readonly Column[], timeZone: string): string {
  const names = keys.map((key, depth) => {
    const value = values[depth] ?? null;
    if (value !== '' && value !== NULL_PARTITION) return partitionFolder(key, value, timeZone);
    const message = `\`${key.name}\` holds '${value}', whose folder would read back as NULL. Replace it first, or write Parquet.`;
    throw new UnshuffleError('INVALID_PARTITION_VALUE', message);
  });
  return names.join('/');
}

/** Cuts lines that are sorted by partition into files. */
async function rangesOf(sorted: string, keys: readonly Column[], mostRows: number, job: Job): Promise<LineRange[]> {
  const { database, settings } = job.environment;
  const mostFiles = settings.value('unshuffle.write.maxFiles');
  const selected = ['min(file_row_number)', 'count(*)', ...keys.map(({ sql }) => sql)].join(', ');
  const groups = await database.query(`SELECT ${selected} FROM ${sorted} GROUP BY ALL LIMIT ${mostFiles + 1}`, {
    signal: job.signal,
  });
  const ranges: LineRange[] = [];
  for (const [first, count, ...values] of groups) {
    const folder = folderFor(values.map(toScalar), keys, job.options.timeZone);
    const end = Number(first) + Number(count);
    for (let [start, piece] = [Number(first), 0]; start < end; start += mostRows, piece += 1) {
      if (ranges.push({ folder, piece, start, end: Math.min(end, start + mostRows) }) <= mostFiles) continue;
      const cause =
        keys.length > 0
          ? `Partition by fewer values than ${job.partitionBy.join(', ')} has`
          : 'Raise maxRecordsPerFile';
      const message = `This write would make over ${mostFiles.toLocaleString('en')} files. Nothing was written. ${cause}, or raise unshuffle.write.maxFiles.`;
      throw new UnshuffleError('TOO_MANY_FILES', message);
    }
  }
  return ranges;
}

/** Writes all the files to the job's folder. */
export async function stageFiles(job: Job): Promise<Staged[]> {
  const { rows, partitionBy, options, folder, signal } = job;
  const { database, settings } = job.environment;
  const run = (sql: string) => database.query(sql, { signal });
  const columns = rows.schema.map((field, index) => ({ ...field, sql: `f${index}` }));
  const keys = partitionBy.flatMap((name) => columns.filter((column) => column.name === name));
  const lines = linesFor(
    columns.filter((column) => !keys.includes(column)),
    options,
  );
  const copy = copySettings(options);
  const header = lines.header && String((await run(`SELECT ${lines.header}`))[0]?.[0]);
  const writeId = randomUUID();
  const staged: Staged[] = [];
  const stage = async (into: string, task: number, piece: number, use: RowPart['use']): Promise<void> => {
    const localPath = join(folder, String(staged.length));
    const target = `${quoteText(localPath)} (${copy.settings}, HEADER ${header !== undefined})`;
    const [[count] = []] = await use((select) =>
      run(`COPY (SELECT line AS ${quoteName(header ?? 'line')} FROM (${select})) TO ${target}`),
    );
    const path = joinPath(into, dataFileName({ writeId, task, piece, extension: copy.extension }));
    staged.push({ localPath, path, rows: Number(count) });
  };
  const linesOf = (select: string): string =>
    `SELECT ${[`${lines.row} AS line`, ...keys.map(({ sql }) => sql)].join(', ')} FROM (${select})`;

  const limit = options.count('maxRecordsPerFile') ?? settings.value('spark.sql.files.maxRecordsPerFile');
  if (keys.length === 0 && limit <= 0) {
    for (const [task, part] of rows.parts.entries())
      await stage('', task, 0, (write) => part.use((select) => write(linesOf(select))));
  } else if (rows.parts.length > 0) {
    const paths = rows.parts.map((_, index) => join(folder, `part-${index}.parquet`));
    for (const [index, part] of rows.parts.entries())
      await part.use((select) => run(`COPY (${linesOf(select)}) TO ${quoteText(paths[index] as string)}`));
    const scan = (files: readonly string[]): string =>
      `read_parquet([${files.map(quotePath).join(', ')}], hive_partitioning=false)`;
    const sortedPath = join(folder, 'sorted.parquet');
    const order = [...keys.map(({ sql }) => sql), 'file_index', 'file_row_number'].join(', ');
    await run(`COPY (FROM ${scan(paths)} ORDER BY ${order}) TO ${quoteText(sortedPath)} (ROW_GROUP_SIZE 16384)`);
    const sorted = scan([sortedPath]);
    for (const { folder: into, piece, start, end } of await rangesOf(sorted, keys, limit > 0 ? limit : Infinity, job))
      await stage(into, 0, piece, (write) =>
        write(`FROM ${sorted} WHERE file_row_number >= ${start} AND file_row_number < ${end}`),
      );
  }
  if (staged.length === 0 && keys.length === 0)
    await stage('', 0, 0, (write) => write("SELECT '' AS line WHERE false"));
  return staged;
}
