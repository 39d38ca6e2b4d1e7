/** Code points from the first to the last. */
export type Range = readonly [number, number];

/** What one position may hold: ranges, and Unicode properties already written as `\p{...}`. */
export interface CharacterSet {
  readonly ranges: readonly Range[];
  readonly properties: readonly string[];
}

const LAST_CODE_POINT = 0x10ffff;
const CASE_DISTANCE = 32;

/** Each pair of characters is a range. Java's shorthands and POSIX classes hold only ASCII, `\h` and `\v` aside. */
const NAMED_RANGES: Readonly<Record<string, string>> = {
  d: '09',
  w: '09AZ__az',
  s: '\t\r  ',
  h: '\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000',
  v: '\n\r\x85\x85\u2028\u2029',
  Lower: 'az',
  Upper: 'AZ',
  ASCII: '\0\x7f',
  Alpha: 'AZaz',
  Digit: '09',
  Alnum: '09AZaz',
  Punct: '!/:@[`{~',
  Graph: '!~',
  Print: ' ~',
  Blank: '\t\t  ',
  Cntrl: '\0\x1f\x7f\x7f',
  XDigit: '09AFaf',
  Space: '\t\r  ',
};

export function namedRanges(name: string): Range[] | undefined {
  const pairs = Object.hasOwn(NAMED_RANGES, name) ? NAMED_RANGES[name]?.match(/../gs) : undefined;
  return pairs?.map((pair) => [pair.charCodeAt(0), pair.charCodeAt(1)]);
}

export function complement(ranges: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return next > LAST_CODE_POINT ? gaps : [...gaps, [next, LAST_CODE_POINT]];
}

/** Java's `(?i)` joins only ASCII letters, where other engines would also join K and the Kelvin sign. */
export function inBothCases(ranges: readonly Range[]): Range[] {
  const shifted = (letters: string, by: number): Range[] =>
    ranges
      .map(
        ([first, last]): Range => [
          Math.max(first, letters.charCodeAt(0)) + by,
          Math.min(last, letters.charCodeAt(1)) + by,
        ],
      )
      .filter(([first, last]) => first <= last);
  return [...ranges, ...shifted('AZ', CASE_DISTANCE), ...shifted('az', -CASE_DISTANCE)];
}

function characterSource(code: number): string {
  const char = String.fromCodePoint(code);
  return /\w/.test(char) ? char : `\\u{${code.toString(16)}}`;
}

/** In JavaScript's syntax. */
export function setSource({ ranges, properties }: CharacterSet, negated = false): string {
  const parts = ranges.map(([first, last]) => [...new Set([first, last])].map(characterSource).join('-'));
  const isOneCharacter = !negated && properties.length === 0 && parts.length === 1 && !parts[0]?.includes('-');
  return isOneCharacter ? parts.join('') : `[${negated ? '^' : ''}${[...parts, ...properties].join('')}]`;
}
