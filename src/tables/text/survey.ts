import type { DuckDBListValue } from '@duckdb/node-api';
import { quoteText } from '../../duckdb/sql-text.js';
import { raise, when } from '../../functions/sql.js';
import { type DataType, isIntegral, isNumeric, STRING, typeName } from '../../values/types.js';
import { errorIn, type LocalFile, shown } from './content.js';
import { dateIfCertain, patternOption, patternSpelling } from './dates.js';
import { plainIfCertain, withoutStyle } from './numbers.js';
import type { TextOptions } from './options.js';
import type { Request, Rows } from './reader.js';
import { SparkSql } from './spark-sql.js';
import { type Convention, matches, type Spelling, TEXT } from './spelling.js';

const SAMPLE_ROWS = 200;

/** Holds until a column shows its first value. */
const NO_VALUES: Spelling = { name: 'no values', type: STRING, read: () => 'NULL' };

type Test = (text: string) => string;

/** A column, or a value nested in one, whose spelling is to be found or checked. */
export interface Probe {
  readonly name: string;
  /** SQL for a row's text, if it passes the test. */
  find(test: Test): string;
  /** The one spelling that the user's schema allows, or else those to try in order, given some of the values. */
  readonly spellings: Spelling | ((samples: readonly string[]) => readonly Spelling[]);
}

export interface Ground extends Request {
  readonly files: readonly LocalFile[];
  readonly rows: Rows;
  /** The line of a value in a file's row, counted from 1. */
  lineOf(file: LocalFile, row: number, value: string): Promise<number | undefined>;
}

const trimmed = (text: string): string => `nullif(trim(${text}), '')`;

export function declaredSpelling(type: DataType, options: TextOptions, isLenient = false): Spelling {
  if (type.kind === 'string') return TEXT;
  const mark = isNumeric(type) ? options.decimalMark : undefined;
  const cast = (text: string): string => new SparkSql(options.timeZone).cast(text, STRING, type);
  const plain = (text: string): string => cast(mark ? withoutStyle(text, mark) : text);
  // People's other ways of writing a value are read too, where they can mean only one thing.
  const otherwise = (text: string): string | undefined => {
    if (!isLenient || mark === ',') return undefined;
    if (isNumeric(type)) return cast(plainIfCertain(text, isIntegral(type)));
    return patternOption(type) && dateIfCertain(text, type, options);
  };
  const read = (text: string): string => `coalesce(${[plain(text), otherwise(text)].filter(Boolean)})`;
  // A cast would take a spreadsheet's serial number for a day, such as 45376, for a year.
  const readDate = (text: string): string => when(matches(text, String.raw`\d{5,}`), 'NULL', read(text));
  return patternSpelling(type, options) ?? { name: 'declared', type, read: patternOption(type) ? readDate : read };
}

/** SQL for the value of text that a survey has passed. */
export function valueSql(text: string, spelling: Spelling): string {
  if (spelling === TEXT) return text;
  const changed = raise('FAILED_READ_FILE', 'A file changed while it was being read. Run the query again.');
  return when(`${trimmed(text)} IS NOT NULL`, `coalesce(${spelling.read(`trim(${text})`)}, ${changed})`);
}

export function misfits({ shape, read, isExact }: Spelling): Test {
  return (raw) => {
    const text = `trim(${raw})`;
    const fits = [shape && matches(text, shape), `${read(text)} IS NOT NULL`, isExact?.(text)].filter(Boolean);
    return `${text} <> '' AND (${fits.join(' AND ')}) IS NOT TRUE`;
  };
}

/** SQL for whether a row has a value that does not fit, for each of the probes that allow only one spelling. */
export function misfitTests(probes: readonly Probe[]): string[] {
  return probes.flatMap(({ find, spellings }) =>
    typeof spellings === 'function' || spellings === TEXT ? [] : [`(${find(misfits(spellings))}) IS NOT NULL`],
  );
}

/** Where the first row is for which `found` is not NULL. */
export async function locate(
  found: string,
  { rows, files, database, signal, lineOf }: Ground,
): Promise<{ file: LocalFile; line: number | undefined; value: string }> {
  const first = async (only?: LocalFile) => {
    const numbered = `SELECT file, row_number() OVER (), ${found} AS found FROM (${rows.sql(only)})`;
    return (await database.query(`FROM (${numbered}) WHERE found IS NOT NULL LIMIT 1`, { signal }))[0] ?? [];
  };
  const file = files[Number((await first())[0] ?? 0)] as LocalFile;
  const [, row, value] = await first(file);
  return { file, line: await lineOf(file, Number(row), String(value)), value: String(value) };
}

async function refuseMisfit(probe: Probe, spelling: Spelling, ground: Ground): Promise<never> {
  const { file, line, value } = await locate(probe.find(misfits(spelling)), ground);
  if (spelling.fault) throw errorIn(file, line, spelling.fault(value));
  const { type } = spelling;
  const option = isNumeric(type) ? 'locale' : patternOption(type);
  const ways = [
    'Correct it',
    option && `set the option ${option} to its spelling`,
    ground.options.format === 'csv' && 'set header or nullValue if it is a name or stands for NULL',
    'or give the column another type',
  ];
  const problem = `${shown(value)} in \`${probe.name}\` does not fit ${typeName(type).toUpperCase()}.`;
  throw errorIn(file, line, `${problem} ${ways.filter(Boolean).join(', ')}.`);
}

async function refuseDoubt(probe: Probe, advice: string, ground: Ground): Promise<never> {
  const isInDoubt: Test = (text) => `NOT ${matches(`trim(${text})`, String.raw`-?\d*|\d{4}-\d\d-\d\d.*`)}`;
  const { file, line, value } = await locate(probe.find(isInDoubt), ground);
  const problem = `${shown(value)} in \`${probe.name}\` can be read in more than one way.`;
  throw errorIn(file, line, `${problem} ${advice}. To keep it as text, give a schema.`, 'UNABLE_TO_INFER_SCHEMA');
}

/** What is known of one probe so far. */
class Guess {
  spelling: Spelling = NO_VALUES;
  isProven = false;
  /** Whether some value shows the convention that its spelling follows. */
  showsConvention = false;
  readonly probe: Probe;
  readonly #samples: string[] = [];
  readonly #refuted = new Set<string>();

  constructor(probe: Probe) {
    this.probe = probe;
  }

  /** Moves on to the first spelling, not yet refuted, whose shape all the values seen have. */
  revise(values: readonly string[]): void {
    const { spellings } = this.probe;
    this.#refuted.add(this.spelling.name);
    this.#samples.push(...values.map((value) => value.replace(/^ +| +$/g, '')).filter(Boolean));
    if (typeof spellings !== 'function') this.spelling = spellings;
    else if (this.#samples.length > 0) this.spelling = this.#candidates()[0] ?? TEXT;
  }

  /** Moves on to a spelling that follows a convention. False if there is none. */
  follow({ is }: Convention): boolean {
    const spelling = this.#candidates().find(({ doubt }) => doubt?.convention?.is === is);
    this.spelling = spelling ?? this.spelling;
    return spelling !== undefined;
  }

  #candidates(): Spelling[] {
    const { spellings } = this.probe;
    return (typeof spellings === 'function' ? spellings(this.#samples) : []).filter(({ name, shape = '.*' }) => {
      const whole = new RegExp(`^(?:${shape})$`, 'i');
      return !this.#refuted.has(name) && this.#samples.every((value) => whole.test(value));
    });
  }

  /** Aggregates for a value that refutes the spelling, for whether any proves it, and for whether any shows its convention. */
  get checks(): string {
    const { probe, spelling } = this;
    const anyMatch = (pattern: string | undefined): string =>
      pattern ? `count(${probe.find((text) => `regexp_matches(trim(${text}), ${quoteText(pattern)})`)}) > 0` : 'false';
    const { proof, convention } = spelling.doubt ?? {};
    return `min(${probe.find(misfits(spelling))}), ${anyMatch(proof)}, ${anyMatch(convention?.shownBy)}`;
  }
}

/** Checks guesses against rows, and revises those that a value refutes, until all hold. */
async function settle(guesses: readonly Guess[], rows: string, ground: Ground): Promise<void> {
  let open = guesses.filter(({ spelling }) => spelling !== TEXT);
  do {
    // DuckDB checks the encoding only of the columns that are used.
    const checks = [...open.map((guess) => guess.checks), 'count(COLUMNS(*))'].join(', ');
    const [found = []] = await ground.database.query(`SELECT ${checks} FROM (${rows})`, { signal: ground.signal });
    const revised: Guess[] = [];
    for (const [index, guess] of open.entries()) {
      const misfit = found[3 * index];
      guess.isProven = found[3 * index + 1] === true;
      guess.showsConvention = found[3 * index + 2] === true;
      if (typeof misfit !== 'string') continue;
      if (typeof guess.probe.spellings !== 'function') await refuseMisfit(guess.probe, guess.spelling, ground);
      guess.revise([misfit]);
      if (guess.spelling !== TEXT) revised.push(guess);
    }
    open = revised;
  } while (open.length > 0);
}

/** Settles a column's doubt by the convention that the other columns show, if they show just one. */
async function settleByOthers(
  guess: Guess,
  shown: readonly Convention[],
  rows: string,
  ground: Ground,
): Promise<boolean> {
  const [convention, ...others] = shown.filter(({ of }) => of === guess.spelling.doubt?.convention?.of);
  if (!convention || others.some(({ is }) => is !== convention.is)) return false;
  while (guess.spelling.doubt?.convention?.is !== convention.is) {
    if (!guess.follow(convention)) return false;
    await settle([guess], rows, ground);
  }
  return true;
}

/** Finds a spelling for each probe that every row fits. The first rows only make the guesses, which saves passes. */
export async function survey(probes: readonly Probe[], ground: Ground): Promise<Map<Probe, Spelling>> {
  const guesses = probes.map((probe) => new Guess(probe));
  const all = ground.rows.sql();
  const inferred = guesses.filter(({ probe }) => typeof probe.spellings === 'function');
  for (const guess of guesses) guess.revise([]);
  if (all && inferred.length > 0) {
    const sample = `FROM (${all}) LIMIT ${SAMPLE_ROWS}`;
    const lists = inferred.map(({ probe }) => `list(${probe.find((text) => `strlen(${text}) < 100`)})`);
    const [found = []] = await ground.database.query(`SELECT ${lists.join(', ')} FROM (${sample})`, {
      signal: ground.signal,
    });
    for (const [index, guess] of inferred.entries()) {
      const values = (found[index] as DuckDBListValue | null)?.items ?? [];
      guess.revise(values.filter((value) => typeof value === 'string'));
    }
  }
  if (all) await settle(ground.onMalformed === 'fail' ? guesses : inferred, all, ground);
  const conventions = guesses.flatMap(
    ({ spelling, showsConvention }) => (showsConvention && spelling.doubt?.convention) || [],
  );
  for (const guess of guesses) {
    const { doubt } = guess.spelling;
    if (!doubt || guess.isProven || (all && (await settleByOthers(guess, conventions, all, ground)))) continue;
    await refuseDoubt(guess.probe, doubt.advice, ground);
  }
  return new Map(guesses.map(({ probe, spelling }) => [probe, spelling === NO_VALUES ? TEXT : spelling]));
}
