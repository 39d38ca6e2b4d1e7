import { UnshuffleError } from '../../errors/error.js';
import { type DataType, typeName } from '../../values/types.js';

const sqlName = (type: DataType): string => typeName(type).toUpperCase();

export function overflow(what: string, type: DataType, isBinary = false): UnshuffleError {
  const isSmall = type.kind === 'tinyint' || type.kind === 'smallint';
  return new UnshuffleError(
    isBinary && isSmall ? 'BINARY_ARITHMETIC_OVERFLOW' : 'ARITHMETIC_OVERFLOW',
    `${what} overflows ${sqlName(type)}. Cast to a wider type first, or use try_add, try_subtract, try_multiply or try_sum to get NULL instead.`,
  );
}

export function doesNotFit(value: string, type: DataType, stores = false): UnshuffleError {
  const code = type.kind === 'decimal' ? 'NUMERIC_VALUE_OUT_OF_RANGE' : 'CAST_OVERFLOW';
  return new UnshuffleError(
    stores ? 'CAST_OVERFLOW_IN_TABLE_INSERT' : code,
    `${value} does not fit ${sqlName(type)}. Use a wider type, or try_cast to get NULL instead.`,
  );
}
