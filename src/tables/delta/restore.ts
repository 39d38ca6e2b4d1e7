import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import { removal } from './actions.js';
import { commitToLog, conflict } from './commit.js';
import { shapeActions } from './definition.js';
import { pathsOf } from './deletion-vectors.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { snapshotAsOf } from './history.js';
import { MAX_COLUMN_ID } from './properties.js';
import type { Snapshot } from './snapshot.js';

/** Properties that describe the log itself, and so do not go back with the rows. */
const LASTING = new RegExp(`^(${MAX_COLUMN_ID}|delta.enableInCommitTimestamps|delta.inCommitTimestamp\\w+)$`);

/** Commits a new version with the files, schema and layout of an old one. The protocol is never lowered. */
export async function restore(folder: DeltaFolder, base: Snapshot, to: TimeTravel): Promise<void> {
  const { location, environment } = folder;
  const target = await snapshotAsOf(folder, to);
  if (!target) throw conflict(location, 'The table was dropped');
  const only = (a: Snapshot, b: Snapshot) => [...a.files].flatMap(([key, add]) => (b.files.has(key) ? [] : add));
  const revived = only(target, base);
  await mapConcurrently([...new Set(revived.flatMap((add) => pathsOf(location, add)))], REQUESTS, async (path) => {
    if (await (await environment.storageFor(path)).stat(path)) return;
    throw new UnshuffleError(
      'DELTA_RESTORE_MISSING_FILES',
      `Version ${target.version} cannot be restored, because its file ${path} has been deleted. Choose a later version.`,
    );
  });
  const configuration = Object.fromEntries([
    ...Object.entries(target.metadata.configuration).filter(([key]) => !LASTING.test(key)),
    ...Object.entries(base.metadata.configuration).filter(([key]) => LASTING.test(key)),
  ]);
  await commitToLog(folder, {
    operation: 'RESTORE',
    base,
    isBlindAppend: false,
    actionsOn: async (current) => {
      if (current?.version !== base.version) throw conflict(location, 'Another writer committed');
      return [
        ...shapeActions(base, { ...target, protocol: base.protocol, metadata: { ...target.metadata, configuration } }),
        ...only(base, target).map((add) => removal(add, true)),
        ...revived.map((add) => ({ add: { ...add, dataChange: true } })),
      ];
    },
  });
}
