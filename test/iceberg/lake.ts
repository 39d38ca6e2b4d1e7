// Has Spark and PyIceberg write the tables that the interop tests and the recording read.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { classPath, ICEBERG_FOR_SPARK } from '../interop/support/jars.js';
import { startOracle } from '../interop/support/oracle.js';
import { PYTHON } from '../interop/support/python.js';

const ARTIFACTS = [
  ICEBERG_FOR_SPARK,
  'org.apache.iceberg:iceberg-aws-bundle:1.12.0',
  'org.xerial:sqlite-jdbc:3.46.1.3',
];

export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export const statementsIn = (name) =>
  readFileSync(beside(name), 'utf8')
    .replace(/^--.*/gm, '')
    .split(/;$/m)
    .map((statement) => statement.trim())
    .filter(Boolean);

/** The same query, with each table named by its folder. `root` holds a warehouse for each catalog. */
export const byFolder = (sql, root) => sql.replace(/\b(\w+)\.db\.(\w+)/g, `iceberg.\`${root}/$1/db/$2\``);

/** Starts Spark with the catalogs `hadoop` and `lake` under a folder and, given a local S3's endpoint, `cloud` in its bucket `lake`. */
export function startLake(root, endpoint?) {
  const s3 = { 's3.endpoint': endpoint, 's3.access-key-id': 'dummy', 's3.secret-access-key': 'dummy' };
  const shared = {
    lake: { warehouse: `file://${root}/lake` },
    ...(endpoint && { cloud: { warehouse: 's3://lake/cloud', ...s3, 'client.region': 'us-east-1' } }),
  };
  const database = join(root, 'catalog.sqlite');
  const jdbc = { type: 'jdbc', uri: `jdbc:sqlite:${database}`, 'jdbc.schema-version': 'V1' };
  const onS3 = { 'io-impl': 'org.apache.iceberg.aws.s3.S3FileIO', 's3.path-style-access': 'true' };
  const catalogs = {
    hadoop: { type: 'hadoop', warehouse: join(root, 'hadoop') },
    lake: { ...shared.lake, ...jdbc },
    ...(endpoint && { cloud: { ...shared.cloud, ...jdbc, ...onS3 } }),
  };
  const settings = Object.entries(catalogs).flatMap(([name, properties]) => [
    [`spark.sql.catalog.${name}`, 'org.apache.iceberg.spark.SparkCatalog'],
    [`spark.sql.catalog.${name}.cache-enabled`, 'false'],
    ...Object.entries(properties).map(([key, value]) => [`spark.sql.catalog.${name}.${key}`, value]),
  ]);
  const oracle = startOracle({
    ...Object.fromEntries(settings),
    'spark.driver.extraClassPath': classPath('iceberg', ARTIFACTS),
    'spark.sql.extensions': 'org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions',
    'spark.sql.warehouse.dir': join(root, 'lake/db/imported/hive'),
    'spark.sql.codegen.wholeStage': 'false',
    'spark.sql.adaptive.enabled': 'false',
    'spark.sql.shuffle.partitions': '1',
  });

  /** Runs those of Spark's statements that pass a test, and all of PyIceberg's. */
  async function write(catalog, isWanted = (_statement) => true) {
    for (const statement of statementsIn('tables.sql').filter(isWanted))
      await oracle.rows(statement.replaceAll('lake.', `${catalog}.`));
    const properties = JSON.stringify({ uri: `sqlite:///${database}`, ...shared[catalog] });
    await promisify(execFile)(PYTHON, [beside('tables.py'), catalog, properties]);
  }
  return { ...oracle, write };
}
