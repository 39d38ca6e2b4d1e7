import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, vi } from 'vitest';
import { loopbackEnvironment, serveAsS3 } from '../support/folder-as-s3.js';
import { openSession, sharedSession } from '../support/session.js';
import { dataFilesIn } from '../tables/support.js';

/** A local session, and a server that shows its warehouse as `s3://lake`. Await it at a file's top level. */
export async function servedWarehouse() {
  const { spark: local, warehouse } = await sharedSession();
  const s3 = await serveAsS3(warehouse);
  for (const [name, value] of Object.entries(loopbackEnvironment(s3.port))) vi.stubEnv(name, value);
  afterAll(s3.close);
  beforeEach(() => {
    s3.log.length = 0;
    s3.intercept = undefined;
  });

  /** Runs a query of `$t` in a new session, and gives what it fetched of the table's data files. */
  async function fetching(table, sql, { format = 'parquet', conf = {} } = {}) {
    const spark = await openSession({ conf });
    const [remote, onDisk] = ['s3://lake', warehouse].map((root) =>
      sql.replaceAll('$t', `${format}.\`${root}/${table}\``),
    );
    s3.log.length = 0;
    const rows = await spark.execute(remote);
    const requests = s3.log.filter(({ key }) => key.endsWith('.parquet'));
    const sizes = dataFilesIn(join(warehouse, table)).map((path) => statSync(join(warehouse, table, path)).size);
    const share = requests.reduce((sum, { bytes }) => sum + bytes, 0) / sizes.reduce((sum, size) => sum + size);
    return { spark, remote, rows, requests, share, expected: await local.execute(onDisk) };
  }
  return { local, warehouse, s3, fetching };
}
