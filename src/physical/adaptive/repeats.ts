import { sumOf } from '../../collections/lists.js';
import type { Definition } from '../../rules/find-repeats.js';
import { operatorCost, PRICES } from '../cost.js';
import { rowWidth } from '../estimate.js';
import { nodesOf, type Physical } from '../plan.js';
import type { Facts } from '../planner.js';

/** Writing rows out is given up once it has cost this share of what it could save, which bounds the loss when it does not pay. */
const RISKED_SHARE = 1 / 4;

/**
 * The rows at which storing a repeated join is given up. A grouping has done all its work by its first row,
 * so giving up would only add to it.
 */
export function maxRepeatRows(
  { uses, isGrouped }: Definition,
  plan: Physical,
  { settings }: Facts,
): number | undefined {
  if (isGrouped) return undefined;
  const saved =
    (uses - 1) * sumOf(nodesOf(plan), (node) => operatorCost(node, ({ estimate }) => estimate.rows, settings));
  return Math.ceil((saved * RISKED_SHARE) / (rowWidth(plan.output) * PRICES.writeByte));
}
