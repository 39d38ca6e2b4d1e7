import { readFile } from 'node:fs/promises';
import { text as readText } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { parseBytes } from '../text/bytes.js';

export function wholeNumber(text: string): number {
  if (/^\d[\d_,]{0,14}$/.test(text) && /[1-9]/.test(text)) return Number(text.replace(/\D/g, ''));
  throw new InvalidArgumentError('It takes a whole number, at least 1.');
}

export function size(text: string): string {
  if (/^[1-9]\d{0,3}$/.test(text))
    throw new InvalidArgumentError(`That is ${text} bytes. Give a unit, as in ${text}MB.`);
  if ((parseBytes(text) ?? 0) > 0) return text;
  throw new InvalidArgumentError('It takes a size such as 512MB.');
}

/** For a flag that may be repeated. */
export function keyAndValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError('It takes key=value.');
  return { ...earlier, [key.trim()]: value };
}

export function columnList(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('It takes column names, separated by commas.');
  return [...earlier, ...names];
}

export function formatOption(...choices: readonly [string, ...string[]]): Option {
  return new Option('--format <format>', 'how to print the result').choices(choices).default(choices[0]);
}

export function examples(...lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  unshuffle ${line}`).join('\n')}`;
}

export interface LayoutFlags {
  readonly partitionBy?: string[];
  readonly bucketBy?: string[];
  readonly buckets?: number;
  readonly sortBy?: string[];
  readonly clusterBy?: string[];
}

export function addLayoutFlags(command: Command): Command {
  return command
    .option('--partition-by <columns>', 'a folder for each value: filters on these skip folders', columnList)
    .option('--bucket-by <columns>', 'hash rows into buckets: joins on these skip the shuffle', columnList)
    .option('--buckets <count>', 'how many buckets', wholeNumber)
    .option('--sort-by <columns>', 'the order of rows within each file', columnList)
    .option('--cluster-by <columns>', 'liquid clustering: filters on any of these skip files', columnList)
    .option('--force', 'change the layout even if the table is published; then publish it again');
}

/** SQL from the argument, from `--file`, or else from standard input. */
export async function readSql(text: string | undefined, file: string | undefined, command: Command): Promise<string> {
  if (text !== undefined && file !== undefined) command.error('error: give SQL or --file, not both');
  if (text !== undefined && /^\S+\.sql$/i.test(text)) command.error(`error: to read a file, give --file ${text}`);
  if (text !== undefined) return text;
  if (file === undefined || file === '-') return readText(process.stdin);
  return readFile(file, 'utf8').catch((error) => {
    if (!hasCode(error, 'ENOENT', 'EISDIR')) throw error;
    const problem = hasCode(error, 'EISDIR') ? `${file} is a folder, not a file of SQL` : `There is no file ${file}`;
    throw new UnshuffleError('PATH_NOT_FOUND', `${problem}. Check the path.`);
  });
}
