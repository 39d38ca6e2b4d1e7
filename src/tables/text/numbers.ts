import { duckType } from '../../duckdb/sql-text.js';
import { once, when } from '../../functions/sql.js';
import { BIGINT, type DataType, DOUBLE, decimal, INT } from '../../values/types.js';
import { type Doubt, matches, type Spelling } from './spelling.js';

const MAX_DIGITS = 38;
/** A DOUBLE keeps any number of this many digits. */
const SAFE_DIGITS = 15;

export interface NumberStyle {
  readonly name: string;
  readonly mark: string;
  /** The shape of a number, given that of its fraction. */
  shape(fraction: string): string;
  /** SQL for the same number as programs write it. */
  plain(text: string): string;
  readonly doubt?: Doubt | undefined;
}

const ADVICE = 'Set the option locale: en-US reads 1,234.5 and de-DE reads 1.234,5';

/** A leading zero marks a code, and a plus before many digits a telephone number. Neither is a quantity. */
const UNGROUPED = String.raw`0|[1-9]\d*`;

export const PLAIN: NumberStyle = {
  name: 'plain',
  mark: '.',
  shape: (fraction) =>
    String.raw`(?:-?(?:${UNGROUPED})|\+(?:0|[1-9]\d{0,5}))${fraction && `(?:${fraction})?|[+-]?${fraction}`}`,
  plain: (text) => text,
};

/** Thousands apart, and negatives as accountants write them. */
function groupedStyle(mark: string, doubt?: Doubt): NumberStyle {
  const gap = `[${mark === '.' ? ',' : '.'}'’ \u00a0\u202f]`;
  return {
    name: `grouped${mark}`,
    mark,
    shape(fraction) {
      const digits = String.raw`(?:${UNGROUPED}|[1-9]\d{0,2}(?:${gap}\d{3})+)${fraction && `(?:${fraction})?`}`;
      return String.raw`[-−]?${digits}|\(${digits}\)|${digits}-${fraction && String.raw`|\+\d{1,6}${fraction}`}`;
    },
    plain: (text) =>
      `(${when(`regexp_matches(${text}, '[-−(]')`, "'-'", "''")} || replace(regexp_replace(${text}, '[^0-9${mark}]', '', 'g'), ',', '.'))`,
    doubt,
  };
}

/** The styles that a CSV file's numbers may have, the likeliest first. */
export function numberStyles(mark: string | undefined, separators: ReadonlySet<string>): NumberStyle[] {
  if (mark !== undefined) return mark === '.' ? [PLAIN, groupedStyle(mark)] : [groupedStyle(mark), PLAIN];
  // Semicolons part the fields where the comma is the decimal mark, so there 1.234 may well be a thousand and more.
  const proof = String.raw`^[+-]?(0|\d{4,})?\.|\.(\d{0,2}|\d{4,})$|[a-zA-Z]`;
  const notThousands = String.raw`|,(\d\d?|\d{4,})\D?$|^\D?(0|\d{4,}),`;
  const doubt = (is: string, own: string, shownBy: string): Doubt => ({
    proof: own,
    advice: ADVICE,
    convention: { of: 'decimal mark', is, shownBy },
  });
  const commaGroups = String.raw`\d,\d{3}(\.\d|,\d{3})`;
  // Between commas, "1,2" is as likely a list.
  const commaIsMark = String.raw`\d\D\d{3},${separators.has(',') ? '' : notThousands}`;
  return [
    separators.has(';') ? { ...PLAIN, doubt: doubt('.', proof, commaGroups) } : PLAIN,
    groupedStyle(
      '.',
      doubt(
        '.',
        String.raw`[,' ]\d{3}\.|^\D?(0|\d{4,})\.|\.(\d\d?|\d{4,})\D?$|,\d{3},|[−'’${'\u00a0\u202f'}]`,
        commaGroups,
      ),
    ),
    groupedStyle(',', doubt(',', commaIsMark, commaIsMark)),
  ];
}

const significant = (text: string): string => `trim(regexp_replace(${text}, 'e.*|\\D', '', 'gi'), '0')`;

/** Whether a DOUBLE holds the digits: they are few, or are what a program prints for one. */
function suitsDouble(plain: string): string {
  return once(plain, (text) => {
    const value = `TRY_CAST(${text} AS DOUBLE)`;
    const printed = [`${value}::VARCHAR`, `printf('%.16e', ${value})`].map(significant).join(', ');
    return when(
      `contains(lower(${text}), 'e')`,
      `isfinite(${value})`,
      `strlen(${text}) <= ${SAFE_DIGITS}`,
      'true',
      `strlen(${significant(text)}) <= ${SAFE_DIGITS} OR ${significant(text)} IN (${printed})`,
    );
  });
}

/** The types that numbers of a style may have, the narrowest first. The samples size the decimals. */
export function numberSpellings(style: NumberStyle, samples: readonly string[]): Spelling[] {
  const longest = (part: number): number =>
    samples.reduce((most, text) => Math.max(most, text.split(style.mark)[part]?.replace(/\D/g, '').length ?? 0), 1);
  const [whole, scale] = [longest(0), longest(1)];
  const spelling = (type: DataType, fraction: string): Spelling => ({
    name: `${style.name} ${duckType(type)}`,
    type,
    shape: style.shape(fraction && `[${style.mark}]${fraction}`),
    read: (text) => `TRY_CAST(${style.plain(text)} AS ${duckType(type)})`,
    doubt: fraction || style.name !== PLAIN.name ? style.doubt : undefined,
  });
  const double = spelling(DOUBLE, String.raw`\d+`);
  const floating = String.raw`(?:${double.shape})(?:e[+-]?\d+)?|nan|[+-]?inf(?:inity)?`;
  return [
    spelling(INT, ''),
    spelling(BIGINT, ''),
    ...(whole <= MAX_DIGITS ? [spelling(decimal(whole, 0), '')] : []),
    {
      ...double,
      ...(style.name === PLAIN.name && { shape: floating }),
      isExact: (text) => suitsDouble(style.plain(text)),
    },
    ...(whole + scale <= MAX_DIGITS ? [spelling(decimal(MAX_DIGITS, scale), String.raw`\d{1,${scale}}`)] : []),
  ];
}

/** SQL that rewrites a number in a locale's style plainly, and leaves other text as it is. */
export function withoutStyle(text: string, mark: string): string {
  const style = groupedStyle(mark);
  return when(matches(text, style.shape(String.raw`[${mark}]\d+`)), style.plain(text), text);
}

/**
 * SQL that rewrites a number plainly if it means the same in every locale, and is otherwise NULL. A decimal comma is left
 * to the option `locale`: in a file that has one, 1.234 would be misread.
 */
export function plainIfCertain(text: string, isWhole: boolean): string {
  const style = groupedStyle('.');
  // A whole number may be written 12.0, but 12.000 may be twelve thousand.
  const fraction = isWhole ? String.raw`\.(?:00?|0{4,})` : String.raw`\.\d+`;
  const isInDoubt = matches(text, String.raw`\D*\d+,\d{3}\D*`);
  return when(
    `${matches(text, style.shape(fraction))} AND NOT ${isInDoubt}`,
    style.plain(isWhole ? String.raw`regexp_replace(${text}, '\.0+', '')` : text),
  );
}
