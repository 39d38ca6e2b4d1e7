import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failEveryStorageCall, interceptStorage } from '../support/failures.js';
import { sharedSession, tempFolder } from '../support/session.js';
import { folderOf } from './support.js';

const { spark } = await sharedSession();
const save = (folder, mode, ids, options = {}) =>
  spark
    .sql(`SELECT id, id % 3 AS p FROM VALUES ${ids.join(', ')} AS t(id)`)
    .write.partitionBy('p')
    .mode(mode)
    .csv(folder, options);
const idsIn = async (path) => (await spark.read.schema('id INT').csv(path).orderBy('id').collect()).map(({ id }) => id);
const pathsIn = (folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' });

/** What a program that only lists the folder reads. */
const visibleIds = (folder) =>
  pathsIn(folder)
    .filter((path) => /^p=.*\.csv$/.test(path))
    .flatMap((path) => readFileSync(join(folder, path), 'utf8').trim().split('\n').map(Number))
    .sort((a, b) => a - b);

const movesIn = ({ method, path }) => method === 'move' && path.includes('/new/');

/** Overwrites 0 and 1 with 10 and 11, and dies once the first new file is in place. */
async function halfOverwritten() {
  const folder = tempFolder();
  await save(folder, 'error', [0, 1]);
  let moves = 0;
  const die = (call, proceed) => {
    if (movesIn(call)) moves += 1;
    return call.writes && moves > 1 ? Promise.reject(new Error('killed')) : proceed();
  };
  await expect(interceptStorage(folder, die, () => save(folder, 'overwrite', [10, 11]))).rejects.toThrow('killed');
  return folder;
}

test.each([
  ['an append', 'append', {}, [0, 1, 10, 11]],
  ['an overwrite', 'overwrite', {}, [10, 11]],
  ['an overwrite by partition', 'overwrite', { partitionOverwriteMode: 'dynamic' }, [0, 10, 11]],
])('a failure or a kill at any step of %s leaves the old rows or the new', async (_, mode, options, after) => {
  const folder = join(tempFolder(), 'out');
  const outcomes = new Set();
  await failEveryStorageCall({
    root: folder,
    async prepare() {
      rmSync(folder, { recursive: true, force: true });
      await save(folder, 'error', [0, 1]);
    },
    attempt: () => save(folder, mode, [10, 11], options),
    async check({ succeeded, kind, failed }) {
      const ids = await idsIn(folder);
      const isOld = String(ids) === '0,1';
      expect(ids, failed).toEqual(isOld ? [0, 1] : after);
      if (succeeded || kind !== 'crash') expect([isOld, visibleIds(folder)], failed).toEqual([!succeeded, ids]);
      else outcomes.add(isOld);
      await save(folder, 'append', [20]);
      expect(visibleIds(folder), failed).toEqual([...ids, 20]);
    },
  });
  expect(outcomes.size).toBe(2);
});

test('a folder that was left half overwritten can be overwritten from itself', async () => {
  const folder = await halfOverwritten();
  await expect(save(folder, 'error', [5])).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
  await spark.read.schema('id INT').csv(folder).write.partitionBy('p').mode('overwrite').csv(folder);
  expect(visibleIds(folder)).toEqual([10, 11]);
  expect(readdirSync(folder).sort()).toEqual(['_SUCCESS', 'p=1', 'p=2']);
});

test.each(['p=1', 'p=2', '*', '*/*.csv'])('its part %s is not read as a mix of versions', async (part) => {
  await expect(idsIn(join(await halfOverwritten(), part))).rejects.toThrow('under way or was cut short');
});

test('its old files are kept if a new one has been deleted', async () => {
  const folder = await halfOverwritten();
  rmSync(
    join(
      folder,
      pathsIn(folder).find((path) => /^_swaps.*\.csv$/.test(path)),
    ),
  );
  await expect(idsIn(folder)).rejects.toThrow('has gone since');
  await expect(save(folder, 'append', [20])).rejects.toThrow('has gone since');
  expect(visibleIds(folder)).toEqual(expect.arrayContaining([0, 1]));
});

test('a record that names a file outside the folder is not acted on', async () => {
  const record = JSON.stringify({ formatVersion: 1, added: [], replaced: ['../part-00000.csv'] });
  const parent = folderOf({ 'part-00000.csv': '1', 'out/_swaps/1.swap': record });
  await expect(save(join(parent, 'out'), 'append', [20])).rejects.toThrow('its record is damaged');
  expect(readdirSync(parent)).toContain('part-00000.csv');
});

test('what a dead writer staged is deleted by the next', async () => {
  const folder = folderOf({ '_swaps/1-elsewhere-1-a/new/p=1/part-00000.csv': '1' });
  await save(folder, 'error', [20]);
  expect(readdirSync(folder).sort()).toEqual(['_SUCCESS', 'p=2']);
});

test.each([
  ['append', [10, 11, 20]],
  ['overwrite', [20]],
])('a rival %s in the middle of a swap comes after it', async (mode, after) => {
  const folder = tempFolder();
  await save(folder, 'error', [0, 1]);
  let moves = 0;
  const race = async (call, proceed) => {
    if (movesIn(call) && ++moves === 2) await save(folder, mode, [20]);
    return proceed();
  };
  await interceptStorage(folder, race, () => save(folder, 'overwrite', [10, 11]));
  expect([await idsIn(folder), visibleIds(folder)]).toEqual([after, after]);
});

test('appends at once all land, and of two overwrites at once one does', async () => {
  const folder = tempFolder();
  await Promise.all([0, 2, 4, 6].map((id) => save(folder, 'append', [id, id + 1])));
  expect(visibleIds(folder)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  await Promise.allSettled([10, 20].map((id) => save(folder, 'overwrite', [id, id + 1])));
  expect(['10,11', '20,21']).toContain(String(visibleIds(folder)));
});
