import fc from 'fast-check';

// Each sort of value has leaves, and forms in which `<sort>` stands for another expression. Choices are split at ` | `.
// Only narrow decimals are negated, because Spark rounds a negated one to 34 digits and we keep it exact.
const SORTS = {
  small: {
    leaves: 'n | n | 0 | 1 | 2 | -1 | 3',
    forms: `length(<text>) | size(<array>) | instr(<text>, <text>) | month(<date>) | dayofweek(<date>) | hour(<moment>)
      | weekofyear(<date>) | pmod(<small>, 4) | quarter(<moment>) | locate(<text>, <text>, <small>) | minute(<moment>)`,
  },
  integer: {
    leaves: 't | h | i | l | n | 10 | -3 | 3000000000 | 2Y | 100S',
    forms: `<small> | (<integer> + <integer>) | (<integer> - <integer>) | (<integer> * <integer>) | (<integer> % <integer>)
      | (<integer> div <integer>) | (m div r) | (- <integer>) | abs(<integer>) | pmod(<integer>, <integer>) | (<integer> & <integer>)
      | (<integer> ^ <integer>) | shiftleft(<integer>, <small>) | shiftrightunsigned(<integer>, <small>) | hash(<any>)
      | CAST(<number> AS INT) | try_cast(<number> AS SMALLINT) | CAST(<numeral> AS BIGINT) | try_cast(<numeral> AS INT)
      | round(<integer>, -1) | bround(<integer>, -2) | floor(<float>) | ceil(<float>) | try_add(<integer>, <integer>)
      | try_multiply(<integer>, <integer>) | datediff(<date>, <date>) | year(<date>) | unix_timestamp(<moment>)
      | <array>[<small>] | get(<array>, <small>) | element_at(<array>, <small>) | array_max(<array>) | ascii(<text>)
      | CAST(<boolean> AS INT) | timestampdiff(HOUR, <moment>, <moment>) | array_position(<array>, <small>)
      | aggregate(<array>, 0, (total, item) -> total + item) | coalesce(<integer>, <integer>) | nullif(<integer>, <integer>)`,
  },
  decimal: {
    leaves: 'm | r | p | w | g | m | p | 1.1 | 0.05 | 100.0 | -2.50',
    forms: `(<decimal> + <exact>) | (<exact> - <decimal>) | (<decimal> * <exact>) | (<decimal> / <exact>) | (<exact> / <decimal>)
      | (<decimal> % <exact>) | pmod(<decimal>, <exact>) | round(<decimal>, 1) | round(<decimal>) | bround(<decimal>, 1)
      | round(<decimal>, -2) | floor(<decimal>) | ceil(<decimal>, 1) | abs(m) | (- p)
      | CAST(<number> AS DECIMAL(12,2)) | try_cast(<number> AS DECIMAL(5,1)) | try_cast(<numeral> AS DECIMAL(6,2))
      | CAST(<number> AS DECIMAL(38,10)) | try_divide(<decimal>, <exact>) | try_multiply(<decimal>, <decimal>)
      | coalesce(<decimal>, <exact>) | greatest(<decimal>, <exact>) | if(<boolean>, <decimal>, <exact>)`,
  },
  float: {
    leaves: 'x | y | f | 1.5D | 1e3 | 0D',
    forms: `(<float> + <number>) | (<number> - <float>) | (<float> * <number>) | (<number> / <float>) | (<integer> / <integer>)
      | (<float> % <number>) | round(<float>, 2) | round(<float>) | bround(<float>, 1) | sqrt(<number>) | sign(<number>)
      | CAST(<number> AS DOUBLE) | CAST(<number> AS FLOAT) | try_cast(<numeral> AS DOUBLE) | (<numeral> * <decimal>)
      | nanvl(<float>, <float>) | least(<float>, <number>) | abs(<float>) | try_divide(<float>, <number>) | rint(<float>)
      | months_between(<date>, <date>)`,
  },
  exact: { leaves: 'i | m | n | l | p | 2', forms: '<integer> | <decimal>' },
  number: { leaves: 'i | m | x | y | w | f | l', forms: '<integer> | <decimal> | <float>' },
  numeral: {
    leaves: "k | k | '12' | ' 7 '",
    forms: 'CAST(<exact> AS STRING) | trim(<numeral>) | concat(<numeral>, <small>)',
  },
  text: {
    leaves: "s | s | k | c | 'o' | '' | ',' | 'é'",
    forms: `upper(<text>) | lower(<text>) | initcap(<text>) | trim(<text>) | reverse(<text>) | (<text> || <text>)
      | substr(<text>, <small>, <small>) | left(<text>, <small>) | right(<text>, <small>) | lpad(<text>, <small>, <text>)
      | replace(<text>, <text>, <text>) | concat_ws(<text>, <text>, <exact>) | repeat(<text>, <small>) | rtrim(<text>, <text>)
      | substring_index(<text>, <text>, <small>) | split_part(<text>, ',', <small>) | translate(<text>, 'lo', 'L')
      | regexp_replace(<text>, '[aeiou]+', '<$0>') | regexp_extract(<text>, '([0-9]+)') | md5(<text>) | hex(<integer>)
      | CAST(<any> AS STRING) | date_format(<moment>, 'yyyy-MM-dd HH:mm:ss.SSS') | array_join(<array>, <text>)
      | CAST(named_struct('p', <any>, 'q', <array>) AS STRING) | nvl(<text>, <text>) | CAST(y AS STRING) | CAST(x AS STRING)`,
  },
  boolean: {
    leaves: 'b | b | true | false',
    forms: `(<number> = <number>) | (<number> < <number>) | (<number> <=> <number>) | (<text> >= <text>) | (<date> < <moment>)
      | (<numeral> = <exact>) | (<array> < <array>) | (<array> = <array>) | (<boolean> AND <boolean>) | (<boolean> OR <boolean>)
      | (NOT <boolean>) | (<any> IS NULL) | (<number> IN (<number>, <number>)) | (<integer> NOT IN (1, 7, NULL))
      | (<number> BETWEEN <number> AND <number>) | (<text> LIKE '%o%') | (<text> RLIKE '^[a-z]') | startswith(<text>, <text>)
      | array_contains(<array>, <small>) | isnan(<float>) | CAST(<number> AS BOOLEAN) | try_cast(<numeral> AS BOOLEAN)
      | exists(<array>, item -> item > <small>) | (<date> = c) | (struct(<small>, <text>) <= struct(<small>, <text>))`,
  },
  date: {
    leaves: "d | d | DATE '2026-03-15'",
    forms: `date_add(<date>, <small>) | add_months(<date>, <small>) | last_day(<date>) | trunc(<date>, 'WEEK') | try_cast(c AS DATE)
      | CAST(<moment> AS DATE) | (<date> - <small>) | (<date> + INTERVAL 1 MONTH) | next_day(<date>, 'Fri') | least(<date>, <date>)`,
  },
  moment: {
    leaves: "z | z | u | TIMESTAMP '2026-03-08 01:30:00'",
    forms: `CAST(<date> AS TIMESTAMP) | try_cast(c AS TIMESTAMP) | try_cast(c AS TIMESTAMP_NTZ) | CAST(<moment> AS TIMESTAMP)
      | CAST(<moment> AS TIMESTAMP_NTZ) | date_trunc('HOUR', <moment>) | date_trunc('MONTH', <moment>) | CAST(<small> AS TIMESTAMP)
      | (<moment> + INTERVAL 90 MINUTES) | (<moment> - INTERVAL 1 DAY) | timestampadd(MONTH, <small>, <moment>)
      | from_utc_timestamp(<moment>, 'Asia/Kolkata') | coalesce(<moment>, <date>)`,
  },
  array: {
    leaves: 'a | a | array(3, 1)',
    forms: `array(<small>, <small>) | sort_array(<array>) | array_distinct(<array>) | concat(<array>, <array>) | reverse(<array>)
      | array_union(<array>, <array>) | array_except(<array>, <array>) | slice(<array>, <small>, 2) | array_remove(<array>, <small>)
      | transform(<array>, item -> item * <small>) | filter(<array>, item -> item > <small>) | array_append(<array>, <small>)`,
  },
  any: {
    leaves: 'i | m | s | d | b',
    forms: `<integer> | <decimal> | <text> | <boolean> | <date> | <moment> | <array>
      | CASE WHEN <boolean> THEN <exact> WHEN <boolean> THEN <exact> END`,
  },
};

const ROOTS = ['integer', 'decimal', 'float', 'text', 'boolean', 'date', 'moment', 'array', 'any'];

const HOLE = /<([a-z]+)>/g;

const choices = (text) => text.split(/\s+\| /);

/** Forms that must not compute their later operands for every row. */
const LAZY = /CASE|if\(|coalesce|nvl| AND | OR /;

/** Gives `{ sql, operands }`, where `operands` is the SQL of everything inside that is computed for every row. */
function expressionOf(sort, depth) {
  if (depth === 0) return fc.constantFrom(...choices(SORTS[sort].leaves)).map((sql) => ({ sql, operands: [] }));
  return fc.constantFrom(...choices(SORTS[sort].forms)).chain((form) => {
    const holes = [...form.matchAll(HOLE)].map(([, inner]) =>
      fc.oneof(expressionOf(inner, 0), expressionOf(inner, depth - 1)),
    );
    return fc.tuple(...holes).map((parts) => {
      const next = parts.values();
      const eager = LAZY.test(form) ? parts.slice(0, 1) : parts;
      return {
        sql: form.replace(HOLE, () => next.next().value.sql),
        operands: eager.flatMap((part) => [part.sql, ...part.operands]),
      };
    });
  });
}

/** Well-typed expressions over the columns of the edge values. The same seed gives the same ones. */
export function randomExpressions(seed, count) {
  const expression = fc.constantFrom(...ROOTS).chain((sort) => expressionOf(sort, 3));
  return fc.sample(expression, { seed, numRuns: count, unbiased: true });
}
