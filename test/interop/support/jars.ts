import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ICEBERG_FOR_SPARK = 'org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0';

/** A class path of artifacts, each as `group:name:version`. Maven fetches them into a folder of `.cache` the first time. */
export function classPath(folder, artifacts) {
  const cache = resolve('.cache', folder);
  const paths = artifacts.map((artifact) => {
    const path = join(cache, `${artifact.split(':').slice(1).join('-')}.jar`);
    const copy = ['-q', '-B', 'dependency:copy', `-Dartifact=${artifact}`, `-DoutputDirectory=${cache}`];
    if (!existsSync(path)) execFileSync('mvn', copy, { encoding: 'utf8' });
    return path;
  });
  return paths.join(delimiter);
}
