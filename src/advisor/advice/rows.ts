import { childrenOf, type FileScan, type Physical } from '../../physical/plan.js';
import { columnTest, exactly, mayGive } from '../../physical/pruning/bounds.js';
import { FILTERED } from '../../physical/selectivity.js';
import { allOf } from '../../plan/expression-tree.js';
import { groupsBy } from '../../tables/partition-groups.js';
import type { Study } from '../study.js';

/** The rows of a table that pass a scan's filters, judged on samples of its columns. */
function filteredRows({ origin, filters, estimate }: FileScan, { subjects, columns }: Study): number | undefined {
  const subject = subjects.of(origin.source);
  if (!subject) return undefined;
  const byColumn = groupsBy(filters, (filter) => columnTest(filter)?.column.name ?? '');
  const shares = byColumn.map((tests) => {
    const { sample, distinct } = columns.of(subject, columnTest(tests[0])?.column.name ?? '');
    if (sample.length === 0) return tests.every((test) => columnTest(test)?.operator === 'isnotnull') ? 1 : FILTERED;
    const passes = mayGive(allOf(tests));
    return Math.max(1 / distinct, sample.filter((value) => passes(() => exactly(value))).length / sample.length);
  });
  return Math.min(
    estimate.rows,
    shares.reduce((rows, share) => rows * share, subject.rows),
  );
}

/**
 * How many rows an operator gives. The planner's own guess falls when a layout skips files, though the filter would
 * have dropped those rows anyway, and that would credit the layout with a smaller join than it earns.
 */
export function rowsOf(node: Physical, study: Study): number {
  const scan = node.kind === 'filter' ? node.input : node;
  if (scan.kind === 'scan') return filteredRows(scan, study) ?? node.estimate.rows;
  const children = childrenOf(node);
  const guessed = Math.max(0, ...children.map((child) => child.estimate.rows));
  if (guessed === 0) return node.estimate.rows;
  return (node.estimate.rows * Math.max(...children.map((child) => rowsOf(child, study)))) / guessed;
}
