import * as arrow from '@uwdata/flechette';
import type { DataType } from './types.js';

/**
 * With `stored`, gives a type of the same shape in memory that flechette can build from our values as they are:
 * it wants dates in milliseconds, and builds no nested NULL type.
 */
export function arrowType(type: DataType, stored: boolean): arrow.DataType {
  switch (type.kind) {
    case 'void':
      return stored ? arrow.bool() : arrow.nullType();
    case 'boolean':
      return arrow.bool();
    case 'tinyint':
      return arrow.int8();
    case 'smallint':
      return arrow.int16();
    case 'int':
      return arrow.int32();
    case 'bigint':
      return arrow.int64();
    case 'float':
      return arrow.float32();
    case 'double':
      return arrow.float64();
    case 'decimal':
      return arrow.decimal128(type.precision, type.scale);
    case 'string':
      return arrow.utf8();
    case 'binary':
      return arrow.binary();
    case 'date':
      return stored ? arrow.int32() : arrow.dateDay();
    case 'timestamp':
      return arrow.timestamp(arrow.TimeUnit.MICROSECOND, 'UTC');
    case 'timestamp_ntz':
      return arrow.timestamp(arrow.TimeUnit.MICROSECOND);
    case 'year_month_interval':
      return arrow.interval(arrow.IntervalUnit.YEAR_MONTH);
    case 'day_time_interval':
      return arrow.duration(arrow.TimeUnit.MICROSECOND);
    case 'array':
      return arrow.list(arrowType(type.element, stored));
    case 'map':
      return arrow.map(arrowType(type.key, stored), arrowType(type.value, stored));
    case 'struct':
      // Named by position, a struct's fields are found in the list that holds them.
      return arrow.struct(
        type.fields.map((field, i) => arrow.field(stored ? `${i}` : field.name, arrowType(field.type, stored))),
      );
  }
}

/** Options for decoding, without which flechette rounds through floating point. */
export const EXACT_VALUES = { useBigInt: true, useDecimalInt: true, useBigIntTimestamp: true };
