import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { hasCode } from '../errors/error.js';
import { fingerprint } from './files/fingerprint.js';

const LONGEST_WRITE_MS = 7 * 24 * 3_600_000;

/** Process ids mean the same only within one host and, on Linux, one boot and container. */
function machine(): string {
  try {
    return fingerprint(readFileSync('/proc/sys/kernel/random/boot_id') + readlinkSync('/proc/self/ns/pid'));
  } catch {
    return fingerprint(hostname());
  }
}

/** Names a write's staged files so that others can tell whether its process still runs. */
export function newWriteId(): string {
  return [Date.now(), machine(), process.pid, randomUUID().slice(0, 8)].join('-');
}

/** Whether a write's process is dead, or has been silent for longer than any write takes. */
export function isAbandoned(id: string): boolean {
  const [time, where, pid] = id.split('-');
  if (Number(time) < Date.now() - LONGEST_WRITE_MS) return true;
  try {
    if (where === machine()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}
