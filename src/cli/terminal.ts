import { UnshuffleError } from '../index.js';
import { escapeControls } from '../text/control-characters.js';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

let makeWay = (): void => {};

/** Names what takes the progress bar off the screen. */
export function beforeOutput(clear: () => void): void {
  makeWay = clear;
}

/** Colours text that is going to a terminal, unless NO_COLOR or the like forbids it. */
export function paint(style: keyof typeof STYLES, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Writes to standard output, and waits until the reader has room. A failure is dealt with in `withSession`. */
export function write(text: string): Promise<void> {
  makeWay();
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

export function print(...lines: readonly string[]): Promise<void> {
  return write(`${lines.join('\n')}\n`);
}

/** Text of several lines, with every other control character spelt out. */
export function safeLines(text: string): string {
  return text.split('\n').map(escapeControls).join('\n');
}

/** For progress, notes and errors, which go to standard error. */
export function remark(text: string): void {
  makeWay();
  process.stderr.write(`${safeLines(text)}\n`);
}

export function reportError(error: unknown): void {
  const code = error instanceof UnshuffleError ? `[${error.code}] ` : '';
  const isBug = error instanceof TypeError || error instanceof RangeError;
  const message = isBug ? String(error.stack) : error instanceof Error ? error.message : String(error);
  makeWay();
  process.stderr.write(`${paint('red', 'error:', process.stderr)} ${safeLines(code + message)}\n`);
}
