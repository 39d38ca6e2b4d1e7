// DuckDB reads the rows. This looks at the text around them: how a file starts and ends, and where a fault lies.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { hasCode, UnshuffleError } from '../../errors/error.js';

const HEAD_LENGTH = 250_000;
const TAIL_BYTES = 16_384;

export interface LocalFile {
  /** Where the user knows it to be. */
  readonly location: string;
  readonly path: string;
  readonly gzip: boolean;
  readonly encoding: string;
  readonly signal: AbortSignal | undefined;
}

export interface Line {
  /** From 1. */
  readonly number: number;
  readonly text: string;
  readonly end: string;
}

export function shown(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}...` : value);
}

export function errorIn(
  { location }: LocalFile,
  line: number | undefined,
  problem: string,
  code = 'MALFORMED_RECORD_IN_PARSING',
): UnshuffleError {
  return new UnshuffleError(code, `${location}${line === undefined ? '' : `, line ${line}`}: ${problem}`);
}

export async function* bytesOf(file: LocalFile, start = 0): AsyncGenerator<Buffer> {
  const stored = createReadStream(file.path, { signal: file.signal, start });
  try {
    yield* file.gzip ? pipeline(stored, createGunzip(), () => {}) : stored;
  } catch (error) {
    file.signal?.throwIfAborted();
    const problem = `it cannot be read (${(error as Error).message}). Restore it, or move it away.`;
    throw errorIn(file, undefined, problem, 'FAILED_READ_FILE');
  }
}

function wrongEncoding(file: LocalFile, line: number | undefined): UnshuffleError {
  const advice = "Set the option encoding: windows-1252 for Latin-1 and Excel's CSV, UTF-16LE or UTF-16BE for UTF-16.";
  return errorIn(file, line, `the text is not ${file.encoding.toUpperCase()}. ${advice}`);
}

export async function* textOf(file: LocalFile, fatal = true): AsyncGenerator<string> {
  const decoder = new TextDecoder(file.encoding, { fatal });
  try {
    for await (const bytes of bytesOf(file)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if (!hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw error;
    const line = await findLine(linesOf(textOf(file, false)), ({ text }) => text.includes('\uFFFD'));
    throw wrongEncoding(file, line?.number);
  }
}

export async function headOf(file: LocalFile): Promise<{ text: string; isWhole: boolean }> {
  let text = '';
  for await (const piece of textOf(file)) {
    text += piece;
    if (text.length >= HEAD_LENGTH) break;
  }
  // UTF-16 in the other byte order, or taken for one byte a character, decodes without a fault.
  if (/^(\uFFFE|ÿþ|þÿ|ï»¿|.?\0[^\0]\0)/s.test(text)) throw wrongEncoding(file, 1);
  return { text, isWhole: text.length < HEAD_LENGTH };
}

/** A file's last text, which may start in the middle of a line or a character. */
export async function tailOf(file: LocalFile): Promise<string> {
  const size = file.gzip ? 0 : ((await stat(file.path).catch(() => undefined))?.size ?? 0);
  let tail = Buffer.alloc(0);
  for await (const bytes of bytesOf(file, Math.max(0, size - TAIL_BYTES)))
    tail = Buffer.concat([tail, bytes]).subarray(-TAIL_BYTES);
  return new TextDecoder(file.encoding).decode(tail);
}

export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<Line> {
  let [number, rest] = [0, ''];
  for await (const piece of pieces) {
    // A last CR may be half of a CRLF.
    const parts = (rest.endsWith('\r') ? `\r${piece}` : piece).split(/(\r\n|\n|\r(?!$))/);
    parts[0] = (rest.endsWith('\r') ? rest.slice(0, -1) : rest) + parts[0];
    rest = parts.pop() ?? '';
    for (let at = 0; at < parts.length; at += 2)
      yield { number: ++number, text: parts[at] ?? '', end: parts[at + 1] ?? '' };
  }
  if (rest !== '') yield { number: number + 1, text: rest.replace(/\r$/, ''), end: '' };
}

export async function findLine<L extends Line>(
  lines: AsyncIterable<L>,
  test: (line: L) => boolean,
): Promise<L | undefined> {
  for await (const line of lines) if (test(line)) return line;
  return undefined;
}
