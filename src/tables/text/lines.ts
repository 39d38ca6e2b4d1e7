// The `text` format, and the lines of JSON that may not parse. DuckDB has no reader of plain lines, so each reaches it as a JSON string.
import { UnshuffleError } from '../../errors/error.js';
import { MB } from '../../text/bytes.js';
import { type Schema, STRING } from '../../values/types.js';
import { errorIn, type LocalFile, textOf } from './content.js';
import { invalidOption } from './options.js';
import type { Reader, Request, Scan } from './reader.js';

const MAX_LINE_BYTES = 16 * MB;

/** A last CR may be half of a CRLF. */
const LINE_END = /\r\n|\n|\r(?!$)/;

/** With `end` null, the file is one line. */
async function* quotedLines(file: LocalFile, end: string | RegExp | null): AsyncGenerator<string> {
  const tooLong = (): Error =>
    errorIn(
      file,
      undefined,
      `${end ? 'a line' : 'the file'} is larger than 16 MB, which one value cannot be. Split it.`,
    );
  const quoted = (line: string): string => {
    const json = `${JSON.stringify(line)}\n`;
    if (3 * json.length > MAX_LINE_BYTES && Buffer.byteLength(json) > MAX_LINE_BYTES) throw tooLong();
    return json;
  };
  let rest = '';
  for await (const piece of textOf(file)) {
    const lines = end ? (rest + piece).split(end) : [rest + piece];
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_BYTES) throw tooLong();
    yield lines.map(quoted).join('');
  }
  if (rest !== '') yield quoted(end === LINE_END ? rest.replace(/\r$/, '') : rest);
}

/** Selects each line as `raw`. */
export function scanLines(file: LocalFile, end: string | RegExp | null = LINE_END): Scan {
  return {
    select: (paths, position) =>
      `SELECT json ->> '$' AS raw, ${position} FROM read_json_objects(${paths}, format='newline_delimited')`,
    copy: () => quotedLines(file, end),
  };
}

export function checkTextColumns(schema: Schema): void {
  if (schema.length === 1 && schema[0]?.type.kind === 'string') return;
  const message = 'The text format holds one STRING column, besides partition columns. Use one, or the format csv.';
  throw new UnshuffleError('UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE', message);
}

export async function examineLines(_files: readonly LocalFile[], { options, declared }: Request): Promise<Reader> {
  if (declared) checkTextColumns(declared);
  const end = options.flag('wholetext') ? null : options.text('lineSep');
  if (end === '') throw invalidOption('lineSep', end, 'the text that ends a line');
  return {
    columns: [{ name: declared?.[0]?.name ?? 'value', type: STRING, sql: 'raw' }],
    scanOf: (file) => scanLines(file, end),
  };
}
