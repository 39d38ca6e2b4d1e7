import { UnshuffleError } from '../errors/error.js';
import type { ExprSyntax, Position } from '../plan/syntax/expression.js';
import type { FunctionDefinition } from '../plan/syntax/function.js';
import type { Query } from '../plan/syntax/query.js';
import type { Command } from '../plan/syntax/statement.js';
import type { DataType, Schema } from '../values/types.js';
import { findQueryParentheses } from './brackets.js';
import { errorAt, refuse } from './errors.js';
import { FIRST_CODE, SyntaxError as GrammarError, parse, VOCABULARY } from './generated/parser.js';
import { type Clause, findClauses, mayHaveClauses, notAName, withNames } from './identifier-clauses.js';
import { checkExtent, MAX_SIZE, tooDeep, tooLarge } from './limits.js';
import { type Token, tokenize } from './tokens.js';

interface StartRules {
  WholeStatement: Command | { readonly kind: 'query'; readonly query: Query };
  WholeQuery: Query;
  WholeExpression: ExprSyntax;
  WholeType: DataType;
  WholeSchema: Schema;
  WholeName: string[];
  WholeFunction: FunctionDefinition;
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

/** What each IDENTIFIER clause says, by its offset in the text. */
export type Identifiers = ReadonlyMap<number, string>;

interface ParseOptions {
  /** Needed for a clause that holds anything but a string. */
  readonly identifiers?: Identifiers;
  /** Lets NOT NULL inside a struct pass, although nothing enforces it. */
  readonly ignoreNotNull?: boolean;
}

/** SQL text, cut into tokens. */
interface Source extends ParseOptions {
  readonly text: string;
  readonly tokens: readonly Token[];
  /** The number of each `?` in the whole text. */
  readonly questionMarks: ReadonlyMap<Token, number>;
}

function sourceOf(text: string, options?: ParseOptions): Source {
  const tokens = readTokens(text);
  if (tokens.length === 0) throw errorAt('PARSE_EMPTY_STATEMENT', 'There is no SQL here: the text is empty.');
  const marks = tokens.filter(({ key }) => key === '?');
  return { ...options, text, tokens, questionMarks: new Map(marks.map((mark, number) => [mark, number])) };
}

function argumentOf({ first, last }: Clause, source: Source): ExprSyntax {
  return parseTokens('WholeExpression', { ...source, tokens: source.tokens.slice(first + 2, last) });
}

function nameIn(clause: Clause, source: Source): string[] {
  const { text, tokens, identifiers } = source;
  const offset = tokens[clause.first]?.offset ?? 0;
  const argument = argumentOf(clause, source);
  const name = identifiers?.get(offset) ?? (argument.kind === 'literal' ? argument.value : undefined);
  if (typeof name !== 'string')
    refuse('Here, IDENTIFIER of anything but a string', { text, offset }, 'Write the name itself.');
  try {
    return parseTokens('WholeName', sourceOf(name), []);
  } catch (error) {
    throw error instanceof UnshuffleError ? notAName(name, text, offset) : error;
  }
}

function parseTokens<Rule extends keyof StartRules>(
  startRule: Rule,
  source: Source,
  clauses = findClauses(source.tokens),
): StartRules[Rule] {
  const { text } = source;
  const tokens =
    clauses.length > 0 ? withNames(source.tokens, clauses, (clause) => nameIn(clause, source)) : source.tokens;
  const positionOf = (index: number): Position => ({ text, offset: tokens[index]?.offset ?? text.trimEnd().length });
  const encoded = tokens.map(({ key }) => CODES.get(key) ?? NOT_IN_VOCABULARY).join('');
  const queryParentheses = findQueryParentheses(tokens, text);
  try {
    const tree: StartRules[Rule] = parse(encoded, {
      ...source,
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

function parseAs<Rule extends keyof StartRules>(
  startRule: Rule,
  text: string,
  options?: ParseOptions,
): StartRules[Rule] {
  const source = sourceOf(text, options);
  // This also refuses parentheses that nest too deeply, before clauses within clauses are parsed one inside another.
  if (mayHaveClauses(text)) findQueryParentheses(source.tokens, text);
  return parseTokens(startRule, source);
}

/** The argument of each IDENTIFIER clause, by the clause's offset. */
export function identifierArguments(text: string): Map<number, ExprSyntax> {
  if (!mayHaveClauses(text)) return new Map();
  const source = sourceOf(text);
  findQueryParentheses(source.tokens, text);
  return new Map(
    findClauses(source.tokens).map((clause) => [source.tokens[clause.first]?.offset ?? 0, argumentOf(clause, source)]),
  );
}

/** DESCRIBE, SHOW and EXPLAIN come back as a query of the kind `inspection`. */
export const parseStatement = (text: string, options?: ParseOptions): StartRules['WholeStatement'] =>
  parseAs('WholeStatement', text, options);

/** A query or an inspection. */
export const parseQuery = (text: string, options?: ParseOptions): Query => parseAs('WholeQuery', text, options);

/** An expression, which may end in an alias. */
export const parseExpression = (text: string): ExprSyntax => parseAs('WholeExpression', text);

export const parseType = (text: string, options?: ParseOptions): DataType => parseAs('WholeType', text, options);

/** `id BIGINT, name STRING`, or `STRUCT<id: BIGINT, name: STRING>`. */
export const parseSchema = (ddl: string, options?: ParseOptions): Schema => parseAs('WholeSchema', ddl, options);

/** What follows the name in CREATE FUNCTION. */
export const parseFunction = (text: string): FunctionDefinition => parseAs('WholeFunction', text);

export const parseTableName = (text: string): string[] => parseAs('WholeName', text);
