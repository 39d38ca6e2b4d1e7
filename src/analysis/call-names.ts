import type { CallSyntax } from '../plan/syntax/expression.js';

const INFIX = new Set('+ - * / % div & | ^ = <=> < <= > >= and or'.split(' '));

export function spellFunction({ name, distinct }: CallSyntax, args: readonly string[]): string {
  if (INFIX.has(name)) return `(${args.join(` ${/^(and|or)$/.test(name) ? name.toUpperCase() : name} `)})`;
  return `${name}(${distinct ? 'DISTINCT ' : ''}${args.join(', ')})`;
}
