import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteObjectCommand, HeadObjectCommand, PutObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import type { Scratch } from '../../duckdb/scratch.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Settings } from '../../settings/settings.js';
import type { FileStatus, FolderContents, LocalFiles, Storage } from '../storage.js';
import { FileCache } from './cache.js';
import { createClient, isMissingObject, objectName, statusOf, storageError } from './client.js';
import { copyObject, downloadFile, uploadFile, withBody } from './transfer.js';

const CONFLICT = 409;
const PRECONDITION_FAILED = 412;
const CONDITIONAL_ATTEMPTS = 8;

/** The metadata that tells a writer's own object from a rival's. */
const WRITER = 'unshuffle-writer';

function fileStatus(
  name: string,
  bytes = 0,
  { ETag, LastModified }: { ETag?: string; LastModified?: Date },
): FileStatus {
  return { name, bytes, modified: LastModified?.getTime() ?? 0, stamp: ETag?.replaceAll('"', '') ?? '' };
}

async function request<T>(path: string, send: () => Promise<T>): Promise<T> {
  try {
    return await send();
  } catch (error) {
    throw storageError(error, path);
  }
}

function unlessMissing<T>(path: string, send: () => Promise<T>): Promise<T | undefined> {
  return request(path, () => send().catch((error) => (isMissingObject(error) ? undefined : Promise.reject(error))));
}

class S3Storage implements Storage {
  readonly #client = createClient();
  readonly #cache: FileCache;
  readonly #settings: Settings;
  /** The buckets that have been seen to honour a conditional put. */
  readonly #conditional = new Set<string | undefined>();

  constructor(settings: Settings, scratch: Scratch) {
    this.#settings = settings;
    this.#cache = new FileCache(
      scratch,
      () => settings.value('unshuffle.s3.cacheSize'),
      (path, localPath, signal) => request(path, () => downloadFile(this.#client, path, localPath, signal)),
    );
  }

  list(folder: string): Promise<FolderContents> {
    return request(folder, async () => {
      const { Bucket, Key } = objectName(folder);
      const Prefix = Key === '' || Key.endsWith('/') ? Key : `${Key}/`;
      const files: FileStatus[] = [];
      const folders = new Set<string>();
      for await (const page of paginateListObjectsV2({ client: this.#client }, { Bucket, Prefix, Delimiter: '/' })) {
        for (const item of page.Contents ?? []) {
          // Hadoop and the S3 console mark a folder with an empty object of the folder's own name.
          const name = item.Key?.slice(Prefix.length);
          if (name) files.push(fileStatus(name, item.Size, item));
        }
        for (const common of page.CommonPrefixes ?? []) {
          const name = common.Prefix?.slice(Prefix.length, -1);
          if (name) folders.add(name);
        }
      }
      return { files, folders: [...folders] };
    });
  }

  async namesIn(folder: string): Promise<readonly string[]> {
    const { files, folders } = await this.list(folder);
    return [...files.map(({ name }) => name), ...folders];
  }

  async stat(path: string): Promise<FileStatus | undefined> {
    if (objectName(path).Key === '') return undefined;
    const head = await unlessMissing(path, () => this.#head(path));
    return head && fileStatus(posix.basename(path), head.ContentLength, head);
  }

  read(path: string): Promise<Uint8Array | undefined> {
    return unlessMissing(path, () => withBody(this.#client, path, buffer));
  }

  putIfAbsent(path: string, content: Uint8Array): Promise<boolean> {
    const writer = randomUUID();
    const put = { ...objectName(path), Body: content, IfNoneMatch: '*', Metadata: { [WRITER]: writer } };
    return request(path, async () => {
      for (let attempt = 1; ; attempt += 1) {
        try {
          await this.#client.send(new PutObjectCommand(put));
          return true;
        } catch (error) {
          // The put may have landed and only its answer been lost, so that the SDK's retry ran into our own object.
          const taken = await unlessMissing(path, () => this.#head(path));
          if (taken) return taken.Metadata?.[WRITER] === writer;
          const status = statusOf(error);
          if (status === PRECONDITION_FAILED) return false;
          // A conflict means that a rival's put is under way, which may yet fail.
          if (status !== CONFLICT || attempt === CONDITIONAL_ATTEMPTS) throw error;
          await sleep(Math.random() * 50 * 2 ** attempt);
        }
      }
    });
  }

  /** Some servers that speak S3 ignore the condition, and would let one writer's commit overwrite another's. */
  async checkPutIfAbsent(emptyFile: string): Promise<void> {
    const { Bucket } = objectName(emptyFile);
    if (this.#conditional.has(Bucket) || this.#settings.value('unshuffle.s3.singleWriter')) return;
    if (await this.putIfAbsent(emptyFile, new Uint8Array())) {
      throw new UnshuffleError(
        'CONDITIONAL_PUTS_IGNORED',
        `The server of s3://${Bucket} ignores conditional puts, so writers could lose each other's commits. If only one writes at a time, set unshuffle.s3.singleWriter to true.`,
      );
    }
    this.#conditional.add(Bucket);
  }

  async put(path: string, content: Uint8Array): Promise<void> {
    await request(path, () => this.#client.send(new PutObjectCommand({ ...objectName(path), Body: content })));
  }

  upload(localPath: string, path: string): Promise<FileStatus> {
    return request(path, async () => {
      const { bytes, ETag } = await uploadFile(this.#client, localPath, path);
      return fileStatus(posix.basename(path), bytes, { ETag, LastModified: new Date() });
    });
  }

  async move(from: string, to: string): Promise<boolean> {
    const file = await this.stat(from);
    const copied = file && (await unlessMissing(to, () => copyObject(this.#client, from, file, to).then(() => true)));
    if (!copied) return false;
    await this.delete(from);
    return true;
  }

  async delete(path: string): Promise<void> {
    await unlessMissing(path, () => this.#client.send(new DeleteObjectCommand(objectName(path))));
  }

  /** A folder is only the start of its files' names. All there is to delete is a marker that another program left. */
  deleteFolderIfEmpty(folder: string): Promise<void> {
    return objectName(folder).Key === '' ? Promise.resolve() : this.delete(`${folder}/`);
  }

  localize(...args: Parameters<Storage['localize']>): Promise<LocalFiles> {
    return this.#cache.localize(...args);
  }

  async close(): Promise<void> {
    await this.#cache.close();
    this.#client.destroy();
  }

  #head(path: string) {
    return this.#client.send(new HeadObjectCommand(objectName(path)));
  }
}

export function openS3(settings: Settings, scratch: Scratch): Storage & { close(): Promise<void> } {
  return new S3Storage(settings, scratch);
}
