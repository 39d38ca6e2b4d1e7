import { quoteText } from '../../duckdb/sql-text.js';
import { when } from '../../functions/sql.js';
import type { OptionName } from '../../settings/options.js';
import { DATE, type DataType, STRING, TIMESTAMP, TIMESTAMP_NTZ } from '../../values/types.js';
import type { TextOptions } from './options.js';
import { SparkSql } from './spark-sql.js';
import { matches, type Spelling } from './spelling.js';

const DAY = String.raw`(?:0?[1-9]|[12]\d|3[01])`;
const NO_MONTH = String.raw`(?:1[3-9]|2\d|3[01])`;
const MONTH = '(?:0?[1-9]|1[0-2])';
const MONTH_NAME = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const YEAR = String.raw`[12]\d{3}`;
const GAP = '[/.-]';
const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`[ T]\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?`;
const TIME_FORMATS = ['', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%n', ' %I:%M %p', ' %I:%M:%S %p'];

interface Order {
  readonly shape: string;
  /** For strptime, once the parts are set apart by spaces. Without any, it cannot be read unaided. */
  readonly formats?: readonly string[];
  readonly proof?: string;
}

const ORDERS: readonly Order[] = [
  { shape: `${YEAR}${GAP}${MONTH}${GAP}${DAY}`, formats: ['%Y %m %d'] },
  { shape: `${DAY}[ /-]${MONTH_NAME}[ /-]${YEAR}`, formats: ['%d %b %Y', '%d %B %Y'] },
  { shape: `${MONTH_NAME} ${DAY},? ${YEAR}`, formats: ['%b %d %Y', '%B %d %Y'] },
  { shape: `${DAY}${GAP}${MONTH}${GAP}${YEAR}`, formats: ['%d %m %Y'], proof: `^${NO_MONTH}` },
  { shape: `${MONTH}${GAP}${DAY}${GAP}${YEAR}`, formats: ['%m %d %Y'], proof: String.raw`^\d+\D${NO_MONTH}` },
  // Orders that are mixed, and years with no century. Such as 1.2.10 is a version.
  {
    shape: String.raw`${ISO_DATE}|${DAY}${GAP}${DAY}${GAP}${YEAR}|${DAY}[/-](?:${DAY}|${MONTH_NAME})[/-]\d\d|[0-3]\d\.[01]\d\.\d\d`,
  },
];

const PATTERN_OPTIONS: Readonly<Partial<Record<DataType['kind'], OptionName>>> = {
  date: 'dateFormat',
  timestamp: 'timestampFormat',
  timestamp_ntz: 'timestampNTZFormat',
};

export const patternOption = (type: DataType): OptionName | undefined => PATTERN_OPTIONS[type.kind];

/** The spelling that an option such as `dateFormat` gives to a type. */
export function patternSpelling(type: DataType, options: TextOptions): Spelling | undefined {
  const name = patternOption(type);
  const pattern = name && options.text(name);
  if (!name || !pattern) return undefined;
  const spark = new SparkSql(type.kind === 'timestamp' ? options.timeZone : 'UTC');
  const read = (text: string): string =>
    spark.cast(spark.call('try_to_timestamp', text, STRING, pattern), TIMESTAMP, type);
  return { name, type, shape: String.raw`.*\d.*`, read };
}

function orderSpelling({ shape, formats, proof }: Order, type: DataType, spark: SparkSql): Spelling {
  const isDate = type.kind === 'date';
  const time = isDate ? '' : ' HH:mm:ss';
  const advice = `Set the option ${patternOption(type)}, as in dd/MM/yyyy${time} or MM/dd/yyyy${time}`;
  const all = formats?.flatMap((date) => (isDate ? [''] : TIME_FORMATS).map((clock) => quoteText(date + clock)));
  const spaced = (text: string): string =>
    String.raw`rtrim(regexp_replace(${text}, '^(\w+)\W(\w+),?\W(\d+)[ T]?', '\1 \2 \3 '))`;
  return {
    name: `${type.kind} ${shape}`,
    type,
    shape: isDate ? shape : `(?:${shape})(?:${TIME}(?: [AP]M)?)?`,
    read: (text) =>
      all ? spark.cast(`try_strptime(${spaced(text)}, [${all.join(', ')}])::TIMESTAMP`, TIMESTAMP_NTZ, type) : text,
    doubt: proof
      ? { proof, advice, convention: { of: 'date order', is: shape, shownBy: proof } }
      : formats
        ? undefined
        : { advice },
  };
}

/** The ways in which a column of dates or timestamps may be written, the likeliest first. */
export function dateSpellings(options: TextOptions, samples: readonly string[]): Spelling[] {
  const spark = new SparkSql(options.timeZone);
  const isoTimestamp = String.raw`${ISO_DATE}(?:${TIME}(?:Z| UTC|[+-]\d\d(?::?\d\d)?)?)?`;
  // An impossible ISO date, such as 0000-00-00, leaves its column as text, as in Spark.
  const isIso = samples.every((text) => new RegExp(`^${isoTimestamp}$`).test(text));
  return [
    ...[DATE, TIMESTAMP].flatMap((type) => patternSpelling(type, options) ?? []),
    { name: 'date', type: DATE, shape: ISO_DATE, read: (text) => `TRY_CAST(${text} AS DATE)` },
    { name: 'timestamp', type: TIMESTAMP, shape: isoTimestamp, read: (text) => spark.cast(text, STRING, TIMESTAMP) },
    ...(isIso ? [] : ORDERS).flatMap((order) => [DATE, TIMESTAMP].map((type) => orderSpelling(order, type, spark))),
  ];
}

/** SQL for a date or timestamp whose order is beyond doubt, such as 2024/3/25 or 25 Mar 2024, and otherwise NULL. */
export function dateIfCertain(text: string, type: DataType, options: TextOptions): string {
  const spark = new SparkSql(options.timeZone);
  const spellings = ORDERS.map((order) => orderSpelling(order, type, spark)).filter(({ doubt }) => !doubt);
  return when(...spellings.flatMap(({ shape = '', read }) => [matches(text, shape), read(text)]));
}
