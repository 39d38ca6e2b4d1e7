import { BIGINT, BINARY, BOOLEAN, type DataType, DOUBLE, decimal, INT, STRING, TIMESTAMP } from '../../values/types.js';

/** A JavaScript value that can stand for a constant, a parameter or a cell. */
export type InputValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Date
  | readonly InputValue[]
  | ReadonlyMap<InputValue, InputValue>
  | { readonly [field: string]: InputValue };

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** The type of a value that is neither NULL nor nested. Whole numbers are typed as they are in SQL text. */
export function scalarTypeOf(value: unknown): DataType | undefined {
  switch (typeof value) {
    case 'boolean':
      return BOOLEAN;
    case 'string':
      return STRING;
    case 'bigint':
      return BigInt.asIntN(64, value) === value ? BIGINT : decimal(38, 0);
    case 'number':
      if (!Number.isSafeInteger(value) || Object.is(value, -0)) return DOUBLE;
      return (value | 0) === value ? INT : BIGINT;
    default:
      return value instanceof Date ? TIMESTAMP : value instanceof Uint8Array ? BINARY : undefined;
  }
}
