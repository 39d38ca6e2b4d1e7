import { UnshuffleError } from '../errors/error.js';
import type { Query } from './syntax/query.js';

export const DESCRIBED = ['count', 'mean', 'stddev', 'min', 'max'];
const SUMMARIZED = ['count', 'mean', 'stddev', 'min', '25%', '50%', '75%', 'max'];
const NAMED = [...DESCRIBED, 'count_distinct', 'approx_count_distinct'];

/** The fraction that a statistic such as `99.9%` stands for. */
export function percentileOf(statistic: string): number | undefined {
  const percent = /^(\d+\.?\d*|\.\d+)%$/.test(statistic) ? Number.parseFloat(statistic) : Number.NaN;
  return percent <= 100 ? percent / 100 : undefined;
}

export function summaryOf(input: Query, statistics: readonly string[]): Query {
  const isKnown = (name: string): boolean => NAMED.includes(name.toLowerCase()) || percentileOf(name) !== undefined;
  const unknown = statistics.findIndex((name) => typeof name !== 'string' || !isKnown(name));
  if (unknown < 0) return { kind: 'summary', input, statistics: statistics.length > 0 ? statistics : SUMMARIZED };
  const message = `There is no statistic \`${String(statistics[unknown])}\`. Use ${NAMED.join(', ')}, or a percentile from 0% to 100%.`;
  throw new UnshuffleError('INVALID_ARGUMENT', message);
}
