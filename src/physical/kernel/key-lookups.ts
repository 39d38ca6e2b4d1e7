import { MAX_RANGE_VALUES } from '../../kernel/program.js';
import { allOf } from '../../plan/expression-tree.js';
import type { Physical } from '../plan.js';
import { pinnedValues } from '../pruning/pinned.js';
import { hasBounds } from './ranges.js';

/** Whether a scan wants only a few values of the column that its files are sorted by, and so only a few pages of each. */
export function isKeyLookup(scan: Physical): boolean {
  if (scan.kind !== 'scan' || !scan.files.every((file) => file.sorted)) return false;
  const key = scan.output.find(({ name }) => name === scan.origin.source.layout.sortBy[0]);
  const values = key && hasBounds(key.type) ? pinnedValues(allOf(scan.filters), key.name) : undefined;
  return values !== undefined && values.length <= MAX_RANGE_VALUES && !values.includes(null);
}
