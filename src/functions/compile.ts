import { duckType, scalarSql } from '../duckdb/sql-text.js';
import type { Call, Expr, Lambda, SortKey } from '../plan/expression.js';
import { hasSubquery, someExpr, termsOf } from '../plan/expression-tree.js';
import { castSql } from './casts/cast-sql.js';
import { canFail, entryOf, isDeterministic } from './catalogue.js';
import type { Argument, CompileContext, SqlContext } from './definition.js';
import { type Exits, exitsBeforeBranch, exitsBeforeTerm, exitUnless, guardValues } from './guarded-subqueries.js';
import { connectiveSql } from './operators/logic.js';
import { isLongInList, longInListSql } from './operators/long-in-lists.js';
import { orderingKey } from './operators/ordering.js';
import { once, type Shared, share, when } from './sql.js';

interface Context extends CompileContext {
  /** The SQL that stands for each parameter of the enclosing lambdas, by its id. */
  readonly parameters?: ReadonlyMap<number, string>;
  readonly exits?: Exits;
}

const past = (exits: Exits, context: Context): Context => ({
  ...context,
  exits: () => [...(context.exits?.() ?? []), ...exits()],
});

/** The terms of an AND or OR, each with the context in which it is reached. */
function termsIn(call: Call, name: 'and' | 'or', context: Context): [Expr, Context][] {
  const terms = termsOf(call, name);
  return terms.map((term, index) => [term, past(() => exitsBeforeTerm(name, terms.slice(0, index)), context)]);
}

const shared = (expr: Expr, context: Context): Shared => ({
  sql: compileExpr(expr, context),
  staysOutside: () => hasSubquery(expr) || !isDeterministic(expr) || someExpr(expr, isLongInList),
});

function bodySql({ parameters, body }: Lambda, values: readonly string[], context: Context): string {
  const given = parameters.map(({ id }, index) => [id, `(${values[index]})`] as const);
  const { timeZone } = context;
  const inner = new Map([...(context.parameters ?? []), ...given]);
  return compileExpr(body, { timeZone, subquery: (subquery) => context.subquery(subquery), parameters: inner });
}

function argumentOf(expr: Expr, sql: string, context: Context): Argument {
  const apply = (...values: readonly string[]): string => bodySql(expr as Lambda, values, context);
  return { expr, type: expr.type, sql, toString: () => sql, canFail: () => canFail(expr), apply };
}

/** Literals are written in place, because many of DuckDB's functions are faster with a constant, or need one. */
const isComputed = ({ kind }: Expr): boolean => kind !== 'literal' && kind !== 'lambda';
const inPlace = (arg: Expr): string => (arg.kind === 'literal' ? scalarSql(arg.value, arg.type) : '');

function callSql(call: Call, context: Context): string {
  const { name, args, type } = call;
  if (name === 'and' || name === 'or') {
    const terms = termsIn(call, name, context).map(([term, inner]) => ({
      ...shared(term, inner),
      canFail: canFail(term),
    }));
    return connectiveSql(name, terms);
  }
  if (isLongInList(call)) {
    const [value] = guardValues(args.slice(0, 1), context.exits) as [Expr];
    return longInListSql(compileExpr(value, context), call, context.parameters !== undefined);
  }
  const { timeZone = context.timeZone } = call;
  const cast: SqlContext['cast'] = (sql, from, to, mode = 'ansi') =>
    once(sql, (value) => castSql(value, { from, to, mode, timeZone }));
  const { sql: template, exact, propagatesNull } = entryOf(name, 'scalar');
  if (!template) throw new TypeError(`${name} has no SQL form`);
  const computed = args.filter(isComputed).map((arg) => ({
    ...shared(arg, context),
    // Spark computes the first argument, and so meets its errors, even when a later one is NULL.
    isEager: () => arg === args[0] && propagatesNull === true && !exact && canFail(arg),
  }));
  const sql = share(computed, (placeholders) => {
    const next = placeholders.values();
    const given = args.map((arg) =>
      argumentOf(arg, isComputed(arg) ? (next.next().value as string) : inPlace(arg), context),
    );
    return template(given, { timeZone, type, cast });
  });
  return exact ? sql : `CAST(${sql} AS ${duckType(type)})`;
}

/** DuckDB SQL of exactly the expression's type, safe to embed anywhere. */
export function compileExpr(expr: Expr, context: Context): string {
  switch (expr.kind) {
    case 'attribute':
      return context.parameters?.get(expr.id) ?? `c${expr.id}`;
    case 'literal':
      return scalarSql(expr.value, expr.type);
    case 'call':
      return callSql(expr, context);
    case 'cast': {
      const { timeZone = context.timeZone } = expr;
      const conversion = { from: expr.input.type, to: expr.type, mode: expr.mode, timeZone };
      return share([shared(expr.input, context)], ([input]) => castSql(input as string, conversion));
    }
    case 'case': {
      const reaching = (index: number): Context => past(() => exitsBeforeBranch(expr, index), context);
      const branches = expr.branches.flatMap((branch, index) => [
        compileCondition(branch.when, reaching(index)),
        compileExpr(
          branch.result,
          past(() => [exitUnless(branch.when)], reaching(index)),
        ),
      ]);
      return `(${when(...branches, compileExpr(expr.otherwise, reaching(expr.branches.length)))})`;
    }
    case 'lambda':
      throw new TypeError('A lambda stands only as an argument');
    case 'subquery':
      return context.subquery({ ...expr, values: guardValues(expr.values, context.exits) });
  }
}

/**
 * The same, for WHERE, ON, HAVING and WHEN only. There DuckDB stops at the first term that decides a row, so AND and OR
 * stay plain, and it can push their terms down and join on them.
 */
export function compileCondition(expr: Expr, context: CompileContext): string {
  if (expr.kind !== 'call' || (expr.name !== 'and' && expr.name !== 'or')) return compileExpr(expr, context);
  const terms = termsIn(expr, expr.name, context).map(([term, inner]) => compileCondition(term, inner));
  return `(${terms.join(` ${expr.name.toUpperCase()} `)})`;
}

export function directionSql({ descending, nullsFirst }: SortKey): string {
  return `${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

export function compileSortKey(key: SortKey, context: CompileContext): string {
  return `${orderingKey(compileExpr(key.expr, context), key.expr.type)} ${directionSql(key)}`;
}
