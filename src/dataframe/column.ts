import type { ExprSyntax, SortKeySyntax, WindowSyntax } from '../plan/syntax/expression.js';
import { ascending, call, literal, parseExpression, parseType } from '../sql/index.js';
import { type DataType, STRING, VOID } from '../values/types.js';
import { checkNames, describeValue, flatten, invalidArgument, type Many } from './arguments.js';
import { extendChain } from './chains.js';
import { columnReference } from './names.js';
import { MAX_VALUE_DEPTH } from './values/infer.js';
import { type InputValue, isRecord, scalarTypeOf } from './values/input.js';
import { toScalar } from './values/scalars.js';

/** Where this is expected, a string is a column's name. */
export type ColumnOrName = Column | string;
/** Where this is expected, a string is a constant. */
export type ColumnOrValue = Column | InputValue;

type Direction = Omit<SortKeySyntax, 'expr'>;

/**
 * An expression over a DataFrame's columns. JavaScript has no operator overloading, so operators are methods.
 *
 * @example
 * rides.filter(col('fare').times(1.18).gt(500).and(col('city').isin('Tura', 'Jowai')))
 */
export class Column {
  /** The expression as data. */
  readonly expr: ExprSyntax;
  /** Set by `asc` and `desc`. */
  readonly direction: Direction | undefined;

  constructor(expr: ExprSyntax, direction?: Direction) {
    this.expr = expr;
    this.direction = direction;
  }

  #call(name: string, ...others: readonly ColumnOrValue[]): Column {
    return new Column(call(name, [this.expr, ...others.map((other) => valueExpr(other))]));
  }

  #connect(name: 'and' | 'or', other: Column | boolean): Column {
    return new Column(extendChain(name, this.expr, valueExpr(other), (left, right) => call(name, [left, right])));
  }

  /** `=`. As in SQL, it is NULL if either side is: see `eqNullSafe` and `isNull`. */
  eq(other: ColumnOrValue): Column {
    return this.#call('=', other);
  }
  /** `<>` */
  ne(other: ColumnOrValue): Column {
    return this.eq(other).not();
  }
  /** `<=>`: two NULLs are equal. */
  eqNullSafe(other: ColumnOrValue): Column {
    return this.#call('<=>', other);
  }
  lt(other: ColumnOrValue): Column {
    return this.#call('<', other);
  }
  le(other: ColumnOrValue): Column {
    return this.#call('<=', other);
  }
  gt(other: ColumnOrValue): Column {
    return this.#call('>', other);
  }
  ge(other: ColumnOrValue): Column {
    return this.#call('>=', other);
  }
  /** Both ends are included. */
  between(low: ColumnOrValue, high: ColumnOrValue): Column {
    return this.#call('between', low, high);
  }

  /** @example col('city').isin('Tura', 'Jowai') */
  isin(...values: Many<ColumnOrValue>): Column {
    const list = flatten(values).map((value) => valueExpr(value));
    return new Column(list.length === 0 ? valueExpr(false) : call('in', [this.expr, ...list]));
  }

  isNull(): Column {
    return this.#call('isnull');
  }
  isNotNull(): Column {
    return this.#call('isnotnull');
  }
  isNaN(): Column {
    return this.#call('isnan');
  }

  and(other: Column | boolean): Column {
    return this.#connect('and', other);
  }
  or(other: Column | boolean): Column {
    return this.#connect('or', other);
  }
  not(): Column {
    return this.#call('not');
  }

  plus(other: ColumnOrValue): Column {
    return this.#call('+', other);
  }
  minus(other: ColumnOrValue): Column {
    return this.#call('-', other);
  }
  times(other: ColumnOrValue): Column {
    return this.#call('*', other);
  }
  /** `/`, which gives a fraction even for integers. */
  divide(other: ColumnOrValue): Column {
    return this.#call('/', other);
  }
  mod(other: ColumnOrValue): Column {
    return this.#call('%', other);
  }
  negate(): Column {
    return this.#call('negative');
  }
  bitwiseAND(other: ColumnOrValue): Column {
    return this.#call('&', other);
  }
  bitwiseOR(other: ColumnOrValue): Column {
    return this.#call('|', other);
  }
  bitwiseXOR(other: ColumnOrValue): Column {
    return this.#call('^', other);
  }

  like(pattern: Column | string): Column {
    return this.#call('like', pattern);
  }
  ilike(pattern: Column | string): Column {
    return this.#call('ilike', pattern);
  }
  rlike(pattern: Column | string): Column {
    return this.#call('rlike', pattern);
  }
  contains(part: Column | string): Column {
    return this.#call('contains', part);
  }
  startswith(prefix: Column | string): Column {
    return this.#call('startswith', prefix);
  }
  endswith(suffix: Column | string): Column {
    return this.#call('endswith', suffix);
  }
  /** `start` counts from 1. */
  substr(start: Column | number, length: Column | number): Column {
    return this.#call('substr', start, length);
  }

  /** An array's element, counting from 0, or a map's value. */
  getItem(key: ColumnOrValue): Column {
    return new Column({ kind: 'subscript', input: this.expr, key: valueExpr(key) });
  }

  /** A struct's field. */
  getField(name: string): Column {
    return this.getItem(name);
  }

  /** Names the column. A generator takes several names: `posexplode('tags').alias('position', 'tag')`. */
  alias(...names: Many<string>): Column {
    const given = checkNames(names, 'alias');
    if (given.length === 0) throw invalidArgument('alias needs a name.');
    return new Column({ kind: 'alias', input: this.expr.kind === 'alias' ? this.expr.input : this.expr, names: given });
  }

  /** @example col('fare').cast('decimal(10,2)') */
  cast(type: string | DataType): Column {
    return this.#cast(type, 'ansi');
  }
  /** As `cast`, but a value that does not convert becomes NULL. */
  try_cast(type: string | DataType): Column {
    return this.#cast(type, 'try');
  }

  #cast(type: string | DataType, mode: 'ansi' | 'try'): Column {
    return new Column({
      kind: 'cast',
      input: this.expr,
      type: typeof type === 'string' ? parseType(type) : type,
      mode,
    });
  }

  /** Adds a branch to `when(...)`. */
  when(condition: Column, value: ColumnOrValue): Column {
    const open = this.#openCase('when');
    return new Column({
      ...open,
      branches: [...open.branches, { when: columnExpr(condition), result: valueExpr(value) }],
    });
  }

  /** Ends `when(...)`. Without it, a row that matches no branch is NULL. */
  otherwise(value: ColumnOrValue): Column {
    return new Column({ ...this.#openCase('otherwise'), otherwise: valueExpr(value) });
  }

  #openCase(method: string) {
    if (this.expr.kind === 'case' && !this.expr.otherwise) return this.expr;
    throw invalidArgument(`${method}() can only follow when().`);
  }

  /** @example row_number().over(Window.partitionBy('city').orderBy(desc('fare'))) */
  over(window?: { readonly syntax: WindowSyntax }): Column {
    const expr = parsed(this.expr);
    if (expr.kind !== 'call') throw invalidArgument('over() must come straight after an aggregate or window function.');
    return new Column({ ...expr, over: window?.syntax ?? { partitionBy: [], orderBy: [] } });
  }

  /** Ascending, with NULLs first. */
  asc(): Column {
    return new Column(this.expr, { descending: false, nullsFirst: true });
  }
  /** Descending, with NULLs last. */
  desc(): Column {
    return new Column(this.expr, { descending: true, nullsFirst: false });
  }
  asc_nulls_first(): Column {
    return this.asc();
  }
  asc_nulls_last(): Column {
    return new Column(this.expr, { descending: false, nullsFirst: false });
  }
  desc_nulls_first(): Column {
    return new Column(this.expr, { descending: true, nullsFirst: true });
  }
  desc_nulls_last(): Column {
    return this.desc();
  }

  /** Without this, `col('a') > 1` would quietly be `false`. */
  [Symbol.toPrimitive](): never {
    throw invalidArgument(
      "JavaScript's operators do not work on a Column. Use its methods, as in col('a').plus(1).gt(2).",
    );
  }
}

/** SQL text as a tree, for the few places that must look inside it. */
export function parsed(expr: ExprSyntax): ExprSyntax {
  return expr.kind === 'sql' ? parseExpression(expr.text) : expr;
}

export function valueExpr(value: unknown, depth = 0): ExprSyntax {
  if (value instanceof Column) return value.expr;
  if (value === null) return literal(null, VOID);
  if (depth > MAX_VALUE_DEPTH) throw invalidArgument(`A value nests more than ${MAX_VALUE_DEPTH} levels deep.`);
  const inner = (member: unknown): ExprSyntax => valueExpr(member, depth + 1);
  if (Array.isArray(value)) return call('array', Array.from(value, inner));
  if (value instanceof Map) return call('map', [...value].flat().map(inner));
  if (isRecord(value)) {
    return call(
      'named_struct',
      Object.entries(value).flatMap(([name, field]) => [literal(name, STRING), inner(field)]),
    );
  }
  const type = scalarTypeOf(value);
  const scalar = type && toScalar(value, type, 'UTC');
  if (type && scalar !== undefined) return literal(scalar, type);
  throw invalidArgument(
    `SQL has no value for ${describeValue(value)}.${value === undefined ? ' For NULL, use null.' : ''}`,
  );
}

export function columnExpr(column: ColumnOrName): ExprSyntax {
  if (column instanceof Column) return column.expr;
  if (typeof column === 'string') return columnReference(column);
  throw invalidArgument(
    `Expected a Column or a column's name, not ${describeValue(column)}. For a constant, use lit().`,
  );
}

export function columnExprs(columns: Many<ColumnOrName>): ExprSyntax[] {
  return flatten(columns).map(columnExpr);
}

export function sortKeys(columns: Many<ColumnOrName>): SortKeySyntax[] {
  return flatten(columns).map((column) => ({
    ...ascending(columnExpr(column)),
    ...(column instanceof Column && column.direction),
  }));
}
