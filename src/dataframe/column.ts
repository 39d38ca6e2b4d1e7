import type { ExprSyntax, SortKeySyntax, WindowSyntax } from '../plan/syntax/expression.js';
import { ascending, call, literal, parseExpression, parseType } from '../sql/index.js';
import { type DataType, STRING, VOID } from '../values/types.js';
import type { Value } from '../values/values.js';
import { checkNames, describeValue, flatten, invalidArgument, type Many } from './arguments.js';
import { extendChain } from './chains.js';
import type { ColumnReads, ConstantType, Derived, SqlType } from './column-types.js';
import { columnReference } from './names.js';
import { MAX_VALUE_DEPTH } from './values/infer.js';
import { type InputValue, isRecord, scalarTypeOf } from './values/input.js';
import { toScalar } from './values/scalars.js';

/** Where this is expected, a string is a column's name. */
export type ColumnOrName = Column | string;
/** Where this is expected, a string is a constant. */
export type ColumnOrValue = Column | InputValue;

/** The names that a Column and an argument of its method read. A `string` would hide the others, so it is left out. */
type AllReads<Names extends string, Other> = (string extends Names ? never : Names) | ColumnReads<Other>;
type Test<Names extends string, Other = never> = Column<string, boolean | null, AllReads<Names, Other>>;
type Arithmetic<Type, Names extends string, Other> = Column<
  string,
  Derived<'arithmetic', Type | ConstantType<Other>>,
  AllReads<Names, Other>
>;
type Computed<Names extends string, Other = never> = Column<string, Value, AllReads<Names, Other>>;

type Direction = Omit<SortKeySyntax, 'expr'>;

/**
 * An expression over a DataFrame's columns. JavaScript has no operator overloading, so operators are methods.
 * The type parameters (its name, its values, the names that it reads) serve typed DataFrames, and need never be written.
 * They are in no field, so that any Column can be assigned to a variable that held another.
 *
 * @example
 * rides.filter(col('fare').times(1.18).gt(500).and(col('city').isin('Tura', 'Jowai')))
 */
export class Column<Name extends string = string, Type = unknown, Names extends string = string> {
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

  /**
   * `=`. As in SQL, it is NULL if either side is: see `eqNullSafe` and `isNull`.
   * @example col('city').eq('Tura')
   */
  eq<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('=', other);
  }
  /**
   * `<>`
   * @example col('city').ne('Tura')
   */
  ne<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.eq(other).not();
  }
  /**
   * `<=>`: two NULLs are equal.
   * @example col('promo').eqNullSafe(null)
   */
  eqNullSafe<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('<=>', other);
  }
  /**
   * `<`
   * @example col('fare').lt(100)
   */
  lt<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('<', other);
  }
  /**
   * `<=`
   * @example col('fare').le(100)
   */
  le<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('<=', other);
  }
  /**
   * `>`
   * @example col('fare').gt(col('tip'))
   */
  gt<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('>', other);
  }
  /**
   * `>=`
   * @example col('day').ge('2026-03-01')
   */
  ge<Other extends ColumnOrValue>(other: Other): Test<Names, Other> {
    return this.#call('>=', other);
  }
  /**
   * Both ends are included.
   * @example col('fare').between(100, 500)
   */
  between<Low extends ColumnOrValue, High extends ColumnOrValue>(low: Low, high: High): Test<Names, Low | High> {
    return this.#call('between', low, high);
  }

  /**
   * Whether the value is one of these.
   * @example col('city').isin('Tura', 'Jowai')
   */
  isin(...values: Many<ColumnOrValue>): Test<Names> {
    const list = flatten(values).map((value) => valueExpr(value));
    return new Column(list.length === 0 ? valueExpr(false) : call('in', [this.expr, ...list]));
  }

  /**
   * Whether the value is NULL.
   * @example rides.filter(col('tip').isNull())
   */
  isNull(): Column<string, boolean, Names> {
    return this.#call('isnull');
  }
  /**
   * Whether the value is anything but NULL.
   * @example rides.filter(col('tip').isNotNull())
   */
  isNotNull(): Column<string, boolean, Names> {
    return this.#call('isnotnull');
  }
  /**
   * Whether the value is NaN. NULL is not.
   * @example col('rating').isNaN()
   */
  isNaN(): Column<string, boolean, Names> {
    return this.#call('isnan');
  }

  /**
   * SQL's AND.
   * @example col('fare').gt(100).and(col('city').eq('Tura'))
   */
  and<Other extends Column | boolean>(other: Other): Test<Names, Other> {
    return this.#connect('and', other);
  }
  /**
   * SQL's OR.
   * @example col('tip').isNull().or(col('tip').eq(0))
   */
  or<Other extends Column | boolean>(other: Other): Test<Names, Other> {
    return this.#connect('or', other);
  }
  /**
   * SQL's NOT. It leaves NULL as NULL.
   * @example col('city').isin('Tura', 'Jowai').not()
   */
  not(): Test<Names> {
    return this.#call('not');
  }

  /**
   * `+`
   * @example col('fare').plus(col('tip'))
   */
  plus<Other extends ColumnOrValue>(other: Other): Arithmetic<Type, Names, Other> {
    return this.#call('+', other);
  }
  /**
   * `-`
   * @example col('fare').minus(10)
   */
  minus<Other extends ColumnOrValue>(other: Other): Arithmetic<Type, Names, Other> {
    return this.#call('-', other);
  }
  /**
   * `*`
   * @example col('fare').times(1.18)
   */
  times<Other extends ColumnOrValue>(other: Other): Arithmetic<Type, Names, Other> {
    return this.#call('*', other);
  }
  /**
   * `/`, which gives a fraction even for integers.
   * @example col('fare').divide(col('km'))
   */
  divide<Other extends ColumnOrValue>(other: Other): Arithmetic<Type, Names, Other> {
    return this.#call('/', other);
  }
  /**
   * `%`, whose result has the sign of the left side.
   * @example col('id').mod(2).eq(0)
   */
  mod<Other extends ColumnOrValue>(other: Other): Arithmetic<Type, Names, Other> {
    return this.#call('%', other);
  }
  /**
   * The value with its sign changed.
   * @example col('refund').negate()
   */
  negate(): Arithmetic<Type, Names, never> {
    return this.#call('negative');
  }
  /**
   * `&`
   * @example col('flags').bitwiseAND(4)
   */
  bitwiseAND<Other extends ColumnOrValue>(other: Other): Computed<Names, Other> {
    return this.#call('&', other);
  }
  /**
   * The bits that are set on either side.
   * @example col('flags').bitwiseOR(4)
   */
  bitwiseOR<Other extends ColumnOrValue>(other: Other): Computed<Names, Other> {
    return this.#call('|', other);
  }
  /**
   * `^`
   * @example col('flags').bitwiseXOR(4)
   */
  bitwiseXOR<Other extends ColumnOrValue>(other: Other): Computed<Names, Other> {
    return this.#call('^', other);
  }

  /**
   * Matches a pattern in which `%` is any text and `_` is any one character.
   * @example col('city').like('T%')
   */
  like<Other extends Column | string>(pattern: Other): Test<Names, Other> {
    return this.#call('like', pattern);
  }
  /**
   * As `like`, ignoring case.
   * @example col('city').ilike('t%')
   */
  ilike<Other extends Column | string>(pattern: Other): Test<Names, Other> {
    return this.#call('ilike', pattern);
  }
  /**
   * Whether a Java regular expression matches any part of the text.
   * @example col('plate').rlike('^ML[0-9]+')
   */
  rlike<Other extends Column | string>(pattern: Other): Test<Names, Other> {
    return this.#call('rlike', pattern);
  }
  /**
   * Whether the text holds this part.
   * @example col('note').contains('airport')
   */
  contains<Other extends Column | string>(part: Other): Test<Names, Other> {
    return this.#call('contains', part);
  }
  /**
   * Whether the text begins with this.
   * @example col('plate').startswith('ML')
   */
  startswith<Other extends Column | string>(prefix: Other): Test<Names, Other> {
    return this.#call('startswith', prefix);
  }
  /**
   * Whether the text ends with this.
   * @example col('email').endswith('.org')
   */
  endswith<Other extends Column | string>(suffix: Other): Test<Names, Other> {
    return this.#call('endswith', suffix);
  }
  /**
   * `start` counts from 1.
   * @example col('plate').substr(1, 2)
   */
  substr(start: Column | number, length: Column | number): Computed<Names> {
    return this.#call('substr', start, length);
  }

  /**
   * An array's element, counting from 0, or a map's value.
   * @example col('stops').getItem(0)
   */
  getItem<Other extends ColumnOrValue>(key: Other): Computed<Names, Other> {
    return new Column({ kind: 'subscript', input: this.expr, key: valueExpr(key) });
  }

  /**
   * A struct's field.
   * @example col('place').getField('zone')
   */
  getField(name: string): Computed<Names> {
    return this.getItem(name);
  }

  /**
   * Names the column. A generator takes several names: `posexplode('tags').alias('position', 'tag')`.
   * @example sum('fare').alias('fares')
   */
  alias<const Given extends Many<string>>(
    ...names: Given
  ): Column<Given extends readonly [infer Only extends string] ? Only : string, Type, Names> {
    const given = checkNames(names, 'alias');
    if (given.length === 0) throw invalidArgument('alias needs a name.');
    return new Column({ kind: 'alias', input: this.expr.kind === 'alias' ? this.expr.input : this.expr, names: given });
  }

  /**
   * Converts to a SQL type. A value that does not convert fails the query.
   * @example col('fare').cast('decimal(10,2)')
   */
  cast<To extends string | DataType>(type: To): Column<string, SqlType<To>, Names> {
    return this.#cast(type, 'ansi');
  }
  /**
   * As `cast`, but a value that does not convert becomes NULL.
   * @example col('age').try_cast('int')
   */
  try_cast<To extends string | DataType>(type: To): Column<string, SqlType<To>, Names> {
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

  /**
   * Adds a branch to `when(...)`.
   * @example when(col('fare').gt(500), 'long').when(col('fare').gt(100), 'medium')
   */
  when<If extends Column, Then extends ColumnOrValue>(condition: If, value: Then): Computed<AllReads<Names, If>, Then> {
    const open = this.#openCase('when');
    return new Column({
      ...open,
      branches: [...open.branches, { when: columnExpr(condition), result: valueExpr(value) }],
    });
  }

  /**
   * Ends `when(...)`. Without it, a row that matches no branch is NULL.
   * @example when(col('fare').gt(500), 'long').otherwise('short')
   */
  otherwise<Other extends ColumnOrValue>(value: Other): Computed<Names, Other> {
    return new Column({ ...this.#openCase('otherwise'), otherwise: valueExpr(value) });
  }

  #openCase(method: string) {
    if (this.expr.kind === 'case' && !this.expr.otherwise) return this.expr;
    throw invalidArgument(`${method}() can only follow when().`);
  }

  /**
   * Computes an aggregate or window function over a window of rows.
   * @example row_number().over(Window.partitionBy('city').orderBy(desc('fare')))
   */
  over(window?: { readonly syntax: WindowSyntax }): Column<string, Type, Names> {
    const expr = parsed(this.expr);
    if (expr.kind !== 'call') throw invalidArgument('over() must come straight after an aggregate or window function.');
    return new Column({ ...expr, over: window?.syntax ?? { partitionBy: [], orderBy: [] } });
  }

  /**
   * Ascending, with NULLs first.
   * @example rides.orderBy(col('fare').asc())
   */
  asc(): Column<Name, Type, Names> {
    return new Column(this.expr, { descending: false, nullsFirst: true });
  }
  /**
   * Descending, with NULLs last.
   * @example rides.orderBy(col('fare').desc())
   */
  desc(): Column<Name, Type, Names> {
    return new Column(this.expr, { descending: true, nullsFirst: false });
  }
  /**
   * The same as `asc`.
   * @example rides.orderBy(col('tip').asc_nulls_first())
   */
  asc_nulls_first(): Column<Name, Type, Names> {
    return this.asc();
  }
  /**
   * Ascending, with NULLs last.
   * @example rides.orderBy(col('tip').asc_nulls_last())
   */
  asc_nulls_last(): Column<Name, Type, Names> {
    return new Column(this.expr, { descending: false, nullsFirst: false });
  }
  /**
   * Descending, with NULLs first.
   * @example rides.orderBy(col('tip').desc_nulls_first())
   */
  desc_nulls_first(): Column<Name, Type, Names> {
    return new Column(this.expr, { descending: true, nullsFirst: true });
  }
  /**
   * The same as `desc`.
   * @example rides.orderBy(col('tip').desc_nulls_last())
   */
  desc_nulls_last(): Column<Name, Type, Names> {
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
