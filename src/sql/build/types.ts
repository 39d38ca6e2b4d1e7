import { didYouMean } from '../../errors/suggest.js';
import type { Position } from '../../plan/syntax/expression.js';
import * as types from '../../values/types.js';
import { MAX_PRECISION } from '../../values/types.js';
import { errorAt, refuse } from '../errors.js';

const SIMPLE_TYPES: Readonly<Record<string, types.DataType>> = {
  VOID: types.VOID,
  BOOLEAN: types.BOOLEAN,
  TINYINT: types.TINYINT,
  BYTE: types.TINYINT,
  SMALLINT: types.SMALLINT,
  SHORT: types.SMALLINT,
  INT: types.INT,
  INTEGER: types.INT,
  BIGINT: types.BIGINT,
  LONG: types.BIGINT,
  FLOAT: types.FLOAT,
  REAL: types.FLOAT,
  DOUBLE: types.DOUBLE,
  STRING: types.STRING,
  BINARY: types.BINARY,
  DATE: types.DATE,
  TIMESTAMP: types.TIMESTAMP,
  TIMESTAMP_LTZ: types.TIMESTAMP,
  TIMESTAMP_NTZ: types.TIMESTAMP_NTZ,
};

export function decimalType(precision: number, scale: number, at: Position): types.DecimalType {
  if (precision > MAX_PRECISION) {
    const message = `A DECIMAL holds at most ${MAX_PRECISION} digits, not ${precision}. Use fewer, or a DOUBLE.`;
    throw errorAt('DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION', message, at);
  }
  if (precision < 1 || scale > precision) {
    const message = `DECIMAL(${precision},${scale}) is not a type: the precision must be at least 1 and at least the scale.`;
    throw errorAt('UNSUPPORTED_DATATYPE', message, at);
  }
  return types.decimal(precision, scale);
}

/** A type that is one word, perhaps with sizes after it. */
export function namedType(name: string, sizes: readonly number[], at: Position): types.DataType {
  if (['DECIMAL', 'DEC', 'NUMERIC'].includes(name) && sizes.length <= 2) {
    return decimalType(sizes[0] ?? 10, sizes[1] ?? 0, at);
  }
  if (['VARCHAR', 'CHAR', 'CHARACTER'].includes(name)) {
    if (sizes.length === 1) return types.STRING;
    throw errorAt('DATATYPE_MISSING_SIZE', `${name} needs a length, as in ${name}(10). Or use STRING.`, at);
  }
  if (['VARIANT', 'TIME', 'INTERVAL', 'GEOMETRY', 'GEOGRAPHY'].includes(name)) refuse(`The type ${name}`, at);
  if (['ARRAY', 'MAP', 'STRUCT'].includes(name)) {
    throw errorAt('INCOMPLETE_TYPE_DEFINITION', `${name} needs the types that it holds, between < and >.`, at);
  }
  const type = sizes.length === 0 ? SIMPLE_TYPES[name] : undefined;
  if (type) return type;
  const written = sizes.length === 0 ? name : `${name}(${sizes.join(',')})`;
  const advice = didYouMean(name, Object.keys(SIMPLE_TYPES), 1);
  throw errorAt('UNSUPPORTED_DATATYPE', `There is no type ${written}.${advice}`, at);
}
