import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const CACHE = resolve('.cache/delta');
const VERSION = '4.4.1';
const ARTIFACTS = ['delta-spark_4.1_2.13', 'delta-storage'];

function jar(artifact) {
  const path = join(CACHE, `${artifact}-${VERSION}.jar`);
  const copy = [
    '-q',
    '-B',
    'dependency:copy',
    `-Dartifact=io.delta:${artifact}:${VERSION}`,
    `-DoutputDirectory=${CACHE}`,
  ];
  if (!existsSync(path)) execFileSync('mvn', copy, { encoding: 'utf8' });
  return path;
}

/** The settings that give Spark Delta Lake. Maven fetches its jars the first time. */
export function deltaConf() {
  return {
    'spark.driver.extraClassPath': ARTIFACTS.map(jar).join(delimiter),
    'spark.sql.extensions': 'io.delta.sql.DeltaSparkSessionExtension',
    'spark.sql.catalog.spark_catalog': 'org.apache.spark.sql.delta.catalog.DeltaCatalog',
    'spark.databricks.delta.snapshotPartitions': '1',
    // Compiling code costs more than it saves on tables this small.
    'spark.sql.codegen.wholeStage': 'false',
    'spark.sql.adaptive.enabled': 'false',
  };
}
