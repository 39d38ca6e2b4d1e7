import type { Query } from '../plan/syntax/query.js';
import { checkCount, checkKeys, checkNames, invalidArgument } from './arguments.js';
import { valueExpr } from './column.js';
import { isRecord } from './values/input.js';

type Plain = boolean | number | bigint | string;
type Subset = string | readonly string[];

/** One value for every column of its type, or a value for each named column. */
export type FillValue = Plain | Readonly<Record<string, Plain>>;

export interface DropOptions {
  /** Drop a row if `any` of the columns is missing (the default), or only if `all` are. */
  readonly how?: 'any' | 'all' | undefined;
  /** Keep rows that have at least this many values. It overrides `how`. */
  readonly thresh?: number | undefined;
  readonly subset?: Subset | undefined;
}

/** `df.na`: what to do about NULL and NaN. */
export class MissingValues<Frame> {
  readonly #input: Query;
  readonly #toFrame: (query: Query) => Frame;

  constructor(input: Query, toFrame: (query: Query) => Frame) {
    this.#input = input;
    this.#toFrame = toFrame;
  }

  /**
   * Puts a value in place of NULL and NaN.
   * @example rides.na.fill({ tip: 0, city: 'unknown' })
   */
  fill(value: FillValue, subset?: Subset): Frame {
    const columns = isRecord(value) ? Object.keys(value) : checkNames([subset ?? []], 'fill');
    const values = (isRecord(value) ? Object.values(value) : [value]).map((each) => valueExpr(each));
    const namesNoColumn = columns.length === 0 && (isRecord(value) || subset !== undefined);
    return this.#toFrame(namesNoColumn ? this.#input : { kind: 'fillNulls', input: this.#input, columns, values });
  }

  /**
   * Drops the rows that have missing values.
   * @example rides.na.drop({ subset: ['driver_id', 'fare'] })
   */
  drop(options: DropOptions | 'any' | 'all' = {}): Frame {
    if (Array.isArray(options)) throw invalidArgument("Name the columns as in drop({ subset: ['fare'] }).");
    const {
      how = 'any',
      thresh,
      subset,
    }: DropOptions = typeof options === 'string' ? { how: options } : checkKeys(options, 'how', 'thresh', 'subset');
    if (how !== 'any' && how !== 'all') throw invalidArgument("how must be 'any' or 'all'.");
    const columns = checkNames([subset ?? []], 'drop');
    if (subset !== undefined && columns.length === 0) throw invalidArgument('subset must name at least one column.');
    const minimum = thresh === undefined ? (how === 'all' ? 1 : undefined) : checkCount(thresh, 0, 'thresh');
    return this.#toFrame({ kind: 'dropNulls', input: this.#input, columns, minimum });
  }

  /**
   * Swaps values for others, in the columns of their type.
   * @example rides.na.replace(['n/a', ''], null, 'city')
   */
  replace(from: Plain | readonly Plain[], to: Plain | null | readonly (Plain | null)[], subset?: Subset): Frame {
    const olds = [from].flat();
    if (Array.isArray(to) && to.length !== olds.length)
      throw invalidArgument('replace needs one new value, or one for each old value.');
    const pairs = olds.map((old, i) => ({ from: valueExpr(old), to: valueExpr(Array.isArray(to) ? to[i] : to) }));
    const columns = checkNames([subset ?? []], 'replace');
    const changesNothing = pairs.length === 0 || (subset !== undefined && columns.length === 0);
    return this.#toFrame(changesNothing ? this.#input : { kind: 'replace', input: this.#input, columns, pairs });
  }
}
