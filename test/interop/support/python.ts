import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PYTHON = fileURLToPath(new URL('../../../.venv/bin/python', import.meta.url));

/** Runs Python source, with these as `sys.argv[1:]`, and gives what it printed. */
export function python(source, ...args) {
  return execFileSync(PYTHON, ['-c', source, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 }).trim();
}

/** The environment in which Spark, from SPARK_HOME or from `.venv`, stays on loopback and in UTC. */
export function sparkEnvironment() {
  const home =
    process.env.SPARK_HOME ??
    python('import importlib.util as u; print(u.find_spec("pyspark").submodule_search_locations[0])');
  const libraries = join(home, 'python/lib');
  const zips = readdirSync(libraries).filter((name) => name.endsWith('.zip'));
  return {
    ...process.env,
    SPARK_HOME: home,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: '127.0.0.1',
    SPARK_SCALA_VERSION: '2.13',
    PYSPARK_PYTHON: PYTHON,
    PYTHONPATH: process.env.SPARK_HOME ? zips.map((name) => join(libraries, name)).join(delimiter) : '',
    LC_ALL: 'C.UTF-8',
    TZ: 'UTC',
  };
}
