import type { Expr } from '../../plan/expression.js';
import { arrayOf, isDatetime, isIntegral, isInterval, TIMESTAMP_NTZ } from '../../values/types.js';
import { addMicros, addMonths, MICROS_IN, microsBetween, monthNumber } from '../datetime/moments.js';
import { type Argument, type CallContext, scalar } from '../definition.js';
import { unlessNull } from '../guards.js';
import { ANY, typeMismatch, unify } from '../parameters.js';
import { filtered, raise, type Sql, transformed, when } from '../sql.js';
import { unlessTooLong, upTo } from './elements.js';

function checkBounds([start, stop, ...step]: readonly [Expr, Expr, ...Expr[]], context: CallContext): Expr[] {
  const stepsByInterval = step.some(({ type }) => isInterval(type));
  const args = stepsByInterval ? [...unify([start, stop], context), ...step] : unify([start, stop, ...step], context);
  const { type } = args[0] as Expr;
  if (isDatetime(type) ? stepsByInterval || step.length === 0 : isIntegral(type) && !stepsByInterval) return args;
  throw typeMismatch(context.name, 'needs integers, or dates or timestamps with an interval as the step.');
}

/** Each element is counted from the start, so that a short month does not shift those after it. */
function moments(start: Argument, stop: Argument, step: Sql, byMonths: boolean, zone: string): string {
  const isDate = start.type.kind === 'date';
  const origin = isDate ? { type: TIMESTAMP_NTZ, toString: () => `${start}::TIMESTAMP` } : start;
  const span = byMonths ? `(${monthNumber(stop)} - ${monthNumber(start)})` : microsBetween(start, stop);
  const add = byMonths ? addMonths : addMicros;
  // One candidate more than the span allows for, as clocks may change on the way.
  const candidates = transformed(upTo(`${span} // ${step} + 2`), (index) => add(origin, `(${index} * ${step})`, zone));
  return filtered(candidates, (moment) => `${moment} BETWEEN least(${start}, ${stop}) AND greatest(${start}, ${stop})`);
}

export const SEQUENCE = scalar({
  name: 'sequence',
  usage: 'sequence(start, stop[, step])',
  summary: 'The integers, dates or timestamps from start to stop, both included. The step is by default 1, or a day.',
  takes: [ANY, ANY],
  optional: [ANY],
  prepare: checkBounds,
  returns: ([start]) => arrayOf(start.type),
  propagatesNull: true,
  sql([start, stop, given], { timeZone }) {
    const unit = isDatetime(start.type) ? MICROS_IN.DAY : 1;
    const step = given ?? `(${when(`${start} <= ${stop}`, `${unit}`, `-${unit}`)})`;
    const elements = isDatetime(start.type)
      ? moments(start, stop, step, given?.type.kind === 'year_month_interval', timeZone)
      : `generate_series(${start}, ${unlessTooLong(`(${stop}::DOUBLE - ${start}) / ${step}`, stop)}, ${step})`;
    if (!given) return elements;
    const astray = raise('INVALID_PARAMETER_VALUE', 'The step of sequence does not lead from {} to {}.', start, stop);
    const least = start.type.kind === 'date' && given.type.kind === 'day_time_interval' ? MICROS_IN.DAY : 1;
    const leadsToStop = `(${step} >= ${least} AND ${start} < ${stop}) OR (${step} <= -${least} AND ${start} > ${stop})`;
    return unlessNull([start, stop, given], when(`${start} = ${stop}`, `[${start}]`, leadsToStop, elements, astray));
  },
});
