import type { Frame, FrameBound } from '../plan/expression.js';
import type { CallSyntax, ExprSyntax, SortKeySyntax, WindowSyntax } from '../plan/syntax/expression.js';
import { typeSql } from '../sql/index.js';
import { isNested, isNumeric, sameName, sameType } from '../values/types.js';
import { isCountOfRows } from './arguments.js';
import { spellFunction } from './call-names.js';
import type { ExprContext } from './environment.js';
import { parsed } from './expressions.js';
import { spellLiteral } from './literal-names.js';
import { expandStar } from './stars.js';

/** The name that Spark gives to an item without an alias. The item must have just been resolved in this context. */
export function columnName(item: ExprSyntax, context: ExprContext): string {
  const syntax = parsed(item, context);
  const spelling = spell(syntax, context);
  if (syntax.kind === 'name')
    return spelling.endsWith('()') || syntax.isIdentifier ? spelling : (syntax.parts.at(-1) ?? spelling);
  if (syntax.kind !== 'cast') return spelling;
  let input = parsed(syntax.input, context);
  // A DataFrame's column keeps its name through any number of casts; in SQL, through one.
  while (input.kind === 'cast' && !syntax.at) input = parsed(input.input, context);
  return input.kind === 'name' ? columnName(input, context) : spelling;
}

/** An expression as it appears inside a generated name. */
export function spell(syntax: ExprSyntax, context: ExprContext): string {
  const of = (part: ExprSyntax) => spell(part, context);
  const { spellings, types } = context.environment.analysis;
  const recorded = spellings.get(syntax) ?? '';
  switch (syntax.kind) {
    case 'name':
    case 'parameter':
      return recorded;
    case 'literal':
    case 'typedText':
      return spellLiteral(syntax);
    case 'star':
      return expandStar(syntax, context)
        .map(({ name }) => name)
        .join(', ');
    case 'call':
      return recorded || spellCall(syntax, context);
    case 'cast':
      if (isNested(syntax.type)) return of(syntax.input);
      return `${syntax.mode === 'try' ? 'TRY_CAST' : 'CAST'}(${of(syntax.input)} AS ${typeSql(syntax.type)})`;
    case 'case': {
      const branches = syntax.branches.map(({ when, result }) => ` WHEN ${of(when)} THEN ${of(result)}`);
      return `CASE${branches.join('')}${syntax.otherwise ? ` ELSE ${of(syntax.otherwise)}` : ''} END`;
    }
    case 'subscript': {
      const isField = types.get(syntax.input)?.kind !== 'map' && types.get(syntax.key)?.kind === 'string';
      return isField ? `${of(syntax.input)}.${of(syntax.key)}` : `${of(syntax.input)}[${of(syntax.key)}]`;
    }
    case 'lambda':
      return `lambdafunction(${[of(syntax.body), ...syntax.parameters.map(() => 'namedlambdavariable()')].join(', ')})`;
    case 'subquery': {
      if (syntax.test !== 'in') return recorded;
      const values = syntax.values.map(of);
      const row =
        values.length > 1 ? `named_struct(${values.map((value) => `'${value}', ${value}`).join(', ')})` : values[0];
      return `(${row} IN (${recorded}))`;
    }
    case 'alias':
      return `${of(syntax.input)} AS ${syntax.names.join(', ')}`;
    case 'sql':
      return of(parsed(syntax, context));
  }
}

function spellKeys(keys: readonly SortKeySyntax[], context: ExprContext): string {
  const spellKey = ({ expr, descending, nullsFirst }: SortKeySyntax) =>
    `${spell(expr, context)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
  return keys.map(spellKey).join(', ');
}

function spellGroupOrder({ name, withinGroup = [] }: CallSyntax, context: ExprContext): string {
  const keys = spellKeys(withinGroup, context);
  return name === 'listagg' || name === 'string_agg' ? keys : keys.replace(/( ASC)? NULLS \w+$/, '');
}

function spellCall(call: CallSyntax, context: ExprContext): string {
  const args = isCountOfRows(call, context) ? ['1'] : call.args.map((arg) => spell(arg, context));
  const types = call.args.map((arg) => context.environment.analysis.types.get(arg));
  return [
    spellFunction(call, args, types),
    ...(call.withinGroup?.length ? [`WITHIN GROUP (ORDER BY ${spellGroupOrder(call, context)})`] : []),
    ...(call.filter ? [`FILTER (WHERE ${spell(call.filter, context)})`] : []),
    ...(call.over ? [`OVER (${spellWindow(call.over, call, args, context)})`] : []),
  ].join(' ');
}

function spellFrame(
  { unit, start, end }: Frame<ExprSyntax>,
  key: SortKeySyntax | undefined,
  context: ExprContext,
): string {
  const { types } = context.environment.analysis;
  const keyType = unit === 'range' && key ? types.get(key.expr) : undefined;
  const spellBound = (bound: FrameBound<ExprSyntax>, side: string) => {
    if (!('offset' in bound)) return bound.kind === 'current' ? 'CURRENT ROW' : `UNBOUNDED ${side}`;
    const offset = spell(bound.offset, context);
    const isConverted = keyType && isNumeric(keyType) && !sameType(keyType, types.get(bound.offset) ?? keyType);
    return isConverted && bound.kind === 'preceding'
      ? `(- ${offset}) FOLLOWING`
      : `${offset} ${bound.kind.toUpperCase()}`;
  };
  return `${unit.toUpperCase()} BETWEEN ${spellBound(start, 'PRECEDING')} AND ${spellBound(end, 'FOLLOWING')}`;
}

const COUNTS_ROWS = ['row_number', 'rank', 'dense_rank', 'percent_rank', 'ntile'];

function defaultFrame(name: string, [, offset = '1']: readonly string[], isOrdered: boolean): string {
  if (name === 'lag' || name === 'lead') {
    const bound = `${name === 'lag' ? -Number(offset) : offset} FOLLOWING`;
    return `ROWS BETWEEN ${bound} AND ${bound}`;
  }
  if (!isOrdered) return 'ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING';
  return `${COUNTS_ROWS.includes(name) ? 'ROWS' : 'RANGE'} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW`;
}

function spellWindow(window: WindowSyntax, call: CallSyntax, args: readonly string[], context: ExprContext): string {
  const named = context.windows?.find(({ name }) => window.name !== undefined && sameName(name, window.name));
  if (named) return spellWindow(named.window, call, args, context);
  const { partitionBy, orderBy, frame } = window;
  return [
    ...(partitionBy.length > 0 ? [`PARTITION BY ${partitionBy.map((key) => spell(key, context)).join(', ')}`] : []),
    ...(orderBy.length > 0 ? [`ORDER BY ${spellKeys(orderBy, context)}`] : []),
    frame ? spellFrame(frame, orderBy[0], context) : defaultFrame(call.name, args, orderBy.length > 0),
  ].join(' ');
}
