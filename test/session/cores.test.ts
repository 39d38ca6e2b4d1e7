import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { usableCores } from '../../src/engines/embedded/cores.js';
import { tempFolder } from '../support/session.js';

const V1 = '4:memory:/m\n2:cpu,cpuacct:/docker/abc\n0::/\n';

test.each([
  ['no cgroups', undefined, {}, 16],
  ['no quota', '0::/\n', { 'cpu.max': 'max 100000\n' }, 16],
  ['a quota of two and a half cores', '0::/\n', { 'cpu.max': '250000 100000\n' }, 3],
  ['a tenth of a core', '0::/\n', { 'cpu.max': '10000 100000\n' }, 1],
  ['a quota above the machine', '0::/\n', { 'cpu.max': '6400000 100000\n' }, 16],
  ['a tighter parent', '0::/pod/app\n', { 'pod/cpu.max': '200000 100000', 'pod/app/cpu.max': '400000 100000' }, 2],
  ['version 1', V1, { 'cpu/cpu.cfs_quota_us': '200000\n', 'cpu/cpu.cfs_period_us': '50000\n' }, 4],
  ['version 1 with no quota', V1, { 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 16],
])('the cores of a 16-core machine with %s', (_, groups, files, cores) => {
  const root = tempFolder();
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  if (groups) write('proc/self/cgroup', groups);
  for (const [path, text] of Object.entries(files)) write(`sys/fs/cgroup/${path}`, text);
  expect(usableCores(16, root)).toBe(cores);
});
