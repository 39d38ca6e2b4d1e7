// JSON as Spark reads it, which JSON.parse cannot give: numbers keep their digits, keys their order and repeats,
// strings may be in single quotes, and whatever follows the first value is ignored.
import { formatFloating } from '../../values/floating.js';

export type Json =
  | { readonly kind: 'string' | 'integer' | 'fraction' | 'boolean' | 'null'; readonly text: string }
  | { readonly kind: 'array'; readonly items: readonly Json[] }
  | { readonly kind: 'object'; readonly entries: readonly (readonly [string, Json])[] };

/** `path` lets control characters stand in strings. `record` refuses them, but takes NaN and Infinity. */
type Dialect = 'path' | 'record';

const DEEPEST_NESTING = 1000;
const TOKEN = /[ \t\n\r]*("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[\w.+-]+|.)/sy;
const NUMBER = /^-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const NOT_FINITE = /^(?:NaN|[+-]?Infinity|[+-]INF)$/;
const ESCAPES: Readonly<Partial<Record<string, string>>> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  '"': '"',
  "'": "'",
  '/': '/',
  '\\': '\\',
};

/** One object for every failure, as building a stack trace costs more than reading a document. */
const MALFORMED = Symbol('malformed JSON');

class Parser {
  readonly #text: string;
  readonly #dialect: Dialect;
  #at = 0;

  constructor(text: string, dialect: Dialect) {
    this.#text = text;
    this.#dialect = dialect;
  }

  next(): string {
    TOKEN.lastIndex = this.#at;
    const token = TOKEN.exec(this.#text)?.[1];
    if (token === undefined) throw MALFORMED;
    this.#at = TOKEN.lastIndex;
    return token;
  }

  value(token: string, depth: number): Json {
    if (depth > DEEPEST_NESTING) throw MALFORMED;
    if (token === '[') return { kind: 'array', items: this.#members(']', (first) => this.value(first, depth + 1)) };
    if (token === '{') return { kind: 'object', entries: this.#members('}', (first) => this.#entry(first, depth + 1)) };
    if (token === 'true' || token === 'false') return { kind: 'boolean', text: token };
    if (token === 'null') return { kind: 'null', text: token };
    const number = NUMBER.exec(token);
    if (number) return { kind: (number[1] ?? number[2]) ? 'fraction' : 'integer', text: token };
    if (this.#dialect === 'record' && NOT_FINITE.test(token))
      return { kind: 'fraction', text: token.replace('INF', 'Infinity') };
    return { kind: 'string', text: this.#string(token) };
  }

  #members<T>(closer: string, member: (firstToken: string) => T): T[] {
    const first = this.next();
    if (first === closer) return [];
    const members = [member(first)];
    for (let token = this.next(); token !== closer; token = this.next()) {
      if (token !== ',') throw MALFORMED;
      members.push(member(this.next()));
    }
    return members;
  }

  #entry(key: string, depth: number): [string, Json] {
    if (this.next() !== ':') throw MALFORMED;
    return [this.#string(key), this.value(this.next(), depth)];
  }

  #string(token: string): string {
    if (!/^["']./s.test(token) || (this.#dialect === 'record' && /[^ -\uffff]/.test(token))) throw MALFORMED;
    return token.slice(1, -1).replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code, letter) => {
      const char = code ? String.fromCharCode(Number.parseInt(code, 16)) : ESCAPES[letter];
      if (char === undefined) throw MALFORMED;
      return char;
    });
  }
}

/** Undefined for malformed text. */
export function parseJson(text: string, dialect: Dialect): Json | undefined {
  try {
    const parser = new Parser(text, dialect);
    return parser.value(parser.next(), 1);
  } catch (error) {
    if (error === MALFORMED) return undefined;
    throw error;
  }
}

/** Spark writes the hex digits of an escape in capitals. */
export function quoteJson(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u(.{4})|.)/g, (whole, code) => (code ? `\\u${code.toUpperCase()}` : whole));
}

/** Compact JSON, in which a number with a fraction has been through a DOUBLE. */
export function writeJson(json: Json): string {
  switch (json.kind) {
    case 'array':
      return `[${json.items.map(writeJson)}]`;
    case 'object':
      return `{${json.entries.map(([key, value]) => `${quoteJson(key)}:${writeJson(value)}`)}}`;
    case 'string':
      return quoteJson(json.text);
    case 'fraction': {
      const text = formatFloating(Number(json.text), 'double');
      return Number.isFinite(Number(json.text)) ? text : quoteJson(text);
    }
    default:
      return json.text === '-0' ? '0' : json.text;
  }
}

/** A string's own text, or any other value's JSON. */
export const textOf = (json: Json): string => (json.kind === 'string' ? json.text : writeJson(json));

/** What DuckDB takes and Spark does not (a trailing comma, NaN), and the numbers that the two write differently. */
export const READ_DIFFERENTLY = String.raw`,\s*[\]}]|(?:^|[:,\[])\s*(?:-?(?:(?i:nan|inf(?:inity)?)|[\d.]+[eE][+-]?\d+|\d{8,}\.\d+|0\.000\d+)|-0)\s*(?:[,\]}]|$)`;
