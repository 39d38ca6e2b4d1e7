import { UnshuffleError, unsupported } from '../errors/error.js';
import type { Position } from '../plan/syntax/expression.js';

const CONTEXT_WIDTH = 60;

/** An error whose message ends with the line and column, the line itself, and a caret beneath the place. */
export function errorAt(code: string, message: string, at?: Position): UnshuffleError {
  if (!at) return new UnshuffleError(code, message);
  const lines = at.text.slice(0, at.offset).split('\n');
  const before = lines.at(-1) ?? '';
  const [after = ''] = at.text.slice(at.offset, at.offset + CONTEXT_WIDTH + 1).split('\n');
  const head = before.length > CONTEXT_WIDTH ? `...${before.slice(-CONTEXT_WIDTH)}` : before;
  const tail = after.length > CONTEXT_WIDTH ? `${after.slice(0, CONTEXT_WIDTH)}...` : after;
  const excerpt = (head + tail).replace(/\p{Cc}/gu, ' ').trimEnd();
  const place = `line ${lines.length}, column ${before.length + 1}`;
  return new UnshuffleError(code, `${message} (${place})\n  ${excerpt}\n  ${' '.repeat(head.length)}^`);
}

/** Refuses, by name, SQL that Spark runs and the embedded engine does not. */
export function refuse(feature: string, at: Position, instead?: string): never {
  const { code, message } = unsupported(feature, instead);
  throw errorAt(code, message, at);
}
