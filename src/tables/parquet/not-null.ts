import { UnshuffleError } from '../../errors/error.js';
import type { Field } from '../../values/types.js';
import { readParquet, scanColumns } from '../files/index.js';
import type { Change, StagedFile, TableEnvironment } from '../table.js';

/** Checks a commit's new rows against the NOT NULL columns. The writer has counted the NULLs of all but nested ones. */
export async function checkNotNull({ added, definition }: Change, environment: TableEnvironment): Promise<void> {
  const { schema, layout } = definition;

  const holdsNull = async (files: readonly StagedFile[], name: string): Promise<boolean> => {
    if (!files[0]) return false;
    const read = await readParquet(
      await environment.storageFor(files[0].localPath),
      files.map((file) => ({ ...file, path: file.localPath, stamp: '' })),
      scanColumns([name], schema, layout.partitionBy),
    );
    const query = `SELECT 1 FROM (${read.sql}) WHERE f0 IS NULL LIMIT 1`;
    return (await environment.database.query(query).finally(read.release)).length > 0;
  };

  const isBroken = async ({ name }: Field): Promise<boolean> => {
    const depth = layout.partitionBy.indexOf(name);
    if (depth >= 0) return added.some(({ partition }) => partition[depth] === null);
    const nullsIn = (file: StagedFile) => (file.rows === 0 ? 0 : file.bounds.get(name)?.nulls);
    const uncounted = added.filter((file) => nullsIn(file) === undefined);
    return added.some(nullsIn) || holdsNull(uncounted, name);
  };

  for (const field of schema) {
    if (!field.notNull || !(await isBroken(field))) continue;
    throw new UnshuffleError(
      'NOT_NULL_ASSERT_VIOLATION',
      `The column \`${field.name}\` is NOT NULL, so nothing was written. Fix or drop those rows.`,
    );
  }
}
