import type { SchemaElement } from 'hyparquet';
import { type DataType, INTEGRAL_BITS, isIntegral } from '../../values/types.js';

function decimalOf({ logical_type: logical, converted_type: converted, precision, scale = 0 }: SchemaElement) {
  if (logical?.type === 'DECIMAL') return logical;
  return converted === 'DECIMAL' && precision !== undefined ? { precision, scale } : undefined;
}

function signedBits({ type, logical_type: logical, converted_type: converted }: SchemaElement): number | undefined {
  if (type !== 'INT32' && type !== 'INT64') return undefined;
  if (logical) return logical.type === 'INTEGER' && logical.isSigned ? logical.bitWidth : undefined;
  if (!converted) return type === 'INT32' ? 32 : 64;
  return converted.startsWith('INT_') ? Number(converted.slice('INT_'.length)) : undefined;
}

export function timeUnitOf({ logical_type: logical, converted_type: converted }: SchemaElement): string | undefined {
  return logical?.type === 'TIMESTAMP' ? logical.unit : /^TIMESTAMP_(\w+)/.exec(converted ?? '')?.[1];
}

/** Whether a column's stored values are values of a type, as they stand or by widening. */
export function holdsType(element: SchemaElement, type: DataType): boolean {
  const physical = element.type;
  if (element.repetition_type !== 'OPTIONAL' && element.repetition_type !== 'REQUIRED') return false;
  if (isIntegral(type)) return (signedBits(element) ?? Infinity) <= INTEGRAL_BITS[type.kind];
  switch (type.kind) {
    case 'boolean':
      return physical === 'BOOLEAN';
    case 'float':
      return physical === 'FLOAT';
    case 'double':
      return physical === 'DOUBLE' || physical === 'FLOAT';
    case 'string':
    case 'binary':
      return physical === 'BYTE_ARRAY' && !decimalOf(element);
    case 'date':
      return physical === 'INT32' && (element.logical_type?.type ?? element.converted_type) === 'DATE';
    case 'timestamp':
    case 'timestamp_ntz':
      return physical === 'INT96' || (physical === 'INT64' && ['MICROS', 'MILLIS'].includes(timeUnitOf(element) ?? ''));
    case 'decimal': {
      const stored = decimalOf(element);
      const isWhole = /^(INT32|INT64|.*BYTE_ARRAY)$/.test(physical ?? '');
      return isWhole && stored?.scale === type.scale && stored.precision <= type.precision;
    }
    default:
      return false;
  }
}

/** How Spark stores a type, but for timestamps, which are in microseconds. */
export function schemaElement(name: string, type: DataType): SchemaElement {
  const column = { name, repetition_type: 'OPTIONAL' } as const;
  switch (type.kind) {
    case 'boolean':
      return { ...column, type: 'BOOLEAN' };
    // The converted type says it all, and the library that writes footers gives the logical one a field of the wrong width.
    case 'tinyint':
    case 'smallint':
      return { ...column, type: 'INT32', converted_type: type.kind === 'tinyint' ? 'INT_8' : 'INT_16' };
    case 'bigint':
      return { ...column, type: 'INT64' };
    case 'float':
      return { ...column, type: 'FLOAT' };
    case 'double':
      return { ...column, type: 'DOUBLE' };
    case 'string':
      return { ...column, type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } };
    case 'binary':
      return { ...column, type: 'BYTE_ARRAY' };
    case 'date':
      return { ...column, type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } };
    case 'timestamp':
    case 'timestamp_ntz': {
      const logical_type = { type: 'TIMESTAMP', isAdjustedToUTC: type.kind === 'timestamp', unit: 'MICROS' } as const;
      return {
        ...column,
        type: 'INT64',
        logical_type,
        ...(type.kind === 'timestamp' && { converted_type: 'TIMESTAMP_MICROS' }),
      };
    }
    case 'decimal': {
      const { precision, scale } = type;
      const physical = precision > 18 ? 'FIXED_LEN_BYTE_ARRAY' : precision > 9 ? 'INT64' : 'INT32';
      const annotation = { converted_type: 'DECIMAL', logical_type: { type: 'DECIMAL', precision, scale } } as const;
      return { ...column, ...annotation, type: physical, precision, scale, ...(precision > 18 && { type_length: 16 }) };
    }
    default:
      return { ...column, type: 'INT32' };
  }
}
