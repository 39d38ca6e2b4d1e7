// `IDENTIFIER('db.t')` may stand wherever a name does, so each clause becomes the tokens of its name before parsing.
import { errorAt } from './errors.js';
import { quoteIdentifier } from './quote.js';
import type { Token } from './tokens.js';

/** The positions, among a statement's tokens, of the word IDENTIFIER and of its closing parenthesis. */
export interface Clause {
  readonly first: number;
  readonly last: number;
}

const TEXT_SOURCES = new Set(['<string>', ':', '?']);

export const mayHaveClauses = (text: string): boolean => /identifier/i.test(text);

/** The outermost clauses. A list of bare names is none, since a table named `identifier` may be followed by its columns. */
export function findClauses(tokens: readonly Token[]): Clause[] {
  const clauses: Clause[] = [];
  const open: { index: number; hasText: boolean }[] = [];
  tokens.forEach(({ key }, index) => {
    const innermost = open.at(-1);
    if (key === '(') open.push({ index, hasText: false });
    else if (innermost && TEXT_SOURCES.has(key)) innermost.hasText = true;
    else if (innermost && key === ')') {
      open.pop();
      if (!innermost.hasText) return;
      const around = open.at(-1);
      if (around) around.hasText = true;
      const first = innermost.index - 1;
      if (tokens[first]?.key !== 'IDENTIFIER') return;
      while ((clauses.at(-1)?.first ?? -1) > first) clauses.pop();
      clauses.push({ first, last: index });
    }
  });
  return clauses;
}

/** Puts quoted names in place of the clauses, so that no name can be read as anything else. */
export function withNames(
  tokens: readonly Token[],
  clauses: readonly Clause[],
  nameOf: (clause: Clause) => readonly string[],
): Token[] {
  const pieces: (readonly Token[])[] = [];
  let next = 0;
  for (const clause of clauses) {
    const place = { offset: tokens[clause.first]?.offset ?? 0, end: (tokens[clause.last]?.offset ?? 0) + 1 };
    const dot: Token = { kind: 'symbol', key: '.', text: '.', ...place };
    const parts = nameOf(clause).flatMap((part): Token[] => [
      dot,
      { kind: 'quotedName', key: '<quotedName>', text: quoteIdentifier(part), ...place },
    ]);
    pieces.push(tokens.slice(next, clause.first), parts.slice(1));
    next = clause.last + 1;
  }
  return [...pieces, tokens.slice(next)].flat();
}

export function notAName(name: string, text: string, offset: number): Error {
  const message = `IDENTIFIER was given ${JSON.stringify(name.slice(0, 100))}, which is not a name. Put backquotes around a part that has other than letters, digits and _.`;
  return errorAt(name.trim() === '' ? 'PARSE_EMPTY_STATEMENT' : 'PARSE_SYNTAX_ERROR', message, { text, offset });
}
