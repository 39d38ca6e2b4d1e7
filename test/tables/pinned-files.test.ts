import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openSession, tempFolder } from '../support/session.js';

const system = vi.hoisted(() => ({ links: true, devFd: true, copies: 0 }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, existsSync: (path) => (system.devFd || !String(path).startsWith('/dev/fd')) && fs.existsSync(path) };
});
vi.mock('node:fs/promises', async (original) => {
  const fs = await original();
  const otherDisk = Object.assign(new Error('cross-device link'), { code: 'EXDEV' });
  return {
    ...fs,
    link: (from, to) => (system.links || !to.includes('pinned-') ? fs.link(from, to) : Promise.reject(otherDisk)),
    copyFile: (...args) => ++system.copies && fs.copyFile(...args),
  };
});

test.each([
  ['with no /dev/fd, by links', { links: true, devFd: false }, { names: 2, copies: 0 }],
  ['on another disk, by holding them open', { links: false, devFd: true }, { names: 1, copies: 0 }],
  ['on another disk with no /dev/fd, by copies', { links: false, devFd: false }, { names: 1, copies: 4 }],
])('a stream outlasts the deletion of its files %s', async (_, abilities, expected) => {
  const spark = await openSession({ threads: 1 });
  const folder = join(tempFolder(), 't');
  await spark.execute(
    `CREATE TABLE t USING parquet PARTITIONED BY (p) LOCATION '${folder}' AS SELECT id, id % 4 AS p, repeat('x', 1000) AS s FROM range(40000)`,
  );
  Object.assign(system, abilities, { copies: 0 });
  let rows = 0;
  for await (const _ of spark.table('t')) {
    if (rows++ > 0) continue;
    const [file] = readdirSync(`${folder}/p=3`);
    expect({ names: statSync(`${folder}/p=3/${file}`).nlink, copies: system.copies }).toEqual(expected);
    rmSync(folder, { recursive: true });
  }
  expect(rows).toBe(40_000);
});
