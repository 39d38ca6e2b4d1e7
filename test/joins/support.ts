import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataFiles } from '../support/files.js';
import { operatorsOf } from '../support/plans.js';

export const NO_BROADCAST = { 'spark.sql.autoBroadcastJoinThreshold': '-1' };

/** Makes small tables run as large ones do: in many tasks, and in many windows of keys. */
export const TINY_TASKS = {
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': '256b',
  'spark.sql.shuffle.partitions': '3',
};

export const namesIn = (explanation) => operatorsOf(explanation).map(({ name }) => name);
export const codesIn = ({ notes }) => notes.map(({ code }) => code);

export function scanOf(explanation, table) {
  return operatorsOf(explanation).find(({ name, detail }) => name === 'FileScan' && detail.includes(` ${table}[`));
}

/** Fills a table's files with garbage, keeping size and time, except those that `keep` accepts. Gives how many it spoiled. */
export function spoilFiles(folder, keep) {
  const spoiled = dataFiles(folder).filter((path) => !keep(path));
  for (const path of spoiled.map((name) => join(folder, name))) {
    const { size, atimeMs, mtimeMs } = statSync(path);
    writeFileSync(path, Buffer.alloc(size, 'garbage'));
    utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
  }
  return spoiled.length;
}
