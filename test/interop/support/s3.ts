import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { devNull } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { vi } from 'vitest';
import { startMoto } from './servers.js';

const SLOW_DOWN = '<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>';

/**
 * Starts moto behind a proxy, and points this process's AWS SDK at it and at nothing else. The proxy keeps a `log`
 * and asks `fault(entry)` what to do with each request: `refuse` it with a 503, `loseReply`, `cutBody`, `ignoreCondition`, or nothing.
 */
export async function startS3(bucket) {
  const moto = await startMoto();
  const forward = async ({ method, url: path, headers }, body) => {
    const sent = request({ host: '127.0.0.1', port: moto.port, method, path, headers }).end(body);
    const [reply] = await once(sent, 'response');
    return { reply, content: await buffer(reply) };
  };
  const s3 = { log: [], fault: (_entry): string | false | undefined => undefined, close: async () => {} };
  // S3 decides a conditional put atomically, and moto does not.
  let lastConditional: Promise<unknown> = Promise.resolve();

  async function serve(incoming, outgoing) {
    const { pathname, searchParams } = new URL(incoming.url, 'http://127.0.0.1');
    const conditional = 'if-none-match' in incoming.headers;
    const query = Object.fromEntries(searchParams);
    const entry = { method: incoming.method, path: decodeURIComponent(pathname), query, conditional };
    s3.log.push(entry);
    const body = await buffer(incoming);
    const fault = s3.fault(entry);
    if (fault === 'refuse') return outgoing.writeHead(503).end(SLOW_DOWN);
    if (fault === 'ignoreCondition') delete incoming.headers['if-none-match'];
    const forwarded = conditional ? lastConditional.then(() => forward(incoming, body)) : forward(incoming, body);
    if (conditional) lastConditional = forwarded;
    const { reply, content } = await forwarded;
    if (fault === 'loseReply') return outgoing.destroy();
    const { connection: _, ...headers } = reply.headers;
    outgoing.writeHead(reply.statusCode, headers);
    if (fault === 'cutBody')
      return outgoing.write(content.subarray(0, content.length >> 1), () => outgoing.socket.end());
    return outgoing.end(content);
  }

  const proxy = createServer((incoming, outgoing) => serve(incoming, outgoing).catch(() => outgoing.destroy()));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  const environment = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${proxy.address().port}`,
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  await forward({ method: 'PUT', url: `/${bucket}`, headers: {} }, '');
  s3.close = async () => {
    proxy.close();
    proxy.closeAllConnections();
    await moto.stop();
  };
  return s3;
}
