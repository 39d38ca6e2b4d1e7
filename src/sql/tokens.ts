export type TokenKind = 'word' | 'quotedName' | 'string' | 'number' | 'symbol' | 'unclosed';

export interface Token {
  readonly kind: TokenKind;
  /** What the grammar calls it: a word in upper case, a symbol as it is, or else its kind, as `<string>`. */
  readonly key: string;
  readonly text: string;
  readonly offset: number;
  /** Where it ends in the SQL, if its text is not what stands there. */
  readonly end?: number;
}

const SPACE = /\s+|--[^\r\n]*/y;
const NUMBER = /(?:\d+\.\d*|\.\d+|\d+)(?:e[+-]?\d+)?(?:bd|[lsydf])?(?![\p{L}\w])/iuy;
const WORD = /[\p{L}\w]+/uy;
const SYMBOL = /<=>|<>|<=|>=|<<|==|!=|!<|!>|\|\||\|>|->|=>|::|./suy;
const COMMENT_EDGE = /\/\*(?!\+)|\*\//g;

function endOfMatch(pattern: RegExp, text: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Comments nest. */
function endOfComment(text: string, start: number): number | undefined {
  COMMENT_EDGE.lastIndex = start;
  let depth = 0;
  for (let edge = COMMENT_EDGE.exec(text); edge; edge = COMMENT_EDGE.exec(text)) {
    depth += edge[0] === '/*' ? 1 : -1;
    if (depth === 0) return COMMENT_EDGE.lastIndex;
  }
  return undefined;
}

function endOfQuoted(text: string, start: number, isRaw: boolean): number | undefined {
  const quote = text[start];
  const hasEscapes = !isRaw && quote !== '`';
  for (let i = start + 1; i < text.length; i++) {
    if (text[i] === quote && (isRaw || text[i + 1] !== quote)) return i + 1;
    if (text[i] === quote || (hasEscapes && text[i] === '\\')) i++;
  }
  return undefined;
}

/** The kind and end of what starts here. No kind means space or a comment; no end, that it never closes. */
function scan(text: string, start: number, inHint: boolean): [TokenKind | undefined, number | undefined] {
  const pair = text.slice(start, start + 2);
  if (pair === '/*') return text[start + 2] === '+' ? ['symbol', start + 3] : [undefined, endOfComment(text, start)];
  if (pair === '*/' && inHint) return ['symbol', start + 2];
  if (pair[0] === '`') return ['quotedName', endOfQuoted(text, start, false)];
  if (pair[0] === "'" || pair[0] === '"') return ['string', endOfQuoted(text, start, false)];
  if (/r['"]/i.test(pair)) return ['string', endOfQuoted(text, start + 1, true)];
  const space = endOfMatch(SPACE, text, start);
  if (space) return [undefined, space];
  const number = endOfMatch(NUMBER, text, start);
  if (number) return ['number', number];
  const word = endOfMatch(WORD, text, start);
  return word ? ['word', word] : ['symbol', endOfMatch(SYMBOL, text, start)];
}

/** Cuts any text into tokens. It never fails: a quote or comment left open is one last token of the kind `unclosed`. */
export function* tokenize(text: string): Generator<Token> {
  let inHint = false;
  for (let offset = 0; offset < text.length; ) {
    const [scanned, end] = scan(text, offset, inHint);
    const kind = end === undefined ? 'unclosed' : scanned;
    if (kind) {
      const piece = text.slice(offset, end);
      const key: string = kind === 'word' ? piece.toUpperCase() : kind === 'symbol' ? piece : `<${kind}>`;
      if (key === '/*+' || key === '*/') inHint = key === '/*+';
      yield { kind, key, text: piece, offset };
    }
    offset = end ?? text.length;
  }
}
