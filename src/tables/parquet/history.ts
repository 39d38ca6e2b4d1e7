import { UnshuffleError } from '../../errors/error.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import { eachStored } from '../../storage/many.js';
import type { HistoryEntry } from '../table.js';
import { millisecondsAt, versionNumber } from '../time-travel.js';
import type { ParquetFolder } from './folder.js';
import type { Head } from './log.js';
import type { Version } from './snapshot.js';

/** Newest first, without any entries that are damaged. */
export async function historyOf({ log }: ParquetFolder, newest: number): Promise<HistoryEntry[]> {
  const versions = Array.from({ length: newest + 1 }, (_, index) => newest - index);
  const entries = await eachStored(versions, async (version) => {
    const entry = await log.entryIfSound(version);
    if (!entry) return [];
    const { time, operation, added, found, removed } = entry;
    return {
      version,
      timestamp: time,
      operation,
      filesAdded: added.length + found.length,
      filesRemoved: removed.length,
    };
  });
  return entries.flat();
}

export async function versionAsOf(
  tableFolder: ParquetFolder,
  head: Head | undefined,
  asOf: TimeTravel,
): Promise<Version> {
  if (!head) throw notFound(`${tableFolder.name} has no log, so it has no earlier versions.`);
  const newest = head.state.version;
  const number =
    'version' in asOf ? versionNumber(asOf.version) : await versionAtTime(tableFolder, newest, asOf.timestamp);
  if (!Number.isInteger(number) || number < 0 || number > newest) {
    throw notFound(`${tableFolder.name} has no version ${number}. Its versions are 0 to ${newest}.`);
  }
  const { definition, naming, form } = number === newest ? head.state : await tableFolder.log.entry(number);
  return { head, number, definition, naming, form };
}

async function versionAtTime({ log, name, environment }: ParquetFolder, newest: number, text: string): Promise<number> {
  const time = millisecondsAt(text, environment.settings.value('spark.sql.session.timeZone'));
  // The last version made at or before the time lies in [low, high].
  let [low, high] = [-1, newest];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((await log.entry(middle)).time <= time) low = middle;
    else high = middle - 1;
  }
  if (low < 0) throw notFound(`${name} did not exist at ${text}. DESCRIBE HISTORY lists its versions.`);
  return low;
}

function notFound(message: string): UnshuffleError {
  return new UnshuffleError('VERSION_NOT_FOUND', message);
}
