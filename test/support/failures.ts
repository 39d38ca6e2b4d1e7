import { Scratch } from '../../src/duckdb/scratch.js';
import { Settings } from '../../src/settings/settings.js';
import { Storages } from '../../src/storage/index.js';

const READS = ['list', 'stat', 'read', 'localize'];
const WRITES = ['putIfAbsent', 'put', 'upload', 'move', 'rename', 'delete', 'deleteFolderIfEmpty'];

/** A storage of the kind that serves `root`, for what a test does behind a session's back. */
export async function storageAt(root) {
  const storages = new Storages(new Settings(), new Scratch());
  return { storage: await storages.for(root), close: () => storages.close() };
}

/**
 * Runs `work` with every call to a storage of `root`'s kind, by any session in this process, passed through
 * `intercept({ method, path, args, writes }, proceed)`.
 */
export async function interceptStorage(root, intercept, work) {
  const { storage, close } = await storageAt(root);
  const prototype = Object.getPrototypeOf(storage);
  await close();
  const originals = [...READS, ...WRITES]
    .filter((method) => prototype[method])
    .map((method) => [method, prototype[method]]);
  for (const [method, original] of originals) {
    prototype[method] = async function (...args) {
      const call = { method, path: args[0], args, writes: WRITES.includes(method) };
      return intercept(call, () => original.apply(this, args));
    };
  }
  try {
    return await work();
  } finally {
    for (const [method, original] of originals) prototype[method] = original;
  }
}

/**
 * Runs `work` with the storage call at position `at`, from 0, failing.
 * - `once`: the call fails and does nothing.
 * - `landed`: the call takes effect and then fails, like a lost reply. Only writes are counted.
 * - `crash`: the call and all later ones fail, as if the process had died. Only writes are counted.
 */
export async function withFailure({ root, kind, at }, work) {
  let calls = 0;
  let failed: string | undefined;
  const intercept = async ({ method, path, writes }, proceed) => {
    const isDue = (kind === 'once' || writes) && calls++ === at;
    if (!isDue && !(failed && kind === 'crash')) return proceed();
    failed ??= `${kind} at call ${at}, ${method} ${JSON.stringify(path)}`;
    if (kind === 'landed') await proceed();
    throw new Error(`Injected failure: ${failed}`);
  };
  // A write that cannot finish its moves warns, which here is expected.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    const [{ status }] = await interceptStorage(root, intercept, () => Promise.allSettled([work()]));
    return { failed, succeeded: status === 'fulfilled' };
  } finally {
    process.emitWarning = emitWarning;
  }
}

/**
 * For each kind of failure and each storage call that `attempt` makes: runs `prepare`, then `attempt` with that call
 * failing, then `check({ succeeded, kind, failed })`, where `failed` describes the call. Gives how many failures it tried.
 */
export async function failEveryStorageCall({ root, prepare, attempt, check, kinds = ['once', 'landed', 'crash'] }) {
  let tried = 0;
  for (const kind of kinds) {
    for (let at = 0; ; at++, tried++) {
      await prepare?.();
      const { failed, succeeded } = await withFailure({ root, kind, at }, attempt);
      if (!failed && !succeeded) throw new Error('The attempt fails with no failure injected');
      await check({ succeeded, kind, failed });
      if (!failed) break;
    }
  }
  return tried;
}
