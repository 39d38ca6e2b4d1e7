import type { DuckDBValue } from '@duckdb/node-api';
import type { Database, RunOptions } from '../../duckdb/database.js';
import { toScalar } from '../../duckdb/scalars.js';
import { duckType, scalarSql } from '../../duckdb/sql-text.js';
import type { Column } from '../write/job.js';
import { type Cut, type Division, divide } from './cells.js';
import { startOf } from './curves.js';
import type { Curve } from './piece.js';

export interface CurveGoal {
  readonly curve: Curve;
  readonly columns: readonly Column[];
  readonly rows: number;
  readonly files: number;
  /** At most `files`. A part that is several files is cut by counts of rows, maybe within a cell, so cells must then be small. */
  readonly parts: number;
}

export const ROWS_PER_GROUP = 122_880;
const CELLS = { fewest: 16, most: 16_384, perCountedFile: 16 };
const SAMPLE = { fewest: 32_768, most: 524_288, perFile: 1024, perCountedFile: 4096, longestText: 256 };

const clamp = (value: number, { fewest, most }: { fewest: number; most: number }): number =>
  Math.max(fewest, Math.min(most, value));

/** For each sampled row, its value in each column, and then its rank in each. NULL ranks lowest. */
function sampleSql(input: string, { columns, rows, files, parts }: CurveGoal): string {
  const share = clamp(files * (parts < files ? SAMPLE.perCountedFile : SAMPLE.perFile), SAMPLE) / rows;
  const values = columns.map(({ sql, type }) =>
    type.kind === 'string' ? `left(${sql}, ${SAMPLE.longestText}) AS ${sql}` : sql,
  );
  const sample = share < 1 ? ` USING SAMPLE ${(share * 100).toFixed(9)}% (bernoulli, 1)` : '';
  const ranks = columns.map(({ sql }) => `(dense_rank() OVER (ORDER BY ${sql} NULLS FIRST))::INTEGER`);
  return `SELECT *, ${ranks.join(', ')} FROM (SELECT ${values.join(', ')} FROM (${input})${sample})`;
}

/**
 * Finds each row's box with one projection a depth, in which each axis has a list of cuts by box. A nested CASE would cost
 * time in proportion to the boxes rather than the depth. Lists count from 1, and so does `box`.
 */
function boxSql(
  input: string,
  { cuts }: Division,
  columns: readonly Column[],
  valueAt: (cut: Cut) => DuckDBValue,
): string {
  return cuts.reduce((sql, cutsByBox, depth) => {
    const tests = columns.flatMap(({ sql: column, type }, axis) => {
      const own = Array.from({ length: 2 ** depth }, (_, box) => cutsByBox.get(box)).map((cut) =>
        cut?.axis === axis ? scalarSql(toScalar(valueAt(cut)), type) : 'NULL',
      );
      return own.some((value) => value !== 'NULL') ? `${column} >= ([${own.join(',')}]::${duckType(type)}[])[box]` : [];
    });
    return `SELECT * REPLACE (box + box - 1 + coalesce(${tests.join(', ')}, false)::BIGINT AS box) FROM (${sql})`;
  }, `SELECT *, 1::BIGINT AS box FROM (${input})`);
}

/**
 * Fits a curve to a sample of the rows, and gives SQL that adds two INT columns to the `width` that they have:
 * the place of a row's cell on the curve, and the part that the cell falls in.
 */
export async function locateOnCurve(
  input: string,
  width: number,
  goal: CurveGoal,
  database: Database,
  run: RunOptions,
): Promise<string> {
  const { curve, columns, files } = goal;
  const chunks = await database.chunks(sampleSql(input, goal), run);
  const ranks = columns.map((_, axis) =>
    Int32Array.from(chunks.flatMap((chunk) => chunk.column(columns.length + axis) as number[])),
  );
  const values = columns.map((_, axis) => chunks.flatMap((chunk) => chunk.column(axis)));
  const valueAt = ({ axis, row }: Cut): DuckDBValue => values[axis]?.[row] ?? null;
  // Cells smaller than a row group would let a reader skip nothing more.
  const cells = clamp(
    Math.max(files * (goal.parts < files ? CELLS.perCountedFile : 1), goal.rows / ROWS_PER_GROUP),
    CELLS,
  );
  const division = divide(ranks, startOf(curve, columns.length), { files, cells });

  const sampled = Math.max(1, ranks[0]?.length ?? 0);
  const depth = division.cuts.length;
  const [positions, parts] = [new Int32Array(2 ** depth), new Int32Array(2 ** depth)];
  for (const [position, cell] of division.cells.entries()) {
    // Below its own depth a cell is always its own low half.
    const box = cell.box * 2 ** (depth - cell.depth);
    const file = Math.floor(((cell.start + cell.size / 2) * files) / sampled);
    positions[box] = position;
    parts[box] = Math.floor((file * goal.parts) / files);
  }
  const lookUp = (list: Int32Array): string => `('[${list.join(',')}]'::INTEGER[])[box]`;
  return `SELECT * EXCLUDE (box), ${lookUp(positions)} AS f${width}, ${lookUp(parts)} AS f${width + 1} FROM (${boxSql(input, division, columns, valueAt)})`;
}
