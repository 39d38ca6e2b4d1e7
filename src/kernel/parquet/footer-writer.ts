// Parquet's page indexes and footer. The fields are numbered as in parquet.thrift.
import type { Encoding, SchemaElement } from 'hyparquet';
import {
  BoundaryOrders,
  CompressionCodecs,
  ConvertedTypes,
  Encodings,
  FieldRepetitionTypes,
  PageTypes,
  ParquetTypes,
} from 'hyparquet/src/constants.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { logicalType } from 'hyparquet-writer/src/metadata.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { sumOf } from '../../collections/lists.js';
import type { OutputFile } from '../output-file.js';
import { boundBytes, compareBounds, hasNaN, type Statistics } from './statistics.js';

export interface WrittenPage extends Statistics {
  readonly start: number;
  /** With its header. */
  readonly bytes: number;
  readonly firstRow: number;
}

export interface WrittenChunk {
  readonly element: SchemaElement;
  readonly encoding: Encoding;
  readonly codec: 'SNAPPY' | 'UNCOMPRESSED';
  readonly rows: number;
  /** Where its dictionary is, if it has one. */
  readonly start: number;
  readonly bytes: number;
  readonly uncompressedBytes: number;
  readonly pages: readonly WrittenPage[];
  readonly statistics: Statistics;
}

export interface Footer {
  readonly schema: readonly SchemaElement[];
  readonly rowGroups: readonly (readonly WrittenChunk[])[];
  /** The positions of the columns by which the rows ascend, NULLs first. */
  readonly sortedBy: readonly number[];
  readonly metadata: Readonly<Record<string, string>>;
}

type Struct = Parameters<typeof serializeTCompactProtocol>[1];

export const MAGIC = Buffer.from('PAR1');
/** In the form that Java's reader parses. The version is that of the encoder. */
const CREATED_BY = 'unshuffle version 1.0.0 (build kernel)';
const NO_BYTES = new Uint8Array();

export function thrift(struct: Struct, writer = new ByteWriter()): Uint8Array {
  writer.index = 0;
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes();
}

function columnIndex({ element, pages }: WrittenChunk): Struct {
  const ranges = pages.flatMap(({ range }) => (range ? [range] : []));
  const ascends = ranges.every(([min, max], i) => {
    const [lastMin = min, lastMax = max] = ranges[i - 1] ?? [];
    return compareBounds(lastMin, min) <= 0 && compareBounds(lastMax, max) <= 0;
  });
  return {
    field_1: pages.map(({ range }) => !range),
    field_2: pages.map(({ range }) => (range ? boundBytes(range[0], element) : NO_BYTES)),
    field_3: pages.map(({ range }) => (range ? boundBytes(range[1], element) : NO_BYTES)),
    field_4: BoundaryOrders.indexOf(ascends ? 'ASCENDING' : 'UNORDERED'),
    field_5: pages.map(({ nulls }) => BigInt(nulls)),
  };
}

function offsetIndex({ pages }: WrittenChunk): Struct {
  return {
    field_1: pages.map((page) => ({
      field_1: BigInt(page.start),
      field_2: page.bytes,
      field_3: BigInt(page.firstRow),
    })),
  };
}

function chunkMetadata(chunk: WrittenChunk): Struct {
  const { element, encoding, pages, statistics } = chunk;
  const [min, max] = (!hasNaN(statistics) && statistics.range) || [];
  const hasDictionary = encoding === 'RLE_DICTIONARY';
  const pagesOf = (type: 'DICTIONARY_PAGE' | 'DATA_PAGE', encoded: Encoding, count: number): Struct => ({
    field_1: PageTypes.indexOf(type),
    field_2: Encodings.indexOf(encoded),
    field_3: count,
  });
  return {
    field_1: ParquetTypes.indexOf(element.type ?? 'INT32'),
    field_2: [...(hasDictionary ? (['PLAIN'] as const) : []), 'RLE' as const, encoding].map((name) =>
      Encodings.indexOf(name),
    ),
    field_3: [element.name],
    field_4: CompressionCodecs.indexOf(chunk.codec),
    field_5: BigInt(chunk.rows),
    field_6: BigInt(chunk.uncompressedBytes),
    field_7: BigInt(chunk.bytes),
    field_9: BigInt(pages[0]?.start ?? 0),
    field_11: hasDictionary ? BigInt(chunk.start) : undefined,
    field_12: {
      field_3: BigInt(statistics.nulls),
      field_5: max && boundBytes(max, element),
      field_6: min && boundBytes(min, element),
      field_7: max?.isExact,
      field_8: min?.isExact,
    },
    field_13: [
      ...(hasDictionary ? [pagesOf('DICTIONARY_PAGE', 'PLAIN', 1)] : []),
      pagesOf('DATA_PAGE', encoding, pages.length),
    ],
  };
}

function schemaEntry(element: SchemaElement): Struct {
  return {
    field_1: element.type && ParquetTypes.indexOf(element.type),
    field_2: element.type_length,
    field_3: element.repetition_type && FieldRepetitionTypes.indexOf(element.repetition_type),
    field_4: element.name,
    field_5: element.num_children,
    field_6: element.converted_type && ConvertedTypes.indexOf(element.converted_type),
    field_7: element.scale,
    field_8: element.precision,
    field_10: logicalType(element.logical_type as Parameters<typeof logicalType>[0]),
  };
}

/** Ends a file. */
export function writeFooter(file: OutputFile, { schema, rowGroups, sortedBy, metadata }: Footer): void {
  const writer = new ByteWriter();
  const write = (struct: Struct): [start: bigint, bytes: number] => {
    const start = file.size;
    file.write(thrift(struct, writer));
    return [BigInt(start), file.size - start];
  };
  const all = rowGroups.flat();
  const columnIndexes = new Map(all.map((chunk) => [chunk, hasNaN(chunk.statistics) ? [] : write(columnIndex(chunk))]));
  const offsetIndexes = new Map(all.map((chunk) => [chunk, write(offsetIndex(chunk))]));
  const sorting = sortedBy.map((position) => ({ field_1: position, field_2: false, field_3: true }));
  const entries = Object.entries(metadata).map(([key, value]) => ({ field_1: key, field_2: value }));
  const [, length] = write({
    field_1: 1,
    field_2: [{ name: 'schema', num_children: schema.length }, ...schema].map(schemaEntry),
    field_3: BigInt(sumOf(rowGroups, (chunks) => chunks[0]?.rows ?? 0)),
    field_4: rowGroups.map((chunks) => ({
      field_1: chunks.map((chunk) => ({
        field_2: 0n,
        field_3: chunkMetadata(chunk),
        field_4: offsetIndexes.get(chunk)?.[0],
        field_5: offsetIndexes.get(chunk)?.[1],
        field_6: columnIndexes.get(chunk)?.[0],
        field_7: columnIndexes.get(chunk)?.[1],
      })),
      field_2: BigInt(sumOf(chunks, (chunk) => chunk.uncompressedBytes)),
      field_3: BigInt(chunks[0]?.rows ?? 0),
      field_4: sorting.length > 0 ? sorting : undefined,
      field_5: BigInt(chunks[0]?.start ?? 0),
      field_6: BigInt(sumOf(chunks, (chunk) => chunk.bytes)),
    })),
    field_5: entries.length > 0 ? entries : undefined,
    field_6: CREATED_BY,
    field_7: schema.map(() => ({ field_1: {} })),
  });
  const tail = Buffer.concat([Buffer.alloc(4), MAGIC]);
  tail.writeUInt32LE(length);
  file.write(tail);
}
