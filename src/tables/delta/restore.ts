import { isDeepStrictEqual } from 'node:util';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import { type Add, removal } from './actions.js';
import { type Column, formatColumns, physicalName } from './columns.js';
import { commitToLog, conflict } from './commit.js';
import { shapeActions } from './definition.js';
import { pathsOf } from './deletion-vectors.js';
import { type DeltaFolder, REQUESTS } from './folder.js';
import { snapshotAsOf } from './history.js';
import { MAX_COLUMN_ID } from './properties.js';
import type { Snapshot } from './snapshot.js';

/** Properties that describe the log itself, and so do not go back with the rows. */
const LASTING = new RegExp(`^(${MAX_COLUMN_ID}|delta.enableInCommitTimestamps|delta.inCommitTimestamp\\w+)$`);

const HIGH_WATER_MARK = 'delta.identity.highWaterMark';

/** An identity column must never give a value twice, even one whose row is being undone. */
function withLatestMark(column: Column, target: Snapshot, base: Snapshot): Column {
  const name = physicalName(column, target.mapping);
  const latest = base.columns.find((other) => physicalName(other, base.mapping) === name)?.metadata[HIGH_WATER_MARK];
  const { [HIGH_WATER_MARK]: mark, 'delta.identity.step': step } = column.metadata;
  if (latest === undefined || step === undefined) return column;
  const exact = (number: unknown): bigint => BigInt(String(number));
  const isFurther = mark === undefined || (exact(latest) - exact(mark)) * exact(step) > 0n;
  return isFurther ? { ...column, metadata: { ...column.metadata, [HIGH_WATER_MARK]: latest } } : column;
}

async function checkPresent({ location, environment }: DeltaFolder, files: readonly Add[], version: number) {
  await mapConcurrently([...new Set(files.flatMap((add) => pathsOf(location, add)))], REQUESTS, async (path) => {
    if (await (await environment.storageFor(path)).stat(path)) return;
    throw new UnshuffleError(
      'DELTA_RESTORE_MISSING_FILES',
      `Version ${version} cannot be restored, because its file ${path} has been deleted. Choose a later version.`,
    );
  });
}

/** Commits a new version with the files, schema and layout of an old one. The protocol is never lowered. */
export async function restore(folder: DeltaFolder, base: Snapshot, to: TimeTravel): Promise<void> {
  const { location } = folder;
  const target = await snapshotAsOf(folder, to);
  if (!target) throw conflict(location, 'The table was dropped');
  const only = (a: Snapshot, b: Snapshot) => [...a.files].flatMap(([key, add]) => (b.files.has(key) ? [] : add));
  const revived = only(target, base);
  const configuration = Object.fromEntries([
    ...Object.entries(target.metadata.configuration).filter(([key]) => !LASTING.test(key)),
    ...Object.entries(base.metadata.configuration).filter(([key]) => LASTING.test(key)),
  ]);
  const columns = target.columns.map((column) => withLatestMark(column, target, base));
  const schemaString = isDeepStrictEqual(columns, target.columns)
    ? target.metadata.schemaString
    : formatColumns(columns);
  await commitToLog(folder, {
    operation: 'RESTORE',
    // No VACUUM may delete a file between the check and the commit.
    lease: 'exclusive',
    base,
    isBlindAppend: false,
    actionsOn: async (current) => {
      if (current?.version !== base.version) throw conflict(location, 'Another writer committed');
      await checkPresent(folder, revived, target.version);
      return [
        ...shapeActions(base, {
          ...target,
          protocol: base.protocol,
          metadata: { ...target.metadata, schemaString, configuration },
        }),
        ...only(base, target).map((add) => removal(add, true)),
        ...revived.map((add) => ({ add: { ...add, dataChange: true } })),
      ];
    },
  });
}
