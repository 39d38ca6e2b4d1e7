import { sumOf } from '../../collections/lists.js';
import { checkFormatProperty } from '../../settings/properties.js';
import type { Metadata } from './actions.js';
import { DELTA } from './table-format.js';

export const MAPPING_MODE = 'delta.columnMapping.mode';
export const MAX_COLUMN_ID = 'delta.columnMapping.maxColumnId';
/** Delta has no notion of a sort order, so ours is a property. */
export const SORT_BY = 'unshuffle.sortBy';

const CHECKPOINT_INTERVAL = 'delta.checkpointInterval';

const UNIT_SECONDS: Readonly<Record<string, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86_400,
  week: 604_800,
};
export function checkSettable(key: string, value: string): void {
  checkFormatProperty(key, value, DELTA.name);
}

function durationMillis({ configuration }: Metadata, key: string, otherwise: string): number {
  const text = configuration[key] ?? otherwise;
  checkSettable(key, text);
  const terms = [...text.toLowerCase().matchAll(/(\d+)\s+(second|minute|hour|day|week)/g)];
  return sumOf(terms, ([, amount, unit = '']) => Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000);
}

/** How long files that left the table stay on disk, for running readers and time travel. */
export function retentionMillis(metadata: Metadata): number {
  return durationMillis(metadata, 'delta.deletedFileRetentionDuration', '1 week');
}

export function logRetentionMillis(metadata: Metadata): number {
  return durationMillis(metadata, 'delta.logRetentionDuration', '30 days');
}

export function checkpointInterval({ configuration }: Metadata): number {
  return Number(configuration[CHECKPOINT_INTERVAL]) || 10;
}
