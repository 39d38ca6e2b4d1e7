import { parseBytes } from '../text/bytes.js';

/** The values that a setting, option or property takes. Only a setting uses `initial`. */
export interface Definition<T> {
  readonly initial: string;
  /** What a valid value looks like, for errors. */
  readonly expects: string;
  /** Undefined for text that is not valid. */
  parse(text: string): T | undefined;
}

export const flag = (initial = false): Definition<boolean> => ({
  initial: String(initial),
  expects: 'true or false',
  parse: (text) => (/^\s*(true|false)\s*$/i.test(text) ? /true/i.test(text) : undefined),
});

export const size = (initial: string): Definition<number> => ({
  initial,
  expects: 'a size such as 10MB',
  parse: parseBytes,
});

export const number = (initial: number, least: number): Definition<number> => ({
  initial: String(initial),
  expects: `a number, at least ${least}`,
  parse: (text) => (text.trim() !== '' && Number(text) >= least ? Number(text) : undefined),
});

export const count = (initial: number, least: number): Definition<number> => ({
  initial: String(initial),
  expects: `a whole number, at least ${least}`,
  parse: (text) =>
    /^\s*-?\d+\s*$/.test(text) && Number(text) >= least && Number.isSafeInteger(Number(text))
      ? Number(text)
      : undefined,
});

export const oneOf = <T extends string>(...choices: readonly [T, ...T[]]): Definition<T> => ({
  initial: choices[0],
  expects: choices.join(' or '),
  parse: (text) => choices.find((choice) => choice === text.trim().toLowerCase()),
});

const SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600 };

export const seconds = (initial: number): Definition<number> => ({
  initial: String(initial),
  expects: 'seconds, or a time such as 500ms',
  parse: (text) => {
    const [, amount, unit = 's'] = /^\s*(-?\d+)\s*(ms|s|min|m|h)?\s*$/.exec(text) ?? [];
    return amount === undefined ? undefined : Number(amount) * (SECONDS[unit] ?? 1);
  },
});

/** Gives `UTC` for any spelling of it, `+05:30` for a fixed offset, or else a region's name. */
export function parseTimeZone(text: string): string | undefined {
  const zone = text.trim();
  if (/^(Z|UT|(Etc\/)?(UTC|GMT))$/.test(zone)) return 'UTC';
  const [, sign, hours, minutes = '00'] = /^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?([0-5]\d))?$/.exec(zone) ?? [];
  if (hours !== undefined) {
    const length = Number(hours) * 60 + Number(minutes);
    return length > 18 * 60 ? undefined : length === 0 ? 'UTC' : `${sign}${hours.padStart(2, '0')}:${minutes}`;
  }
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return zone;
  } catch {
    return undefined;
  }
}

export const timeZone: Definition<string> = {
  initial: 'UTC',
  expects: 'a zone such as Asia/Kolkata or +05:30',
  parse: parseTimeZone,
};

export const anyText: Definition<string> = { initial: '', expects: 'any text', parse: (text) => text };

export const matching = (pattern: RegExp, expects: string): Definition<string> => ({
  initial: '',
  expects,
  parse: (text) => (pattern.test(text) ? text : undefined),
});
