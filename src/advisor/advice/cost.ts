import { sumOf } from '../../collections/lists.js';
import { operatorCost, PRICES } from '../../physical/cost.js';
import { rowWidth } from '../../physical/estimate.js';
import { originOf } from '../../physical/lineage.js';
import { type FileScan, isShuffled, nodesOf, type Physical } from '../../physical/plan.js';
import type { Expr } from '../../plan/expression.js';
import type { Layout } from '../../plan/layout.js';
import { groupingKeys } from '../keys.js';
import type { Study } from '../study.js';
import type { Subject } from '../subjects.js';
import type { Cost } from '../types.js';
import { rowsOf } from './rows.js';

/** A key that is computed counts as one value, so that it sways no choice. */
function groupsIn(input: Physical, keys: readonly Expr[], study: Study): number {
  const { subjects, columns } = study;
  const counts = keys.map((key) => {
    const origin = originOf(input, key);
    const subject = origin && subjects.of(origin.scan.origin.source);
    return subject ? columns.of(subject, origin.column).distinct : 1;
  });
  return Math.min(
    rowsOf(input, study),
    counts.reduce((product, count) => product * count, 1),
  );
}

/** The planner's share of a file's bytes for the columns read. */
function bytesRead({ files, output, origin }: FileScan): number {
  return (sumOf(files, (file) => file.bytes) * rowWidth(output)) / rowWidth(origin.source.schema);
}

const seconds = (nanoseconds: number, { sandbox }: Study): number =>
  nanoseconds / 1e9 / sandbox.environment.database.threads;

export function costOf(plans: readonly Physical[], study: Study): Cost {
  const nodes = plans.flatMap((plan) => nodesOf(plan));
  const sampledRows = (node: Physical): number =>
    node.kind === 'aggregate' ? groupsIn(node.input, groupingKeys(node), study) : rowsOf(node, study);
  return {
    exchanges: nodes.filter(isShuffled).length,
    bytesRead: Math.round(sumOf(nodes, (node) => (node.kind === 'scan' ? bytesRead(node) : 0))),
    seconds: seconds(
      sumOf(nodes, (node) => operatorCost(node, sampledRows, study.settings)),
      study,
    ),
  };
}

export function rewriteSeconds(
  { table, rows, files }: Subject,
  layout: Layout,
  newFiles: number,
  study: Study,
): number {
  const perByte = layout.clusterBy.length > 0 ? PRICES.clusterByte : PRICES.writeByte;
  const forFiles = files.length * PRICES.openFile + newFiles * PRICES.writeFile;
  return seconds(rows * rowWidth(table.schema) * perByte + forFiles, study);
}
