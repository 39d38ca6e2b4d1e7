import { sumOf } from '../../collections/lists.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { Metadata } from './actions.js';

export const MAPPING_MODE = 'delta.columnMapping.mode';
export const MAX_COLUMN_ID = 'delta.columnMapping.maxColumnId';
/** Delta has no notion of a sort order, so ours is a property. */
export const SORT_BY = 'unshuffle.sortBy';

const RETENTION = 'delta.deletedFileRetentionDuration';
const CHECKPOINT_INTERVAL = 'delta.checkpointInterval';

const UNIT_SECONDS: Readonly<Record<string, number>> = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86_400,
  week: 604_800,
};
const DURATION = /^\s*(interval)?(\s*\d+\s+(second|minute|hour|day|week)s?)+\s*$/i;
const FLAG = /^(true|false)$/i;

/** Delta's own properties that can be set here, with their valid values. */
const SETTABLE: Readonly<Record<string, RegExp>> = {
  'delta.appendOnly': FLAG,
  'delta.autoOptimize.autoCompact': FLAG,
  'delta.autoOptimize.optimizeWrite': FLAG,
  'delta.enableChangeDataFeed': FLAG,
  'delta.enableDeletionVectors': FLAG,
  'delta.dataSkippingNumIndexedCols': /^(-1|\d+)$/,
  'delta.logRetentionDuration': DURATION,
  [CHECKPOINT_INTERVAL]: /^[1-9]\d*$/,
  [MAPPING_MODE]: /^(none|name|id)$/,
  [MAX_COLUMN_ID]: /^\d+$/,
  [RETENTION]: DURATION,
};

export function checkSettable(key: string, value: string): void {
  if (!/^delta\./i.test(key)) return;
  const valid = SETTABLE[key];
  if (!valid)
    throw unsupported(`Setting the Delta property ${key}`, `These can be set: ${Object.keys(SETTABLE).join(', ')}.`);
  if (!valid.test(value)) throw invalid(key, value);
}

function invalid(key: string, value: string): UnshuffleError {
  return new UnshuffleError('INVALID_PROPERTY_VALUE', `${key} cannot be '${value}'. See the Delta page of the docs.`);
}

/** How long files that left the table stay on disk, for running readers and time travel. */
export function retentionMillis({ configuration }: Metadata): number {
  const text = configuration[RETENTION] ?? '1 week';
  if (!DURATION.test(text)) throw invalid(RETENTION, text);
  const terms = [...text.toLowerCase().matchAll(/(\d+)\s+(second|minute|hour|day|week)/g)];
  return sumOf(terms, ([, amount, unit = '']) => Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000);
}

export function checkpointInterval({ configuration }: Metadata): number {
  return Number(configuration[CHECKPOINT_INTERVAL]) || 10;
}
