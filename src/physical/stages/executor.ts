import type { Physical } from '../plan.js';
import type { Facts } from '../planner.js';
import type { Consumer, Stage } from './graph.js';
import { surveyRegion } from './region.js';
import { splitForDuckDB } from './split.js';

export type Placement = Pick<Stage, 'executor' | 'split'>;

/**
 * The one place where a region's executor is chosen, and then its split. The region is still as first planned: its joins merge,
 * it has no sorts, and an `exchange` stands where the rows of an earlier stage would be.
 */
export function placeRegion(root: Physical, consumer: Consumer, facts: Facts): Placement {
  return { executor: { name: 'duckdb' }, split: splitForDuckDB(surveyRegion(root), consumer, facts) };
}
