import type { Many } from '../arguments.js';
import { Column } from '../column.js';
import type { Reads } from '../column-types.js';
import { binary, callOf, define, type Operand, type Text, unary, variadic, type Whole } from './define.js';

export const ascii = unary<number | null>('ascii');
export const base64 = unary<string | null>('base64');
export const bit_length = unary<number | null>('bit_length');
export const char = unary<string | null>('char');
export const char_length = unary<number | null>('char_length');
export const crc32 = unary('crc32');
export const initcap = unary<string | null>('initcap');
export const length = unary<number | null>('length');
export const lower = unary<string | null>('lower');
export const md5 = unary<string | null>('md5');
export const octet_length = unary<number | null>('octet_length');
export const reverse = unary('reverse');
export const sha1 = unary<string | null>('sha1');
export const soundex = unary<string | null>('soundex');
export const unbase64 = unary('unbase64');
export const upper = unary<string | null>('upper');
export const url_decode = unary<string | null>('url_decode');
export const url_encode = unary<string | null>('url_encode');

export const contains = binary<boolean | null>('contains');
export const endswith = binary<boolean | null>('endswith');
export const find_in_set = binary('find_in_set');
export const left = binary('left');
export const levenshtein = binary<number | null>('levenshtein');
export const regexp_count = binary('regexp_count');
export const regexp_like = binary<boolean | null>('regexp_like');
export const regexp_substr = binary('regexp_substr');
export const repeat = binary<string | null>('repeat');
export const right = binary('right');
export const rlike = binary<boolean | null>('rlike');
export const startswith = binary<boolean | null>('startswith');

export const concat = variadic('concat');
export const hash = variadic('hash');
export const xxhash64 = variadic('xxhash64');

export const substring = define<[column: Operand, start: Whole, length?: Whole]>('substring');
export const substr = define<[column: Operand, start: Whole, length?: Whole]>('substr');
export const substring_index = define<[column: Operand, delimiter: Text, count: Whole], string | null>(
  'substring_index',
  'cv',
);
export const instr = define<[column: Operand, part: Text], number | null>('instr', 'cv');
export const locate = define<[part: Text, column: Operand, start?: Whole], number | null>('locate', 'vc');
export const position = define<[part: Operand, column: Operand, start?: Whole]>('position');
export const lpad = define<[column: Operand, length: Whole, pad: Text]>('lpad', 'ccv');
export const rpad = define<[column: Operand, length: Whole, pad: Text]>('rpad', 'ccv');
export const btrim = define<[column: Operand, characters?: Operand]>('btrim');
export const like = define<[column: Operand, pattern: Operand, escape?: Operand], boolean | null>('like');
export const ilike = define<[column: Operand, pattern: Operand, escape?: Operand], boolean | null>('ilike');
export const replace = define<[column: Operand, search: Operand, replacement?: Operand], string | null>('replace');
export const overlay = define<[column: Operand, replacement: Operand, start: Whole, length?: Whole]>('overlay');
export const translate = define<[column: Operand, from: Text, to: Text], string | null>('translate', 'cv');
export const split = define<[column: Operand, pattern: Text, limit?: Whole]>('split', 'cvc');
export const split_part = define<[column: Operand, delimiter: Operand, part: Whole], string | null>('split_part');
export const regexp_extract = define<[column: Operand, pattern: Text, group: number], string | null>(
  'regexp_extract',
  'cv',
);
export const regexp_extract_all = define<[column: Operand, pattern: Operand, group?: Whole]>('regexp_extract_all');
export const regexp_replace = define<[column: Operand, pattern: Text, replacement: Text], string | null>(
  'regexp_replace',
  'cv',
);
export const format_number = define<[column: Operand, decimals: number], string | null>('format_number');
export const format_string = define<[format: string, ...columns: Operand[]], string | null>('format_string', 'vc');
export const encode = define<[column: Operand, charset: string]>('encode', 'cv');
export const decode = define<[column: Operand, charset: string]>('decode', 'cv');
export const sha2 = define<[column: Operand, bits: number], string | null>('sha2');

export function concat_ws<const Given extends Many<Operand>>(
  separator: Text,
  ...columns: Given
): Column<string, string | null, Reads<Given[number]>> {
  return new Column(callOf('concat_ws', [separator, ...columns.flat()], 'vc'));
}

/** SQL takes the characters first, and PySpark last. */
function trimmer(
  name: string,
): <Given extends Operand>(column: Given, characters?: Operand) => Column<string, string | null, Reads<Given>> {
  return (column, characters) => new Column(callOf(name, characters === undefined ? [column] : [characters, column]));
}

export const trim = trimmer('trim');
export const ltrim = trimmer('ltrim');
export const rtrim = trimmer('rtrim');
