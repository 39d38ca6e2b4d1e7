import { UnshuffleError, unsupported } from '../../../errors/error.js';
import { type CharacterSet, complement, inBothCases, namedRanges, type Range, setSource } from './characters.js';

const DEEPEST_NESTING = 200;
const CONTROLS: Readonly<Record<string, string>> = { t: '\t', n: '\n', r: '\r', f: '\f', a: '\x07', e: '\x1b' };
const CATEGORY = /^(?:Is|gc=)?(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfo])$/;

const ofRanges = (ranges: readonly Range[]): CharacterSet => ({ ranges, properties: [] });

/** Reads the characters, escapes and classes of a Java pattern. */
export class PatternReader {
  /** The inline flags in force, such as `i`. */
  flags = '';
  readonly #pattern: string;
  #rest: string;

  constructor(pattern: string) {
    this.#pattern = pattern;
    const quote = (text: string): string =>
      text.replace(/[\0-\x7f]/g, (char) => `\\x{${char.charCodeAt(0).toString(16)}}`);
    this.#rest = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (all, quoted) =>
      quoted === undefined ? all : quote(quoted),
    );
  }

  sees(start: RegExp): boolean {
    return start.test(this.#rest);
  }

  /** Moves past a match, which must be anchored, and gives it. */
  take(start: RegExp): RegExpExecArray | null {
    const match = start.exec(this.#rest);
    if (match) this.#rest = this.#rest.slice(match[0].length);
    return match;
  }

  invalid(problem: string): UnshuffleError {
    return new UnshuffleError('INVALID_PARAMETER_VALUE', `The regular expression '${this.#pattern}' ${problem}.`);
  }

  refuse(feature: string): UnshuffleError {
    return unsupported(`${feature}, in the regular expression '${this.#pattern}',`);
  }

  checkDepth(depth: number): void {
    if (depth > DEEPEST_NESTING) throw this.refuse(`Nesting deeper than ${DEEPEST_NESTING}`);
  }

  /** One character, escape or bracketed class, in JavaScript's syntax. */
  characters(): string {
    if (!this.take(/^\[/)) return setSource(this.#namedSet() ?? this.#range(this.#character()));
    const negated = this.take(/^\^/) !== null;
    return setSource(this.#classMembers(1), negated);
  }

  #classMembers(depth: number): CharacterSet {
    this.checkDepth(depth);
    const members: CharacterSet[] = [];
    do {
      if (this.sees(/^$/)) throw this.invalid('has a [ that is not closed');
      if (this.sees(/^(?:&&|\[\^)/)) throw this.refuse('An intersection of classes, or a negated class inside another');
      members.push(this.take(/^\[/) ? this.#classMembers(depth + 1) : (this.#namedSet() ?? this.#classRange()));
    } while (!this.take(/^]/));
    return { ranges: members.flatMap((set) => set.ranges), properties: members.flatMap((set) => set.properties) };
  }

  #classRange(): CharacterSet {
    const first = this.#character();
    const last = this.take(/^-(?=[^[\]])/) ? this.#character() : first;
    if (last < first) throw this.invalid('has a range that runs backwards');
    return this.#range(first, last);
  }

  #range(first: number, last = first): CharacterSet {
    return ofRanges(this.#cased([[first, last]]));
  }

  #cased(ranges: readonly Range[]): readonly Range[] {
    return this.flags.includes('i') ? inBothCases(ranges) : ranges;
  }

  #namedSet(): CharacterSet | undefined {
    const [, letter, braced, bare] = this.take(/^\\([dwshv])/i) ?? this.take(/^\\(p)(?:\{([^}]*)\}|(\w))/i) ?? [];
    if (!letter) return undefined;
    const name = braced ?? bare ?? letter.toLowerCase();
    const ranges = namedRanges(name);
    if (ranges)
      return ofRanges(letter === letter.toLowerCase() ? this.#cased(ranges) : complement(this.#cased(ranges)));
    const [, category] = CATEGORY.exec(name) ?? [];
    const [, script] = /^(?:Is|sc=|script=)([A-Z][a-z]+)$/.exec(name) ?? [];
    if (!(category ?? script) || (this.flags.includes('i') && /^L[ult]$/.test(category ?? '')))
      throw this.refuse(`The property \\p{${name}}`);
    const property = category ?? (script === 'Alphabetic' ? script : `Script=${script}`);
    return { ranges: [], properties: [`\\${letter}{${property}}`] };
  }

  #character(): number {
    const surrogates = this.take(/^\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)/)?.slice(1);
    if (surrogates)
      return String.fromCharCode(...surrogates.map((unit) => Number.parseInt(unit, 16))).codePointAt(0) as number;
    const hex = this.take(/^\\(?:x\{(\p{AHex}+)\}|x(\p{AHex}{2})|u(\p{AHex}{4}))/u);
    if (hex) return Number.parseInt(hex.slice(1).join(''), 16);
    const octal = this.take(/^\\0([0-3][0-7]{2}|[0-7]{1,2})/);
    if (octal) return Number.parseInt(octal[1] as string, 8);
    const control = this.take(/^\\c(.)/);
    if (control) return (control[1] as string).charCodeAt(0) ^ 64;
    const [, backslash, char = ''] = this.take(/^(\\?)(.?)/su) ?? [];
    if (backslash && /[GXN]/.test(char)) throw this.refuse(`The escape \\${char}`);
    const meant = backslash && /[a-zA-Z0-9]/.test(char) ? CONTROLS[char] : char;
    if (!meant) throw this.invalid(`has an unknown escape \\${char}`);
    return meant.codePointAt(0) as number;
  }
}
