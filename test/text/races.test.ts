import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changes, outcome, pauseAtEveryStorageCall } from '../support/races.js';
import { sharedSession } from '../support/session.js';

const { spark, folder: root } = await sharedSession({ threads: 1 });
const folder = join(root, 'out');

const save = (format, mode, ...ids) =>
  spark
    .sql(`SELECT id, id % 2 AS p FROM VALUES ${ids} AS t(id)`)
    .write.format(format)
    .partitionBy('p')
    .mode(mode)
    .save(folder);
const read = (format, path = folder) => spark.read.schema('id INT').format(format).load(path);
const idsIn = async (format) => (await read(format).orderBy('id').collect()).map(({ id }) => id);
const clear = () => rmSync(folder, { recursive: true, force: true });
async function fill() {
  clear();
  await save('csv', 'error', 0, 1);
}

test.each([
  ['csv', 'error', ['PATH_ALREADY_EXISTS', 'done']],
  ['csv', 'ignore', ['done', 'done']],
  ['json', 'overwrite', ['done', 'done']],
])('of two writes that create a %s folder in mode %s, one is left', async (format, mode, outcomes) => {
  const left = new Set();
  await pauseAtEveryStorageCall({
    root,
    prepare: clear,
    only: changes,
    paused: () => save(format, mode, 0),
    rival: () => save(format, mode, 11),
    async check({ paused, rival, where }) {
      expect([paused, rival].map(outcome).sort(), where).toEqual(outcomes);
      const ids = await idsIn(format);
      if (mode === 'error') expect(ids, where).toEqual(outcome(paused) === 'done' ? [0] : [11]);
      left.add(String(ids));
    },
  });
  expect([...left].sort()).toEqual(['0', '11']);
});

test.each(['parquet', 'delta'])('a CSV folder and a %s table are not both made in one place', async (format) => {
  for (const formats of [
    ['csv', format],
    [format, 'csv'],
  ]) {
    await pauseAtEveryStorageCall({
      root,
      prepare: clear,
      only: changes,
      paused: () => save(formats[0], 'error', 0),
      rival: () => save(formats[1], 'error', 1),
      async check({ paused, rival, where }) {
        const landed = [paused, rival].flatMap((ended, index) => (ended.status === 'fulfilled' ? index : []));
        expect(landed, where).toHaveLength(1);
        expect(await idsIn(formats[landed[0]]), where).toEqual(landed);
      },
    });
  }
});

test('an overwrite from the folder itself, by another name, keeps a rival append', async () => {
  const link = join(root, 'link');
  symlinkSync(folder, link);
  const seen = new Set();
  await pauseAtEveryStorageCall({
    root,
    prepare: fill,
    only: changes,
    paused: () => read('csv', link).write.partitionBy('p').mode('overwrite').csv(folder),
    rival: () => save('csv', 'append', 5),
    async check({ paused, where }) {
      seen.add(outcome(paused));
      expect(await idsIn('csv'), where).toEqual([0, 1, 5]);
    },
  });
  expect([...seen].sort()).toEqual(['CONCURRENT_MODIFICATION', 'done']);
});

test('a query during an overwrite gives the old rows or the new, or fails', async () => {
  const seen = new Set();
  await pauseAtEveryStorageCall({
    root,
    prepare: fill,
    paused: () => idsIn('csv'),
    rival: () => save('csv', 'overwrite', 10, 11),
    check: ({ paused }) => seen.add(paused.status === 'fulfilled' ? String(paused.value) : outcome(paused)),
  });
  expect(seen).toContain('10,11');
  expect(['0,1', '10,11', 'FILE_NOT_FOUND', 'FAILED_READ_FILE']).toEqual(expect.arrayContaining([...seen]));
});
