import { PatternReader } from './reader.js';

/** A Java regular expression in the syntax of two other engines. */
export interface Translation {
  /** Global, and matches just what Java's does. */
  readonly regex: RegExp;
  /** For DuckDB, unless the pattern needs a backtracking engine. It is wrong for the texts that the next two name. */
  readonly re2: string | undefined;
  /** Java's `$` also matches before a line break that ends the text. */
  readonly hasDollar: boolean;
  /** Java's `\b` knows letters beyond ASCII. */
  readonly hasWordBoundary: boolean;
  /** As in `(a*)*`. All engines agree on whether it matches, but not on what. */
  readonly repeatsEmpty: boolean;
  /** As in `(?:(a)|b)+`. JavaScript forgets what the group held in an earlier round. */
  readonly repeatsOptionalGroup: boolean;
  readonly hasAnchor: boolean;
  readonly matchesEmpty: boolean;
  readonly groupCount: number;
  readonly groupNumbers: ReadonlyMap<string, number>;
}

interface Piece {
  readonly source: string;
  readonly matchesEmpty: boolean;
  /** The product of the nested counts in it, as in `(a{10}){5}`. */
  readonly repeats: number;
}

const MAX_RE2_REPEATS = 1000;

const BREAK = String.raw`\n\r\u{85}\u{2028}\u{2029}`;
const OUTSIDE_CRLF = String.raw`(?<!\r(?=\n))`;
const DOLLAR = String.raw`(?=(?:\r\n|[${BREAK}])?$)${OUTSIDE_CRLF}`;
const LINE_START = `(?<![^${BREAK}])${OUTSIDE_CRLF}(?!$)`;
const LINE_END = `(?![^${BREAK}])${OUTSIDE_CRLF}`;
const AFTER_WORD = String.raw`(?<=_|[\p{L}\p{Nd}]\p{Mn}*)`;
const BEFORE_WORD = String.raw`(?=[\p{L}\p{Nd}_]|${AFTER_WORD}\p{Mn})`;
const BOUNDARY = `(?:${AFTER_WORD}(?!${BEFORE_WORD})|(?!${AFTER_WORD})${BEFORE_WORD})`;
const NO_BOUNDARY = `(?!${BOUNDARY})`;

const ANCHORS: Readonly<Record<string, string>> = {
  '^': '^',
  $: DOLLAR,
  '\\A': '^',
  '\\Z': DOLLAR,
  '\\z': '$',
  '\\b': BOUNDARY,
  '\\B': NO_BOUNDARY,
};

const consuming = (source: string): Piece => ({ source, matchesEmpty: false, repeats: 1 });
const maybeEmpty = (source: string): Piece => ({ source, matchesEmpty: true, repeats: 1 });
const mostRepeats = (pieces: readonly Piece[]): number =>
  pieces.reduce((most, { repeats }) => Math.max(most, repeats), 1);

/** Writes a Java pattern in JavaScript's syntax, leaving nothing to flags. */
class Translator {
  groupCount = 0;
  hasAnchor = false;
  repeatsEmpty = false;
  repeatsOptionalGroup = false;
  readonly groupNumbers = new Map<string, number>();
  /** Groups sure to have matched by now. A reference to any other fails in Java but matches in JavaScript. */
  readonly #matched = new Set<number>();
  readonly #reader: PatternReader;

  constructor(reader: PatternReader) {
    this.#reader = reader;
  }

  alternatives(depth: number): Piece {
    this.#reader.checkDepth(depth);
    const groupsBefore = this.groupCount;
    const choices = [this.#sequence(depth)];
    while (this.#reader.take(/^\|/)) {
      this.#forgetGroupsAfter(groupsBefore);
      choices.push(this.#sequence(depth));
    }
    if (choices.length > 1) this.#forgetGroupsAfter(groupsBefore);
    const source = choices.map((choice) => choice.source).join('|');
    return { source, matchesEmpty: choices.some((choice) => choice.matchesEmpty), repeats: mostRepeats(choices) };
  }

  #forgetGroupsAfter(count: number): void {
    for (const group of this.#matched) if (group > count) this.#matched.delete(group);
  }

  #sequence(depth: number): Piece {
    const pieces: Piece[] = [];
    while (!this.#reader.sees(/^(?:[|)]|$)/)) pieces.push(this.#quantified(depth));
    const source = pieces.map((piece) => piece.source).join('');
    return { source, matchesEmpty: pieces.every((piece) => piece.matchesEmpty), repeats: mostRepeats(pieces) };
  }

  #quantified(depth: number): Piece {
    const groupsBefore = this.groupCount;
    const atom = this.#atom(depth);
    const [quantifier, least, most, mode] = this.#reader.take(/^(?:[*+?]|\{(\d+)(?:,(\d*))?\})([?+]?)/) ?? [];
    if (!quantifier) return atom;
    if (mode === '+') throw this.#reader.refuse(`The possessive quantifier ${quantifier}`);
    if (most && Number(most) < Number(least)) throw this.#reader.invalid('has a count that runs backwards');
    if (!quantifier.startsWith('?')) {
      const matchedInside = [...this.#matched].filter((group) => group > groupsBefore).length;
      this.repeatsOptionalGroup ||= matchedInside < this.groupCount - groupsBefore;
      this.repeatsEmpty ||= atom.matchesEmpty;
    }
    const isOptional = /^(?:[*?]|\{0+\b)/.test(quantifier);
    if (isOptional) this.#forgetGroupsAfter(groupsBefore);
    return {
      source: `(?:${atom.source})${quantifier}`,
      matchesEmpty: atom.matchesEmpty || isOptional,
      repeats: atom.repeats * (Number(most || least) || 1),
    };
  }

  #atom(depth: number): Piece {
    const reader = this.#reader;
    if (reader.sees(/^[*+?{]/)) throw reader.invalid('has a quantifier with nothing to repeat. Escape it with \\\\');
    if (reader.take(/^\(/)) return this.#group(depth + 1);
    if (reader.take(/^\./)) return consuming(reader.flags.includes('s') ? '[\\u{0}-\\u{10ffff}]' : `[^${BREAK}]`);
    if (reader.take(/^\\R/)) return consuming(String.raw`(?:\r\n|[\v\f${BREAK}])`);
    const [anchor] = reader.take(/^(?:[$^]|\\[AZzbB])/) ?? [];
    if (anchor) return this.#anchor(anchor);
    const [reference, digit, name = ''] = reader.take(/^\\(?:([1-9])|k<(\w+)>)/) ?? [];
    if (reference) return this.#backReference(digit ? Number(digit) : (this.groupNumbers.get(name) ?? 0));
    return consuming(reader.characters());
  }

  #anchor(anchor: string): Piece {
    this.hasAnchor = true;
    const ofLine = anchor === '^' ? LINE_START : anchor === '$' ? LINE_END : undefined;
    return maybeEmpty((this.#reader.flags.includes('m') && ofLine) || (ANCHORS[anchor] as string));
  }

  #backReference(group: number): Piece {
    if (this.#matched.has(group) && this.groupCount < 10 && !this.#reader.flags.includes('i'))
      return maybeEmpty(`(?:\\${group})`);
    throw this.#reader.refuse('A back reference under (?i), among ten groups, or to a group that may not have matched');
  }

  #group(depth: number): Piece {
    const reader = this.#reader;
    const outerFlags = reader.flags;
    if (reader.sees(/^\?>/)) throw reader.refuse('The atomic group (?>...)');
    const [, on = '', off = '', flagsEnd] = reader.take(/^\?([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])/) ?? [];
    if (/[^ism]/.test(on)) throw reader.refuse(`The flag (?${on.replace(/[ism]/g, '')})`);
    reader.flags = [...outerFlags, ...on].filter((flag) => !off.includes(flag)).join('');
    if (flagsEnd === ')') return maybeEmpty('');
    const [look] = (flagsEnd ? null : reader.take(/^\?<?[=!]/)) ?? [];
    const number = flagsEnd || look ? undefined : ++this.groupCount;
    const [, name] = (number ? reader.take(/^\?<([a-zA-Z][a-zA-Z0-9]*)>/) : null) ?? [];
    if (name) this.groupNumbers.set(name, this.groupCount);
    const inner = this.alternatives(depth);
    if (!reader.take(/^\)/)) throw reader.invalid('has a ( that is not closed');
    reader.flags = outerFlags;
    if (number) this.#matched.add(number);
    const source = `(${look ?? (number ? '' : '?:')}${inner.source})`;
    return { ...inner, source, matchesEmpty: inner.matchesEmpty || look !== undefined };
  }
}

/**
 * RE2 loses one case of `[aA]` when it merges it with another alternative, so that `a|[aA]` misses `A`.
 * A third member, which no text holds, keeps it an ordinary class.
 */
function keepBothCases(re2: string): string {
  return re2.includes('|') ? re2.replace(/(\[([a-z])\2+)\]/gi, '$1\\u{d800}]') : re2;
}

function forRe2({ source, repeats }: Piece): string | undefined {
  const re2 = source.replaceAll(NO_BOUNDARY, '\\B').replaceAll(BOUNDARY, '\\b').split(DOLLAR).join('$');
  const needsBacktracking = /\(\?<?[=!]|\\\d|\{(?:Script=|Alphabetic)/.test(re2);
  return needsBacktracking || repeats > MAX_RE2_REPEATS ? undefined : keepBothCases(re2).replaceAll('\\u{', '\\x{');
}

function compile({ source, matchesEmpty }: Piece, reader: PatternReader): RegExp {
  try {
    // V8 would otherwise find empty matches between the two halves of a surrogate pair.
    return new RegExp(matchesEmpty ? `(?<=^|[^])(?:${source})` : source, 'gu');
  } catch {
    throw reader.refuse('An unknown Unicode property, or a pattern of this size');
  }
}

export function translatePattern(pattern: string): Translation {
  const reader = new PatternReader(pattern);
  const translator = new Translator(reader);
  const whole = translator.alternatives(0);
  if (!reader.sees(/^$/)) throw reader.invalid('has a ) that was not opened');
  return {
    regex: compile(whole, reader),
    re2: forRe2(whole),
    hasDollar: whole.source.includes(DOLLAR),
    hasWordBoundary: whole.source.includes(BOUNDARY),
    repeatsEmpty: translator.repeatsEmpty,
    repeatsOptionalGroup: translator.repeatsOptionalGroup,
    hasAnchor: translator.hasAnchor,
    matchesEmpty: whole.matchesEmpty,
    groupCount: translator.groupCount,
    groupNumbers: translator.groupNumbers,
  };
}
