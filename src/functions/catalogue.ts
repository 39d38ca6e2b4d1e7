import { UnshuffleError } from '../errors/error.js';
import { type Call, type Expr, newAttribute } from '../plan/expression.js';
import { hasSubquery, sizeOf, someExpr } from '../plan/expression-tree.js';
import { isFloating, MAX_PRECISION } from '../values/types.js';
import { COLLECTION_AGGREGATES } from './aggregates/collections.js';
import type { AggregateFunction } from './aggregates/definition.js';
import { APPROX_COUNT_DISTINCT } from './aggregates/distinct-count.js';
import { PERCENTILE_AGGREGATES } from './aggregates/percentiles.js';
import { PICK_AGGREGATES } from './aggregates/picks.js';
import { STATISTICS_AGGREGATES } from './aggregates/statistics.js';
import { SUM_AGGREGATES } from './aggregates/sums.js';
import { cast } from './casts/cast.js';
import { castCanFail } from './casts/cast-sql.js';
import { COLLECTION_FUNCTIONS } from './collections/index.js';
import { DATETIME_FUNCTIONS } from './datetime/index.js';
import type { CallContext, FunctionContext, ScalarFunction } from './definition.js';
import { GENERATORS, type GeneratorFunction } from './generators.js';
import { JSON_FUNCTIONS } from './json/index.js';
import { BITWISE_FUNCTIONS } from './math/bitwise.js';
import { ELEMENTARY_FUNCTIONS } from './math/elementary.js';
import { ROUNDING_FUNCTIONS } from './math/rounding.js';
import { MISCELLANEOUS_FUNCTIONS } from './miscellaneous.js';
import { ARITHMETIC_FUNCTIONS } from './operators/arithmetic.js';
import { COMPARISON_FUNCTIONS } from './operators/comparison.js';
import { CONDITIONAL_FUNCTIONS } from './operators/conditional.js';
import { LOGIC_FUNCTIONS } from './operators/logic.js';
import { SUBSCRIPT_FUNCTIONS } from './operators/subscript.js';
import { STRING_FUNCTIONS } from './strings/index.js';
import { USER_FUNCTION } from './user-functions.js';
import { RANKING_FUNCTIONS, type RankingFunction } from './windows/ranking.js';

export type Entry = ScalarFunction | AggregateFunction | RankingFunction | GeneratorFunction;

/** Every entry, under the heading that it has on the reference page. */
export const FAMILIES: Readonly<Record<string, readonly Entry[]>> = {
  Operators: [...ARITHMETIC_FUNCTIONS, ...COMPARISON_FUNCTIONS, ...LOGIC_FUNCTIONS, ...SUBSCRIPT_FUNCTIONS],
  'Conditions and NULL': CONDITIONAL_FUNCTIONS,
  Mathematics: [...ROUNDING_FUNCTIONS, ...ELEMENTARY_FUNCTIONS],
  Bits: BITWISE_FUNCTIONS,
  Strings: STRING_FUNCTIONS,
  'Dates and times': DATETIME_FUNCTIONS,
  'Arrays, maps and structs': COLLECTION_FUNCTIONS,
  JSON: JSON_FUNCTIONS,
  Aggregates: [
    ...SUM_AGGREGATES,
    APPROX_COUNT_DISTINCT,
    ...PICK_AGGREGATES,
    ...COLLECTION_AGGREGATES,
    ...STATISTICS_AGGREGATES,
    ...PERCENTILE_AGGREGATES,
  ],
  Windows: RANKING_FUNCTIONS,
  Generators: GENERATORS,
  Miscellaneous: [...MISCELLANEOUS_FUNCTIONS, USER_FUNCTION],
};

export const ENTRIES: ReadonlyMap<string, Entry> = new Map(
  Object.values(FAMILIES)
    .flat()
    .flatMap((entry) => [entry.name, ...(entry.aliases ?? [])].map((name) => [name, entry] as const)),
);

export function entryOf<Kind extends Entry['kind']>(name: string, kind: Kind): Extract<Entry, { kind: Kind }> {
  const entry = ENTRIES.get(name);
  if (entry?.kind === kind) return entry as Extract<Entry, { kind: Kind }>;
  throw new UnshuffleError('UNRESOLVED_ROUTINE', `There is no ${kind} function \`${name}\`.`);
}

/** Up to this size an expression is repeated rather than named, which keeps it in sight of the planner. */
const MAX_PARTS_REPEATED = 12;

export function callContext(
  name: string,
  { timeZone, sessionTimeZone, now, currentDatabase }: FunctionContext,
): CallContext {
  const context: CallContext = {
    name,
    timeZone,
    sessionTimeZone,
    now,
    currentDatabase,
    call: (callee, ...args) => entryOf(callee, 'scalar').resolve(args, callContext(callee, context)),
    cast: (expr, type, mode) => cast(expr, type, context, mode),
    reuse(expr, use) {
      if (isDeterministic(expr) && sizeOf(expr) <= MAX_PARTS_REPEATED) return use(expr);
      const parameter = newAttribute('value', expr.type);
      const body = use(parameter);
      if (hasSubquery(body)) return use(expr);
      return context.call('let', expr, { kind: 'lambda', parameters: [parameter], body, type: body.type });
    },
  };
  return context;
}

const scalarEntry = (name: string): ScalarFunction | undefined => {
  const entry = ENTRIES.get(name);
  return entry?.kind === 'scalar' ? entry : undefined;
};

export function isRandom(name: string): boolean {
  return scalarEntry(name)?.random === true;
}

export function isDeterministic(expr: Expr): boolean {
  return !someExpr(expr, (part) => part.kind === 'call' && isRandom(part.name));
}

/** Short of the greatest precision, the type of decimal arithmetic holds any result. */
function isRoomyDecimal({ name, type, args: [, divisor] }: Call): boolean {
  if (type.kind !== 'decimal' || type.precision === MAX_PRECISION) return false;
  return ['+', '-', '*'].includes(name) || (name === '/' && divisor?.kind === 'literal' && divisor.value !== 0n);
}

function failsItself(expr: Expr): boolean {
  if (expr.kind === 'cast') return expr.mode !== 'try' && castCanFail(expr.input.type, expr.type);
  if (expr.kind === 'subquery') return expr.test === 'scalar';
  if (expr.kind !== 'call') return false;
  const neverOverflows = isFloating(expr.type) && ['+', '-', '*', 'negative', 'abs'].includes(expr.name);
  return !neverOverflows && !isRoomyDecimal(expr) && !scalarEntry(expr.name)?.neverFails;
}

/** Whether some row could make it raise an error, in which case it must not be computed for more rows than written. */
export function canFail(expr: Expr): boolean {
  return someExpr(expr, failsItself);
}

export function propagatesNull(name: string): boolean {
  return scalarEntry(name)?.propagatesNull === true;
}
