import { spawn } from 'node:child_process';
import type { DuckDBConnection } from '@duckdb/node-api';

const INTERRUPTS = 50;
const INTERRUPT_EVERY_MS = 2;
const STUCK_AFTER_MS = 2000;

/** Its input ends when the process that started it does. */
const WATCHDOG = `
  process.stdin.on('close', () => process.exit()).resume();
  setTimeout(() => process.kill(${process.pid}, 'SIGKILL'), ${STUCK_AFTER_MS});`;

/** Gives the function that takes the listener off again. Any number of sessions may listen without a warning. */
export function onExit(listener: () => void): () => void {
  const allow = (more: number): unknown =>
    process.getMaxListeners() && process.setMaxListeners(process.getMaxListeners() + more);
  allow(1);
  process.on('exit', listener);
  return () => {
    process.off('exit', listener);
    allow(-1);
  };
}

/**
 * An exiting process waits for its I/O threads, and so for their statements. An interrupt that arrives before a
 * statement starts is lost, so it is repeated. No interrupt reaches a thread that is waiting for a JavaScript function,
 * which will now never run; a process stuck like that can only be killed from outside.
 */
export function stopForExit(running: readonly DuckDBConnection[]): void {
  if (running.length === 0) return;
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (let round = 0; round < INTERRUPTS; round += 1) {
    for (const connection of running) connection.interrupt();
    Atomics.wait(pause, 0, 0, INTERRUPT_EVERY_MS);
  }
  spawn(process.execPath, ['-e', WATCHDOG], { stdio: ['pipe', 'ignore', 'ignore'], env: {} });
}
