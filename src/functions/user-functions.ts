// A user's function is called through one DuckDB function, which takes any values and gives each result as text.
import { ANY, type DuckDBConnection, DuckDBScalarFunction, type DuckDBValue, VARCHAR } from '@duckdb/node-api';
import { LRUCache } from 'lru-cache';
import { chunkOf } from '../duckdb/chunk.js';
import { fromText, quoteName, quoteText, toText } from '../duckdb/sql-text.js';
import { toValues } from '../duckdb/values.js';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { type Call, type Expr, literal } from '../plan/expression.js';
import type { UserFunction } from '../plan/routine.js';
import type { Datum } from '../values/local-data.js';
import type { Scalar } from '../values/scalars.js';
import { type DataType, INT, isNested } from '../values/types.js';
import type { ScalarFunction } from './definition.js';
import { once, transformed, when } from './sql.js';

const SQL_NAME = 'spark_user_function';
const FAILED = 'FAILED_EXECUTE_UDF';
/** Far more than can fail between one statement's failure and its report. */
const FAILURES_KEPT = 256;

/** One batch of rows. The header names the function and its arguments' types. */
export interface Batch {
  readonly header: string;
  readonly columns: readonly DuckDBValue[][];
  readonly rowCount: number;
}

export type BatchResult = { readonly texts: readonly (string | null)[] } | { readonly error: string };

/** A nested value travels as JSON, whose leaves are text. */
function toJson(datum: Datum | undefined, type: DataType): unknown {
  if (datum === null || datum === undefined) return null;
  const items = datum as readonly Datum[];
  switch (type.kind) {
    case 'array':
      return items.map((item) => toJson(item, type.element));
    case 'map':
      return (items as Datum[][]).map(([key, value]) => ({ k: toJson(key, type.key), v: toJson(value, type.value) }));
    case 'struct':
      return Object.fromEntries(type.fields.map((field, i) => [`f${i}`, toJson(items[i], field.type)]));
    default:
      // Through UTF-8, because DuckDB's JSON refuses half a surrogate pair.
      return Buffer.from(toText(datum as NonNullable<Scalar>, type)).toString();
  }
}

function shapeOf(type: DataType): unknown {
  if (type.kind === 'array') return [shapeOf(type.element)];
  if (type.kind === 'map') return [{ k: shapeOf(type.key), v: shapeOf(type.value) }];
  if (type.kind !== 'struct') return 'VARCHAR';
  return Object.fromEntries(type.fields.map((field, i) => [`f${i}`, shapeOf(field.type)]));
}

function fromJson(sql: string, type: DataType): string {
  switch (type.kind) {
    case 'array':
      return transformed(sql, (item) => fromJson(item, type.element));
    case 'map': {
      const pair = (entry: string): string =>
        `{key: ${fromJson(`${entry}['k']`, type.key)}, value: ${fromJson(`${entry}['v']`, type.value)}}`;
      return `map_from_entries(${transformed(sql, pair)})`;
    }
    case 'struct': {
      const fields = type.fields.map(
        (field, i) => `${quoteName(field.name)} := ${fromJson(`${sql}['f${i}']`, field.type)}`,
      );
      return when(`${sql} IS NOT NULL`, `struct_pack(${fields.join(', ')})`);
    }
    default:
      return fromText(sql, type);
  }
}

function resultText(datum: Datum, type: DataType): string | null {
  if (datum === null) return null;
  return isNested(type) ? JSON.stringify(toJson(datum, type)) : toText(datum as NonNullable<Scalar>, type);
}

/** The first argument is the function's id. */
export const USER_FUNCTION: ScalarFunction = {
  kind: 'scalar',
  name: 'user_function',
  internal: true,
  resolve() {
    throw new TypeError("A user's function is called with callUserFunction");
  },
  sql([id, ...args], { type }) {
    const header = JSON.stringify([id?.expr.kind === 'literal' && id.expr.value, ...args.map((arg) => arg.type)]);
    const text = `${SQL_NAME}(${[quoteText(header), ...args].join(', ')})`;
    if (!isNested(type)) return fromText(text, type);
    return once(`from_json(${text}, ${quoteText(JSON.stringify(shapeOf(type)))})`, (value) => fromJson(value, type));
  },
};

export function callUserFunction(udf: UserFunction, args: readonly Expr[]): Call {
  return { kind: 'call', name: USER_FUNCTION.name, args: [literal(udf.id, INT), ...args], type: udf.type, udf };
}

/** Computes batches for a session's functions. One that was replaced lasts as long as a Column or a plan holds it. */
export class UserFunctions {
  readonly #byId = new Map<number, WeakRef<UserFunction>>();
  readonly #collected = new FinalizationRegistry<number>((id) => this.#byId.delete(id));
  /** DuckDB carries only the text of an error, so the text is a number by which the error itself is found again. */
  readonly #failures = new LRUCache<string, { readonly error: unknown }>({ max: FAILURES_KEPT });
  #lastFailure = 0;

  add(udf: UserFunction): void {
    this.#byId.set(udf.id, new WeakRef(udf));
    this.#collected.register(udf, udf.id);
  }

  compute({ header, columns, rowCount }: Batch): BatchResult {
    try {
      const [id, ...types] = JSON.parse(header) as [number, ...DataType[]];
      const udf = this.#byId.get(id)?.deref();
      if (!udf) {
        const message = 'This column calls a function of another session. Register it in this one too.';
        throw new UnshuffleError('UNRESOLVED_ROUTINE', message);
      }
      const values = types.map((type, i) => toValues(columns[i] ?? [], type));
      return { texts: udf.compute(values, rowCount).map((datum) => resultText(datum, udf.type)) };
    } catch (error) {
      const text = `A registered function failed (${++this.#lastFailure}).`;
      this.#failures.set(text, { error });
      return { error: `[${FAILED}] ${text}` };
    }
  }

  /** The error that a function raised, if DuckDB's stands for one. */
  original(error: unknown): unknown {
    const failure = hasCode(error, FAILED) && this.#failures.get((error as Error).message);
    return failure ? failure.error : error;
  }
}

export function registerUserFunctions(connection: DuckDBConnection, compute: (batch: Batch) => BatchResult): void {
  connection.registerScalarFunction(
    DuckDBScalarFunction.create({
      name: SQL_NAME,
      varArgsType: ANY,
      returnType: VARCHAR,
      // It is called for NULLs too, and for every row even if its arguments are constant.
      specialHandling: true,
      volatile: true,
      mainFunction(info, input, output) {
        const { rowCount, columnCount, column } = chunkOf(input);
        if (rowCount === 0) return;
        const header = input.getColumnVector(0).getItem(0) as string;
        const columns = Array.from({ length: columnCount - 1 }, (_, i) => column(i + 1));
        const result = compute({ header, columns, rowCount });
        if ('error' in result) return info.setError(result.error);
        for (const [row, text] of result.texts.entries()) output.setItem(row, text);
        output.flush();
      },
    }),
  );
}
