import type { UnshuffleError } from '../errors/error.js';
import type { ExprSyntax, Position } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import type { Command } from '../plan/syntax/statement.js';
import type { DataType, Schema } from '../values/types.js';
import { findQueryParentheses } from './brackets.js';
import { errorAt } from './errors.js';
import { FIRST_CODE, SyntaxError as GrammarError, parse, VOCABULARY } from './generated/parser.js';
import { checkExtent, MAX_SIZE, tooDeep, tooLarge } from './limits.js';
import { type Token, tokenize } from './tokens.js';

interface StartRules {
  WholeStatement: Command | { readonly kind: 'query'; readonly query: Query };
  WholeQuery: Query;
  WholeExpression: ExprSyntax;
  WholeType: DataType;
  WholeSchema: Schema;
  WholeName: string[];
}

interface Expectation {
  readonly type: string;
  readonly text?: string;
  readonly description?: string;
}

const CODES = new Map(VOCABULARY.map((key, index) => [key, String.fromCharCode(FIRST_CODE + index)]));
const NOT_IN_VOCABULARY = '_';
const MAX_EXPECTATIONS = 4;

function readTokens(text: string): Token[] {
  const tokens: Token[] = [];
  for (const token of tokenize(text)) {
    if (tokens.push(token) > MAX_SIZE) throw tooLarge({ text, offset: token.offset });
  }
  while (tokens.at(-1)?.key === ';') tokens.pop();
  return tokens;
}

function describeExpectation({ text, description }: Expectation): string | undefined {
  return text ? `\`${VOCABULARY[text.charCodeAt(0) - FIRST_CODE]}\`` : description;
}

function syntaxError(found: Token | undefined, expected: readonly Expectation[], at: Position): UnshuffleError {
  if (found?.kind === 'unclosed') {
    return found.text.startsWith('/*')
      ? errorAt('UNCLOSED_BRACKETED_COMMENT', 'This comment is never closed. End it with */.', at)
      : errorAt('PARSE_SYNTAX_ERROR', 'Syntax error: this quote is never closed.', at);
  }
  const choices = [...new Set(expected.map(describeExpectation))];
  const isShort = choices.length > 0 && choices.length <= MAX_EXPECTATIONS && !choices.includes(undefined);
  const advice =
    found?.key === ';' ? ' Give one statement at a time.' : isShort ? ` Expected ${choices.join(' or ')}.` : '';
  const place = found ? `or near ${JSON.stringify(found.text.slice(0, 40))}` : 'the end of the text';
  return errorAt('PARSE_SYNTAX_ERROR', `Syntax error at ${place}.${advice}`, at);
}

interface ParseOptions {
  /** Lets NOT NULL inside a struct pass, although nothing enforces it. */
  readonly ignoreNotNull?: boolean;
}

function parseAs<Rule extends keyof StartRules>(
  startRule: Rule,
  text: string,
  options?: ParseOptions,
): StartRules[Rule] {
  const tokens = readTokens(text);
  if (tokens.length === 0) throw errorAt('PARSE_EMPTY_STATEMENT', 'There is no SQL here: the text is empty.');
  const positionOf = (index: number): Position => ({ text, offset: tokens[index]?.offset ?? text.trimEnd().length });
  const encoded = tokens.map(({ key }) => CODES.get(key) ?? NOT_IN_VOCABULARY).join('');
  const queryParentheses = findQueryParentheses(tokens, text);
  try {
    const tree: StartRules[Rule] = parse(encoded, {
      ...options,
      startRule,
      sql: text,
      tokens,
      positionOf,
      queryParentheses,
    });
    checkExtent(tree);
    return tree;
  } catch (error) {
    // CASE and type arguments nest without parentheses, so nothing has counted them yet.
    if (error instanceof RangeError) throw tooDeep();
    if (!(error instanceof GrammarError)) throw error;
    const { location, expected } = error as unknown as { location: { start: Position }; expected: Expectation[] };
    throw syntaxError(tokens[location.start.offset], expected, positionOf(location.start.offset));
  }
}

/** DESCRIBE, SHOW and EXPLAIN come back as a query of the kind `inspection`. */
export const parseStatement = (text: string): StartRules['WholeStatement'] => parseAs('WholeStatement', text);

/** A query or an inspection. */
export const parseQuery = (text: string, options?: ParseOptions): Query => parseAs('WholeQuery', text, options);

/** An expression, which may end in an alias. */
export const parseExpression = (text: string): ExprSyntax => parseAs('WholeExpression', text);

export const parseType = (text: string, options?: ParseOptions): DataType => parseAs('WholeType', text, options);

/** `id BIGINT, name STRING`, or `STRUCT<id: BIGINT, name: STRING>`. */
export const parseSchema = (ddl: string, options?: ParseOptions): Schema => parseAs('WholeSchema', ddl, options);

export const parseTableName = (text: string): string[] => parseAs('WholeName', text);
