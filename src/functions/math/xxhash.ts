import { unsupported } from '../../errors/error.js';
import { BIGINT, containsType, type DataType } from '../../values/types.js';
import { type ScalarFunction, scalar } from '../definition.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { ORDERABLE } from '../parameters.js';
import { once, type Sql } from '../sql.js';

const [P1, P2, P3, P4, P5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, by: bigint): bigint => wrap(value << by) | (wrap(value) >> (64n - by));
const round = (lane: bigint, word: bigint): bigint => wrap(rotate(lane + word * P2, 31n) * P1);

function hashStripes(bytes: Buffer, end: number, seed: bigint): bigint {
  let lanes = [seed + P1 + P2, seed + P2, seed, seed - P1];
  for (let at = 0; at < end; at += 32) lanes = lanes.map((lane, i) => round(lane, bytes.readBigUInt64LE(at + 8 * i)));
  const rotated = [1n, 7n, 12n, 18n].reduce((sum, by, i) => sum + rotate(lanes[i] as bigint, by), 0n);
  return lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * P1 + P4), rotated);
}

function xxh64(bytes: Buffer, seed: bigint): bigint {
  let at = bytes.length - (bytes.length % 32);
  let hash = (at > 0 ? hashStripes(bytes, at, seed) : seed + P5) + BigInt(bytes.length);
  for (; at + 8 <= bytes.length; at += 8) hash = rotate(hash ^ round(0n, bytes.readBigUInt64LE(at)), 27n) * P1 + P4;
  for (; at + 4 <= bytes.length; at += 4) hash = rotate(hash ^ (BigInt(bytes.readUInt32LE(at)) * P1), 23n) * P2 + P3;
  for (const byte of bytes.subarray(at)) hash = rotate(hash ^ (BigInt(byte) * P5), 11n) * P1;
  const mix = (value: bigint, by: bigint): bigint => wrap(value) ^ (wrap(value) >> by);
  return BigInt.asIntN(64, mix(mix(mix(hash, 33n) * P2, 29n) * P3, 32n));
}

/** Java's `BigInteger.toByteArray`: big-endian, in as few bytes as keep the sign. */
function bigIntegerBytes(value: bigint): Buffer {
  let length = 1;
  while (BigInt.asIntN(8 * length, value) !== value) length += 1;
  return Buffer.from(
    BigInt.asUintN(8 * length, value)
      .toString(16)
      .padStart(2 * length, '0'),
    'hex',
  );
}

/** Adding zero turns -0.0 into 0.0. */
const floating = (text: string): number => Number(text.replace('inf', 'Infinity')) + 0;

const ENCODINGS = {
  int: (text: string) => Buffer.from(Int32Array.of(Number(text)).buffer),
  long: (text: string) => Buffer.from(BigInt64Array.of(BigInt(text)).buffer),
  float: (text: string) => Buffer.from(Float32Array.of(floating(text)).buffer),
  double: (text: string) => Buffer.from(Float64Array.of(floating(text)).buffer),
  bigInteger: (text: string) => bigIntegerBytes(BigInt(text)),
  hex: (text: string) => Buffer.from(text, 'hex'),
};

type Encoding = keyof typeof ENCODINGS;

const hashInJavaScript = javaScriptFunction('xxhash64', (encoding, text, seed) =>
  String(xxh64(ENCODINGS[encoding as Encoding](text), BigInt(seed))),
);

function encoded(value: Sql, type: DataType): [Encoding, Sql] {
  switch (type.kind) {
    case 'string':
    case 'binary':
      return ['hex', `hex(${value})`];
    case 'float':
    case 'double':
      return [type.kind, `CAST(${value} AS DOUBLE)`];
    case 'decimal':
      return [type.precision > 18 ? 'bigInteger' : 'long', `replace(CAST(${value} AS VARCHAR), '.', '')`];
    case 'timestamp':
    case 'timestamp_ntz':
      return ['long', `epoch_us(${value})`];
    case 'bigint':
    case 'day_time_interval':
      return ['long', value];
    case 'date':
      return ['int', `${value} - DATE '1970-01-01'`];
    default:
      return ['int', `CAST(${value} AS INTEGER)`];
  }
}

/** Each value's hash is the seed of the next, and NULL leaves it as it is. */
function chained(seed: string, value: Sql, type: DataType): string {
  if (type.kind === 'struct')
    return type.fields.reduce(
      (hash, field, i) => chained(hash, `struct_extract_at(${value}, ${i + 1})`, field.type),
      seed,
    );
  const [encoding, text] = encoded(value, type);
  return once(
    seed,
    (hash) => `coalesce(CAST(${hashInJavaScript(new Fixed(encoding), text, hash)} AS BIGINT), ${hash})`,
  );
}

export const XXHASH64: ScalarFunction = scalar({
  name: 'xxhash64',
  usage: 'xxhash64(x, ...)',
  summary: 'A 64-bit hash of values that are not arrays or maps.',
  takes: [ORDERABLE],
  rest: ORDERABLE,
  prepare(args) {
    if (!args.some(({ type }) => containsType(type, ({ kind }) => kind === 'array'))) return args;
    throw unsupported('xxhash64 of an array', 'Cast it to STRING first, or use hash().');
  },
  returns: BIGINT,
  neverFails: true,
  sql: (args) => args.reduce((hash, arg) => chained(hash, arg, arg.type), '42::BIGINT'),
});
