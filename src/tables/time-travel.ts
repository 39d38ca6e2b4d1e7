import { UnshuffleError } from '../errors/error.js';
import { TIMESTAMP } from '../values/types.js';
import { parsePartitionText } from './layout/names.js';

/** The time of a TIMESTAMP AS OF, in milliseconds since 1970. */
export function millisecondsAt(text: string, timeZone: string): number {
  const micros = parsePartitionText(text.trim(), TIMESTAMP, timeZone);
  if (typeof micros === 'bigint') return Number(micros / 1000n);
  throw new UnshuffleError(
    'INVALID_TIME_TRAVEL_TIMESTAMP_EXPR',
    `'${text}' is not a timestamp. Write it as '2026-03-14 10:30:00'.`,
  );
}

/** For a format whose versions count up from 0. */
export function versionNumber(version: number | string): number {
  if (typeof version === 'number') return version;
  throw new UnshuffleError(
    'INVALID_TIME_TRAVEL_SPEC',
    `'${version}' is no version of this table. Give a whole number: only Iceberg has snapshot ids, branches and tags.`,
  );
}
