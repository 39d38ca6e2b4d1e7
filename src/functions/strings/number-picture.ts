// The formats of to_number and to_char, such as `S$9,990.00`.
import { UnshuffleError } from '../../errors/error.js';
import { type DecimalType, decimal } from '../../values/types.js';
import type { Memo } from '../memo.js';
import { digitsOf, rounded } from './digits.js';

interface Picture {
  readonly opening: string | undefined;
  readonly currency: string;
  /** The runs of digits between commas. One that starts with 0 is always full. */
  readonly groups: readonly string[];
  readonly hasPoint: boolean;
  readonly closing: string | undefined;
  readonly type: DecimalType;
}

const PICTURE = /^(S|MI)?(\$?)((?:[09]+(?:,[09]+)*)?)(\.?)([09]*)(S|MI|PR)?$/;

export function pictureOf(format: string): Picture {
  const match = PICTURE.exec(format.toUpperCase().replaceAll('G', ',').replace('D', '.'));
  const [, opening, currency = '', whole = '', point, fraction = '', closing] = match ?? [];
  const precision = whole.replaceAll(',', '').length + fraction.length;
  if (precision === 0 || precision > 38 || (opening && opening === closing)) {
    const shape = '[S|MI] [$] digits as 0 or 9 with commas [. digits] [S|MI|PR]';
    throw new UnshuffleError('INVALID_FORMAT', `The number format '${format}' is invalid. Write it as ${shape}.`);
  }
  const groups = whole ? whole.split(',') : [];
  return { opening, currency, groups, hasPoint: point === '.', closing, type: decimal(precision, fraction.length) };
}

const SIGNS: Readonly<Record<string, string>> = { S: '[+-]?', MI: '-?', PR: '>?' };

/** The number as plain decimal text, or null if the text does not fit the format. */
export function readNumber(memo: Memo, text: string, format: string): string | null {
  const { opening = '', currency, groups, hasPoint, closing = '', type } = memo.of(pictureOf, format);
  const before = `${closing === 'PR' ? '<?' : ''}${SIGNS[opening] ?? ''}${currency && '\\$'}`;
  const fractionShape = hasPoint ? `(?:\\.(\\d{0,${type.scale}}))?` : '';
  const match = new RegExp(`^${before}([\\d,]*)${fractionShape}${SIGNS[closing] ?? ''}$`).exec(text.replace(/\s/g, ''));
  if (!match || !/\d/.test(text) || text.includes('<') !== text.includes('>')) return null;
  const [, whole = '', fraction = ''] = match;
  const found = whole.split(',').reverse();
  const fits = (group: string, place: number): boolean => {
    const length = found[place]?.length ?? 0;
    return group.startsWith('0') ? length === group.length : length <= group.length;
  };
  if ((whole !== '' && found.length > groups.length) || !groups.toReversed().every(fits)) return null;
  const isNegative = text.replace(/[^<-]/g, '').length % 2 === 1;
  return `${isNegative ? '-' : ''}0${whole.replaceAll(',', '')}.${fraction}0`;
}

function wholeDigits(digits: string, groups: readonly string[]): string {
  let [written, rest] = ['', digits];
  for (const [index, group] of groups.entries()) {
    if (index > 0) written += /\d$/.test(written) ? ',' : ' ';
    const part = rest.slice(0, group.length);
    written += group.startsWith('0') ? part.replaceAll(' ', '0') : part;
    rest = rest.slice(group.length);
  }
  return written;
}

/** A number that does not fit is written with # for each digit. */
export function writeNumber(memo: Memo, text: string, format: string): string {
  const { opening, currency, groups, hasPoint, closing, type } = memo.of(pictureOf, format);
  const digits = digitsOf(text);
  const [allWhole, allFraction] = rounded(digits, Math.max(digits.scale, 0), 'half_up');
  const [whole, fraction] = [allWhole.replace(/^0/, ''), allFraction.replace(/0+$/, '')];
  const room = type.precision - type.scale;
  const overflows = whole.length > room || fraction.length > type.scale;
  const shownWhole = overflows ? '#'.repeat(room) : (whole || (hasPoint && room > 0 ? '0' : '')).padStart(room);
  const shownFraction = overflows ? '#'.repeat(type.scale) : fraction.padEnd(type.scale, '0');
  const point = hasPoint ? (type.scale > 0 ? '.' : ' ') : '';
  const number = `${currency}${wholeDigits(shownWhole, groups)}${point}${shownFraction}`;
  const isNegative = text.startsWith('-');
  const sign = (mark: string | undefined): string => (!mark ? '' : isNegative ? '-' : mark === 'S' ? '+' : ' ');
  const [open, close] = closing === 'PR' ? (isNegative ? ['<', '>'] : ['', '  ']) : ['', sign(closing)];
  return `${number.replace(/^ */, (spaces) => `${spaces}${open}${sign(opening)}`)}${close}`;
}
