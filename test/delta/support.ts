import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { valuesOf } from '../support/rows.js';
import { openSession, tempFolder } from '../support/session.js';

export const entryPath = (folder, version) => join(folder, '_delta_log', `${String(version).padStart(20, '0')}.json`);

const versions = (folder) => readdirSync(join(folder, '_delta_log')).filter((name) => /^\d+\.json$/.test(name));

function actionsOf(folder, version) {
  return readFileSync(entryPath(folder, version), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The actions of one kind in a commit. */
export function find(folder, version, kind) {
  return actionsOf(folder, version).flatMap((action) => action[kind] ?? []);
}

/** Commits as another program would. */
export function commit(folder, ...actions) {
  const version = Number.parseInt(versions(folder).sort().at(-1), 10) + 1;
  writeFileSync(entryPath(folder, version), actions.map((action) => JSON.stringify(action)).join('\n'));
}

/** Commits the first version's metadata again, after `change` has edited its fields or configuration. */
export function alter(folder, change, ...actions) {
  const [metaData] = find(folder, 0, 'metaData');
  const schema = JSON.parse(metaData.schemaString);
  change({ fields: schema.fields, configuration: metaData.configuration });
  commit(folder, { metaData: { ...metaData, schemaString: JSON.stringify(schema) } }, ...actions);
}

export function protocol(readerFeatures, writerFeatures = []) {
  const features = { readerFeatures, writerFeatures: [...readerFeatures, ...writerFeatures] };
  return { protocol: { minReaderVersion: 3, minWriterVersion: 7, ...features } };
}

/** A session with a Delta table `t`, made by the rest of a CREATE TABLE. `rows` gives a query's rows as lists. */
export async function deltaTable(definition, options = {}) {
  const warehouse = tempFolder();
  const spark = await openSession({ warehouse, ...options });
  await spark.execute(`CREATE TABLE t USING delta ${definition}`);
  const rows = (sql) => valuesOf(spark.sql(sql));
  return { spark, rows, warehouse, folder: join(warehouse, 't') };
}
