import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { lstat, readdir, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '../errors/error.js';

const PREFIX = 'unshuffle-';
/** As `mkdtemp` completes the prefix. */
const ROOT_NAME = /^unshuffle-[A-Za-z0-9]{6}$/;
/** A socket's longer path would be cut short, and name another file. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Named after the host, because a socket on a shared disk refuses every other host. */
function ownerSocket(root: string): string | undefined {
  const path = join(root, `owner-${createHash('sha256').update(hostname()).digest('hex').slice(0, 8)}`);
  return Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES ? path : undefined;
}

/**
 * Shows other processes that a folder is in use, by a socket in it that the system closes however its owner ends.
 * A process id would not do: containers that share a disk reuse each other's. A folder with no socket is never swept.
 */
function claim(root: string): Server | undefined {
  const socket = ownerSocket(root);
  if (!socket) return undefined;
  const server = createServer((probe) => probe.destroy()).on('error', () => {});
  // It gets its name once it listens, since until then it refuses connections as a dead one does.
  const unnamed = join(root, 'owner');
  if (server.listen({ path: unnamed, exclusive: true }).listening) renameSync(unnamed, socket);
  return server.unref();
}

async function isAbandoned(root: string): Promise<boolean> {
  const socket = ownerSocket(root);
  if (!socket) return false;
  const [folder, owner] = await Promise.all([lstat(root), lstat(socket)]);
  if (!folder.isDirectory() || folder.uid !== process.getuid?.() || !owner.isSocket()) return false;
  const probe = connect(socket);
  return once(probe, 'connect')
    .then(
      () => false,
      (error) => hasCode(error, 'ECONNREFUSED'),
    )
    .finally(() => probe.destroy());
}

/** Removes the scratch folders of this user's processes that were killed. What it cannot judge or remove, it leaves. */
export async function sweepScratch(): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  const roots = names.filter((name) => ROOT_NAME.test(name)).map((name) => join(tmpdir(), name));
  await Promise.allSettled(
    roots.map(async (root) => {
      if (await isAbandoned(root)) await rm(root, { recursive: true, force: true });
    }),
  );
}

export interface ScratchFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** A session's private temporary folder. */
export class Scratch {
  #root: string | undefined;
  #claim: Server | undefined;
  #folders = 0;

  folder(): ScratchFolder {
    if (!this.#root) {
      this.#root = mkdtempSync(join(tmpdir(), PREFIX));
      this.#claim = claim(this.#root);
    }
    this.#folders += 1;
    const path = join(this.#root, String(this.#folders));
    mkdirSync(path);
    return { path, remove: () => rm(path, { recursive: true, force: true }) };
  }

  async close(): Promise<void> {
    if (this.#root) await rm(this.#root, { recursive: true, force: true });
    this.#claim?.close();
  }

  /** For the process's exit, when a statement that has been interrupted may yet add a file. */
  closeSync(): void {
    if (this.#root) rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }
}
