import { duckType } from '../../duckdb/sql-text.js';
import { type Expr, literal } from '../../plan/expression.js';
import { attributesOf } from '../../plan/expression-tree.js';
import { powerOfTen } from '../../values/big-decimal.js';
import {
  BIGINT,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  INT,
  isFloating,
  isIntegral,
  isNumeric,
  MAX_PRECISION,
} from '../../values/types.js';
import { dropPlaces, fromUnscaled, roundDoubleSql, roundInJavaScript } from '../casts/numbers.js';
import { asDecimal, DECIMAL_FOR } from '../coercion.js';
import { type Argument, type CallContext, type ScalarFunction, scalar } from '../definition.js';
import { Fixed } from '../javascript.js';
import { constantOf, NUMERIC, requireConstant, typeClass, typeMismatch } from '../parameters.js';
import { asDouble, once, when } from '../sql.js';

/** No number has a digit further than this from the point. */
const FURTHEST_PLACE = 340;

function checkPlaces(places: Expr, context: CallContext): Expr {
  if (attributesOf(places).length > 0) throw typeMismatch(context.name, 'needs a constant number of places.');
  const value = requireConstant(places, `The number of places of ${context.name}`);
  return value === null ? places : literal(Math.max(-FURTHEST_PLACE, Math.min(FURTHEST_PLACE, Number(value))), INT);
}

/** One more digit before the point, for a carry. */
function roundedType(type: DataType, places: Expr | undefined): DataType {
  if (type.kind !== 'decimal') return type;
  const wanted = Number(constantOf(places) ?? 0);
  const whole = type.precision - type.scale + 1;
  const scale = Math.max(0, Math.min(type.scale, wanted));
  return decimal(Math.min(MAX_PRECISION, wanted < 0 ? Math.max(whole, 1 - wanted) : whole + scale), scale);
}

function roundSql(x: Argument, places: number, rounding: 'half_up' | 'half_even', type: DataType): string {
  const exact = (value: string): string => roundInJavaScript(value, new Fixed(places), new Fixed(rounding));
  if (isFloating(type)) {
    return once(`CAST(${x} AS DOUBLE)`, (value) => {
      // A DOUBLE prints with at most 17 digits, so a large one has none to lose.
      const otherwise = when(
        `abs(${value}) >= ${asDouble(10 ** (17 - places))}`,
        value,
        `CAST(${exact(value)} AS DOUBLE)`,
      );

      // Adding zero turns -0.0 into 0.0, as Spark's trip through a decimal does.
      return roundDoubleSql(
        value,
        { scale: places, rounding },
        (scaled) => `${scaled} / 1e${places} + ${asDouble(0)}`,
        otherwise,
      );
    });
  }
  if (places >= asDecimal(x.type).scale) return x.sql;
  if (rounding === 'half_up' && places >= 0) return dropPlaces(x.sql, x.type as DecimalType, places);
  const name = rounding === 'half_up' ? 'round' : 'round_even';
  // Narrowing from HUGEINT is what `translateError` knows as arithmetic overflow.
  if (isIntegral(type)) return places < -20 ? `${x} * 0` : `${name}(CAST(${x} AS HUGEINT), ${places})`;
  return places >= 0 ? `${name}(${x}, ${places})` : exact(x.sql);
}

function rounding(name: string, mode: 'half_up' | 'half_even', summary: string): ScalarFunction {
  return scalar({
    name,
    usage: `${name}(x[, places])`,
    summary,
    takes: [NUMERIC],
    optional: [INT],
    prepare: ([x, places = literal(0, INT)], context) => [x, checkPlaces(places, context)],
    returns: ([x, places]) => roundedType(x.type, places),
    propagatesNull: true,
    kernel({ args: [, places], type }) {
      const count = constantOf(places);
      return mode === 'half_up' && typeof count === 'number' && (count >= 0 || isFloating(type)) ? 'round' : undefined;
    },
    sql([x, places], { type }) {
      const count = constantOf(places?.expr);
      return typeof count === 'number' ? roundSql(x, count, mode, type) : 'NULL';
    },
  });
}

/** Java's conversion to a long: NaN is zero, and what is out of range is the nearest end. */
function saturated(whole: string): string {
  return once(whole, (value) => {
    const beyond = when(
      `isnan(${value})`,
      '0',
      `${value} > 0`,
      String(2n ** 63n - 1n),
      `${value} < 0`,
      `'${-(2n ** 63n)}'::BIGINT`,
    );
    return `coalesce(TRY_CAST(${value} AS BIGINT), ${beyond})`;
  });
}

/** Truncates, then moves one step if that went the wrong way. */
function directedSql(name: 'ceil' | 'floor', x: Argument, places: number, type: DecimalType): string {
  if (places >= (x.type as DecimalType).scale) return x.sql;
  const step = places < 0 ? `'${powerOfTen(-places)}'::${duckType(type)}` : fromUnscaled('1', places);
  const [beyond, towards] = name === 'ceil' ? ['>', '+'] : ['<', '-'];
  return once(when(`${x} IS NOT NULL`, `trunc(${x}, ${places})`), (cut) => {
    const typed = `CAST(${cut} AS ${duckType(type)})`;
    return when(`${x} ${beyond} ${cut}`, `${typed} ${towards} ${step}`, typed);
  });
}

function directed(name: 'ceil' | 'floor', summary: string, aliases: string[] = []): ScalarFunction {
  return scalar({
    name,
    aliases,
    usage: `${name}(x[, places])`,
    summary,
    takes: [typeClass('a number', (type) => isNumeric(type) || type.kind in DECIMAL_FOR)],
    optional: [INT],
    prepare([x, places], context) {
      if (places) return [context.cast(x, DECIMAL_FOR[x.type.kind] ?? asDecimal(x.type)), checkPlaces(places, context)];
      return [x.type.kind === 'decimal' || x.type.kind === 'bigint' ? x : context.cast(x, DOUBLE)];
    },
    returns([{ type }, places]) {
      if (type.kind !== 'decimal') return BIGINT;
      return places || type.scale > 0 ? roundedType(type, places) : type;
    },
    propagatesNull: true,
    sql([x, places], { type }) {
      if (places)
        return constantOf(places.expr) === null
          ? 'NULL'
          : directedSql(name, x, Number(constantOf(places.expr)), type as DecimalType);
      if (x.type.kind === 'bigint') return x.sql;
      return x.type.kind === 'double' ? saturated(`${name}(${x})`) : `${name}(${x})`;
    },
  });
}

export const ROUNDING_FUNCTIONS: readonly ScalarFunction[] = [
  rounding('round', 'half_up', 'Rounds to a number of places, a tie going away from zero.'),
  rounding('bround', 'half_even', 'Rounds to a number of places, a tie going to the even digit.'),
  directed('ceil', 'Rounds up.', ['ceiling']),
  directed('floor', 'Rounds down.'),
];
