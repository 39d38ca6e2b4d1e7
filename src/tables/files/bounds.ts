import type { ColumnBounds } from '../../plan/source.js';
import type { Scalar } from '../../values/scalars.js';
import type { DataType } from '../../values/types.js';
import { formatDecimal } from '../../values/values.js';

/** After a prefix, it makes a bound on all the text that starts with it. */
export const LAST_CHARACTER = '\u{10FFFF}';

/** Minimum, maximum and count of NULLs, each null if unknown. */
export type BoundsJson = readonly [string | null, string | null, number | null];

/** Text that still stands for the same value after its column is widened. Dates are days, and timestamps microseconds. */
export function scalarToJson(value: Scalar, type: DataType): string | null {
  if (value === null) return null;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  if (Object.is(value, -0)) return '-0';
  return type.kind === 'decimal' ? formatDecimal(value as bigint, type.scale) : String(value);
}

export function scalarFromJson(text: string | null, type: DataType): Scalar {
  if (text === null) return null;
  switch (type.kind) {
    case 'string':
      return text;
    case 'binary':
      return new Uint8Array(Buffer.from(text, 'hex'));
    case 'boolean':
      return text === 'true';
    case 'decimal': {
      const [whole, fraction = ''] = text.split('.');
      return BigInt(whole + fraction.padEnd(type.scale, '0'));
    }
    case 'bigint':
    case 'timestamp':
    case 'timestamp_ntz':
    case 'day_time_interval':
      return BigInt(text);
    default:
      return Number(text);
  }
}

export function boundsToJson({ min, max, nulls }: ColumnBounds, type: DataType): BoundsJson {
  return [scalarToJson(min ?? null, type), scalarToJson(max ?? null, type), nulls ?? null];
}

export function boundsFromJson([min, max, nulls]: BoundsJson, type: DataType): ColumnBounds {
  return {
    min: scalarFromJson(min, type) ?? undefined,
    max: scalarFromJson(max, type) ?? undefined,
    nulls: nulls ?? undefined,
  };
}
