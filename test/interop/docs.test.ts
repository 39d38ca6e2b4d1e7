import { expect, onTestFinished, test } from 'vitest';
import { examplesOf, PAGES, runExamples } from '../support/docs.js';
import { sparkEnvironment } from './support/python.js';
import { startS3 } from './support/s3.js';
import { startCluster } from './support/servers.js';

const CLUSTER_IN_DOCS = 'sc://localhost:15002';
const LOCAL_SPARK = [
  '--master local[2]',
  '--conf spark.driver.host=127.0.0.1 --conf spark.driver.bindAddress=127.0.0.1 --conf spark.ui.enabled=false',
  '--driver-java-options -XX:TieredStopAtLevel=1',
  'pyspark-shell',
].join(' ');

async function started(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

test.each(PAGES.filter((page) => examplesOf(page).some(({ needs }) => needs)))(
  'the examples in %s run with the programs that they need',
  async (page) => {
    const written = examplesOf(page);
    const needed = new Set(written.flatMap(({ needs }) => needs ?? []));
    expect(['python', 'cluster', 's3']).toEqual(expect.arrayContaining([...needed]));
    const cluster = needed.has('cluster') ? await started(startCluster()) : undefined;
    if (needed.has('s3')) await started(startS3('lake'));

    // An example may reach only the servers that were started for it.
    const text = written.map(({ code }) => code).join('\n');
    expect(cluster ? text.replaceAll(CLUSTER_IN_DOCS, '') : text).not.toContain('sc://');
    if (!needed.has('s3')) expect(text).not.toMatch(/s3a?:\/\//);
    const examples = written.map((example) => ({
      ...example,
      code: example.code.replaceAll(CLUSTER_IN_DOCS, cluster?.url),
    }));
    await runExamples(examples, { ...sparkEnvironment(), PYSPARK_SUBMIT_ARGS: LOCAL_SPARK });
  },
);
