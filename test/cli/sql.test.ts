import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempFolder } from '../support/session.js';
import { BIN, start, unshuffle } from './command.js';

const AWKWARD = String.raw`SELECT 9007199254740993 AS n, NULL AS a, '' AS b, 'x,"y"\n\u001b\u009b' AS c, 1.50 AS d, array(0.1F) AS n`;
const JSON_ROW = String.raw`{"n":9007199254740993,"a":null,"b":"","c":"x,\"y\"\n\u001b\u009b","d":"1.50","n":[0.1]}`;
const ENDLESS = 'SELECT count(*) FROM range(10000000000000) WHERE hash(id) = 1';

test.each([
  ['csv', 'n,a,b,c,d,n\n9007199254740993,,"","x,""y""\n\x1b\x9b",1.50,[0.1]\n'],
  ['jsonl', `${JSON_ROW}\n`],
  ['json', `[\n  ${JSON_ROW}\n]\n`],
  ['table', expect.stringContaining(String.raw`|9007199254740993|NULL|   |x,"y"\n\x1b\x9b|1.50|[0.1]|`)],
])('--format %s is exact', async (format, stdout) => {
  expect(await unshuffle(tempFolder(), ['sql', `-- a comment\n${AWKWARD}`, '--format', format])).toEqual({
    code: 0,
    stdout,
    stderr: '',
  });
});

test('piped input is a script, which stops at its first failure', async () => {
  const input = "SET a.b=1;\nSELECT :city AS city;\nSELECT 1 AS none WHERE false;\nSELECT nope;\nSELECT 'never';";
  const { code, stdout, stderr } = await unshuffle(tempFolder(), ['sql', '--format', 'csv', '--param', 'city=Tura'], {
    input,
  });
  expect([code, stdout]).toEqual([1, 'city\nTura\nnone\n']);
  expect(stderr).toMatch(/statement 4 of 5.\nerror: \[UNRESOLVED_COLUMN\].*line 4, column 8/);
});

test.each([
  [['--help'], 0],
  [[], 2],
  [['sql', 'SELECT 1', '--format', 'xml'], 2],
  [['sql', 'SELECT 1', '--memory', 'lots'], 2],
  [['write', 'a', 'b', '--bucket-by', 'id'], 2],
  [['sql', '--file', 'missing.sql'], 1],
])('%j exits with %i', async (args, expected) => {
  const { code, stdout, stderr } = await unshuffle(tempFolder(), args);
  expect([code, stdout === '', stderr === '']).toEqual([expected, expected > 0, expected === 0]);
});

test('a reader that leaves ends the command quietly', async () => {
  const child = start(tempFolder(), ['sql', 'SELECT * FROM range(100000000000)', '--format', 'csv']);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
});

test('Ctrl-C stops a query and leaves no scratch files', async () => {
  const folder = tempFolder();
  const child = start(folder, ['sql', `SELECT 1; ${ENDLESS}`], { TMPDIR: folder });
  child.stdout.once('data', () => child.kill('SIGINT'));
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [130, null]]);
  expect(readdirSync(folder)).toEqual([]);
});

const canMakeTerminal = /util-linux/.test(String(spawnSync('script', ['--version']).stdout));

test.runIf(canMakeTerminal)(
  'on a terminal it is a shell that completes names, and outlives errors and Ctrl-C',
  async () => {
    const folder = tempFolder();
    const env = {
      ...process.env,
      SPARK_REMOTE: '',
      SHELL: '/bin/sh',
      NODE: process.execPath,
      BIN,
      UNSHUFFLE_HISTORY: 'history',
    };
    const child = spawn('script', ['-qec', 'exec "$NODE" "$BIN" sql', '/dev/null'], { cwd: folder, env });
    onTestFinished(() => void child.kill());
    let screen = '';
    child.stdout.on('data', (chunk) => {
      screen += chunk;
    });
    const type = (keys, reply) => {
      child.stdin.write(keys);
      return vi.waitFor(() => expect(screen).toContain(reply), { timeout: 60_000 });
    };
    await type('', 'unshuffle> ');
    await type('SELECT nope;\r', 'UNRESOLVED_COLUMN');
    await type(`SELECT 6 *\r7; ${ENDLESS};\r`, '1 row in');
    await type('\x03', 'Cancelled.');
    await type('CREATE TEMP VIEW answers AS SELECT 6 * 9 AS nearly;\r', 'Done in');
    await type('SELECT * FROM ANS\t', 'FROM answers');
    await type(' WHERE nea\t', 'WHERE nearly');
    await type(' > 0;\r', '|54');
    child.stdin.write('exit\r');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(screen).toContain('|42');
    expect(readFileSync(join(folder, 'history'), 'utf8')).toMatch(/^SELECT nope;\n/);
  },
);
