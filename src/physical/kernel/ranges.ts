import type { Range } from '../../kernel/program.js';
import type { Expr } from '../../plan/expression.js';
import { conjunctsOf, MIRRORED } from '../../plan/expression-tree.js';
import { compareScalars } from '../../values/scalars.js';
import { isDatetime, isIntegral } from '../../values/types.js';

function rangeOf(name: string | undefined, [column, ...others]: readonly Expr[]): Range | undefined {
  if (column?.kind !== 'attribute' || !(isIntegral(column.type) || isDatetime(column.type))) return undefined;
  const values = others.flatMap((other) =>
    other.kind === 'literal' && other.value !== null ? [BigInt(other.value as bigint | number)] : [],
  );
  if (values.length === 0 || values.length < others.length) return undefined;
  values.sort(compareScalars);
  const [min, max] = [values[0], values.at(-1)];
  if (name === '=' || name === 'in') return { column, min, max };
  if (name === '<' || name === '<=') return { column, max };
  return name === '>' || name === '>=' ? { column, min } : undefined;
}

/** The ranges of integer columns that a filter keeps to, by which a scan skips row groups. */
export function rangesOf(filter: Expr): Range[] {
  return conjunctsOf(filter).flatMap((term) =>
    term.kind === 'call'
      ? (rangeOf(term.name, term.args) ?? rangeOf(MIRRORED.get(term.name), term.args.toReversed()) ?? [])
      : [],
  );
}
