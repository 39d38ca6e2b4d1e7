// Installs a requirements file into `.venv`. Spark is left out when SPARK_HOME names one.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function stop(message) {
  console.error(message);
  process.exit(1);
}

const java = spawnSync(process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin/java') : 'java', ['-version']);
if (!(Number(/version "(\d+)/.exec(java.stderr)?.[1]) >= 17)) {
  stop('Spark needs Java 17 or later. Install it, and put it on PATH or in JAVA_HOME.');
}
if (!existsSync('.venv/bin/pip') && spawnSync('python3', ['-m', 'venv', '.venv']).status !== 0) {
  stop('This needs Python 3.10 or later, with its venv module, as `python3` on PATH.');
}
const wanted = readFileSync(process.argv[2], 'utf8')
  .split('\n')
  .filter((line) => line && !(process.env.SPARK_HOME && line.startsWith('pyspark')));
execFileSync('.venv/bin/pip', ['install', '--quiet', '--disable-pip-version-check', ...wanted], { stdio: 'inherit' });
