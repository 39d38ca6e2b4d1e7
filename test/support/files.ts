import { readdirSync } from 'node:fs';

/** The Parquet files that a program listing the folder would read. */
export function dataFiles(folder) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.parquet') && !/(^|\/)[_.][^=/]*\//.test(path))
    .sort();
}

export const bucketOf = (path) => Number(/_(\d{5})\.c\d{3}\./.exec(path)[1]);
