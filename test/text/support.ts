import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { typeName } from '../../src/values/types.js';
import { tempFolder } from '../support/session.js';

/** A folder of files, by relative path, that lasts for the running test. */
export function folderOf(files) {
  const folder = tempFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const fileOf = (content, name = 'data.csv') => join(folderOf({ [name]: content }), name);

/** Each row's values as Spark casts them to text, joined by `|`, with NULL as `-`. */
export async function textRows(frame) {
  const names = (await frame.columns()).map((name) => `coalesce(string(\`${name}\`), '-')`);
  return (await frame.selectExpr(`concat_ws('|', ${names.join(', ')}) AS line`).collect()).map(({ line }) => line);
}

export const typesOf = async (frame) =>
  (await frame.schema()).map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
