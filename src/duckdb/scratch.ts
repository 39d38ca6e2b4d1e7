import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const liveRoots = new Set<string>();

function removeLiveRoots(): void {
  for (const root of liveRoots) rmSync(root, { recursive: true, force: true });
}

export interface ScratchFolder {
  readonly path: string;
  remove(): Promise<void>;
}

/** A session's private temporary folder. It goes when the session closes or the process exits. */
export class Scratch {
  #root: string | undefined;
  #folders = 0;

  folder(): ScratchFolder {
    if (!this.#root) {
      this.#root = mkdtempSync(join(tmpdir(), 'unshuffle-'));
      if (liveRoots.size === 0) process.on('exit', removeLiveRoots);
      liveRoots.add(this.#root);
    }
    this.#folders += 1;
    const path = join(this.#root, String(this.#folders));
    mkdirSync(path);
    return { path, remove: () => rm(path, { recursive: true, force: true }) };
  }

  async close(): Promise<void> {
    if (!this.#root) return;
    await rm(this.#root, { recursive: true, force: true });
    liveRoots.delete(this.#root);
    if (liveRoots.size === 0) process.off('exit', removeLiveRoots);
  }
}
