import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PYTHON, sparkEnvironment } from './python.js';

/** Starts a server that picks a free port and says which, in words that `announcement` matches. */
async function startServer(command, args, options, announcement) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  const port = await new Promise((resolve, reject) => {
    let log = '';
    for (const output of [child.stdout, child.stderr]) {
      output.on('data', (text) => {
        log = log.slice(-4000) + text;
        const found = announcement.exec(log);
        if (found) resolve(Number(found[1]));
      });
    }
    exited.then(() => reject(new Error(`The server stopped:\n${log}`)), reject);
  });
  const stop = async () => {
    child.kill();
    await exited;
  };
  return { port, stop };
}

/** Starts Spark Connect on loopback, with two executor processes and a warehouse of its own. */
export async function startCluster(given = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'unshuffle-cluster-')));
  const env = sparkEnvironment();
  // Executors write into SPARK_HOME, so they get one of their own.
  const home = join(folder, 'home');
  mkdirSync(home);
  for (const name of readdirSync(env.SPARK_HOME)) {
    if (name !== 'work') symlinkSync(join(env.SPARK_HOME, name), join(home, name));
  }
  const quickStart = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
  const conf = {
    'spark.master': 'local-cluster[2,1,1024]',
    'spark.connect.grpc.binding.address': '127.0.0.1',
    'spark.connect.grpc.binding.port': 0,
    'spark.driver.host': '127.0.0.1',
    'spark.driver.bindAddress': '127.0.0.1',
    'spark.driver.extraJavaOptions': quickStart,
    'spark.executor.extraJavaOptions': quickStart,
    'spark.ui.enabled': false,
    'spark.locality.wait': 0,
    'spark.sql.warehouse.dir': join(folder, 'warehouse'),
    ...given,
  };
  const { port, stop } = await startServer(
    join(home, 'bin/spark-submit'),
    [
      ...Object.entries(conf).flatMap(([key, value]) => ['--conf', `${key}=${value}`]),
      ...['--class', 'org.apache.spark.sql.connect.service.SparkConnectServer', 'spark-internal'],
    ],
    { cwd: folder, env: { ...env, SPARK_HOME: home } },
    /Spark Connect server started at: \S+:(\d+)\s/,
  );
  return {
    port,
    url: `sc://127.0.0.1:${port}`,
    warehouse: conf['spark.sql.warehouse.dir'],
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Starts moto, which stands in for S3, on loopback. */
export function startMoto() {
  const args = ['-m', 'moto.server', '--host', '127.0.0.1', '--port', '0'];
  const env = { ...process.env, AWS_EC2_METADATA_DISABLED: 'true', PYTHONUNBUFFERED: '1' };
  return startServer(PYTHON, args, { env }, /Running on http:\/\/127\.0\.0\.1:(\d+)\D/);
}
