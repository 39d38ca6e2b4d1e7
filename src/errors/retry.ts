import { hasCode } from './error.js';

/** Runs work again from its start while it fails with this code, up to a number of attempts. */
export async function retryingOn<T>(
  code: string,
  attempts: number,
  work: (isRetry: boolean) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await work(attempt > 1);
    } catch (error) {
      if (attempt === attempts || !hasCode(error, code)) throw error;
    }
  }
}
