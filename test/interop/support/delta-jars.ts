import { classPath } from './jars.js';

const ARTIFACTS = ['io.delta:delta-spark_4.1_2.13:4.4.1', 'io.delta:delta-storage:4.4.1'];

/** The settings that give Spark Delta Lake. Maven fetches its jars the first time. */
export function deltaConf() {
  return {
    'spark.driver.extraClassPath': classPath('delta', ARTIFACTS),
    'spark.sql.extensions': 'io.delta.sql.DeltaSparkSessionExtension',
    'spark.sql.catalog.spark_catalog': 'org.apache.spark.sql.delta.catalog.DeltaCatalog',
    'spark.databricks.delta.snapshotPartitions': '1',
    // Compiling code costs more than it saves on tables this small.
    'spark.sql.codegen.wholeStage': 'false',
    'spark.sql.adaptive.enabled': 'false',
  };
}
