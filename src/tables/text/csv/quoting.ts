import { escapeRegex } from '../../../functions/datetime/reading.js';
import { bytesOf, findLine, type Line, type LocalFile, linesOf, textOf } from '../content.js';

export const PIECE_LENGTH = 65_536;

export interface Punctuation {
  readonly separator: string;
  /** Empty if nothing is quoted. */
  readonly quote: string;
  readonly escape: string;
  readonly comment: string | undefined;
}

export interface CsvLine extends Line {
  /** False for a line that goes on with a quoted value. */
  readonly startsRow: boolean;
  readonly endsRow: boolean;
  readonly isWellQuoted: boolean;
}

export const isComment = (text: string, { comment }: Punctuation): boolean =>
  Boolean(comment && text.startsWith(comment));

/** `row` matches a well-quoted line, and captures a quote that it leaves open. `cell` captures a field and the separator after it. */
export function rowPatterns(punctuation: Punctuation): { row: RegExp; cell: RegExp } {
  const { separator, quote } = punctuation;
  const [s, q, e] = [separator, quote, punctuation.escape].map(escapeRegex);
  const padding = separator.includes(' ') ? '' : ' *';
  const opened = `${padding}${q}(?:(?!${q}|${e}).|${e}(?:${q}${e === q ? '' : `|${e}`}))*`;
  const field = `(?:${opened}${q}${padding}|(?!${padding}${q})(?:(?!${s}).)*)`;
  const row = new RegExp(`^(?:${field}${s})*(?:${field}|(${opened}))$`, 's');
  return { row, cell: new RegExp(`(${field})(${s}|$)`, 'sy') };
}

/** A file's lines, each with whether it starts and ends inside quotes. */
export async function* csvLines(file: LocalFile, punctuation: Punctuation): AsyncGenerator<CsvLine> {
  const { quote } = punctuation;
  const { row } = rowPatterns(punctuation);
  let startsRow = true;
  for await (const line of linesOf(textOf(file))) {
    const isPlain: boolean = startsRow && (!quote || !line.text.includes(quote) || isComment(line.text, punctuation));
    const match: readonly string[] | null = isPlain ? [] : row.exec(startsRow ? line.text : quote + line.text);
    const endsRow: boolean = match?.[1] === undefined;
    yield { ...line, startsRow, endsRow, isWellQuoted: match !== null };
    startsRow = endsRow;
  }
}

export async function mayUseEscape(file: LocalFile, { quote, escape: wanted }: Punctuation): Promise<boolean> {
  if (!quote || !wanted || wanted === quote) return false;
  let [hasEscape, hasQuote] = [false, false];
  for await (const bytes of bytesOf(file)) {
    hasEscape ||= bytes.includes(wanted);
    hasQuote ||= bytes.includes(quote);
    if (hasEscape && hasQuote) return true;
  }
  return false;
}

/**
 * Spark writes `\"` where spreadsheets write `""`. The escape counts only if the whole file keeps to it,
 * for DuckDB would drop the backslash from a spreadsheet's "C:\data".
 */
export async function escapeOf(file: LocalFile, punctuation: Punctuation): Promise<string> {
  let isOpen = false;
  const fault = await findLine(csvLines(file, punctuation), ({ isWellQuoted, endsRow }) => {
    isOpen = !endsRow;
    return !isWellQuoted;
  });
  return fault || isOpen ? punctuation.quote : punctuation.escape;
}

/** The same lines, with one kind of line end, and with comments and stray blank rows emptied. Values are untouched. */
export async function* tidyText(file: LocalFile, punctuation: Punctuation, width: number): AsyncGenerator<string> {
  let piece = '';
  for await (const { text, end, startsRow, endsRow } of csvLines(file, punctuation)) {
    const cells = text.split(punctuation.separator);
    const isStray = cells.length !== width && cells.every((cell) => cell.trim() === '');
    piece += (startsRow && (isStray || isComment(text, punctuation)) ? '' : text) + (endsRow ? '\n' : end);
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
