import { UnshuffleError } from './error.js';

export function byZeroError(isRemainder: boolean, options?: ErrorOptions): UnshuffleError {
  const [code, what, instead] = isRemainder
    ? ['REMAINDER_BY_ZERO', 'Remainder', 'try_mod']
    : ['DIVIDE_BY_ZERO', 'Division', 'try_divide'];
  return new UnshuffleError(
    code,
    `${what} by zero. Use ${instead}, or nullif(divisor, 0), to get NULL instead.`,
    options,
  );
}
