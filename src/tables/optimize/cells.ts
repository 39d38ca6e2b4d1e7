import type { Course } from './curves.js';

/** A sample of rows: for each axis, each row's rank among the sample's values. Equal values have equal ranks. */
export type Ranks = readonly Int32Array[];

/** Halves a box. Rows with at least the value that the sampled `row` has on this axis go to the high side. */
export interface Cut {
  readonly axis: number;
  readonly row: number;
}

/** A box that is not halved further, and the rows of the sample that come before and within it on the curve. */
export interface Cell {
  readonly depth: number;
  readonly box: number;
  readonly start: number;
  readonly size: number;
}

/** Box `n` at one depth has the low half `2n` and the high half `2n + 1` at the next. */
export interface Division {
  /** By depth, then by box. */
  readonly cuts: readonly ReadonlyMap<number, Cut>[];
  /** In the curve's order. */
  readonly cells: readonly Cell[];
}

/** The lowest rank on the high side of the cut that leaves closest to `wanted` rows below it. None if all are equal. */
function cutRank(sorted: Int32Array, wanted: number): number | undefined {
  const rank = sorted[Math.min(wanted, sorted.length - 1)] ?? 0;
  const [below, through] = [sorted.indexOf(rank), sorted.lastIndexOf(rank) + 1];
  if (below > 0 && (through === sorted.length || wanted - below <= through - wanted)) return rank;
  return sorted[through];
}

/**
 * Divides space along a curve, halving each box at the median of the rows in it rather than of its range. That is what keeps
 * skewed, correlated and textual columns as well clustered as uniform numbers. Where a file will end near the median, the cut
 * is made there, so that each file is one box.
 */
export function divide(ranks: Ranks, start: Course, goal: { files: number; cells: number }): Division {
  const sampled = ranks[0]?.length ?? 0;
  const perFile = sampled / goal.files;
  const deepest = Math.ceil(Math.log2(goal.cells)) + 2;
  const cuts: Map<number, Cut>[] = [];
  const cells: Cell[] = [];

  const visit = (rows: Int32Array, cell: Cell, from: Course): void => {
    const middle = cell.size / 2;
    const fileEnd = Math.round((cell.start + middle) / perFile) * perFile - cell.start;
    const first = Math.round(Math.abs(fileEnd - middle) < cell.size * 0.3 ? fileEnd : middle);
    const isDone = cell.size <= Math.max(1, (1.4 * sampled) / goal.cells) || cell.depth === deepest;
    // An axis on which all the rows agree is passed over. Two rounds of the curve have tried them all.
    for (let course = from, tries = isDone ? 0 : 2 * ranks.length; tries > 0; tries -= 1, course = course.within(0)) {
      const { axis, descends } = course;
      const rankOf = (row: number): number => ranks[axis]?.[row] ?? 0;
      const rank = cutRank(rows.map(rankOf).sort(), descends ? cell.size - first : first);
      if (rank === undefined) continue;
      const row = rows.find((candidate) => rankOf(candidate) === rank) ?? 0;
      cuts[cell.depth] = (cuts[cell.depth] ?? new Map()).set(cell.box, { axis, row });
      let { start } = cell;
      for (const half of [0, 1] as const) {
        const isHigh = descends === (half === 0);
        const within = rows.filter((candidate) => rankOf(candidate) >= rank === isHigh);
        const box = cell.box * 2 + Number(isHigh);
        visit(within, { depth: cell.depth + 1, box, start, size: within.length }, course.within(half));
        start += within.length;
      }
      return;
    }
    cells.push(cell);
  };
  visit(
    Int32Array.from({ length: sampled }, (_, row) => row),
    { depth: 0, box: 0, start: 0, size: sampled },
    start,
  );
  return { cuts, cells };
}
