import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Session } from 'unshuffle';
import { afterAll, onTestFinished } from 'vitest';

const makeFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'unshuffle-test-')));
const remove = (folder) => rmSync(folder, { recursive: true, force: true });

/** A folder that lasts for the running test. */
export function tempFolder() {
  const folder = makeFolder();
  onTestFinished(() => remove(folder));
  return folder;
}

/** A session, by default on an empty warehouse, that lasts for the running test. */
export async function openSession(options = {}) {
  const spark = await Session.open({ warehouse: options.warehouse ?? join(tempFolder(), 'warehouse'), ...options });
  onTestFinished(() => spark.close());
  return spark;
}

/** A session and a folder that last for the test file. Await it at the file's top level. */
export async function sharedSession(options = {}) {
  const folder = makeFolder();
  const warehouse = join(folder, 'warehouse');
  const spark = await Session.open({ warehouse, ...options });
  afterAll(async () => {
    await spark.close();
    remove(folder);
  });
  return { spark, folder, warehouse };
}
