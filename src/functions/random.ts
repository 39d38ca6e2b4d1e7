import { UnshuffleError } from '../errors/error.js';
import { type Expr, literal } from '../plan/expression.js';
import { attributesOf, hasSubquery } from '../plan/expression-tree.js';
import { BIGINT, type DataType, DOUBLE, isIntegral, STRING } from '../values/types.js';
import { type CallContext, type ScalarFunction, scalar } from './definition.js';
import { ANY, sqlName, typeMismatch } from './parameters.js';
import { once, type Sql } from './sql.js';

/** From 0 up to 1. Each number is mixed in on its own, since DuckDB's hash of several values mixes them only weakly. */
function uniform(stream: number, numbers: readonly Sql[]): string {
  const hash = numbers.reduce<string>(
    (mixed, number) => `hash(xor(${mixed}, hash(${number})) >> 1)`,
    `hash('${stream}')`,
  );
  return `((${hash} >> 11)::DOUBLE / ${2 ** 53}::DOUBLE)`;
}

/** Version 4, whose 13th digit is 4 and whose 17th is from 8 to b. */
function uuid(numbers: readonly Sql[]): string {
  return once(`md5(concat(${numbers.join(", '.', ")}))`, (digits) => {
    const variant = `translate(${digits}[17], '01234567cdef', '89ab89ab89ab')`;
    return `concat(${digits}[1:8], '-', ${digits}[9:12], '-4', ${digits}[14:16], '-', ${variant}, ${digits}[18:20], '-', ${digits}[21:32])`;
  });
}

function checkSeed([seed = literal(null, BIGINT)]: readonly Expr[], context: CallContext): Expr[] {
  if (!isIntegral(seed.type) && seed.type.kind !== 'void')
    throw typeMismatch(context.name, `takes a whole number as its seed, not ${sqlName(seed.type)}.`);
  if (attributesOf(seed).length > 0 || hasSubquery(seed))
    throw new UnshuffleError('SEED_EXPRESSION_IS_UNFOLDABLE', `The seed of \`${context.name}\` must be a constant.`);
  return [seed.kind === 'literal' && seed.value === null ? literal(0n, BIGINT) : context.cast(seed, BIGINT)];
}

/** The function that a random one becomes once it is given, after its seed, the numbers that place its row. */
export const atPosition = (name: string): string => `${name}_at`;

function random(
  name: string,
  returns: DataType,
  summary: string,
  sql: (numbers: readonly Sql[]) => string,
  aliases: string[] = [],
): ScalarFunction[] {
  const common = { takes: [], returns, neverFails: true };
  return [
    scalar({
      ...common,
      name,
      aliases,
      usage: `${name}([seed])`,
      summary,
      optional: [ANY],
      prepare: checkSeed,
      random: true,
    }),
    scalar({ ...common, name: atPosition(name), internal: true, rest: BIGINT, sql }),
  ];
}

export const RANDOM_FUNCTIONS: readonly ScalarFunction[] = [
  ...random('rand', DOUBLE, 'A random number from 0 up to 1.', (numbers) => uniform(0, numbers), ['random']),
  ...random(
    'randn',
    DOUBLE,
    'A random number from the standard normal distribution.',
    (numbers) => `sqrt(-2 * ln(1 - ${uniform(1, numbers)})) * cos(2 * pi() * ${uniform(2, numbers)})`,
  ),
  ...random('uuid', STRING, 'A random UUID, as a string.', uuid),
];
