import type { Options } from '../plan/syntax/query.js';
import { invalidOptions, optionValue } from '../settings/options.js';
import type { Settings } from '../settings/settings.js';
import { nameMatcher } from '../storage/glob.js';
import { nameOf } from '../storage/paths.js';
import { daysOf } from '../values/calendar.js';
import { instantAt } from '../values/time-zones.js';

const TIME = /^(\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(Z|[+-]\d\d:\d\d)?)?$/;

/** The options `pathGlobFilter`, `modifiedAfter` and `modifiedBefore`. */
export interface FileFilter {
  matchesName(path: string): boolean;
  keeps(file: { readonly path: string; readonly modified: number }): boolean;
}

function timeOption(options: Options, name: 'modifiedAfter' | 'modifiedBefore', timeZone: string): number | undefined {
  const text = optionValue(options, name);
  if (text === undefined) return undefined;
  const [, year, month, day, hours = 0, minutes = 0, seconds = 0, zone = timeZone] = TIME.exec(text) ?? [];
  const days = daysOf(Number(year), Number(month), Number(day));
  if (days === undefined)
    throw invalidOptions(`The option ${name} cannot be '${text}'. It takes a time such as 2026-03-14T02:00:00.`);
  const wallClock = ((days * 24 + Number(hours)) * 60 + Number(minutes)) * 60_000 + Math.round(Number(seconds) * 1000);
  return Number(instantAt(BigInt(wallClock) * 1000n, zone) / 1000n);
}

/** Undefined if the options ask for every file. */
export function fileFilterOf(options: Options, settings: Settings): FileFilter | undefined {
  const timeZone = optionValue(options, 'timeZone') ?? settings.value('spark.sql.session.timeZone');
  const glob = optionValue(options, 'pathGlobFilter');
  const [after, before] = [
    timeOption(options, 'modifiedAfter', timeZone),
    timeOption(options, 'modifiedBefore', timeZone),
  ];
  if ((glob ?? after ?? before) === undefined) return undefined;
  const isMatch = glob === undefined ? () => true : nameMatcher(glob);
  const matchesName = (path: string): boolean => isMatch(nameOf(path));
  return {
    matchesName,
    keeps: ({ path, modified }) =>
      matchesName(path) && Math.floor(modified) > (after ?? -Infinity) && Math.floor(modified) < (before ?? Infinity),
  };
}
