import { UnshuffleError } from '../errors/error.js';
import type { NameSyntax, StarSyntax } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import { checkText } from './arguments.js';

const PART = /(?:`((?:[^`]|``)*)`|([^.`]+))(?:\.(?!$)|$)/y;

/** Reads `a`, `t.a`, `` `a.b` ``, `*` or `t.*`. Unlike in SQL, a name with a space or a dash needs no backquotes. */
export function columnReference(name: string, owner?: Query): NameSyntax | StarSyntax {
  checkText(name, 'A column name');
  const parts: string[] = [];
  let isStar = false;
  for (PART.lastIndex = 0; PART.lastIndex < name.length; ) {
    const [, quoted, plain] = PART.exec(name) ?? [];
    const part = quoted?.replaceAll('``', '`') ?? plain;
    if (part === undefined) {
      const advice = 'Put a name that holds a dot in backquotes, and double any backquote in it.';
      throw new UnshuffleError(
        'INVALID_ATTRIBUTE_NAME_SYNTAX',
        `${JSON.stringify(name)} is not a column name. ${advice}`,
      );
    }
    parts.push(part);
    isStar = plain === '*';
  }
  return isStar ? { kind: 'star', qualifier: parts.slice(0, -1), except: [], owner } : { kind: 'name', parts, owner };
}
