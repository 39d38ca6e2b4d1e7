import { planKernel } from '../kernel/program.js';
import { type Join, SIDES } from '../plan.js';
import { type Facts, planPhysical } from '../planner.js';
import { usesBuckets } from '../stages/region.js';
import { broadcastSide, MAX_ROWS_INSTEAD_OF_MERGE } from './broadcast.js';

/**
 * Spark broadcasts any side that is small on disk, which can be a million rows. If the buckets line up, the kernel merges those
 * faster than they can be hashed. A side of few rows is still broadcast, since its keys may let the other side skip files.
 */
export function mergesInstead(join: Join, facts: Facts): boolean {
  const { settings } = facts;
  const side = broadcastSide(join);
  if (!side || join.hinted || !settings.value('spark.sql.adaptive.enabled')) return false;
  if (!settings.value('unshuffle.kernel.enabled') || facts.lowMemory) return false;
  if (join[side].estimate.rows <= Math.max(MAX_ROWS_INSTEAD_OF_MERGE, settings.value('unshuffle.kernel.minRows')))
    return false;
  const unbroadcastable = new Set([...facts.unbroadcastable, ...SIDES.map((name) => join.origin[name])]);
  const merged = planPhysical(join.origin, { ...facts, unbroadcastable });
  if (!usesBuckets(merged)) return false;
  const planned = planKernel(merged);
  return 'sorts' in planned && planned.sorts.size === 0;
}
