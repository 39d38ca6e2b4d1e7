import { BINARY, STRING } from '../../values/types.js';
import type { Argument } from '../definition.js';
import { oneOf } from '../parameters.js';

export const TEXT_OR_BYTES = oneOf(STRING, BINARY);

export const isBytes = ({ type }: Pick<Argument, 'type'>): boolean => type.kind === 'binary';

/** In characters for a STRING, in bytes for a BINARY. */
export const lengthOf = (value: Argument): string => `${isBytes(value) ? 'octet_length' : 'length'}(${value})`;

export const bytesOf = (value: Argument): string => (isBytes(value) ? `${value}` : `encode(${value})`);
