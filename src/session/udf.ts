import { checkText, describeValue, invalidArgument } from '../dataframe/arguments.js';
import { Column } from '../dataframe/column.js';
import type { Reads, SqlType } from '../dataframe/column-types.js';
import { callOf, type Operand } from '../dataframe/functions/define.js';
import { RowConverter } from '../dataframe/values/local-data.js';
import type { Engine } from '../engines/engine.js';
import { UnshuffleError, unsupported } from '../errors/error.js';
import { newUserFunction } from '../plan/routine.js';
import { parseType } from '../sql/index.js';
import type { DataType } from '../values/types.js';
import type { Value } from '../values/values.js';

/** Takes one row's values, in the forms that a row has, and returns one value. NULL is `null`. */
// biome-ignore lint/suspicious/noExplicitAny: only the query knows the arguments' types, so a parameter may declare any.
export type RowFunction = (...values: any[]) => ((Value | object | undefined) & { then?: never }) | null | undefined;

/** Calls a registered function. As for the built-in ones, a string is a column's name. */
export type ColumnFunction<Result = Value> = <const Given extends readonly Operand[]>(
  ...columns: Given
) => Column<string, Result, Reads<Given[number]>>;

function callForRow(name: string, compute: RowFunction, values: readonly unknown[]): unknown {
  let result: unknown;
  try {
    result = compute(...values);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : describeValue(cause);
    throw new UnshuffleError('FAILED_EXECUTE_UDF', `The function \`${name}\` failed: ${reason}`, { cause });
  }
  if (!(result instanceof Promise)) return result;
  // Nothing else will ever handle it.
  result.catch(() => {});
  const message = `The function \`${name}\` returned a promise, but must return its value at once. Fetch what it needs first, or join to it.`;
  throw new UnshuffleError('FAILED_EXECUTE_UDF', message);
}

/** `spark.udf`: your own functions, for SQL and DataFrames. */
export class UdfRegistration {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * Makes a function callable from SQL until the session closes, and resolves to it as a column function.
   * It replaces any temporary function of that name. The return type is STRING unless given.
   * @example
   * const initials = await spark.udf.register('initials', (name: string | null) => name?.replace(/\B\w|\s/g, ''));
   * await drivers.select(initials('name')).show();
   */
  async register<To extends string | DataType = 'string'>(
    name: string,
    compute: RowFunction,
    returnType?: To,
  ): Promise<ColumnFunction<SqlType<To>>> {
    const engine = this.#engine;
    if (!engine.registerFunction) {
      throw unsupported(
        'On a cluster, `spark.udf.register`',
        'Spark cannot run JavaScript. Write it in SQL with CREATE TEMPORARY FUNCTION, or run without `remote`.',
      );
    }
    if (!/^\w+$/.test(checkText(name, "A function's name")))
      throw invalidArgument(`A function's name has only letters, digits and _, unlike ${describeValue(name)}.`);
    if (typeof compute !== 'function')
      throw invalidArgument(`register takes a name and then a function, not ${describeValue(compute)}.`);
    const given: string | DataType = returnType ?? 'string';
    const type = typeof given === 'string' ? parseType(given) : given;
    if (typeof type.kind !== 'string')
      throw invalidArgument(`A return type is text such as 'int' or 'array<string>', not ${describeValue(given)}.`);

    const udf = newUserFunction(name.toLowerCase(), type, (columns, rowCount) => {
      const results = Array.from({ length: rowCount }, (_, row) =>
        callForRow(
          name,
          compute,
          columns.map((column) => column[row]),
        ),
      );
      return new RowConverter(engine.settings.value('spark.sql.session.timeZone')).results(results, { name, type });
    });
    engine.registerFunction(udf);
    return (...columns) => new Column({ ...callOf(udf.name, columns), udf });
  }
}
