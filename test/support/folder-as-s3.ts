import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const asXml = (text) => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Points the AWS SDK at a server on loopback, and at nothing else. */
export function loopbackEnvironment(port) {
  const others = Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
  return {
    ...Object.fromEntries(others.map((name) => [name, undefined])),
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
}

/** A file's ETag is its time, as in a local table's log, so a table that was written on disk is believed on S3 too. */
const etagOf = ({ mtimeMs }) => `"${mtimeMs}"`;

function listing(root, query) {
  const [prefix, after] = [query.get('prefix') ?? '', query.get('start-after') ?? ''];
  const folder = join(root, prefix);
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
  const items = names
    .filter((name) => prefix + name > after)
    .map((name) => {
      const [file, key] = [statSync(join(folder, name)), asXml(prefix + name)];
      if (file.isDirectory()) return `<CommonPrefixes><Prefix>${key}/</Prefix></CommonPrefixes>`;
      const facts = `<Size>${file.size}</Size><ETag>${etagOf(file)}</ETag><LastModified>${file.mtime.toISOString()}</LastModified>`;
      return `<Contents><Key>${key}</Key>${facts}</Contents>`;
    });
  return Buffer.from(`<ListBucketResult>${items.join('')}</ListBucketResult>`);
}

function replyTo(root, key, query, { method, headers: { range, 'if-match': condition } }) {
  const refusal = (status, code) => ({ status, body: Buffer.from(`<Error><Code>${code}</Code></Error>`) });
  if (method !== 'GET' && method !== 'HEAD') return refusal(403, 'AccessDenied');
  if (query.has('list-type')) return { status: 200, body: listing(root, query) };
  const path = join(root, join('/', key));
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) return refusal(404, 'NoSuchKey');
  if (condition && condition !== etagOf(file)) return refusal(412, 'PreconditionFailed');
  const headers = { etag: etagOf(file), 'last-modified': file.mtime.toUTCString() };
  if (method === 'HEAD')
    return { status: 200, headers: { ...headers, 'content-length': file.size }, body: Buffer.alloc(0) };
  const [start = 0, last = Infinity] = range?.match(/\d+/g).map(Number) ?? [];
  const end = Math.min(last + 1, file.size);
  const [descriptor, body] = [openSync(path, 'r'), Buffer.allocUnsafe(Math.max(0, end - start))];
  readSync(descriptor, body, 0, body.length, start);
  closeSync(descriptor);
  if (!range) return { status: 200, headers, body };
  return { status: 206, headers: { ...headers, 'content-range': `bytes ${start}-${end - 1}/${file.size}` }, body };
}

/**
 * Serves a folder on loopback as any bucket, for reading only, at a small part of moto's cost. Each reply waits `delayMs`,
 * and all share `bytesPerSecond`. `intercept(entry, outgoing, reply)` sees each request first, and takes it over by giving true.
 */
export async function serveAsS3(root, { delayMs = 0, bytesPerSecond = Infinity } = {}) {
  let busyUntil = 0;
  async function serve(incoming, outgoing) {
    const { pathname, searchParams: query } = new URL(incoming.url, 'http://127.0.0.1');
    const key = decodeURIComponent(pathname).split('/').slice(2).join('/');
    const entry = {
      method: incoming.method,
      key,
      query: Object.fromEntries(query),
      headers: incoming.headers,
      bytes: 0,
    };
    s3.log.push(entry);
    const reply = () => replyTo(root, key, query, incoming);
    if (await s3.intercept?.(entry, outgoing, reply)) return;
    if (delayMs > 0) await sleep(delayMs);
    const { status, headers, body } = reply();
    entry.bytes = body.length;
    busyUntil = Math.max(busyUntil, performance.now()) + (1000 * body.length) / bytesPerSecond;
    if (busyUntil - performance.now() > 1) await sleep(busyUntil - performance.now());
    outgoing.writeHead(status, { 'content-length': body.length, ...headers }).end(body);
  }
  const server = createServer((incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const s3 = {
    port: server.address().port,
    log: [],
    intercept: undefined,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return s3;
}
