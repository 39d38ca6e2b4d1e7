import type { ExprSyntax, LiteralSyntax, Position } from '../../plan/syntax/expression.js';
import type { Scalar } from '../../values/scalars.js';
import * as types from '../../values/types.js';
import { errorAt, refuse } from '../errors.js';
import { decimalType } from './types.js';

const ESCAPES: Readonly<Record<string, string>> = {
  '0': '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  // These two keep their backslash, for LIKE.
  '%': '\\%',
  _: '\\_',
};

const INTEGER_SUFFIXES: Readonly<Record<string, readonly [types.DataType, number]>> = {
  Y: [types.TINYINT, 8],
  S: [types.SMALLINT, 16],
  L: [types.BIGINT, 64],
};

const TYPED_TEXT: Readonly<Record<string, types.DataType>> = {
  DATE: types.DATE,
  TIMESTAMP: types.TIMESTAMP,
  TIMESTAMP_LTZ: types.TIMESTAMP,
  TIMESTAMP_NTZ: types.TIMESTAMP_NTZ,
};

export function literal(value: Scalar, type: types.DataType, at?: Position): LiteralSyntax {
  return { kind: 'literal', value, type, at };
}

function unescaped(sequence: string): string {
  if (sequence.length === 1) return ESCAPES[sequence] ?? sequence;
  if (!/^u/i.test(sequence)) return String.fromCharCode(Number.parseInt(sequence, 8));
  return String.fromCodePoint(Number.parseInt(sequence.slice(1), 16));
}

/** The value of a string token. */
export function stringValue(token: string): string {
  const quote = token.charAt(token.length - 1);
  if (token[0] !== quote) return token.slice(2, -1);
  return token
    .slice(1, -1)
    .replace(
      /\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[01][0-7]{2}|.)|''|""/gs,
      (match, sequence?: string) => {
        if (sequence !== undefined) return unescaped(sequence);
        return match[0] === quote ? quote : match;
      },
    );
}

function decimalLiteral(text: string, at: Position): LiteralSyntax {
  const [mantissa = '', exponent = '0'] = text.split('E');
  const [whole = '', fraction = ''] = mantissa.split('.');
  const digits = (whole + fraction).replace(/^-?0*/, '') || '0';
  const scale = fraction.length - Number(exponent);
  const zeros = Math.max(0, -scale);
  const type = decimalType(Math.max(digits.length + zeros, scale), scale + zeros, at);
  return literal(BigInt(digits) * 10n ** BigInt(zeros) * (text.startsWith('-') ? -1n : 1n), type, at);
}

const fits = (value: bigint, bits: number): boolean => BigInt.asIntN(bits, value) === value;

/** A number token, with its minus sign if it has one: `-2147483648` is an INT though `2147483648` is not. */
export function numberLiteral(token: string, at: Position): LiteralSyntax {
  const [, text = '', suffix = ''] = /^(.*?)(BD|[LSYDF])?$/.exec(token.toUpperCase()) ?? [];
  const outOfRange = (type: types.DataType) =>
    errorAt(
      'INVALID_NUMERIC_LITERAL_RANGE',
      `${token} is not a valid ${type.kind.toUpperCase()}. Use a wider type.`,
      at,
    );
  if (suffix === 'D' || suffix === 'F' || (suffix === '' && text.includes('E'))) {
    const [value, type] = suffix === 'F' ? [Math.fround(Number(text)), types.FLOAT] : [Number(text), types.DOUBLE];
    if (!Number.isFinite(value)) throw outOfRange(type);
    return literal(value, type, at);
  }
  const integer = /^-?\d{1,40}$/.test(text) ? BigInt(text) : undefined;
  const suffixed = INTEGER_SUFFIXES[suffix];
  if (suffixed) {
    const [type, bits] = suffixed;
    if (integer === undefined || !fits(integer, bits)) throw outOfRange(type);
    return literal(bits === 64 ? integer : Number(integer), type, at);
  }
  if (suffix === 'BD' || integer === undefined || !fits(integer, 64)) return decimalLiteral(text, at);
  return fits(integer, 32) ? literal(Number(integer), types.INT, at) : literal(integer, types.BIGINT, at);
}

/** `DATE '2026-03-14'`, `X'1F'` and their like. */
export function typedLiteral(keyword: string, text: string, at: Position): ExprSyntax {
  if (keyword === 'X') {
    if (!/^[\da-f]*$/i.test(text)) throw errorAt('INVALID_TYPED_LITERAL', 'X takes only hexadecimal digits.', at);
    return literal(new Uint8Array(Buffer.from(text.length % 2 ? `0${text}` : text, 'hex')), types.BINARY, at);
  }
  const type = TYPED_TEXT[keyword];
  return type ? { kind: 'typedText', text, type, at } : refuse(`A ${keyword} literal`, at);
}
