import { UnshuffleError } from '../../errors/error.js';
import { magnitude } from '../../values/big-decimal.js';
import {
  BIGINT,
  BINARY,
  INT,
  INTEGRAL_BITS,
  type IntegralKind,
  isIntegral,
  STRING,
  TINYINT,
} from '../../values/types.js';
import { type Argument, type ScalarFunction, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { javaScriptFunction } from '../javascript.js';
import { ANY, INTEGRAL, oneOf, sqlName, typeClass, typeMismatch, unify } from '../parameters.js';
import { raise, when } from '../sql.js';

const bitsOf = ({ type }: Argument): number => INTEGRAL_BITS[type.kind as IntegralKind];

/** The same bits as a number that is not negative. */
const unsigned = (x: Argument): string => `(CAST(${x} AS HUGEINT) & ${2n ** BigInt(bitsOf(x)) - 1n})`;

/** The signed number that has the lowest bits of a wider one. */
export function wrapped(wide: string, bits: number): string {
  const half = 2n ** BigInt(bits - 1);
  return `((${wide} + ${half}) & ${2n * half - 1n}) - ${half}`;
}

function bitwise(
  name: string,
  summary: string,
  sql = (a: Argument, b: Argument) => `${a} ${name} ${b}`,
): ScalarFunction {
  return scalar({
    name,
    usage: `a ${name} b`,
    summary,
    takes: [ANY, ANY],
    prepare(args, context) {
      const operands = unify(args, context).map((arg) => (arg.type.kind === 'void' ? context.cast(arg, INT) : arg));
      if (operands.every(({ type }) => isIntegral(type))) return operands;
      throw typeMismatch(name, `needs integers, but was given ${args.map(({ type }) => sqlName(type)).join(' and ')}.`);
    },
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([a, b]) => sql(a, b),
  });
}

/** As in Java, the distance is taken modulo the width, and bits that leave it are lost. */
function shift(
  name: string,
  operator: string,
  summary: string,
  sql: (x: Argument, by: string) => string,
): ScalarFunction {
  return scalar({
    name,
    aliases: [operator],
    usage: `${name}(x, n)`,
    summary,
    takes: [oneOf(INT, BIGINT), INT],
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([x, n]) => sql(x, `(${n} & ${bitsOf(x) - 1})`),
  });
}

const LARGEST_UNSIGNED = 2n ** 64n - 1n;

/** Reads digits up to the first that is not one, as an unsigned 64-bit number. A negative target base makes it signed. */
const convertBase = javaScriptFunction('conv', (text, fromText, toText) => {
  const [from, to] = [Number(fromText), Number(toText)];
  const digits = text.replace(/^ +| +$/g, '');
  if (digits === '' || [from, Math.abs(to)].some((base) => base < 2 || base > 36)) return null;
  const negative = digits.startsWith('-');
  let value = 0n;
  for (const character of digits.slice(Number(negative))) {
    const digit = Number.parseInt(character, from);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(from) + BigInt(digit);
    if (value > LARGEST_UNSIGNED)
      throw new UnshuffleError('ARITHMETIC_OVERFLOW', `conv: '${text}' does not fit 64 bits.`);
  }
  const signed = BigInt.asIntN(64, value);
  if (to < 0) return `${negative || signed < 0n ? '-' : ''}${magnitude(signed).toString(-to).toUpperCase()}`;
  const result = !negative ? value : signed < 0n ? LARGEST_UNSIGNED : BigInt.asUintN(64, -value);
  return result.toString(to).toUpperCase();
});

export const BITWISE_FUNCTIONS: readonly ScalarFunction[] = [
  bitwise('&', 'The bits set in both.'),
  bitwise('|', 'The bits set in either.'),
  bitwise('^', 'The bits set in exactly one.', (a, b) => `xor(${a}, ${b})`),
  scalar({
    name: '~',
    usage: '~x',
    summary: 'Every bit flipped.',
    takes: [INTEGRAL],
    returns: sameAsFirst,
    ...TOTAL,
    sql: ([x]) => `~${x}`,
  }),
  shift('shiftleft', '<<', 'The bits moved left.', (x, by) =>
    wrapped(`CAST(${x} AS HUGEINT) * (1::HUGEINT << ${by})`, bitsOf(x)),
  ),
  shift('shiftright', '>>', 'The bits moved right, keeping the sign.', (x, by) => `${x} >> ${by}`),
  shift('shiftrightunsigned', '>>>', 'The bits moved right, filling with zeros.', (x, by) =>
    wrapped(`(${unsigned(x)} >> ${by})`, bitsOf(x)),
  ),
  scalar({
    name: 'bit_count',
    usage: 'bit_count(x)',
    summary: 'The number of bits set.',
    takes: [
      oneOf(
        INTEGRAL,
        typeClass('BOOLEAN', ({ kind }) => kind === 'boolean'),
      ),
    ],
    returns: INT,
    ...TOTAL,
    sql: ([x]) => `bit_count(CAST(${x} AS BIGINT))`,
  }),
  scalar({
    name: 'bit_get',
    aliases: ['getbit'],
    usage: 'bit_get(x, position)',
    summary: 'The bit at a position, counted from 0 at the right.',
    takes: [INTEGRAL, INT],
    returns: TINYINT,
    propagatesNull: true,
    sql([x, position]) {
      const outside = raise(
        'INVALID_PARAMETER_VALUE',
        `bit_get needs a position below ${bitsOf(x)}, but was given {}.`,
        position,
      );
      return when(
        `${x} IS NOT NULL AND ${position} NOT BETWEEN 0 AND ${bitsOf(x) - 1}`,
        outside,
        `(${x} >> ${position}) & 1`,
      );
    },
  }),
  scalar({
    name: 'bin',
    usage: 'bin(x)',
    summary: 'A BIGINT in base 2.',
    takes: [BIGINT],
    returns: STRING,
    ...TOTAL,
    sql: ([x]) => `bin(${x})`,
  }),
  scalar({
    name: 'hex',
    usage: 'hex(x)',
    summary: 'A BIGINT, or the bytes of a string or binary, in base 16.',
    takes: [oneOf(BIGINT, BINARY, STRING)],
    returns: STRING,
    ...TOTAL,
    sql: ([x]) => `hex(${x})`,
  }),
  scalar({
    name: 'unhex',
    usage: 'unhex(text)',
    summary: 'The bytes that hexadecimal text spells, or NULL.',
    takes: [STRING],
    returns: BINARY,
    ...TOTAL,
    sql: ([text]) => when(`regexp_full_match(${text}, '[0-9a-fA-F]*')`, `unhex(${text})`),
  }),
  scalar({
    name: 'conv',
    usage: 'conv(text, fromBase, toBase)',
    summary: 'A number written in another base, from 2 to 36.',
    takes: [STRING, INT, INT],
    returns: STRING,
    propagatesNull: true,
    sql: (args) => convertBase(...args),
  }),
];
