import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Trial } from './scenario.js';

const PYTHON = '.venv/bin/python';

/** A peer that cannot run here, which the report skips by name. */
export class NotInstalled extends Error {}

/**
 * Runs a peer written in Python. The script defines `open_trial(settings)`, which gives an object with `run()` and `rows()`,
 * and maybe `reset()`, `facts()`, `close()` and a `pid`.
 */
export async function pythonPeer(module: string, script: string, settings: unknown): Promise<Trial> {
  const found = spawnSync(PYTHON, [
    '-c',
    `import importlib.util as u; exit(not u.find_spec(${JSON.stringify(module)}))`,
  ]);
  if (found.status !== 0) throw new NotInstalled(`${module} is not installed`);
  const env = {
    ...process.env,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: '127.0.0.1',
    PYSPARK_PYTHON: PYTHON,
    TZ: 'UTC',
  };
  const child = spawn(PYTHON, ['bench/peers/host.py', script, JSON.stringify(settings)], { env });
  const exited = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-2000);
  });
  const call = async <T>(method: string): Promise<T> => {
    child.stdin.write(`${method}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${module} stopped: ${log}`);
      if (value.startsWith('answer ')) return JSON.parse(value.slice('answer '.length));
    }
  };
  return {
    pid: (await call<number | null>('pid')) ?? child.pid,
    reset: () => call('reset'),
    run: () => call('run'),
    rows: () => call('rows'),
    facts: () => call('facts'),
    async close() {
      await call('close');
      child.stdin.end();
      await exited;
    },
  };
}
