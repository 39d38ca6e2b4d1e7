import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { PYTHON, sparkEnvironment } from './python.js';

/** Starts real Spark, on loopback, with a warehouse of its own. */
export function startOracle(conf = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'unshuffle-oracle-'));
  const settings = {
    'spark.master': 'local[2]',
    'spark.ui.enabled': 'false',
    'spark.ui.showConsoleProgress': 'false',
    'spark.driver.host': '127.0.0.1',
    'spark.driver.bindAddress': '127.0.0.1',
    'spark.driver.extraJavaOptions': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    'spark.sql.session.timeZone': 'UTC',
    'spark.sql.shuffle.partitions': '2',
    'spark.sql.warehouse.dir': join(folder, 'warehouse'),
    ...conf,
  };
  const script = fileURLToPath(new URL('oracle.py', import.meta.url));
  const child = spawn(PYTHON, [script, JSON.stringify(settings)], { cwd: folder, env: sparkEnvironment() });
  const exited = once(child, 'exit');
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-4000);
  });

  /** Gives `{ columns, types, rows }` or `{ error, message }`. Await each before the next. */
  async function attempt(sql) {
    child.stdin.write(`${JSON.stringify(sql)}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`Spark stopped:\n${log}`);
      if (value.startsWith('answer ')) return JSON.parse(value.slice('answer '.length));
    }
  }

  return {
    attempt,
    async rows(sql) {
      const { rows, error, message } = await attempt(sql);
      if (error) throw new Error(`Spark failed on ${sql}\n${message}`);
      return rows;
    },
    async close() {
      child.stdin.end();
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
