import { formatRows, type Rows, type Schema, type Value } from '../index.js';
import { escapeControls } from '../text/control-characters.js';
import { exactText, objectWriter } from './json-text.js';
import { safeLines, write } from './terminal.js';

export const RESULT_FORMATS = ['table', 'csv', 'json', 'jsonl'] as const;
export type ResultFormat = (typeof RESULT_FORMATS)[number];

/** A table's widths depend on all its rows, so a long result is printed as several tables. */
const ROWS_PER_TABLE = 10_000;
/** What EXPLAIN and SHOW CREATE TABLE call their one cell, which is meant to be read as lines. */
const DOCUMENT_COLUMNS = ['plan', 'createtab_stmt'];

/** Turns a result into text, one batch at a time. */
interface Printer {
  add(rows: Rows['rows']): string;
  end(): string;
}

function tablePrinter(schema: Schema, timeZone: string | undefined): Printer {
  let waiting: Rows['rows'] = [];
  const table = (): string => `${formatRows({ schema, rows: waiting }, { timeZone })}\n`;
  return {
    add(rows) {
      const isFull = waiting.length >= ROWS_PER_TABLE && rows.length > 0;
      const text = isFull ? table() : '';
      waiting = isFull ? rows : waiting.concat(rows);
      return text;
    },
    end() {
      const cell = waiting.length === 1 && schema.length === 1 ? waiting[0]?.[0] : undefined;
      const isDocument = typeof cell === 'string' && DOCUMENT_COLUMNS.includes(schema[0]?.name ?? '');
      return isDocument ? `${safeLines(cell)}\n` : table();
    },
  };
}

/** NULL is nothing at all, and so the empty string is `""`. */
function csvField(text: string): string {
  const shown = process.stdout.isTTY ? escapeControls(text) : text;
  return shown === '' || /[",\r\n]|^\s|\s$/.test(shown) ? `"${shown.replaceAll('"', '""')}"` : shown;
}

function csvPrinter(schema: Schema): Printer {
  let header = `${schema.map(({ name }) => csvField(name)).join(',')}\n`;
  const line = (row: readonly Value[]): string =>
    `${schema.map(({ type }, i) => (row[i] === null ? '' : csvField(exactText(row[i] as Value, type)))).join(',')}\n`;
  return {
    add(rows) {
      const text = header + rows.map(line).join('');
      header = '';
      return text;
    },
    end: () => '',
  };
}

function jsonPrinter(schema: Schema): Printer {
  const object = objectWriter(schema);
  let count = 0;
  return {
    add: (rows) => rows.map((row) => `${count++ === 0 ? '[' : ','}\n  ${object(row)}`).join(''),
    end: () => (count === 0 ? '[]\n' : '\n]\n'),
  };
}

function jsonLinesPrinter(schema: Schema): Printer {
  const object = objectWriter(schema);
  return { add: (rows) => rows.map((row) => `${object(row)}\n`).join(''), end: () => '' };
}

const PRINTERS = { table: tablePrinter, csv: csvPrinter, json: jsonPrinter, jsonl: jsonLinesPrinter };

/** Prints rows as they come, and counts them. A statement with no columns prints nothing, and has no count. */
export async function printResult(
  batches: AsyncIterable<Rows>,
  format: ResultFormat,
  timeZone: string | undefined,
): Promise<number | undefined> {
  let printer: Printer | undefined;
  let count = 0;
  for await (const { schema, rows } of batches) {
    if (schema.length === 0) continue;
    printer ??= PRINTERS[format](schema, timeZone);
    count += rows.length;
    const text = printer.add(rows);
    if (text !== '') await write(text);
  }
  if (printer) await write(printer.end());
  return printer && count;
}
