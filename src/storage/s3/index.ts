import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type HeadObjectOutput,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import type { Scratch } from '../../duckdb/scratch.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Settings } from '../../settings/settings.js';
import { fileArchived } from '../errors.js';
import type { FilePlace, FileStatus, FolderContents, LocalFiles, RemoteFile, Storage } from '../storage.js';
import { FileCache } from './cache.js';
import { createClient, objectName, stampOf } from './client.js';
import { Downloads } from './downloads.js';
import { isMissingObject, statusOf, storageError } from './errors.js';
import { copyObject, FORMER_STAMP, uploadFile } from './transfer.js';

const BAD_REQUEST = 400;
const CONFLICT = 409;
const PRECONDITION_FAILED = 412;
const CONDITIONAL_ATTEMPTS = 8;

/** The metadata that tells a writer's own object from a rival's. */
const WRITER = 'unshuffle-writer';

function fileStatus(name: string, bytes = 0, object: { ETag?: string; LastModified?: Date }): FileStatus {
  return { name, bytes, modified: object.LastModified?.getTime() ?? 0, stamp: stampOf(object) };
}

function isArchived({ StorageClass, ArchiveStatus, Restore }: HeadObjectOutput): boolean {
  const isCold = StorageClass === 'GLACIER' || StorageClass === 'DEEP_ARCHIVE' || ArchiveStatus !== undefined;
  return isCold && !Restore?.includes('ongoing-request="false"');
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
  readonly #client: S3Client;
  readonly #downloads: Downloads;
  readonly #cache: FileCache;
  readonly #settings: Settings;
  /** The buckets that have been seen to honour a conditional put. */
  readonly #conditional = new Set<string | undefined>();

  constructor(settings: Settings, scratch: Scratch, stallMs: number | undefined) {
    this.#client = createClient(stallMs);
    this.#downloads = new Downloads(this.#client);
    this.#settings = settings;
    this.#cache = new FileCache(
      scratch,
      () => settings.value('unshuffle.s3.cacheSize'),
      (object, range, take, signal) => request(object.path, () => this.#downloads.range(object, range, take, signal)),
    );
  }

  list(folder: string, after?: string): Promise<FolderContents> {
    return request(folder, async () => {
      const { Bucket, Key } = objectName(folder);
      const Prefix = Key === '' || Key.endsWith('/') ? Key : `${Key}/`;
      const files: FileStatus[] = [];
      const folders = new Set<string>();
      // A directory bucket does not keep its names in order.
      const StartAfter = after && !Bucket.endsWith('--x-s3') ? Prefix + after : undefined;
      for await (const page of paginateListObjectsV2(
        { client: this.#client },
        { Bucket, Prefix, Delimiter: '/', StartAfter },
      )) {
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
    if (!head) return undefined;
    const status = fileStatus(posix.basename(path), head.ContentLength, head);
    return { ...status, formerStamp: head.Metadata?.[FORMER_STAMP], isArchived: isArchived(head) };
  }

  read(path: string): Promise<Uint8Array | undefined> {
    return unlessMissing(path, () => this.#downloads.whole(path));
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
    const file = await unlessMissing(from, () => this.#head(from));
    if (file && isArchived(file)) throw fileArchived(from);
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

  localize(files: readonly FilePlace[], signal?: AbortSignal): Promise<LocalFiles> {
    return this.#cache.localize(files, signal);
  }

  remote(file: FilePlace): RemoteFile {
    return this.#cache.remote(file);
  }

  async close(): Promise<void> {
    await this.#cache.close();
    this.#client.destroy();
  }

  async #head(path: string): Promise<HeadObjectOutput> {
    try {
      return await this.#client.send(new HeadObjectCommand(objectName(path)));
    } catch (error) {
      if (statusOf(error) !== BAD_REQUEST) throw error;
      // The reply to a HEAD has no body in which to give the reason, such as an expired token.
      const { Body } = await this.#client.send(new GetObjectCommand({ ...objectName(path), Range: 'bytes=0-0' }));
      await Body?.transformToByteArray();
      throw error;
    }
  }
}

/** `stallMs` is how long a connection may be silent before its request is made again. */
export function openS3(settings: Settings, scratch: Scratch, stallMs?: number): Storage & { close(): Promise<void> } {
  return new S3Storage(settings, scratch, stallMs);
}
