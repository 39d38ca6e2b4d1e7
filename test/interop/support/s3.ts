import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { CopyObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { vi } from 'vitest';
import { loopbackEnvironment } from '../../support/folder-as-s3.js';
import { startMoto } from './servers.js';

const SLOW_DOWN = '<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>';

/**
 * Starts moto behind a proxy, and points this process's AWS SDK at it and at nothing else. The proxy keeps a `log`
 * and asks `fault(entry)` what to do with each request: `refuse` it with a 503, `loseReply`, `cutBody`, `ignoreCondition`,
 * give `shortPages` of a listing, `refuseChecksums`, `encrypt` as under a KMS key, or nothing.
 */
export async function startS3(bucket) {
  const moto = await startMoto();
  const forward = async ({ method, url: path, headers }, body) => {
    const sent = request({ host: '127.0.0.1', port: moto.port, method, path, headers }).end(body);
    const [reply] = await once(sent, 'response');
    return { reply, content: await buffer(reply) };
  };
  const s3 = {
    log: [],
    fault: (_entry): string | false | undefined => undefined,
    archive: async (_path) => ({}),
    close: async () => {},
  };
  // S3 decides a conditional put atomically, and moto does not.
  let lastConditional: Promise<unknown> = Promise.resolve();

  /** Moto keeps an ETag through a copy whatever the encryption. */
  const copies = new Set();
  function withCopiesRestamped({ path, query }, headers, content) {
    if (copies.has(path) && headers.etag) headers.etag = headers.etag.replace('"', '"kms');
    if (!query['list-type']) return content;
    const listed = String(content).replace(/<Key>([^<]*)<\/Key>.*?<ETag>(?:"|&\w+;|&#34;)/gs, (start, key) =>
      copies.has(`/${bucket}/${key}`) ? `${start}kms` : start,
    );
    headers['content-length'] = Buffer.byteLength(listed);
    return Buffer.from(listed);
  }

  async function serve(incoming, outgoing) {
    const { pathname, searchParams } = new URL(incoming.url, 'http://127.0.0.1');
    const conditional = 'if-none-match' in incoming.headers;
    const isPinnedRange = 'range' in incoming.headers && 'if-match' in incoming.headers;
    const query = Object.fromEntries(searchParams);
    const entry = { method: incoming.method, path: decodeURIComponent(pathname), query, conditional, isPinnedRange };
    s3.log.push(entry);
    const body = await buffer(incoming);
    const fault = s3.fault(entry);
    if (fault === 'refuse') return outgoing.writeHead(503).end(SLOW_DOWN);
    if (fault === 'ignoreCondition') delete incoming.headers['if-none-match'];
    if (fault === 'shortPages' && query['list-type']) incoming.url += '&max-keys=7';
    if (fault === 'refuseChecksums' && Object.keys(incoming.headers).some((name) => name.includes('checksum')))
      return outgoing.writeHead(501).end('<Error><Code>NotImplemented</Code></Error>');
    if (fault === 'encrypt') {
      if ('x-amz-copy-source' in incoming.headers) copies.add(entry.path);
      if (incoming.headers['if-match']) incoming.headers['if-match'] = incoming.headers['if-match'].replace('kms', '');
    }
    const forwarded = conditional ? lastConditional.then(() => forward(incoming, body)) : forward(incoming, body);
    if (conditional) lastConditional = forwarded;
    let { reply, content } = await forwarded;
    if (fault === 'encrypt') content = withCopiesRestamped(entry, reply.headers, content);
    if (fault === 'loseReply') return outgoing.destroy();
    const { connection: _, ...headers } = reply.headers;
    outgoing.writeHead(reply.statusCode, headers);
    if (fault === 'cutBody')
      return outgoing.write(content.subarray(0, content.length >> 1), () => outgoing.socket.end());
    return outgoing.end(content);
  }

  const proxy = createServer((incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  for (const [name, value] of Object.entries(loopbackEnvironment(proxy.address().port))) vi.stubEnv(name, value);
  await forward({ method: 'PUT', url: `/${bucket}`, headers: {} }, '');
  s3.archive = async (path) => {
    const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
    const endpoint = `http://127.0.0.1:${moto.port}`;
    const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
    const Key = path.slice(`s3://${bucket}/`.length);
    const copy = { Bucket: bucket, Key, CopySource: `${bucket}/${encodeURIComponent(Key)}`, StorageClass: 'GLACIER' };
    return client.send(new CopyObjectCommand(copy)).finally(() => client.destroy());
  };
  s3.close = async () => {
    proxy.close();
    proxy.closeAllConnections();
    await moto.stop();
  };
  return s3;
}
