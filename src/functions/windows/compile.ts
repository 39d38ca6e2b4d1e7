import { duckType } from '../../duckdb/sql-text.js';
import type { Expr, Frame, FrameBound, SortKey, WindowCall } from '../../plan/expression.js';
import { INT, isInterval } from '../../values/types.js';
import { aggregateSql } from '../aggregates/compile.js';
import { callContext } from '../catalogue.js';
import { compileExpr, compileSortKey, directionSql } from '../compile.js';
import type { CallContext, CompileContext } from '../definition.js';
import { sqlName, typeMismatch } from '../parameters.js';

type OffsetBound = Extract<FrameBound<Expr>, { offset: unknown }>;

/** How the ordering and the offsets of a frame are written. */
interface Measure {
  readonly orderBy: readonly string[];
  offset(bound: OffsetBound): string;
}

/** Days and months have no fixed length in a time zone, so each row works out how many microseconds its frame spans. */
function instantMeasure(key: SortKey, calls: CallContext, context: CompileContext): Measure {
  const micros = (instant: Expr): string => `epoch_us(${compileExpr(instant, context)})`;
  return {
    orderBy: [`${micros(key.expr)} ${directionSql(key)}`],
    offset({ kind, offset }) {
      const edge = calls.call((kind === 'preceding') === key.descending ? '+' : '-', key.expr, offset);
      return `coalesce(abs(${micros(edge)} - ${micros(key.expr)}), 0)`;
    },
  };
}

function measureOf({ orderBy, frame, timeZone }: WindowCall, context: CompileContext): Measure {
  const calls = callContext('RANGE', {
    timeZone: timeZone ?? context.timeZone,
    sessionTimeZone: context.timeZone,
    now: 0n,
    currentDatabase: '',
  });
  const [key] = orderBy;
  const byValue = key && frame?.unit === 'range' && ('offset' in frame.start || 'offset' in frame.end);
  if (byValue && key.expr.type.kind === 'timestamp') return instantMeasure(key, calls, context);
  return {
    orderBy: orderBy.map((each) => compileSortKey(each, context)),
    offset({ offset }) {
      if (!byValue) return compileExpr(offset, context);
      const { type } = key.expr;
      if (isInterval(offset.type) && !isInterval(type))
        return `to_${offset.type.kind === 'year_month_interval' ? 'months' : 'microseconds'}(${compileExpr(offset, context)})`;
      if (type.kind === 'timestamp_ntz' || type.kind === 'string')
        throw typeMismatch('RANGE', `cannot measure ${sqlName(offset.type)} along ${sqlName(type)}.`);
      return compileExpr(calls.cast(offset, type.kind === 'date' ? INT : type), context);
    },
  };
}

function frameSql({ unit, start, end }: Frame<Expr>, measure: Measure): string {
  const bound = (edge: FrameBound<Expr>, unbounded: string): string => {
    if ('offset' in edge) return `${measure.offset(edge)} ${edge.kind.toUpperCase()}`;
    return edge.kind === 'current' ? 'CURRENT ROW' : `UNBOUNDED ${unbounded}`;
  };
  return `${unit.toUpperCase()} BETWEEN ${bound(start, 'PRECEDING')} AND ${bound(end, 'FOLLOWING')}`;
}

export function compileWindow(call: WindowCall, partitionBy: readonly Expr[], context: CompileContext): string {
  const measure = measureOf(call, context);
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map((key) => compileExpr(key, context)).join(', ')}`,
    measure.orderBy.length > 0 && `ORDER BY ${measure.orderBy.join(', ')}`,
    call.frame && frameSql(call.frame, measure),
  ];
  const over = ` OVER (${clauses.filter(Boolean).join(' ')})`;
  if (call.function.kind === 'aggregate') return aggregateSql(call.function, over, context);
  const { name, args, ignoreNulls, type } = call.function;
  const list = args.map((arg) => compileExpr(arg, context)).join(', ');
  return `CAST(${name}(${list}${ignoreNulls ? ' IGNORE NULLS' : ''})${over} AS ${duckType(type)})`;
}
