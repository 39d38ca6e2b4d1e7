import { entryOf } from '../../functions/catalogue.js';
import type { Expression, Operation } from '../../kernel/program.js';
import type { Attribute, Call, Cast, Expr } from '../../plan/expression.js';
import { anyOf, attributesOf, callsUserFunction, hasSubquery, predicate } from '../../plan/expression-tree.js';
import { type DataType, DOUBLE, isIntegral, isInterval, isNested, isNumeric, typeName } from '../../values/types.js';
import { expressionText } from '../expression-text.js';

/** Thrown while a stage is translated, to say what in it the kernel cannot run. */
export class NotForKernel extends Error {}

const MAX_TEXT = 60;
/** Spark takes a longer decimal to the smaller integers through a DOUBLE. */
const EXACT_DOUBLE_DIGITS = 15;

export const isFlat = (type: DataType): boolean => !isNested(type) && !isInterval(type) && type.kind !== 'void';

export function checkFlat(columns: readonly Attribute[]): void {
  const other = columns.find(({ type }) => !isFlat(type));
  if (other)
    throw new NotForKernel(`the kernel does not handle ${other.name}, which is ${typeName(other.type).toUpperCase()}`);
}

export function cannotCompute(text: string): NotForKernel {
  return new NotForKernel(
    `the kernel cannot compute ${text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}...` : text}`,
  );
}

/** Translates one stage's expressions, and gathers the parts of them that DuckDB must compute. */
export class Translator {
  /** Each is a function of one column, or of none. */
  readonly lookups: Expr[] = [];

  translate(expr: Expr): Expression {
    const translated = this.#attempt(expr);
    if (!translated) throw cannotCompute(expressionText(expr));
    return translated;
  }

  #attempt(expr: Expr): Expression | undefined {
    if (!isFlat(expr.type)) return undefined;
    const before = this.lookups.length;
    const own = this.#own(expr);
    if (own) return own;
    this.lookups.length = before;
    const [column, ...others] = attributesOf(expr);
    const isOfOne = others.every(({ id }) => id === column?.id) && (!column || isFlat(column.type));
    if (!isOfOne || hasSubquery(expr) || callsUserFunction(expr)) return undefined;
    return { kind: 'lookup', index: this.lookups.push(expr) - 1, column, type: expr.type };
  }

  #all(exprs: readonly Expr[]): Expression[] | undefined {
    const translated: Expression[] = [];
    for (const expr of exprs) {
      const next = this.#attempt(expr);
      if (!next) return undefined;
      translated.push(next);
    }
    return translated;
  }

  #own(expr: Expr): Expression | undefined {
    switch (expr.kind) {
      case 'attribute':
      case 'literal':
        return expr;
      case 'cast':
        return this.#cast(expr);
      case 'call':
        return this.#call(expr);
      case 'case': {
        const [otherwise, ...parts] =
          this.#all([expr.otherwise, ...expr.branches.flatMap(({ when, result }) => [when, result])]) ?? [];
        const branches = expr.branches.map((_, i) => ({
          when: parts[2 * i] as Expression,
          result: parts[2 * i + 1] as Expression,
        }));
        return otherwise && { kind: 'case', branches, otherwise, type: expr.type };
      }
      default:
        return undefined;
    }
  }

  #cast({ input, type, mode }: Cast): Expression | undefined {
    const from = input.type;
    const value = isNumeric(from) && isNumeric(type) && mode !== 'try' ? this.#attempt(input) : undefined;
    if (!value) return undefined;
    const stores = mode === 'store';
    const isLong = from.kind === 'decimal' && from.precision > EXACT_DOUBLE_DIGITS && from.scale > 0;
    const byDouble = isLong && isIntegral(type) && type.kind !== 'bigint';
    return {
      kind: 'cast',
      input: byDouble ? { kind: 'cast', input: value, type: DOUBLE, stores } : value,
      type,
      stores,
    };
  }

  #call(call: Call): Expression | undefined {
    const form: Operation | Expr | undefined = entryOf(call.name, 'scalar').kernel?.(call);
    if (typeof form !== 'string') return form && this.#own(form);
    const [value, ...list] = call.args;
    if (form === 'in' && value && list.some(({ kind }) => kind !== 'literal'))
      return this.#own(anyOf(list.map((item) => predicate('=', value, item))));
    const args = this.#all(call.args);
    return args && { kind: 'call', operation: form, args, type: call.type };
  }
}
