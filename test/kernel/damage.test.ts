// Damaged pages and footers, given straight to the decoders so that thousands can be tried.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, it } from 'vitest';
import { Declined } from '../../src/kernel/faults.js';
import { WASM } from '../../src/kernel/generated/loops.js';
import { StringSet } from '../../src/kernel/keys/string-set.js';
import { FileReader } from '../../src/kernel/parquet/file-reader.js';
import { compileLoops, Memory } from '../../src/kernel/vectors/memory.js';
import { pack, unpack } from '../../src/kernel/vectors/scalars.js';
import { parseSchema } from '../../src/sql/index.js';
import { spoilFiles } from '../joins/support.js';
import { openSession, tempFolder } from '../support/session.js';
import { chooser, KERNEL, ROUNDS, SEED } from './support.js';

const ROWS = 300;
const COLUMNS = parseSchema(
  'k BIGINT, n INT, x DOUBLE, flag BOOLEAN, city STRING, text STRING, wide DECIMAL(30, 2)',
).map((field, id) => ({ kind: 'attribute', id, ...field }));
const SOURCES = COLUMNS.map(({ name }) => ({ kind: 'stored', name }));

async function soundFiles(folder) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const integers = 'range * 1000003 AS k, nullif(range % 7, 3)::INT AS n';
  const all = `${integers}, range / 3 AS x, nullif(range % 3, 2) = 1 AS flag, 'é' || range % 5 AS city,
    md5(range::VARCHAR) AS text, (range % 9)::DECIMAL(30, 2) AS wide`;
  const copies = [
    ...['snappy', 'uncompressed', 'lz4_raw', 'zstd', 'gzip'].map((codec) => [all, `COMPRESSION ${codec}`]),
    [integers, 'COMPRESSION uncompressed, PARQUET_VERSION v2'],
  ];
  const files = [];
  for (const [select, options] of copies) {
    await connection.run(`COPY (SELECT ${select} FROM range(${ROWS})) TO '${folder}/sound.parquet' (${options})`);
    files.push(readFileSync(`${folder}/sound.parquet`));
  }
  instance.closeSync();
  const rows = Array.from({ length: ROWS }, (_, i) => i);
  const columnData = [
    { name: 'k', type: 'INT64', data: rows.map((i) => (i % 9 ? BigInt(i) : null)) },
    { name: 'flag', type: 'BOOLEAN', data: rows.map((i) => i % 40 < 30) },
    { name: 'city', type: 'STRING', data: rows.map((i) => (i % 4 ? `city ${i % 5}` : null)) },
  ];
  // Version 2 pages, several to a chunk.
  for (const codec of ['SNAPPY', 'UNCOMPRESSED'])
    files.push(Buffer.from(parquetWriteBuffer({ columnData, codec, rowGroupSize: 200, pageSize: 256 })));
  return files;
}

/** A memory whose every new block is full of one byte, so that a result shows if anything but its own page went into it. */
function poisoned(byte) {
  const memory = new Memory(compileLoops(WASM), 2 ** 24);
  const allocate = memory.task.allocate.bind(memory.task);
  memory.task.allocate = (bytes) => {
    const address = allocate(bytes);
    memory.bytes.fill(byte, address, address + bytes + 64);
    return address;
  };
  return memory;
}

async function decode(path, memory) {
  memory.endStage();
  let reader: FileReader | undefined;
  try {
    reader = new FileReader({ path, localPath: path, partition: [], sorted: false }, COLUMNS, SOURCES);
    await reader.loadCodecs();
    const heap = memory.task;
    const values = [];
    for (const batch of reader.batches({ heap, dictionary: new StringSet(memory.stage), batchRows: 128 }))
      values.push(
        COLUMNS.map((column) => unpack(pack(heap, batch.column(column), batch.count), column.type, batch.count)),
      );
    return { values: values.join() };
  } catch (error) {
    return error instanceof Declined ? { declined: true } : { code: error.code, message: error.message };
  } finally {
    reader?.close();
  }
}

function damaged(sound, { below, one }) {
  const bytes = Buffer.from(sound);
  const footer = bytes.readUInt32LE(bytes.length - 8) + 8;
  for (let changes = 1 + below(3); changes > 0; changes--) {
    const at = below(4) === 0 ? bytes.length - 1 - below(footer) : below(bytes.length - footer);
    one([
      () => bytes.writeUInt8(bytes[at] ^ (1 << below(8)), at),
      () => bytes.writeUInt8(one([0, 1, 127, 128, 255, below(256)]), at),
      () => bytes.fill(one([0, 255]), at, Math.min(bytes.length, at + below(12))),
      () => bytes.copyWithin(at, below(bytes.length), bytes.length - below(bytes.length)),
    ])();
  }
  return below(50) === 0 ? bytes.subarray(below(bytes.length)) : bytes;
}

it('names a damaged file, and never reads beyond a page', { timeout: 120_000 * ROUNDS }, async () => {
  const folder = tempFolder();
  const path = join(folder, 'tried.parquet');
  const [files, memories, choose] = [await soundFiles(folder), [poisoned(0), poisoned(0xa5)], chooser(SEED)];
  for (const file of files) {
    writeFileSync(path, file);
    expect(await decode(path, memories[1])).toHaveProperty('values');
  }
  let refused = 0;
  const tries = 1000 * ROUNDS;
  for (let i = 0; i < tries; i++) {
    // Overwriting a file makes some file systems flush it.
    rmSync(path);
    writeFileSync(path, damaged(choose.one(files), choose));
    const [outcome, again] = [await decode(path, memories[0]), await decode(path, memories[1])];
    if (!isDeepStrictEqual(again, outcome)) expect(again, `input ${i}`).toEqual(outcome);
    if (!outcome.message) continue;
    refused++;
    expect(outcome.code, outcome.message).toBe('FAILED_READ_FILE');
    expect(outcome.message).toContain(path);
    expect(outcome.message).not.toMatch(/memory access|unreachable/);
  }
  expect(refused).toBeGreaterThan(tries / 4);
});

it('fails a query with the name of its damaged file, and goes on working', async () => {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse, conf: KERNEL });
  for (const name of ['good', 'bad']) await spark.range(1000).write.bucketBy(2, 'id').sortBy('id').saveAsTable(name);
  spoilFiles(join(warehouse, 'bad'), (path) => path.includes('_00000'));
  await expect(spark.execute('SELECT count(*) FROM good JOIN bad USING (id)')).rejects.toMatchObject({
    code: 'FAILED_READ_FILE',
    message: expect.stringMatching(/bad\/part-.*_00001.* is damaged \(/),
  });
  expect(await spark.execute('SELECT count(*) AS n FROM good a JOIN good b USING (id)')).toEqual([{ n: 1000n }]);
});
