import { cast, compileExpr, type FunctionContext, resolveScalar } from '../../functions/index.js';
import { type Expr, literal, newAttribute } from '../../plan/expression.js';
import { type DataType, STRING } from '../../values/types.js';

/** Spark's own casts and functions, applied to a piece of DuckDB SQL, so that files spell values as queries do. */
export class SparkSql {
  readonly #context: FunctionContext;

  constructor(timeZone: string) {
    this.#context = { timeZone, now: 0n, currentDatabase: '' };
  }

  /** NULL if the value does not fit. */
  cast(sql: string, from: DataType, to: DataType): string {
    return this.#apply(sql, from, (value) => cast(value, to, this.#context, to.kind === 'string' ? 'ansi' : 'try'));
  }

  /** Calls a function whose second argument is a constant: a pattern, or a map of options. */
  call(name: string, sql: string, type: DataType, constant: string | Readonly<Record<string, string>>): string {
    const text = (value: string): Expr => literal(value, STRING);
    const second =
      typeof constant === 'string'
        ? text(constant)
        : resolveScalar('map', Object.entries(constant).flat().map(text), this.#context);
    return this.#apply(sql, type, (value) => resolveScalar(name, [value, second], this.#context));
  }

  #apply(sql: string, type: DataType, build: (value: Expr) => Expr): string {
    const value = newAttribute('value', type);
    const body = compileExpr(build(value), {
      timeZone: this.#context.timeZone,
      subquery: () => {
        throw new TypeError('A conversion holds no subquery');
      },
    });
    return `invoke(lambda c${value.id}: ${body}, ${sql})`;
  }
}
