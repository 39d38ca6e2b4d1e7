import { quoteText } from '../../../duckdb/sql-text.js';
import { hasCode } from '../../../errors/error.js';
import { lambda, once, when } from '../../../functions/sql.js';
import { eachStored } from '../../../storage/many.js';
import { MB } from '../../../text/bytes.js';
import { bytesOf, errorIn, findLine, headOf, type LocalFile, linesOf, shown, textOf } from '../content.js';
import { scanLines } from '../lines.js';
import { findMalformed } from '../malformed.js';
import { openRows, type Reader, type Request, type Scan, type ScanOf } from '../reader.js';
import { type Ground, locate, misfitTests, survey } from '../survey.js';
import { withExactNumbers } from './long-numbers.js';
import { membersOf, type Structure } from './values.js';

const LONGEST_TEXT_CHECKED = 64 * MB;

interface Framing {
  /** In DuckDB's words. */
  readonly format: 'array' | 'newline_delimited' | 'unstructured';
  /** DuckDB reads JSON only as UTF-8 with no byte-order mark. */
  readonly needsDecoding: boolean;
}

function syntaxError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Whether each line is meant to be a record, though any of them, the first too, may be malformed. */
function isMeantAsLines(head: string): boolean {
  if (/^\s*(\[\s*[{\]]|\{[ \t]*[\r\n])/.test(head)) return false;
  const lines = head.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const opensRecord = (line: string): boolean => line.startsWith('{');
  return lines.every(opensRecord) || lines.some((line) => opensRecord(line) && !syntaxError(line));
}

async function framingOf(file: LocalFile, isStrict = true): Promise<Framing | undefined> {
  const { text, isWhole } = await headOf(file);
  const start = text.trimStart();
  if (start === '' && isWhole) return undefined;
  let needsDecoding = file.encoding !== 'utf-8';
  for await (const bytes of bytesOf(file)) {
    needsDecoding ||= bytes[0] === 0xef;
    break;
  }
  if (!isStrict && isMeantAsLines(text)) return { format: 'newline_delimited', needsDecoding };
  if (start.startsWith('[')) return { format: 'array', needsDecoding };
  return { format: syntaxError(start.split('\n', 1)[0] ?? '') ? 'unstructured' : 'newline_delimited', needsDecoding };
}

/** DuckDB counts neither empty lines nor those within a record, so the line at fault is looked for anew. */
async function faultyLine(file: LocalFile): Promise<number | undefined> {
  const { text: head } = await headOf(file);
  const isRecordALine = !/^\s*(\[|\{[ \t]*[\r\n])/.test(head);
  if (isRecordALine) {
    const isFaulty = (text: string): boolean =>
      text.trim() !== '' && syntaxError(text.replace(/\b(NaN|Infinity)\b/g, '0')) !== undefined;
    return (await findLine(linesOf(textOf(file)), ({ text }) => isFaulty(text)))?.number;
  }
  let text = '';
  for await (const piece of textOf(file)) {
    text += piece;
    if (text.length > LONGEST_TEXT_CHECKED) return undefined;
  }
  const lines = text.trimEnd().split(/(?<=\n)/);
  // The start of a document that is sound so far can only fail at its end.
  const isSoundUpTo = (count: number): boolean => {
    const start = lines.slice(0, count).join('');
    const message = syntaxError(start) ?? 'end of JSON';
    return message.includes('end of JSON') || Number(/at position (\d+)/.exec(message)?.[1]) >= start.length;
  };
  let [sound, faulty] = [0, lines.length];
  while (faulty - sound > 1) {
    const middle = Math.floor((sound + faulty) / 2);
    if (isSoundUpTo(middle)) sound = middle;
    else faulty = middle;
  }
  return faulty;
}

/** Exact for JSON lines. Otherwise it is the first line that holds the value and that the record can have reached. */
async function lineOf(file: LocalFile, row: number, value: string): Promise<number | undefined> {
  const isOnOneLine = (await framingOf(file))?.format === 'newline_delimited';
  const [sought = ''] = value.split(/[\r\n]/, 1);
  let [rowsLeft, last] = [row, 1];
  const line = await findLine(linesOf(textOf(file)), ({ text, number }) => {
    last = number;
    rowsLeft -= isOnOneLine ? Number(text.trim() !== '') : text.split('{').length - 1;
    return rowsLeft <= 0 && (isOnOneLine || text.includes(sought));
  });
  return line?.number ?? (last === 1 ? 1 : undefined);
}

/** Text that is equal for records that add the same to a schema. */
function shapeSql(json: string): string {
  // DuckDB calls both an empty object and a mix of kinds "JSON". Then the record's outline tells them apart.
  const values = quoteText(String.raw`("(?:[^"\\]|\\.)*"\s*:)|"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`);
  const outline = `regexp_replace(${json}::VARCHAR, ${values}, '\\1', 'g')`;
  return once(`json_structure(${json})::VARCHAR`, (structure) =>
    when(`contains(${structure}, '"JSON"')`, `${structure} || ${outline}`, structure),
  );
}

/** SQL for whether valid JSON is no object, or repeats a key. */
function isOdd(json: string): string {
  const keys = `list_transform(json_keys(${json}), ${lambda((key) => `lower(${key})`)})`;
  return `NOT regexp_matches(${json}::VARCHAR, '^\\s*\\{') OR ${once(keys, (all) => `list_unique(${all}) < len(${all})`)}`;
}

const IS_BROKEN = when('json_valid(raw)', isOdd('raw'), 'true');

/** Selects each record as `json`. If malformed ones are let through, they are empty, and it also selects `broken` and `raw`. */
function scanJson(file: LocalFile, { format, needsDecoding }: Framing, isStrict: boolean): Scan {
  const reading = (selected: string): Scan => ({
    select: (paths, position) => `SELECT ${selected}, ${position} FROM read_json_objects(${paths}, format='${format}')`,
    copy: needsDecoding ? () => textOf(file) : undefined,
  });
  if (isStrict) return reading('json');
  const texts = format === 'newline_delimited' ? scanLines(file) : reading('json::VARCHAR AS raw');
  return {
    ...texts,
    select: (...args) =>
      `SELECT raw, ${IS_BROKEN} AS broken, (${when('broken', "'{}'", 'raw')})::JSON AS json, file FROM (${texts.select(...args)}) WHERE regexp_matches(raw, '\\S')`,
  };
}

/** The keys and kinds of value of all the records, each of which must be an object with distinct keys. */
async function structureOf(ground: Ground): Promise<Structure> {
  const rows = ground.rows.sql();
  if (!rows) return {};
  const odd = when(isOdd('json'), 'json::VARCHAR');
  // One record stands for all of its shape, so that memory does not grow with the files. A fixed order settles a key's case.
  const shapes = `SELECT min(json::VARCHAR) AS sample, count(*) AS n, count(${odd}) AS odd FROM (${rows}) GROUP BY ${shapeSql('json')}`;
  const sql = `SELECT json_structure(to_json(list(sample::JSON ORDER BY n DESC, sample DESC))) -> 0, sum(odd) > 0 FROM (${shapes})`;
  const [[structure, hasOdd] = []] = await ground.database.query(sql, { signal: ground.signal });
  if (!hasOdd) return JSON.parse(String(structure ?? '{}'));
  const { file, line, value } = await locate(odd, ground);
  const problem = value.trimStart().startsWith('{')
    ? 'has a key twice, in the same or another case'
    : 'is not an object';
  throw errorIn(file, line, `the record ${shown(value)} ${problem}. Correct it.`);
}

export async function examineJson(files: readonly LocalFile[], request: Request): Promise<Reader> {
  const { options, declared, database } = request;
  const isStrict = request.onMalformed === 'fail';
  const found = await eachStored(files, (file) => framingOf(file, isStrict), request.signal);
  const framings = new Map(files.map(({ location }, index) => [location, found[index]]));
  const records: ScanOf = (file) => {
    const framing = framings.get(file.location);
    return framing && scanJson(file, framing, isStrict);
  };
  const rows = await openRows(files, records, database);
  try {
    const ground = { ...request, files, rows, lineOf };
    const structures = [await structureOf(ground)];
    const { members, textsOf } = membersOf({ name: '', structures }, declared, options, (pick) => pick('texts'));
    const texts = textsOf(withExactNumbers('json::VARCHAR'));
    const withTexts = (from: string): string => `SELECT ${texts} AS texts, * EXCLUDE (json) FROM (${from})`;
    const sql = (only?: LocalFile): string | undefined => rows.sql(only) && withTexts(rows.sql(only) as string);
    const surveyed = { ...ground, rows: { ...rows, sql } };
    const probes = members.flatMap(({ conversion }) => conversion.probes);
    const spellings = await survey(probes, surveyed);
    const columns = members.map(({ name, conversion, text }) => {
      const value = once(text('texts'), (own) => conversion.sql(own, spellings));
      const guards = isStrict ? [] : misfitTests(conversion.probes).flatMap((test) => [test, 'NULL']);
      return { name, type: conversion.type(spellings), sql: guards.length > 0 ? when(...guards, value) : value };
    });
    const scanOf: ScanOf = (file) => {
      const scan = records(file);
      return scan && { ...scan, select: (...args) => withTexts(scan.select(...args)) };
    };
    const malformed = isStrict ? undefined : await findMalformed(['broken', ...misfitTests(probes)], surveyed);
    return { columns, scanOf, malformed };
  } catch (error) {
    const { message } = error as Error;
    const file = hasCode(error, 'ENGINE_ERROR') ? rows.fileNamedIn(message) : undefined;
    if (!file) throw error;
    if (message.includes('maximum_object_size'))
      throw errorIn(file, undefined, 'a record is larger than 16 MB. Save the records one a line, or as an array.');
    const reason = /at byte \d+ in [\w/]+ \d+: ([^.]*)/.exec(message)?.[1] ?? 'a record is incomplete';
    const cause = reason === 'input length is 0' ? 'no value follows a comma' : reason;
    throw errorIn(file, await faultyLine(file), `the text is not JSON (${cause}). Correct it.`);
  } finally {
    await rows.release();
  }
}
