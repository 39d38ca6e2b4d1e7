import { AsyncLocalStorage } from 'node:async_hooks';
import { interceptStorage } from './failures.js';

const settled = async (work) => (await Promise.allSettled([work()]))[0];

/**
 * For each storage call that `paused` makes: runs `prepare`, runs `paused` up to that call, runs all of `rival`, lets
 * `paused` go on, and calls `check({ paused, rival, where })` with how each ended. Gives how many calls it paused at.
 */
export async function pauseAtEveryStorageCall({ root, prepare, paused, rival, check, only = (_call) => true }) {
  const isPaused = new AsyncLocalStorage();
  for (let at = 0; ; at++) {
    await prepare?.();
    let calls = 0;
    let where: string | undefined;
    let rivalEnded: Promise<unknown> | undefined;
    const intercept = async (call, proceed) => {
      if (!isPaused.getStore()) return proceed();
      if (only(call) && calls++ === at) {
        where = `paused at call ${at}, ${call.method} ${JSON.stringify(call.path)}`;
        rivalEnded = isPaused.run(false, () => settled(rival));
      }
      await rivalEnded;
      return proceed();
    };
    const ended = await interceptStorage(root, intercept, () => isPaused.run(true, () => settled(paused)));
    if (!where) return at;
    await check({ paused: ended, rival: await rivalEnded, where });
  }
}

/** The calls that change what a reader could see, and so not the clearing away of drafts and empty folders. */
export const changes = ({ writes, method, path }) =>
  writes && method !== 'deleteFolderIfEmpty' && !path.endsWith('.tmp');

/** `done`, or the code of the error. */
export const outcome = (ended) => (ended.status === 'fulfilled' ? 'done' : (ended.reason.code ?? ended.reason));
