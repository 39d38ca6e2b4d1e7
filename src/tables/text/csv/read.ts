import { quoteText } from '../../../duckdb/sql-text.js';
import { hasCode } from '../../../errors/error.js';
import { when } from '../../../functions/sql.js';
import { eachStored } from '../../../storage/many.js';
import { BOOLEAN, sameName } from '../../../values/types.js';
import { errorIn, findLine, type LocalFile, shown, textOf } from '../content.js';
import { dateSpellings } from '../dates.js';
import { findMalformed } from '../malformed.js';
import { numberSpellings, numberStyles } from '../numbers.js';
import { isPartFile } from '../part-files.js';
import { openRows, type Reader, type Request, type Scan, type ScanOf } from '../reader.js';
import { type Spelling, TEXT } from '../spelling.js';
import { declaredSpelling, misfits, misfitTests, type Probe, survey, valueSql } from '../survey.js';
import { columnNames, refuseNested } from './columns.js';
import { type Head, readHead } from './head.js';
import { nonDataPolicy, nonDataProbe, nonDataSql } from './non-data.js';
import { csvLines, escapeOf, mayUseEscape, type Punctuation, tidyText } from './quoting.js';
import { likelierEscape, repairedText } from './repair.js';

interface Dialect extends Head, Punctuation {
  readonly names: readonly string[];
  /** SQL for the kind of a row that may not be data. */
  readonly nonData: string;
}

const fieldsOf = (names: readonly string[]): string[] => names.map((_, index) => `x${index}`);

const TRUTH: Spelling = {
  name: 'boolean',
  type: BOOLEAN,
  shape: 'true|false',
  read: (text) => `TRY_CAST(${text} AS BOOLEAN)`,
};

async function dialectOf(file: LocalFile, request: Request): Promise<Dialect | undefined> {
  const { options, declared } = request;
  const head = await readHead(file, options, declared?.length);
  if (!head) return undefined;
  const given = {
    ...head,
    quote: options.quote,
    escape: options.character('escape') ?? '\\',
    comment: options.character('comment'),
  };
  const names = columnNames(file, head, request);
  const nonData = await nonDataSql(file, head, fieldsOf(names), options);
  const chooseEscape = request.onMalformed === 'fail' ? escapeOf : likelierEscape;
  const escaper = (await mayUseEscape(file, given)) ? await chooseEscape(file, given) : given.quote;
  return { ...given, escape: escaper, names, nonData };
}

/** Selects each of the columns as text, `t0`, `t1` and so on, and `non_data`. From a repaired copy it also selects `broken` and `raw`. */
function scanCsv(file: LocalFile, dialect: Dialect, columns: readonly string[], request: Request): Scan {
  const { options } = request;
  const isRepaired = request.onMalformed !== 'fail';
  const { header, names } = dialect;
  const fields = fieldsOf(names);
  const nullValue = options.text('nullValue') ?? '';
  // A program's file means what it says: `""` is the empty string, and a row of NULLs is a row.
  const isExact = isPartFile(file.location);
  const isSpaced = names.length > 1 && header?.slice(1).every((name) => name.startsWith(' '));
  const text = (field: string): string => {
    const left = (options.flag('ignoreLeadingWhiteSpace') ?? isSpaced) ? `ltrim(${field}, e' \\t')` : field;
    const both = options.flag('ignoreTrailingWhiteSpace') ? `rtrim(${left}, e' \\t')` : left;
    return isExact ? both : `nullif(${both}, ${quoteText(nullValue)})`;
  };
  const texts = columns.map((column, index) => {
    const field = fields[names.findIndex((name) => sameName(name, column))];
    return `${field ? text(field) : 'NULL::VARCHAR'} AS t${index}`;
  });
  const settings = [
    `auto_detect=false, header=false, strict_mode=true, skip=${isRepaired ? 0 : dialect.skip}`,
    `allow_quoted_nulls=${!isExact && nullValue === '' && fields.length > 1}`,
    `delim=${quoteText(dialect.separator)}, quote=${quoteText(dialect.quote)}, escape=${quoteText(dialect.escape)}`,
    `nullstr=[${[...new Set(['', isExact ? nullValue : ''])].map(quoteText).join(', ')}]`,
    `columns={${[...fields, ...(isRepaired ? ['fault', 'hex'] : [])].map((field) => `${field}: 'VARCHAR'`).join(', ')}}`,
  ];
  const keepsEmptyRows = isExact || (!header && fields.length > 1);
  // In a file of one column, `""` is how a missing value is told from an empty line.
  const isPlainlyFilled = fields.length === 1 ? "x0 = ''" : "x0 > '!'";
  const filled = when(isPlainlyFilled, 'true', `trim(concat(${fields.join(', ')})) <> ''`);
  const where = keepsEmptyRows ? '' : ` WHERE ${filled}${isRepaired ? ' OR fault IS NOT NULL' : ''}`;
  const repairs = ['fault IS NOT NULL OR non_data IS NOT NULL AS broken', 'decode(unhex(hex)) AS raw'];
  const selected = [...texts, `${dialect.nonData} AS non_data`, ...(isRepaired ? repairs : [])];
  return {
    select: (paths, position) =>
      `SELECT ${[...selected, position].join(', ')} FROM read_csv(${paths}, ${settings.join(', ')})${where}`,
  };
}

/** A survey keeps the other rows, so that it can tell which line a value is on. */
function onlyData(scan: Scan | undefined): Scan | undefined {
  return scan && { ...scan, select: (...args) => `FROM (${scan.select(...args)}) WHERE non_data IS NULL` };
}

/** DuckDB counts rows, empty ones too, and calls them lines. */
async function malformed(file: LocalFile, dialect: Dialect, message: string): Promise<Error> {
  let rowsLeft = Number(/Error on Line: (\d+)/.exec(message)?.[1]);
  const line = await findLine(csvLines(file, dialect), ({ startsRow, isWellQuoted }) =>
    Number.isNaN(rowsLeft) ? !isWellQuoted : startsRow && --rowsLeft === 0,
  );
  const isShort = /^Expected Number of Columns: (\d+) Found: (\d+)/m.exec(message);
  const problem = isShort
    ? `has ${Number(isShort[2]) > dialect.width ? 'more' : 'fewer'} fields than the ${dialect.width} expected. Correct it, or check the options sep, quote, comment and skipRows.`
    : /^Maximum line size/m.test(message)
      ? 'is longer than 2 MB, or has a quote that is never closed. Correct it.'
      : 'has a quote out of place or never closed. Correct it, or check the options quote and escape.';
  return errorIn(file, line?.number, `the row ${line ? `${shown(line.text)} ` : ''}${problem}`);
}

function probesOf(
  columns: readonly string[],
  separators: ReadonlySet<string>,
  { declared, options, onMalformed, isLenient }: Request,
): Probe[] {
  const inferred = (samples: readonly string[]): Spelling[] => [
    ...numberStyles(options.decimalMark, separators).flatMap((style) => numberSpellings(style, samples)),
    TRUTH,
    ...dateSpellings(options, samples),
  ];
  const isData =
    onMalformed !== 'fail' ? 'NOT broken AND ' : nonDataPolicy(options) === 'skip' ? 'non_data IS NULL AND ' : '';
  return columns.map((name, index) => {
    const type = declared?.[index]?.type;
    return {
      name,
      find: (test) => when(`${isData}(${test(`t${index}`)})`, `t${index}`),
      spellings: type ? declaredSpelling(type, options, isLenient) : options.flag('inferSchema') ? inferred : TEXT,
    };
  });
}

export async function examineCsv(files: readonly LocalFile[], request: Request): Promise<Reader> {
  const { options, declared, database, onMalformed } = request;
  const isStrict = onMalformed === 'fail';
  refuseNested(declared ?? []);
  const policy = nonDataPolicy(options);
  const found = await eachStored(files, (file) => dialectOf(file, request), request.signal);
  const dialects = new Map(files.map(({ location }, index) => [location, found[index]]));
  const spelt = new Map<string, string>();
  for (const name of declared?.map((field) => field.name) ?? found.flatMap((dialect) => dialect?.names ?? []))
    if (!spelt.has(name.toLowerCase())) spelt.set(name.toLowerCase(), name);
  const columns = [...spelt.values()];
  const probes = probesOf(columns, new Set(found.flatMap((dialect) => dialect?.separator ?? [])), request);

  const lineOf = async (file: LocalFile, row: number): Promise<number | undefined> => {
    const dialect = dialects.get(file.location) as Dialect;
    const countsEmpty = isPartFile(file.location) || !dialect.header;
    let [toSkip, rowsLeft] = [dialect.skip, row];
    const line = await findLine(csvLines(file, dialect), ({ text, startsRow }) => {
      if (!startsRow || toSkip-- > 0 || (dialect.comment && text.startsWith(dialect.comment))) return false;
      const content = countsEmpty ? text : text.replaceAll(dialect.separator, '').replaceAll('""', '');
      return content.trim() !== '' && --rowsLeft === 0;
    });
    return line?.number;
  };

  const attempt = async (tidies: boolean): Promise<Reader> => {
    const scanOf: ScanOf = (file) => {
      const dialect = dialects.get(file.location);
      if (!dialect) return undefined;
      const decoded = file.encoding === 'utf-8' ? undefined : () => textOf(file);
      const tidied = tidies ? () => tidyText(file, dialect, dialect.width) : decoded;
      const copy = isStrict ? tidied : () => repairedText(file, dialect, onMalformed === 'keep');
      return { ...scanCsv(file, dialect, columns, request), copy };
    };
    const rows = await openRows(files, scanOf, database);
    try {
      const checks = policy === 'fail' && isStrict ? [nonDataProbe('non_data')] : [];
      const ground = { ...request, files, rows, lineOf };
      const spellings = await survey([...checks, ...probes], ground);
      const typed = probes.map((probe, index) => {
        const spelling = spellings.get(probe) ?? TEXT;
        const value = valueSql(`t${index}`, spelling);
        const sql = isStrict || spelling === TEXT ? value : when(misfits(spelling)(`t${index}`), 'NULL', value);
        return { name: probe.name, type: spelling.type, sql };
      });
      const faults = [policy === 'skip' ? 'broken AND non_data IS NULL' : 'broken', ...misfitTests(probes)];
      return {
        scanOf: policy === 'skip' ? (file) => onlyData(scanOf(file)) : scanOf,
        columns: typed,
        malformed: isStrict ? undefined : await findMalformed(faults, ground),
      };
    } catch (error) {
      const { message } = error as Error;
      const file = hasCode(error, 'ENGINE_ERROR') ? rows.fileNamedIn(message) : undefined;
      if (!file) throw error;
      // DuckDB reads strictly, so that it loses nothing. That also turns down mixed line ends and lines of spaces.
      if (!tidies && isStrict) return await attempt(true);
      if (!isStrict && /^Maximum line size/m.test(message))
        throw errorIn(
          file,
          undefined,
          'a row is too long to be kept with its text. Correct it, or use the mode DROPMALFORMED.',
        );
      throw await malformed(file, dialects.get(file.location) as Dialect, message);
    } finally {
      await rows.release();
    }
  };
  return attempt(Boolean(options.character('comment')));
}
