// DuckDB stops at a malformed row. Where the user asked to go on, it reads a copy in which every row has the right width.
import { MB } from '../../../text/bytes.js';
import { type Line, type LocalFile, linesOf, textOf } from '../content.js';
import { isComment, PIECE_LENGTH, type Punctuation, rowPatterns } from './quoting.js';

const MAX_ROW_LENGTH = 2 * MB;

interface Shape extends Punctuation {
  readonly width: number;
  /** The rows before the data. */
  readonly skip: number;
}

interface Row {
  readonly text: string;
  /** As written, with their quotes, up to the first that is badly quoted. */
  readonly cells: readonly string[];
  readonly isWellQuoted: boolean;
  readonly isSound: boolean;
}

/** Puts lines together as rows. A quote holds several lines together only if they then make a sound row. */
class RowSplitter {
  readonly #shape: Shape;
  readonly #patterns: ReturnType<typeof rowPatterns>;
  #open: Line[] = [];
  #openLength = 0;
  #rowCount = 0;

  constructor(shape: Shape) {
    this.#shape = shape;
    this.#patterns = rowPatterns(shape);
  }

  /** The rows that this line completes. With none, the file has ended. */
  *add(next: Line | undefined): Generator<Row> {
    const waiting = next ? [next] : [];
    while (waiting.length > 0 || (!next && this.#open.length > 0)) {
      const line = waiting.pop();
      if (line && this.#staysOpen(line)) continue;
      const lines = this.#open;
      [this.#open, this.#openLength] = [[], 0];
      let row = this.#rowOf(lines);
      const isData = this.#rowCount++ >= this.#shape.skip;
      if (lines.length > 1 && !(isData ? row.isSound : row.isWellQuoted)) {
        for (const other of lines.slice(1).reverse()) waiting.push(other);
        row = this.#rowOf(lines.slice(0, 1));
      }
      if (isData) yield row;
    }
  }

  #staysOpen(line: Line): boolean {
    const { quote } = this.#shape;
    const goesOn = this.#open.push(line) > 1;
    this.#openLength += line.text.length + 1;
    if (!quote || this.#openLength > MAX_ROW_LENGTH || (!goesOn && isComment(line.text, this.#shape))) return false;
    if (!line.text.includes(quote)) return goesOn;
    return this.#patterns.row.exec(goesOn ? quote + line.text : line.text)?.[1] !== undefined;
  }

  #rowOf(lines: readonly Line[]): Row {
    const { separator, quote, width } = this.#shape;
    const text = lines.map((line, index) => line.text + (index < lines.length - 1 ? line.end : '')).join('');
    const { cells, isWellQuoted } =
      quote && text.includes(quote) ? this.#quotedCells(text) : { cells: text.split(separator), isWellQuoted: true };
    const fits = cells.length === width || (cells.length > width && cells.slice(width).every((cell) => cell === ''));
    return { text, cells, isWellQuoted, isSound: isWellQuoted && fits };
  }

  #quotedCells(text: string): Pick<Row, 'cells' | 'isWellQuoted'> {
    const { cell } = this.#patterns;
    const cells: string[] = [];
    cell.lastIndex = 0;
    for (let match = cell.exec(text); match; match = cell.exec(text)) {
      cells.push(match[1] ?? '');
      if (match[2] === '') return { cells, isWellQuoted: true };
    }
    return { cells, isWellQuoted: false };
  }
}

async function* rowsOf(file: LocalFile, shape: Shape): AsyncGenerator<Row> {
  const splitter = new RowSplitter(shape);
  for await (const line of linesOf(textOf(file))) for (const row of splitter.add(line)) yield row;
  yield* splitter.add(undefined);
}

/** One bad row must not turn the file's escape, which would spoil the good rows that use it. So the fewer faults decide. */
export async function likelierEscape(file: LocalFile, shape: Shape): Promise<string> {
  const faultsWith = async (escaper: string): Promise<number> => {
    let faults = 0;
    for await (const { isSound } of rowsOf(file, { ...shape, escape: escaper })) faults += Number(!isSound);
    return faults;
  };
  return (await faultsWith(shape.escape)) < (await faultsWith(shape.quote)) ? shape.escape : shape.quote;
}

/** The data rows, each with two more fields: 1 if it is malformed, and, if it is wanted, its text in hexadecimal. */
export async function* repairedText(file: LocalFile, shape: Shape, keepsText: boolean): AsyncGenerator<string> {
  const { separator, width } = shape;
  let piece = '';
  for await (const { text, cells, isWellQuoted, isSound } of rowsOf(file, shape)) {
    const isBlank = text === '' || (!isSound && isWellQuoted && cells.every((cell) => cell.trim() === ''));
    if (isBlank || isComment(text, shape)) continue;
    const fields = cells.slice(0, width);
    while (fields.length < width) fields.push('');
    fields.push(isSound ? '' : '1', keepsText ? Buffer.from(text).toString('hex') : '');
    piece += `${fields.join(separator)}\n`;
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  yield piece;
}
