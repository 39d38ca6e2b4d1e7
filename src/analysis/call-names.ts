import type { CallSyntax } from '../plan/syntax/expression.js';
import { type DataType, isDatetime, isInterval } from '../values/types.js';

const words = (text: string) => new Set(text.split(/\s+/));

const INFIX = words('+ - * / % div & | ^ = <=> < <= > >=');

const IN_CAPITALS = words(`acos acosh asin asinh atan atan2 atanh cbrt cos cosh cot csc degrees dense_rank e exp expm1
  hypot log10 log1p log2 percent_rank pi power radians rank regexp regexp_like rlike sec signum sin sinh
  spark_partition_id sqrt tan tanh`);

/** Functions named after a type, which are casts and show only their argument. */
const CONVERSIONS = words('bigint binary boolean date decimal double float int smallint string timestamp tinyint');

/** Their further arguments are options, which are not shown. */
const SHOW_ONE_ARGUMENT = words(`any_value approx_count_distinct first first_value from_csv from_json last last_value
  mode to_csv to_json`);

const RENAMED = new Map([
  ['array_agg', 'collect_list'],
  ['curdate', 'current_date'],
  ['current_database', 'current_schema'],
  ['dateadd', 'date_add'],
  ['random', 'rand'],
  ['to_varchar', 'to_char'],
]);

const TIME_FORMAT = 'yyyy-MM-dd HH:mm:ss';

/** How many arguments a function needs, then how each optional one is shown when it is left out. */
const DEFAULTS = new Map<string, readonly [number, ...string[]]>([
  ['approx_percentile', [2, '10000']],
  ['bround', [1, '0']],
  ['from_unixtime', [1, TIME_FORMAT]],
  ['lag', [1, '1', 'NULL']],
  ['lead', [1, '1', 'NULL']],
  ['listagg', [1, 'NULL']],
  ['locate', [2, '1']],
  ['lpad', [2, ' ']],
  ['mask', [1, 'X', 'x', 'n', 'NULL']],
  ['months_between', [2, 'true']],
  ['overlay', [3, '-1']],
  ['percentile', [2, '1']],
  ['percentile_approx', [2, '10000']],
  ['position', [2, '1']],
  ['regexp_extract', [2, '1']],
  ['regexp_extract_all', [2, '1']],
  ['regexp_instr', [2, '0']],
  ['regexp_replace', [3, '1']],
  ['replace', [2, '']],
  ['round', [1, '0']],
  ['rpad', [2, ' ']],
  ['sort_array', [1, 'true']],
  ['split', [2, '-1']],
  ['str_to_map', [1, ',', ':']],
  ['string_agg', [1, 'NULL']],
  ['substr', [2, '2147483647']],
  ['substring', [2, '2147483647']],
  ['to_unix_timestamp', [1, TIME_FORMAT]],
  ['unix_timestamp', [0, 'current_timestamp()', TIME_FORMAT]],
]);

const ITEM = 'namedlambdavariable()';
const NULLS_LAST = `(IF((${ITEM} IS NULL), 1, (IF((${ITEM} IS NULL), -1, (IF((${ITEM} < ${ITEM}), -1, (IF((${ITEM} > ${ITEM}), 1, 0))))))))`;
const COMPARATOR = `lambdafunction((IF(((${ITEM} IS NULL) AND (${ITEM} IS NULL)), 0, ${NULLS_LAST})), ${ITEM}, ${ITEM})`;

type Form = (args: readonly string[]) => string | undefined;

const trim =
  (side: string): Form =>
  ([characters, text]) =>
    text && `TRIM(${side} ${characters} FROM ${text})`;

const fold =
  (name: string): Form =>
  (args) =>
    args.length === 3 ? `${name}(${args.join(', ')}, lambdafunction(${ITEM}, ${ITEM}))` : undefined;

/** Calls that are not shown as `name(arguments)`. A form gives nothing where the plain one holds. */
const FORMS = new Map<string, Form>([
  ['~', ([value]) => `~${value}`],
  ['aggregate', fold('aggregate')],
  ['and', (args) => `(${args.join(' AND ')})`],
  ['array_sort', ([array, comparator = COMPARATOR]) => `array_sort(${array}, ${comparator})`],
  ['ceil', ([value, scale]) => (scale ? undefined : `CEIL(${value})`)],
  ['datepart', (args) => `datepart(${args.join(' FROM ')})`],
  ['extract', (args) => `extract(${args.join(' FROM ')})`],
  ['floor', ([value, scale]) => (scale ? undefined : `FLOOR(${value})`)],
  ['if', (args) => `(IF(${args.join(', ')}))`],
  ['ilike', ([text, pattern]) => `ilike(${text}, ${pattern})`],
  ['in', ([value, ...list]) => `(${value} IN (${list.join(', ')}))`],
  ['isnotnull', ([value]) => `(${value} IS NOT NULL)`],
  ['isnull', ([value]) => `(${value} IS NULL)`],
  ['like', ([text, pattern, marker]) => `${text} LIKE ${pattern}${marker ? ` ESCAPE '${marker}'` : ''}`],
  ['log', (args) => `LOG(${args.length === 1 ? 'E(), ' : ''}${args.join(', ')})`],
  ['ltrim', trim('LEADING')],
  ['negative', ([value]) => `(- ${value})`],
  ['not', ([value]) => `(NOT ${value})`],
  ['or', (args) => `(${args.join(' OR ')})`],
  ['positive', ([value]) => `(+ ${value})`],
  ['reduce', fold('reduce')],
  ['rtrim', trim('TRAILING')],
  ['trim', trim('BOTH')],
]);

/** Spark turns `+` and `-` on a date or timestamp into other functions, whose names show. */
function dateArithmetic(
  operator: string,
  args: readonly string[],
  types: readonly (DataType | undefined)[],
): string | undefined {
  const isMoment = (type: DataType | undefined) => type && isDatetime(type);
  const position = types.findIndex(isMoment);
  const [moment, amount, amountType] = [args[position], args[1 - position], types[1 - position]];
  if (position < 0 || !amountType || isMoment(amountType) || amountType.kind === 'string') return undefined;
  if (!isInterval(amountType)) {
    return `${operator === '+' ? 'date_add' : 'date_sub'}(${moment}, ${amount})`;
  }
  if (types[position]?.kind !== 'date' || amountType.to !== 'day') return `${moment} ${operator} ${amount}`;
  const days = `extractansiintervaldays(${amount})`;
  return `date_add(${moment}, ${operator === '+' ? days : `(- ${days})`})`;
}

/** A call as Spark shows it in a generated column name, given how its arguments are shown and their types. */
export function spellFunction(
  { name, distinct }: CallSyntax,
  args: readonly string[],
  types: readonly (DataType | undefined)[],
): string {
  const special = name === '+' || name === '-' ? dateArithmetic(name, args, types) : FORMS.get(name)?.(args);
  if (special) return special;
  if (INFIX.has(name)) return `(${args.join(` ${name} `)})`;
  if (CONVERSIONS.has(name)) return args.join();
  const [needed, ...optional] = DEFAULTS.get(name) ?? [0];
  const shown = SHOW_ONE_ARGUMENT.has(name) ? args.slice(0, 1) : [...args, ...optional.slice(args.length - needed)];
  const label = IN_CAPITALS.has(name) ? name.toUpperCase() : (RENAMED.get(name) ?? name);
  return `${label}(${distinct ? 'DISTINCT ' : ''}${shown.join(', ')})`;
}
