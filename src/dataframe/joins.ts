import { UnshuffleError } from '../errors/error.js';
import type { JoinQuery, Query } from '../plan/syntax/query.js';
import { connect } from '../sql/index.js';
import { checkNames, describeValue, flatten, invalidArgument } from './arguments.js';
import { Column } from './column.js';

/** Column names that both sides have, or conditions that must all hold. */
export type JoinOn = string | readonly string[] | Column | readonly Column[];

type OuterSide = 'left' | 'right' | 'full';

export type JoinHow =
  | 'inner'
  | 'cross'
  | 'outer'
  | OuterSide
  | `${OuterSide}${'_' | ''}outer`
  | `${'left_' | 'left' | ''}${'semi' | 'anti'}`;

function joinType(how: string): JoinQuery['type'] {
  const spelling = String(how).toLowerCase().replaceAll('_', '');
  const [, plain, outer, filtering] =
    /^(?:(inner|cross)|(left|right|full)(?:outer)?|(?:left)?(semi|anti))$/.exec(spelling) ?? [];
  const type = spelling === 'outer' ? 'full' : (plain ?? outer ?? filtering);
  if (type) return type as JoinQuery['type'];
  const message = `There is no join type ${describeValue(how)}. Use inner, left, right, full, semi, anti or cross.`;
  throw new UnshuffleError('UNSUPPORTED_JOIN_TYPE', message);
}

export function joinQuery(left: Query, right: Query, on: JoinOn | undefined, how: JoinHow): JoinQuery {
  const join = { kind: 'join', type: joinType(how), left, right } as const;
  if (on === undefined) return join;
  const keys = flatten<string | Column>([on]);
  if (keys.length === 0)
    throw invalidArgument('The list of join keys is empty. To pair every row with every row, use crossJoin.');
  if (keys.every((key) => key instanceof Column))
    return {
      ...join,
      on: connect(
        'and',
        keys.map((key) => key.expr),
      ),
    };
  return { ...join, using: checkNames(keys as string[], 'join') };
}
