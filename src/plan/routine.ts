import type { Datum } from '../values/local-data.js';
import type { DataType } from '../values/types.js';
import type { Value } from '../values/values.js';
import type { FunctionDefinition } from './syntax/function.js';

/** A function given to `spark.udf.register`. */
export interface UserFunction {
  readonly kind: 'javascript';
  /** Unique in the process. Generated SQL calls the function by it. */
  readonly id: number;
  readonly name: string;
  readonly type: DataType;
  /** Takes a list of values for each argument, and gives a result for each row. */
  compute(columns: readonly (readonly Value[])[], rowCount: number): readonly Datum[];
}

let lastId = 0;

export function newUserFunction(name: string, type: DataType, compute: UserFunction['compute']): UserFunction {
  lastId += 1;
  return { kind: 'javascript', id: lastId, name, type, compute };
}

/** A function made with `CREATE FUNCTION ... RETURN`. */
export interface SqlFunction {
  readonly kind: 'sql';
  /** With its catalog and database, unless it is temporary. */
  readonly name: string;
  readonly isTemporary: boolean;
  /** What follows the name in its statement. */
  readonly text: string;
  readonly definition: FunctionDefinition;
  /** As for a view: where its own names are looked up, and the time zone in which it was made. */
  readonly database: string;
  readonly timeZone: string;
}

/** A function that is not built in. */
export type Routine = UserFunction | SqlFunction;
