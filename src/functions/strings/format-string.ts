import { quoteText } from '../../duckdb/sql-text.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import { grouped } from '../../text/amounts.js';
import { isFloating, isIntegral, isNested, STRING } from '../../values/types.js';
import { type Argument, type SqlContext, scalar } from '../definition.js';
import { knownText } from '../guards.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { ANY, sqlName } from '../parameters.js';
import { digitsOf, fixedPointSql, javaDecimalText, rounded } from './digits.js';

/** A value as Java's formatter sees it: its Spark type and its text. */
interface Operand {
  readonly kind: string;
  readonly text: string;
}

interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly conversion: string;
}

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(<]*)(\d*)(?:\.(\d+))?(.?)/gs;
const WIDEST_FIELD = 100_000;

/** Spark hands dates, timestamps and intervals to Java as the integers that hold them. */
const INTEGER_BITS: Readonly<Partial<Record<string, number>>> = {
  tinyint: 8,
  smallint: 16,
  int: 32,
  date: 32,
  year_month_interval: 32,
  bigint: 64,
  timestamp: 64,
  timestamp_ntz: 64,
  day_time_interval: 64,
};

const invalid = (problem: string): UnshuffleError =>
  new UnshuffleError('INVALID_PARAMETER_VALUE', `format_string ${problem}`);

function signed(magnitude: string, isNegative: boolean, { flags, width }: Specifier): string {
  const [before, after] = isNegative ? (flags.includes('(') ? '()' : '-') : (/[+ ]/.exec(flags)?.[0] ?? '');
  const room = flags.includes('0') && /^\d/.test(magnitude) ? width - `${before ?? ''}${after ?? ''}`.length : 0;
  return `${before ?? ''}${magnitude.padStart(room, '0')}${after ?? ''}`;
}

function integerText(text: string, bits: number, specifier: Specifier): string {
  const { flags, width, conversion } = specifier;
  if (conversion === 'c') return String.fromCodePoint(Number(text));
  if (conversion === 'd') {
    const magnitude = text.replace('-', '');
    return signed(flags.includes(',') ? grouped(magnitude) : magnitude, text.startsWith('-'), specifier);
  }
  const prefix = flags.includes('#') ? (conversion === 'x' ? '0x' : '0') : '';
  const digits = BigInt.asUintN(bits, BigInt(text)).toString(conversion === 'x' ? 16 : 8);
  return prefix + digits.padStart(flags.includes('0') ? width - prefix.length : 0, '0');
}

function scientific(text: string, places: number): string {
  const { unscaled, scale } = digitsOf(text);
  const shift = String(unscaled).length - 1;
  const [whole, fraction] = rounded({ unscaled, scale: shift }, places, 'half_up');
  // Rounding 9.99 up gives 10.0, which is 1.0 at the next power.
  const exponent = unscaled === 0n ? 0 : shift - scale + whole.length - 1;
  return `${whole[0]}${places ? `.${fraction}` : ''}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function floatingText({ kind, text }: Operand, specifier: Specifier): string {
  const { flags, precision = 6, conversion } = specifier;
  if (text === 'NaN') return text;
  const isNegative = text.startsWith('-');
  if (text.endsWith('Infinity')) return signed('Infinity', isNegative, specifier);
  const widened = kind === 'float' ? String(Math.fround(Number(text))) : text;
  if (conversion === 'e') return signed(scientific(widened, precision), isNegative, specifier);
  const [whole, fraction] = rounded(digitsOf(widened), precision, 'half_up');
  const point = fraction || flags.includes('#') ? '.' : '';
  return signed(`${flags.includes(',') ? grouped(whole) : whole}${point}${fraction}`, isNegative, specifier);
}

function convert(operand: Operand | null, specifier: Specifier): string {
  const { conversion, precision } = specifier;
  if (!/[sbdxocfe]/.test(conversion)) throw unsupported(`The conversion %${conversion} of format_string`);
  if (conversion === 'b')
    return String(operand !== null && (operand.kind !== 'boolean' || operand.text === 'true')).slice(0, precision);
  if (operand === null) return 'null'.slice(0, precision);
  const { kind, text } = operand;
  if (conversion === 's') return (kind === 'decimal' ? javaDecimalText(text) : text).slice(0, precision);
  const bits = INTEGER_BITS[kind];
  if (bits && /[dxoc]/.test(conversion) && precision === undefined) return integerText(text, bits, specifier);
  if (/^(?:float|double)$/.test(kind) && /[fe]/.test(conversion)) return floatingText(operand, specifier);
  throw invalid(`cannot write a ${kind.toUpperCase()} with this %${conversion}. Cast it, or use %s.`);
}

function format(pattern: string, operands: readonly (Operand | null)[]): string {
  let next = 0;
  let used = -1;
  return pattern.replace(SPECIFIER, (whole, position, flags: string, width, precision, letter: string) => {
    if (letter === 'n') return '\n';
    if (letter === '' || Math.max(width, precision ?? 0) > WIDEST_FIELD)
      throw invalid(`cannot read '${whole}'. Write %% for a percent sign.`);
    const specifier = {
      flags,
      width: Number(width),
      precision: precision && Number(precision),
      conversion: letter.toLowerCase(),
    };
    if (letter !== '%' && !flags.includes('<')) used = position ? position - 1 : next++;
    const operand = operands[used];
    if (letter !== '%' && operand === undefined) throw invalid(`has no argument for '${whole}'.`);
    const text = letter === '%' ? letter : convert(operand ?? null, specifier);
    const cased = letter === specifier.conversion ? text : text.toUpperCase();
    return flags.includes('-') ? cased.padEnd(specifier.width) : cased.padStart(specifier.width);
  });
}

/** Each operand is `kind:text`, or empty for NULL. */
const formatOperands = javaScriptFunction('format_string', (pattern, ...operands) =>
  format(
    pattern,
    operands.map((operand) => {
      const colon = operand.indexOf(':');
      return operand ? { kind: operand.slice(0, colon), text: operand.slice(colon + 1) } : null;
    }),
  ),
);

function javaText(value: Argument, { cast }: SqlContext): string {
  const { kind } = value.type;
  if (isNested(value.type) || kind === 'binary')
    throw unsupported(`A ${sqlName(value.type)} in format_string`, 'Cast it to STRING.');
  if (kind === 'date') return `(${value} - DATE '1970-01-01')`;
  if (kind === 'timestamp' || kind === 'timestamp_ntz') return `epoch_us(${value})`;
  return INTEGER_BITS[kind] ? `${value}` : cast(value, value.type, STRING);
}

function formatSql(pattern: Argument | Fixed, values: readonly Argument[], context: SqlContext): string {
  return formatOperands(
    pattern,
    ...values.map((value) => `coalesce('${value.type.kind}:' || ${javaText(value, context)}, '')`),
  );
}

function specifierSql(specifier: string, value: Argument, context: SqlContext): string {
  const exact = formatSql(new Fixed(specifier), [value], context);
  const [, grouping, places] = /^%(,?)\.(\d+)f$/.exec(specifier) ?? [];
  if (places && isFloating(value.type)) return fixedPointSql(value, Number(places), grouping ? ',' : '', exact);
  if (specifier === '%s' && value.type.kind !== 'decimal')
    return `coalesce(${javaText(value, context)}::VARCHAR, 'null')`;
  const isPlainInteger = /^%(?:0?[1-9]\d?|,)?d$/.test(specifier) && isIntegral(value.type);
  return isPlainInteger ? `coalesce(printf('${specifier}', ${value}), ${exact})` : exact;
}

/** A literal format that takes its values in order is compiled piece by piece, as DuckDB can write most pieces. */
function simpleFormatSql(
  pattern: string | undefined,
  values: readonly Argument[],
  context: SqlContext,
): string | undefined {
  const pieces = pattern?.split(/(%[-,0-9.]*[sdf])/);
  if (
    !pieces ||
    pieces.length > values.length * 2 + 1 ||
    pieces.some((piece, index) => index % 2 === 0 && piece.includes('%'))
  )
    return undefined;
  return pieces
    .map((piece, index) =>
      index % 2 === 0 ? quoteText(piece) : specifierSql(piece, values[index >> 1] as Argument, context),
    )
    .join(' || ');
}

export const FORMAT_STRING = scalar({
  name: 'format_string',
  aliases: ['printf'],
  usage: 'format_string(format, value, ...)',
  summary: 'The values written into a Java format. It knows `%s`, `%d`, `%f`, `%e`, `%x`, `%o`, `%c`, `%b` and `%n`.',
  takes: [STRING],
  rest: ANY,
  returns: STRING,
  sql: ([pattern, ...values], context) =>
    simpleFormatSql(knownText(pattern), values, context) ?? formatSql(pattern, values, context),
});
