import { type UnshuffleError, unsupported } from '../../errors/error.js';
import type { FrameBound } from '../../plan/expression.js';
import type {
  CallSyntax,
  ExprSyntax,
  LiteralSyntax,
  SortKeySyntax,
  WindowSyntax,
} from '../../plan/syntax/expression.js';
import type { Query } from '../../plan/syntax/query.js';
import { quoteIdentifier, quoteString, typeSql } from '../../sql/quote.js';
import type { DataType } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';
import type { Message } from './connect/messages.js';

export interface RelationEncoder {
  /** The number by which the server knows a DataFrame that `df.col()` was called on. */
  idOf(owner: Query): number;
  readonly lambdaParameters: readonly string[];
  /** SQL text, with seeds for its random values. */
  seeded(text: string): string;
}

/** For forms that only the SQL parser makes. SQL goes to the cluster as text, so they have no message. */
export function onlyInSql(form: string): UnshuffleError {
  return unsupported(`On a cluster, ${form} in a DataFrame`, 'Write that part with spark.sql().');
}

export function qualifiedName(parts: readonly string[]): string {
  return parts.map(quoteIdentifier).join('.');
}

export const columnNamed = (name: string): Message => ({ name: { text: quoteIdentifier(name) } });

const castTo = (input: Message, type: DataType): Message => ({ cast: { input, type: typeSql(type) } });

const call = (name: string, args: readonly Message[]): Message => ({ call: { name, args } });

function literalMessage({ value, type }: LiteralSyntax): Message {
  if (value === null) return { null: { void: {} } };
  if (type.kind === 'decimal') {
    return {
      decimal: { text: formatDecimal(value as bigint, type.scale), precision: type.precision, scale: type.scale },
    };
  }
  const field = type.kind.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return { [field]: typeof value === 'bigint' ? String(value) : value };
}

/** For the places where the protocol takes nothing but a constant. */
export function constant(expr: ExprSyntax, role: string): Message {
  if (expr.kind !== 'literal') throw onlyInSql(`an expression as ${role}`);
  return literalMessage(expr);
}

function literal(expr: LiteralSyntax): Message {
  const message = { literal: literalMessage(expr) };
  const losesType = expr.value === null ? expr.type.kind !== 'void' : expr.type.kind.endsWith('_interval');
  return losesType ? castTo(message, expr.type) : message;
}

export function sortKey({ expr, descending, nullsFirst }: SortKeySyntax, encoder: RelationEncoder): Message {
  return {
    input: expression(expr, encoder),
    direction: descending ? 'descending' : 'ascending',
    nulls: nullsFirst ? 'first' : 'last',
  };
}

/** The protocol has signed offsets, where SQL has PRECEDING and FOLLOWING. */
function frameBound(bound: FrameBound<ExprSyntax>, encoder: RelationEncoder): Message {
  if (!('offset' in bound)) return { [bound.kind]: true };
  const { offset } = bound;
  if (bound.kind === 'following') return { offset: expression(offset, encoder) };
  if (offset.kind === 'literal' && (typeof offset.value === 'number' || typeof offset.value === 'bigint')) {
    return { offset: literal({ ...offset, value: -offset.value }) };
  }
  return { offset: call('negative', [expression(offset, encoder)]) };
}

function overWindow(
  windowed: Message,
  { partitionBy, orderBy, frame }: WindowSyntax,
  encoder: RelationEncoder,
): Message {
  return {
    window: {
      call: windowed,
      partitionBy: partitionBy.map((key) => expression(key, encoder)),
      orderBy: orderBy.map((key) => sortKey(key, encoder)),
      frame: frame && {
        unit: frame.unit,
        start: frameBound(frame.start, encoder),
        end: frameBound(frame.end, encoder),
      },
    },
  };
}

/** IGNORE NULLS travels as a last argument, after those that `lag` and `lead` let one leave out. */
function withIgnoreNulls(name: string, args: readonly Message[]): Message[] {
  const defaults =
    name === 'lag' || name === 'lead' ? [{ literal: { int: 1 } }, { literal: { null: { void: {} } } }] : [];
  return [...args, ...defaults.slice(args.length - 1), { literal: { boolean: true } }];
}

function functionCall(expr: CallSyntax, encoder: RelationEncoder): Message {
  const { name, distinct, ignoreNulls, over } = expr;
  if (expr.udf) throw unsupported(`On a cluster, the JavaScript function \`${name}\``, 'Run it without `remote`.');
  if (expr.filter || expr.withinGroup) throw onlyInSql('FILTER or WITHIN GROUP');
  const args =
    expr.seed === undefined
      ? expr.args.map((arg) => expression(arg, encoder))
      : [{ literal: { bigint: String(expr.seed) } }];
  const message = { call: { name, args: ignoreNulls ? withIgnoreNulls(name, args) : args, distinct } };
  return over ? overWindow(message, over, encoder) : message;
}

export function expression(expr: ExprSyntax, encoder: RelationEncoder): Message {
  const inner = (child: ExprSyntax) => expression(child, encoder);
  switch (expr.kind) {
    case 'name':
      if (encoder.lambdaParameters.includes(expr.parts[0] ?? '')) return { variable: { parts: expr.parts } };
      return { name: { text: qualifiedName(expr.parts), owner: expr.owner && encoder.idOf(expr.owner) } };
    case 'star':
      if (expr.except.length > 0) throw onlyInSql('* EXCEPT');
      if (expr.qualifier.length > 0) return { star: { text: `${qualifiedName(expr.qualifier)}.*` } };
      return { star: { owner: expr.owner && encoder.idOf(expr.owner) } };
    case 'literal':
      return literal(expr);
    case 'typedText':
      return { sql: { text: `${typeSql(expr.type)} ${quoteString(expr.text)}` } };
    case 'sql':
      return { sql: { text: encoder.seeded(expr.text) } };
    case 'call':
      return functionCall(expr, encoder);
    case 'cast':
      return {
        cast: { input: inner(expr.input), type: typeSql(expr.type), mode: expr.mode === 'try' ? 'try' : 'session' },
      };
    case 'case': {
      const branches = expr.branches.flatMap(({ when, result }) => [when, result]);
      return call('when', [...branches, ...(expr.otherwise ? [expr.otherwise] : [])].map(inner));
    }
    case 'subscript':
      return { subscript: { input: inner(expr.input), key: inner(expr.key) } };
    case 'lambda': {
      const body = expression(expr.body, {
        ...encoder,
        lambdaParameters: [...encoder.lambdaParameters, ...expr.parameters],
      });
      return { lambda: { body, parameters: expr.parameters.map((name) => ({ parts: [name] })) } };
    }
    case 'alias':
      return { alias: { input: inner(expr.input), names: expr.names } };
    case 'parameter':
    case 'subquery':
      throw onlyInSql(`a ${expr.kind}`);
  }
}
