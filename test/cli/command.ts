import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../bin/unshuffle.cjs', import.meta.url));

/** Starts the built command in a folder. */
export function start(cwd, args, env = {}) {
  return spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, SPARK_REMOTE: '', ...env } });
}

/** Runs the built command to its end. */
export async function unshuffle(cwd, args, { input = '', env = {} } = {}) {
  const child = start(cwd, args, env);
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}
