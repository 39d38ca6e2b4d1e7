import { randomUUID } from 'node:crypto';
import { quoteText } from '../../../duckdb/sql-text.js';
import { unsupported } from '../../../errors/error.js';
import { escapeRegex } from '../../../functions/datetime/reading.js';
import { once, when } from '../../../functions/sql.js';
import { type DataType, type Field, isNumeric, STRING, structOf, TIMESTAMP } from '../../../values/types.js';
import { refuseNested } from '../csv/columns.js';
import { patternOption } from '../dates.js';
import { checkTextColumns } from '../lines.js';
import { invalidOption, type TextOptions } from '../options.js';
import { SparkSql } from '../spark-sql.js';

export type Column = Field & { readonly sql: string };

export interface Lines {
  /** SQL for a row's line. */
  readonly row: string;
  /** SQL for the line that starts each file. */
  readonly header?: string | undefined;
}

/**
 * Spark's patterns stop at milliseconds. These go on to microseconds and then a mark, which lets `finish` cut
 * them back to Spark's spelling wherever that loses nothing.
 */
function timestampPatterns(options: TextOptions) {
  const mark = randomUUID();
  const exact = `yyyy-MM-dd'T'HH:mm:ss.SSSSSS'${mark}'`;
  return {
    patterns: {
      dateFormat: options.text('dateFormat') ?? 'yyyy-MM-dd',
      timestampFormat: options.text('timestampFormat') ?? `${exact}XXX`,
      timestampNTZFormat: options.text('timestampNTZFormat') ?? exact,
    } as Record<string, string>,
    finish: (text: string): string => `replace(replace(${text}, '000${mark}', ''), '${mark}', '')`,
  };
}

function jsonLines(columns: readonly Column[], options: TextOptions): Lines {
  const { patterns, finish } = timestampPatterns(options);
  const record = `{${columns.map(({ name, sql }) => `${quoteText(name)}: ${sql}`).join(', ')}}`;
  const settings = { ...patterns, ignoreNullFields: String(options.flag('ignoreNullFields') ?? true) };
  const type = structOf(columns.map(({ name, type }) => ({ name, type })));
  return { row: finish(new SparkSql(options.timeZone).call('to_json', record, type, settings)) };
}

function valueText(sql: string, type: DataType, options: TextOptions): string {
  const { patterns, finish } = timestampPatterns(options);
  const pattern = patterns[patternOption(type) ?? ''];
  if (!pattern) return new SparkSql(options.timeZone).cast(sql, type, STRING);
  const spark = new SparkSql(type.kind === 'timestamp' ? options.timeZone : 'UTC');
  return finish(spark.call('date_format', spark.cast(sql, type, TIMESTAMP), TIMESTAMP, pattern));
}

/** What a spreadsheet would take for the start of a formula. */
const FORMULA = String.raw`^(\s*[=+\-@＝＋－＠]|[\t\r])`;

function csvLines(columns: readonly Column[], options: TextOptions): Lines {
  refuseNested(columns);
  const binary = columns.find(({ type }) => type.kind === 'binary');
  if (binary) throw unsupported(`Writing the BINARY column \`${binary.name}\` as CSV`, 'Write its base64() or hex().');
  const { quote, separator = ',' } = options;
  if (!quote) throw invalidOption('quote', quote, 'a character, for values that hold the separator');
  const isSheet = options.flag('spreadsheet');
  const hasHeader = options.flag('header') ?? isSheet;
  if (isSheet && !hasHeader) throw invalidOption('header', options.text('header'), 'true, or leave out spreadsheet');
  const escaper = (options.character('escape') ?? (isSheet ? '' : '\\')) || quote;
  const inert = (text: string): string =>
    isSheet
      ? once(text, (value) => when(`regexp_matches(${value}, ${quoteText(FORMULA)})`, `'''' || ${value}`, value))
      : text;
  const nullValue = options.text('nullValue') ?? '';
  const quotesAll = options.flag('quoteAll');
  const special = `${[...separator, quote].map(escapeRegex).join('|')}|[\\r\\n]|^\\s|\\s$|^#${isSheet ? '|[,;\\t]' : ''}`;
  const cell = (text: string): string => {
    const left = options.flag('ignoreLeadingWhiteSpace') ? `ltrim(${text})` : text;
    return once(options.flag('ignoreTrailingWhiteSpace') ? `rtrim(${left})` : left, (value) => {
      const escaped = [...new Set([escaper, quote])].reduce(
        (inner, character) => `replace(${inner}, ${quoteText(character)}, ${quoteText(escaper + character)})`,
        value,
      );
      return when(
        `${value} IS NULL`,
        quoteText(nullValue),
        `${value} = ''`,
        quoteText(options.text('emptyValue') ?? quote + quote),
        quotesAll ? 'true' : `${value} = ${quoteText(nullValue)} OR regexp_matches(${value}, ${quoteText(special)})`,
        `${quoteText(quote)} || ${escaped} || ${quoteText(quote)}`,
        value,
      );
    });
  };
  const line = (texts: readonly string[]): string =>
    `concat_ws(${quoteText(separator)}, ${texts.map(cell).join(', ')})`;
  const header = line(columns.map(({ name }) => inert(quoteText(name))));
  return {
    row: line(
      columns.map(({ sql, type }) =>
        isNumeric(type) ? valueText(sql, type, options) : inert(valueText(sql, type, options)),
      ),
    ),
    // Without a byte-order mark, Excel does not read UTF-8.
    header: hasHeader ? `${isSheet ? 'chr(65279) || ' : ''}${header}` : undefined,
  };
}

/** Rows as Spark spells them. DuckDB's writer has other spellings and rules for quoting, so it is given whole lines. */
export function linesFor(columns: readonly Column[], options: TextOptions): Lines {
  if (options.format !== 'text') return (options.format === 'csv' ? csvLines : jsonLines)(columns, options);
  checkTextColumns(columns);
  return { row: `coalesce(${columns[0]?.sql}, '')` };
}
