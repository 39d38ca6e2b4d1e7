import { literal } from '../../plan/expression.js';
import { BIGINT, DOUBLE, INT, isInterval } from '../../values/types.js';
import { type Argument, type ScalarFunction, sameAsFirst, scalar, TOTAL } from '../definition.js';
import { NUMBER_OR_INTERVAL } from '../parameters.js';
import { asDouble, NAN, once, when } from '../sql.js';

function ofDouble(
  name: string,
  summary: string,
  sql = (x: Argument) => `${name}(${x})`,
  aliases: string[] = [],
): ScalarFunction {
  return scalar({
    name,
    aliases,
    usage: `${name}(x)`,
    summary,
    takes: [DOUBLE],
    returns: DOUBLE,
    ...TOTAL,
    sql: ([x]) => sql(x),
  });
}

function ofDoubles(
  name: string,
  summary: string,
  sql: (a: Argument, b: Argument) => string,
  aliases: string[] = [],
): ScalarFunction {
  return scalar({
    name,
    aliases,
    usage: `${name}(a, b)`,
    summary,
    takes: [DOUBLE, DOUBLE],
    returns: DOUBLE,
    ...TOTAL,
    sql: ([a, b]) => sql(a, b),
  });
}

function constant(name: string, summary: string, value: number): ScalarFunction {
  return scalar({ name, usage: `${name}()`, summary, takes: [], rewrite: () => literal(value, DOUBLE) });
}

// DuckDB has neither log1p nor expm1. Dividing by what 1 + x was rounded to cancels the error of that rounding.
const log1p = (x: Argument): string =>
  once(`1 + ${x}`, (sum) =>
    when(`${sum} = 1 OR ${sum} = 'inf'`, x, `${sum} > 0`, `ln(${sum}) * (${x} / (${sum} - 1))`),
  );
const expm1 = (x: Argument): string =>
  once(`exp(${x})`, (grown) =>
    when(`${grown} = 1`, x, `abs(${x}) < 0.5`, `(${grown} - 1) * ${x} / ln(${grown})`, `${grown} - 1`),
  );

function hypot(a: Argument, b: Argument): string {
  return once(`greatest(abs(${a}), abs(${b}))`, (larger) => {
    const scaled = `${larger} * sqrt(pow(${a} / ${larger}, 2) + pow(${b} / ${larger}, 2))`;
    const inRange = `${larger} = 0 OR ${larger} BETWEEN 1e-150 AND 1e150`;
    return when(
      `isinf(${a}) OR isinf(${b})`,
      `abs(sign(${a}) * 0 + sign(${b}) * 0 + ${asDouble(Infinity)})`,
      inRange,
      `sqrt(${a} * ${a} + ${b} * ${b})`,
      scaled,
    );
  });
}

/** C gives 1 for these powers of 1 and -1, and Java NaN. */
function power(base: Argument, exponent: Argument): string {
  const native = `pow(${base}, ${exponent})`;
  if (exponent.expr.kind === 'literal' && Number.isFinite(exponent.expr.value)) return native;
  return when(`abs(${base}) = 1 AND NOT isfinite(${exponent})`, NAN, native);
}

export const ELEMENTARY_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'abs',
    usage: 'abs(x)',
    summary: 'The number or interval without its sign.',
    takes: [NUMBER_OR_INTERVAL],
    returns: sameAsFirst,
    propagatesNull: true,
    kernel: () => 'abs',
    sql: ([x]) => `abs(${x})`,
  }),
  scalar({
    name: 'sign',
    aliases: ['signum'],
    usage: 'sign(x)',
    summary: '-1, 0 or 1, as a DOUBLE.',
    takes: [NUMBER_OR_INTERVAL],
    prepare: ([x], context) => [isInterval(x.type) ? x : context.cast(x, DOUBLE)],
    returns: DOUBLE,
    ...TOTAL,
    sql: ([x]) => when(`${x} = 0 OR isnan(${x})`, x, `sign(${x})`),
  }),
  constant('pi', 'The ratio of a circle to its diameter.', Math.PI),
  constant('e', "Euler's number.", Math.E),
  ofDouble('sqrt', 'The square root; NaN below zero.'),
  ofDouble('cbrt', 'The cube root.'),
  ofDouble('exp', 'e to the power x.'),
  ofDouble('expm1', 'exp(x) - 1, accurate near zero.', expm1),
  ofDoubles('power', 'a to the power b.', power, ['pow']),
  ofDouble('ln', 'The natural logarithm; NULL unless x is positive.', (x) => when(`${x} > 0`, `ln(${x})`)),
  ofDouble('log10', 'The logarithm to base 10.', (x) => when(`${x} > 0`, `log10(${x})`)),
  ofDouble('log2', 'The logarithm to base 2.', (x) => when(`${x} > 0`, `ln(${x}) / ln(2)`)),
  ofDouble('log1p', 'ln(1 + x), accurate near zero.', log1p),
  scalar({
    name: 'log',
    usage: 'log([base, ]x)',
    summary: 'The logarithm, natural unless a base is given.',
    takes: [DOUBLE],
    optional: [DOUBLE],
    rewrite: ([first, second], context) => (second ? undefined : context.call('ln', first)),
    returns: DOUBLE,
    ...TOTAL,
    sql: ([base, x]) => when(`${base} > 0 AND ${x} > 0`, `ln(${x}) / ln(${base})`),
  }),
  ofDoubles('hypot', 'sqrt(a² + b²), without overflow on the way.', hypot),
  ofDouble('sin', 'The sine.'),
  ofDouble('cos', 'The cosine.'),
  ofDouble('tan', 'The tangent.'),
  ofDouble('cot', 'The cotangent.', (x) => `1 / tan(${x})`),
  ofDouble('sec', 'The secant.', (x) => `1 / cos(${x})`),
  ofDouble('csc', 'The cosecant.', (x) => `1 / sin(${x})`),
  ofDouble('asin', 'The inverse sine.'),
  ofDouble('acos', 'The inverse cosine.'),
  ofDouble('atan', 'The inverse tangent.'),
  ofDoubles(
    'atan2',
    'The angle of the point (b, a).',
    (a, b) => `atan2(${when(`${a} = 0`, '0', a)}, ${when(`${b} = 0`, '0', b)})`,
  ),
  ofDouble('sinh', 'The hyperbolic sine.'),
  ofDouble('cosh', 'The hyperbolic cosine.'),
  ofDouble('tanh', 'The hyperbolic tangent.'),
  ofDouble('asinh', 'The inverse hyperbolic sine.'),
  ofDouble('acosh', 'The inverse hyperbolic cosine.'),
  ofDouble('atanh', 'The inverse hyperbolic tangent.'),
  ofDouble('degrees', 'Radians as degrees.', (x) => `${x} * ${asDouble(180 / Math.PI)}`),
  ofDouble('radians', 'Degrees as radians.', (x) => `${x} * ${asDouble(Math.PI / 180)}`),
  ofDouble('rint', 'The nearest whole number, a tie going to the even one.', (x) =>
    when(`abs(${x} - trunc(${x})) = 0.5`, `2 * round(${x} / 2)`, `round(${x})`),
  ),
  scalar({
    name: 'factorial',
    usage: 'factorial(n)',
    summary: 'n!, or NULL unless n is from 0 to 20.',
    takes: [INT],
    returns: BIGINT,
    ...TOTAL,
    sql: ([n]) => when(`${n} BETWEEN 0 AND 20`, `factorial(${n})`),
  }),
  scalar({
    name: 'width_bucket',
    usage: 'width_bucket(x, from, to, n)',
    summary: 'Which of n equal buckets x is in: 0 before the first, n + 1 after the last.',
    takes: [DOUBLE, DOUBLE, DOUBLE, BIGINT],
    returns: BIGINT,
    ...TOTAL,
    sql([x, from, to, n]) {
      const valid = `${n} > 0 AND ${n} < ${2n ** 63n - 1n} AND NOT isnan(${x}) AND ${from} <> ${to} AND isfinite(${from}) AND isfinite(${to})`;
      const before = when(`${from} < ${to}`, `${x} < ${from}`, `${x} > ${from}`);
      const after = when(`${from} < ${to}`, `${x} >= ${to}`, `${x} <= ${to}`);
      const inside = `TRY_CAST(trunc(${n} * (${x} - ${from}) / (${to} - ${from})) AS BIGINT) + 1`;
      return when(valid, when(before, '0', after, `${n} + 1`, inside));
    },
  }),
];
