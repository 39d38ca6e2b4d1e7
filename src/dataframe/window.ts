import type { FrameBound } from '../plan/expression.js';
import type { ExprSyntax, WindowSyntax } from '../plan/syntax/expression.js';
import { invalidArgument, type Many } from './arguments.js';
import { type ColumnOrName, columnExprs, sortKeys, valueExpr } from './column.js';

function bound(offset: number, unbounded: number): FrameBound<ExprSyntax> {
  if (offset === unbounded) return { kind: 'unbounded' };
  if (!Number.isFinite(offset)) throw invalidArgument(`A window's frame cannot start or end at ${offset} there.`);
  if (offset === 0) return { kind: 'current' };
  return { kind: offset < 0 ? 'preceding' : 'following', offset: valueExpr(Math.abs(offset)) };
}

/** The rows that a window function sees. Start from `Window`. */
export class WindowSpec {
  readonly unboundedPreceding = Number.NEGATIVE_INFINITY;
  readonly unboundedFollowing = Number.POSITIVE_INFINITY;
  readonly currentRow = 0;
  readonly syntax: WindowSyntax;

  constructor(syntax: WindowSyntax) {
    this.syntax = syntax;
  }

  /**
   * Keeps each row's window among the rows with its keys.
   * @example Window.partitionBy('city')
   */
  partitionBy(...columns: Many<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.syntax, partitionBy: columnExprs(columns) });
  }

  /**
   * Orders the rows of a window.
   * @example Window.partitionBy('city').orderBy(desc('fare'))
   */
  orderBy(...columns: Many<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.syntax, orderBy: sortKeys(columns) });
  }

  /**
   * A frame counted in rows from the current one, both ends included: `rowsBetween(-6, 0)` is the last seven.
   * @example avg('fare').over(Window.orderBy('day').rowsBetween(-6, 0))
   */
  rowsBetween(start: number, end: number): WindowSpec {
    return this.#frame('rows', start, end);
  }

  /**
   * A frame measured in the value that the window is ordered by.
   * @example count('*').over(Window.orderBy('fare').rangeBetween(-10, 10))
   */
  rangeBetween(start: number, end: number): WindowSpec {
    return this.#frame('range', start, end);
  }

  #frame(unit: 'rows' | 'range', start: number, end: number): WindowSpec {
    const frame = { unit, start: bound(start, this.unboundedPreceding), end: bound(end, this.unboundedFollowing) };
    return new WindowSpec({ ...this.syntax, frame });
  }
}

/**
 * Where a window's definition starts.
 * @example sum('fare').over(Window.partitionBy('driver_id').orderBy('day').rowsBetween(Window.unboundedPreceding, 0))
 */
export const Window = new WindowSpec({ partitionBy: [], orderBy: [] });
