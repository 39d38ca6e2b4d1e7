import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/session.js';

const OPEN = `
  const { Session } = await import(${JSON.stringify(new URL('../../dist/index.js', import.meta.url))});
  const open = (options) => Session.open({ warehouse: process.env.TMPDIR + '/warehouse', ...options });
  const ENDLESS = 'SELECT max(id % 7) FROM range(1000000000000000)';
  /** Resolves once the query has been running for a while. */
  const begin = (spark, sql = ENDLESS) => new Promise((resolve) => spark.execute(sql, [], { onProgress: () => setTimeout(resolve, 100) }));`;

/** Runs a program with a temporary folder of its own. */
function start(program, folder = tempFolder(), env = {}) {
  const file = join(tempFolder(), 'program.mjs');
  writeFileSync(file, OPEN + program);
  const child = spawn(process.execPath, ['--expose-gc', file], { env: { ...process.env, TMPDIR: folder, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  return child;
}

async function run(program, folder = tempFolder(), env = {}) {
  const child = start(program, folder, env);
  const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, output: output.trim(), errors, scratch: scratchIn(folder) };
}

const scratchIn = (folder) => readdirSync(folder).filter((name) => name.startsWith('unshuffle-'));

describe('during a query', () => {
  test.each([
    ['process.exit()', 'process.exit(3)', 3],
    ['an uncaught exception', "setTimeout(() => { throw new Error('mine'); })", 1],
    [
      'process.exit() with more queries waiting for a thread',
      'for (let i = 0; i < 6; i++) spark.execute(ENDLESS); setTimeout(() => process.exit(3), 100)',
      3,
    ],
  ])('%s ends the process', async (_, ending, code) => {
    expect(await run(`const spark = await open(); await begin(spark); ${ending}`)).toMatchObject({ code, scratch: [] });
  });

  test('process.exit() ends a process whose query is waiting for a JavaScript function', async () => {
    const sql = 'SELECT max(hash(string(id))) FROM range(1000000000000000)';
    const { scratch } = await run(`await begin(await open(), '${sql}'); process.exit(3)`);
    expect(scratch).toEqual([]);
  });
});

describe('with more slow queries than Node has I/O threads', () => {
  const SIX = `const spark = await open({ threads: 2 });
    await Promise.all(Array.from({ length: 6 }, () => begin(spark)));`;
  const ANSWER = `
    await (await import('node:fs/promises')).stat('.');
    console.log(await spark.sql('SELECT 2 AS two').collect(), await (await open()).range(3).count());
    process.exit(0);`;

  // The slow queries never end, so whatever answers has passed them.
  test('the file system, a quick query and another session all answer', async () => {
    expect(await run(SIX + ANSWER)).toEqual({ code: 0, output: '[ { two: 2 } ] 3', errors: '', scratch: [] });
  });

  test('they answer when the slow queries are streams that have gone quiet', async () => {
    const streams = `const spark = await open({ threads: 2 });
      const quiet = () => spark.sql('SELECT id FROM range(1000000000000000) WHERE id % 100000000000000 < 2000000')[Symbol.asyncIterator]();
      const streams = Array.from({ length: 4 }, quiet);
      await Promise.all(streams.map((rows) => rows.next()));
      for (const rows of streams) (async () => { for await (const _ of rows); })();
      await new Promise((resolve) => setTimeout(resolve, 500));`;
    expect(await run(streams + ANSWER)).toMatchObject({ code: 0, output: '[ { two: 2 } ] 3' });
  });

  test('each can be cancelled, and closing ends the rest', async () => {
    const program = `${SIX.replace('begin(spark)', 'new Promise((onProgress) => spark.execute(ENDLESS, [], { onProgress }).catch(({ code }) => codes.add(code)))')}
      codes.add(await spark.execute(ENDLESS, [], AbortSignal.timeout(50)).catch(({ name }) => name));
      await spark.close();
      console.log([...codes].join());`;
    expect(await run(`const codes = new Set(); ${program}`)).toEqual({
      code: 0,
      output: 'TimeoutError,SESSION_CLOSED',
      errors: '',
      scratch: [],
    });
  });
});

describe('in a worker thread', () => {
  const inWorker = (inside, outside) => `
    const { Worker, isMainThread, parentPort } = await import('node:worker_threads');
    if (isMainThread) { const worker = new Worker(new URL(import.meta.url)); ${outside} } else { ${inside} }`;

  test('terminate() during queries ends only the worker', async () => {
    const program = inWorker(
      `const spark = await open();
       await Promise.all([begin(spark), begin(spark, 'SELECT max(hash(string(id))) FROM range(1000000000000000)')]);
       parentPort.postMessage('running');
       for (;;) await spark.range(10).collect();`,
      `worker.on('message', async () => {
         await worker.terminate();
         console.log(await (await open()).range(3).count());
       });`,
    );
    // Its output closes only when DuckDB's process, which shares it, has ended too.
    expect(await run(program)).toEqual({ code: 0, output: '3', errors: '', scratch: [] });
  });

  test('values, errors, writes, streams and cancellation are as in the main thread', async () => {
    const work = `
      const spark = await open();
      const schema = 'id INT, d DECIMAL(20,2), day DATE, at TIMESTAMP, b BINARY, s STRUCT<m: MAP<STRING, ARRAY<BIGINT>>>';
      const row = [1, '-1.50', '2026-03-14', new Date(5), Uint8Array.of(7), { m: new Map([['\\ufeff', [1n, null]]]) }];
      await spark.createDataFrame([row, [2, null, null, null, null, null]], schema).write.bucketBy(2, 'id').saveAsTable('t');
      const seen = [await spark.table('t').orderBy('id').collect(), await spark.range(0).collect()];
      seen.push(await spark.execute('SELECT 1 / id FROM range(1)').catch(({ code, message }) => [code, message]));
      seen.push(await spark.execute(ENDLESS, [], AbortSignal.timeout(50)).catch(({ name }) => name));
      for await (const { id } of spark.range(1e15)) if (id === 5000n) break;
      const stopped = spark.execute(ENDLESS).catch(({ code }) => code);
      await spark.close();
      await (await open()).range(1).count();
      console.log((await import('node:util')).inspect([...seen, await stopped], { depth: null }));`;
    const [direct, threaded] = await Promise.all([run(work), run(inWorker(work, ''))]);
    expect(direct.output).toMatch(/-1\.50.*DIVIDE_BY_ZERO.*TimeoutError.*SESSION_CLOSED/s);
    expect(threaded).toEqual(direct);
  });
});

test("opening a session sweeps a killed process's scratch files, and no others", async () => {
  const folder = tempFolder();
  const holder = `await (await open()).range(9).cache().count(); console.log('ready'); setInterval(() => {}, 1000);`;
  const alive = start(holder, folder);
  await once(alive.stdout, 'data');
  const [inUse] = scratchIn(folder);
  const killed = start(holder, folder);
  await once(killed.stdout, 'data');
  killed.kill('SIGKILL');
  await once(killed, 'exit');
  const left = scratchIn(folder).find((name) => name !== inUse);
  mkdirSync(join(folder, 'unshuffle-backup'));
  symlinkSync(join(folder, left), join(folder, 'unshuffle-linked'));
  const { scratch } = await run('await open()', folder);
  expect(scratch).toEqual([inUse, 'unshuffle-backup', 'unshuffle-linked'].sort());
});

test('an iterator that is dropped ends its query, and one that is kept does not', async () => {
  const { output } = await run(`
    const { readdirSync } = await import('node:fs');
    const spark = await open();
    const files = () => readdirSync(process.env.TMPDIR, { recursive: true }).filter((name) => name.endsWith('.parquet'));
    const rows = () => spark.createDataFrame(Array.from({ length: 5000 }, (_, id) => ({ id })))[Symbol.asyncIterator]();
    const kept = rows();
    await kept.next();
    await (async () => { for (let i = 0; i < 3; i++) await rows().next(); })();
    while (files().length !== 1) { gc(); await new Promise((resolve) => setTimeout(resolve, 10)); }
    let count = 1;
    for await (const _ of kept) count += 1;
    console.log(count);`);
  expect(output).toBe('5000');
});

test('a signal that outlives its queries keeps nothing of them, and still cancels one after a collection', async () => {
  const { output } = await run(`
    const { getEventListeners } = await import('node:events');
    const spark = await open();
    const stop = new AbortController();
    const collect = async () => { await new Promise((resolve) => setTimeout(resolve, 10)); gc(); };
    for (let i = 0; i < 20; i++) await spark.execute('SELECT 1', [], stop.signal);
    const listeners = getEventListeners(stop.signal, 'abort').length;
    while (getEventListeners(stop.signal, 'abort').length > 0) await collect();
    const endless = [stop.signal, AbortSignal.timeout(300)].map((signal) => spark.execute(ENDLESS, [], signal).catch(({ name }) => name));
    for (let i = 0; i < 5; i++) await collect();
    stop.abort();
    console.log(listeners, ...(await Promise.all(endless)));`);
  expect(output).toBe('1 AbortError TimeoutError');
});

test('many threads and many sessions print no warning', async () => {
  const program = `
    const spark = await open({ threads: 16, memory: '2GB' });
    for (let i = 0; i < 12; i++) await open();
    await spark.range(1000).write.bucketBy(32, 'id').saveAsTable('a');
    await spark.table('a').write.bucketBy(32, 'id').saveAsTable('b');`;
  expect(await run(program)).toMatchObject({ code: 0, errors: '' });
});
