import type { Operator } from '../../../plan/explanation.js';
import { descendants, inputsOf, isJoin, scanParts, withoutIds } from './plan-text.js';

export interface JoinKey {
  /** As Spark prints it. */
  readonly text: string;
  /** The stored column that it is, or is a cast of. */
  readonly column: string | undefined;
  readonly cast: boolean;
}

/** One side of a join on equal keys, as far as Spark's printed plan tells. */
export interface JoinSide {
  readonly keys: readonly JoinKey[];
  readonly shuffled: boolean;
  /** The scan that the keys come from. */
  readonly scan: ReturnType<typeof scanParts> | undefined;
  /** Whether the rows pass through another exchange on their way from the scan. */
  readonly movedBefore: boolean;
}

const COLUMN = /([^\s#(),[\]]+)#(\d+)L?/g;

/** Cuts `[a, f(b, c)], [d, e], Inner` into its first two lists. */
function keyLists(detail: string): string[][] {
  const lists: string[][] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of detail.matchAll(/[[\](),]/g)) {
    if (depth === 1 && (mark === ',' || mark === ']')) lists.at(-1)?.push(detail.slice(start, index).trim());
    if (depth === 0 && mark === '[') lists.push([]);
    if (depth === 0 || (depth === 1 && mark === ',')) start = index + 1;
    depth += Number('[('.includes(mark)) - Number('])'.includes(mark));
  }
  return lists.slice(0, 2);
}

/** Follows renames down to the id that a scan gave the column. */
function sourceId(id: string, beneath: readonly Operator[]): string {
  const renamed = new RegExp(`#(\\d+)L? AS [^#]*#${id}(?!\\d)`);
  const at = beneath.findIndex(({ detail }) => renamed.test(detail));
  const earlier = renamed.exec(beneath[at]?.detail ?? '')?.[1];
  return earlier === undefined ? id : sourceId(earlier, beneath.slice(at + 1));
}

function trace(text: string, beneath: readonly Operator[]) {
  const id = sourceId([...text.matchAll(COLUMN)][0]?.[2] ?? 'none', beneath);
  const holds = new RegExp(`(?:^|,)([^,]*)#${id}L?(?:,|$)`);
  const scan = beneath.find((operator) => operator.name === 'FileScan' && holds.test(scanParts(operator).columns));
  const cast = /^cast\([^()]+#\d+L? as .*\)$/.test(text);
  const stored = scan && (cast || /^[^()]+#\d+L?$/.test(text));
  return {
    scan,
    key: { text: withoutIds(text), column: stored ? holds.exec(scanParts(scan).columns)?.[1] : undefined, cast },
  };
}

const isExchange = ({ name }: Operator): boolean => name === 'Exchange' || name === 'ReusedExchange';

/** The exchange that Spark put in for this join, if any. */
function ownExchange(input: Operator): Operator | undefined {
  if (isExchange(input)) return /REPARTITION|REBALANCE/.test(input.detail) ? undefined : input;
  const [only] = inputsOf(input);
  return only && input.name === 'Sort' ? ownExchange(only) : undefined;
}

function sideOf(input: Operator, texts: readonly string[]): JoinSide {
  const beneath = descendants(input);
  const exchange = ownExchange(input);
  const traced = texts.map((text) => trace(text, beneath));
  const scan = traced.find((key) => key.scan)?.scan;
  return {
    keys: traced.map(({ key }) => key),
    shuffled: exchange !== undefined,
    scan: scan && scanParts(scan),
    movedBefore: beneath.some(
      (step) => isExchange(step) && step !== exchange && scan && descendants(step).includes(scan),
    ),
  };
}

/** Both sides of each join that has keys. */
export function joinSides(plan: Operator): (readonly [JoinSide, JoinSide])[] {
  const within = plan.children.flatMap(joinSides);
  const [left, right] = inputsOf(plan);
  const [leftKeys, rightKeys] = isJoin(plan) && plan.detail.includes('], [') ? keyLists(plan.detail) : [];
  return left && right && leftKeys && rightKeys
    ? [...within, [sideOf(left, leftKeys), sideOf(right, rightKeys)]]
    : within;
}
