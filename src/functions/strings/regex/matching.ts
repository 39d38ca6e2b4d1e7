// Spark's regular expression functions in JavaScript, for the patterns and texts on which RE2 would differ from Java.
import { UnshuffleError, unsupported } from '../../../errors/error.js';
import { memoizingFunction } from '../../javascript.js';
import type { Memo } from '../../memo.js';
import { type Translation, translatePattern } from './translate.js';

export const SECONDS_FOR_CHUNK = 10;

/** For uses that show what was matched, and not only whether anything was. */
export function checkedPattern(pattern: string): Translation {
  const translation = translatePattern(pattern);
  if (!translation.repeatsEmpty) return translation;
  throw unsupported(`Repeating what may be empty, in the regular expression '${pattern}',`, 'Write (a*)* as (a*).');
}

function regexOf(pattern: string): RegExp {
  const { regex, repeatsOptionalGroup } = checkedPattern(pattern);
  if (!repeatsOptionalGroup) return regex;
  throw unsupported(
    `A repeated group that a round may skip, in the regular expression '${pattern}',`,
    'Write it as (?:...).',
  );
}

const matchesIn = (memo: Memo, text: string, pattern: string) => [...text.matchAll(memo.of(regexOf, pattern))];

function groupOf(match: RegExpExecArray, index: string): string {
  if (Number(index) >= 0 && Number(index) < match.length) return match[Number(index)] ?? '';
  const message = `The regular expression has no group ${index}. Give a group from 0 to ${match.length - 1}.`;
  throw new UnshuffleError('INVALID_PARAMETER_VALUE', message);
}

/** A Java replacement as texts and group numbers, or undefined if it is malformed. */
export function replacementParts(replacement: string, pattern: Translation): (string | number)[] | undefined {
  const parts: (string | number)[] = [];
  for (const [token, escaped, digits, name] of replacement.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|[^\\$]+|./gsu)) {
    if (digits) {
      // Java takes as many digits as still name a group.
      let length = digits.length;
      while (length > 1 && Number(digits.slice(0, length)) > pattern.groupCount) length -= 1;
      parts.push(Number(digits.slice(0, length)), digits.slice(length));
    } else if (token === '$' || token === '\\') return undefined;
    else parts.push(name ? (pattern.groupNumbers.get(name) ?? Infinity) : (escaped ?? token));
  }
  return parts.some((part) => typeof part === 'number' && part > pattern.groupCount) ? undefined : parts;
}

function replaceFrom(memo: Memo, text: string, pattern: string, replacement: string, position: string): string {
  const start = Number(position) - 1;
  if (start > 0 && start >= text.length) return text;
  const parts = replacementParts(replacement, memo.of(translatePattern, pattern));
  const replaced = text.slice(start).replace(memo.of(regexOf, pattern), (...groups: string[]) => {
    if (parts) return parts.map((part) => (typeof part === 'number' ? groups[part] : part)).join('');
    const advice = 'It may name only groups of the pattern; write \\\\$ for a dollar sign.';
    throw new UnshuffleError('INVALID_REGEXP_REPLACE', `The replacement '${replacement}' is invalid. ${advice}`);
  });
  return text.slice(0, start) + replaced;
}

function split(memo: Memo, text: string, pattern: string, limit: string): string[] {
  const isCut = ({ 0: found, index }: RegExpExecArray): boolean =>
    index + found.length > 0 && (pattern !== '' || index < text.length);
  const cuts = matchesIn(memo, text, pattern).filter(isCut);
  const parts: string[] = [];
  let from = 0;
  for (const cut of Number(limit) > 0 ? cuts.slice(0, Number(limit) - 1) : cuts) {
    parts.push(text.slice(from, cut.index));
    from = cut.index + cut[0].length;
  }
  return [...parts, text.slice(from)];
}

const routine = (name: string, compute: Parameters<typeof memoizingFunction>[1]) =>
  memoizingFunction(name, compute, SECONDS_FOR_CHUNK);

/** Each writes the SQL of its call. Lists come back as JSON. */
export const backtracking = {
  position: routine('regexp_instr', (memo, text, pattern) => text.search(memo.of(translatePattern, pattern).regex) + 1),
  extract: routine('regexp_extract', (memo, text, pattern, index) => {
    const [match] = text.matchAll(memo.of(regexOf, pattern));
    return match ? groupOf(match, index) : '';
  }),
  extractAll: routine('regexp_extract_all', (memo, text, pattern, index) =>
    JSON.stringify(matchesIn(memo, text, pattern).map((match) => groupOf(match, index))),
  ),
  replace: routine('regexp_replace', replaceFrom),
  split: routine('split', (memo, text, pattern, limit) => JSON.stringify(split(memo, text, pattern, limit))),
};
