import { expect, test, vi } from 'vitest';
import { openSession } from '../support/session.js';
import { counting, mockServer } from './mock-server.js';

vi.mock('node:zlib', async (original) => ({ ...(await original()), crc32: undefined }));

test('large rows are uploaded with their checksums on a Node that has no zlib.crc32', async () => {
  const server = await mockServer({
    AddArtifacts: () => ({ receipts: [{ intact: true }] }),
    ExecutePlan: (_, { send, end }) => {
      send(counting(1));
      end();
    },
  });
  const spark = await openSession({ remote: server.url });

  await spark.createDataFrame([{ text: 'x'.repeat(5_000_000) }]).collect();

  const [, schema] = server.callsTo('AddArtifacts').map(({ request }) => request.batch.artifacts[0].content);
  expect([String(Buffer.from(schema.bytes)), schema.crc]).toEqual(['`text` STRING', 2404058675]);
});
