import { inflateRawSync } from 'node:zlib';
import avro from 'avsc';
import { snappyUncompress } from 'hyparquet';
import { crc32 } from '../../hashing/crc32.js';

/** Snapshot ids and partition values need all 64 bits. */
const exactLong = () =>
  avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === 'bigint',
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  });

/** A block starts with its length as a varint, and ends with a checksum. */
function fromSnappy(block: Buffer): Buffer {
  const digits = block.subarray(0, block.findIndex((byte) => byte < 128) + 1);
  const data = Buffer.alloc(digits.reduceRight((size, byte) => size * 128 + (byte & 127), 0));
  snappyUncompress(block.subarray(0, -4), data);
  if (crc32(data) !== block.readUInt32BE(block.length - 4)) throw new RangeError('its checksum is wrong');
  return data;
}

async function fromZstd(block: Buffer): Promise<Buffer> {
  const decoder = new (await import('zstddec/stream')).ZSTDDecoder();
  await decoder.init();
  return Buffer.concat([...decoder.decodeStreaming([block])]);
}

const codec =
  (decode: (block: Buffer) => Buffer | Promise<Buffer>): avro.Codec =>
  (block, done) =>
    void Promise.resolve(block)
      .then(decode)
      .then((data) => done(null, data), done);

const CODECS = {
  null: codec((block) => block),
  deflate: codec((block) => inflateRawSync(block)),
  snappy: codec(fromSnappy),
  zstandard: codec(fromZstd),
};

/**
 * A partition's fields are named after users' columns, which Avro's rules for names may not allow, so they are numbered.
 * A timestamp becomes a plain `long`, since only that is read exactly.
 */
function simplified(schema: avro.Schema): avro.Schema {
  return JSON.parse(JSON.stringify(schema), (_, node) => {
    if (node?.type === 'long' && node.name === undefined) return 'long';
    if (node?.name !== 'partition' || !Array.isArray(node.type?.fields)) return node;
    const fields = node.type.fields.map(({ type }: { type: unknown }, index: number) => ({ name: `p${index}`, type }));
    return { ...node, type: { ...node.type, fields } };
  });
}

export interface AvroFile<T> {
  readonly records: readonly T[];
  readonly header: Readonly<Record<string, Buffer>>;
  /** Of its records, decompressed. */
  readonly bytes: number;
}

/** A `long` is a bigint. Throws if the file is not whole. */
export async function readAvro<T>(content: Buffer): Promise<AvroFile<T>> {
  const decoder = new avro.streams.BlockDecoder({
    codecs: CODECS,
    parseHook: (schema) =>
      avro.Type.forSchema(simplified(schema), { registry: { long: exactLong() }, wrapUnions: 'never' }),
  });
  let header: { meta: Record<string, Buffer>; sync: Buffer } | undefined;
  let [expected, bytes] = [0, 0];
  decoder.on('metadata', (_type, _codec, found) => {
    header = found;
  });
  decoder.on('block', ({ valueCount, rawDataLength }) => {
    bytes += rawDataLength;
    expected += valueCount;
  });
  const records: T[] = await decoder.end(content).toArray();
  // The decoder stops without a word where a file is cut short.
  if (!header?.sync.equals(content.subarray(-header.sync.length)) || records.length !== expected)
    throw new RangeError('it is cut short');
  return { records, header: header.meta, bytes };
}
