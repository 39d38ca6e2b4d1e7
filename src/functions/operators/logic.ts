import { BOOLEAN } from '../../values/types.js';
import { type ScalarFunction, scalar, TOTAL } from '../definition.js';
import { ANY } from '../parameters.js';
import { type Shared, share, when } from '../sql.js';

export interface Term extends Shared {
  readonly canFail: boolean;
}

/**
 * AND or OR as a value. Outside WHERE and WHEN, DuckDB computes every term for every row, so `b <> 0 AND a / b > 1`
 * would raise. A term that can fail is therefore put under a CASE. Halving keeps long chains shallow.
 */
export function connectiveSql(connective: 'and' | 'or', terms: readonly Term[]): string {
  const operator = ` ${connective.toUpperCase()} `;
  if (!terms.slice(1).some((term) => term.canFail)) return `(${terms.map(({ sql }) => sql).join(operator)})`;
  const middle = Math.ceil(terms.length / 2);
  const halves = [terms.slice(0, middle), terms.slice(middle)].map((half) => ({
    sql: connectiveSql(connective, half),
    staysOutside: () => half.some((term) => term.staysOutside()),
  }));
  const decisive = String(connective === 'or');
  return `(${share(halves, ([left, right]) => when(`${left} = ${decisive}`, decisive, left + operator + right))})`;
}

const PREDICATE = { returns: BOOLEAN, neverFails: true, exact: true } as const;

export const LOGIC_FUNCTIONS: readonly ScalarFunction[] = [
  scalar({
    name: 'and',
    usage: 'a AND b',
    summary: 'Whether both are true.',
    takes: [BOOLEAN, BOOLEAN],
    ...PREDICATE,
    kernel: () => 'and',
  }),
  scalar({
    name: 'or',
    usage: 'a OR b',
    summary: 'Whether either is true.',
    takes: [BOOLEAN, BOOLEAN],
    ...PREDICATE,
    kernel: () => 'or',
  }),
  scalar({
    name: 'not',
    aliases: ['!'],
    usage: 'NOT a',
    summary: 'The opposite; NULL stays NULL.',
    takes: [BOOLEAN],
    ...PREDICATE,
    ...TOTAL,
    kernel: () => 'not',
    sql: ([a]) => `(NOT ${a})`,
  }),
  scalar({
    name: 'isnull',
    usage: 'x IS NULL',
    summary: 'Whether the value is NULL.',
    takes: [ANY],
    ...PREDICATE,
    kernel: () => 'isnull',
    sql: ([x]) => `(${x} IS NULL)`,
  }),
  scalar({
    name: 'isnotnull',
    usage: 'x IS NOT NULL',
    summary: 'Whether the value is not NULL.',
    takes: [ANY],
    ...PREDICATE,
    kernel: () => 'isnotnull',
    sql: ([x]) => `(${x} IS NOT NULL)`,
  }),
];
