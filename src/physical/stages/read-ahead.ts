import { sumOf } from '../../collections/lists.js';
import { isLocal } from '../../storage/index.js';
import type { Facts } from '../planner.js';
import { filesOf, isLeaf, type ReadyStage } from './graph.js';
import { operatorsOf } from './inline.js';
import { enoughRows } from './ready.js';

/** A task on S3 waits for two or three round trips, which can be many times as long as it runs. */
const REMOTE_TASKS_AHEAD = 24;

/** How many tasks make their files ready while others run. Those from S3 may take half of the cache. */
export function tasksAhead(stage: ReadyStage, { concurrency, settings }: Facts): number {
  const remote = operatorsOf(stage).filter((node) => node.kind === 'scan' && !isLocal(node.origin.source.location));
  if (remote.length === 0 || Number.isFinite(enoughRows(stage))) return concurrency;
  const largest = stage.tasks
    .map((task) =>
      sumOf(
        remote.filter(isLeaf).flatMap((scan) => filesOf(scan, task)),
        (file) => file.bytes,
      ),
    )
    .reduce((most, bytes) => Math.max(most, bytes), 1);
  const fitting = Math.floor(settings.value('unshuffle.s3.cacheSize') / 2 / largest) - concurrency;
  return Math.max(concurrency, Math.min(REMOTE_TASKS_AHEAD, fitting));
}
