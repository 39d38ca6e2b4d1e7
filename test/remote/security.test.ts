import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { ServerCredentials, status } from '@grpc/grpc-js';
import { afterAll, expect, test, vi } from 'vitest';
import { openSession } from '../support/session.js';
import { mockServer } from './mock-server.js';

// gRPC reads this variable as it loads.
const folder = await vi.hoisted(async () => {
  const made = (await import('node:fs')).mkdtempSync(`${(await import('node:os')).tmpdir()}/unshuffle-tls-`);
  vi.stubEnv('GRPC_DEFAULT_SSL_ROOTS_FILE_PATH', `${made}/trusted.pem`);
  return made;
});
afterAll(() => rmSync(folder, { recursive: true }));

function certified(name) {
  const [key, certificate] = [join(folder, `${name}.key`), join(folder, `${name}.pem`)];
  const request = 'req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  return ServerCredentials.createSsl(null, [{ private_key: readFileSync(key), cert_chain: readFileSync(certificate) }]);
}

const trusted = certified('trusted');
const TOKEN = 's3cr3t/t0ken=';
const everything = (value) => inspect(value, { depth: null, showHidden: true });
const failureOf = (remote) => openSession({ remote }).catch((error) => error);

test('the token and other parameters go as headers, and the session does not show them', async () => {
  const server = await mockServer();
  const spark = await openSession({
    remote: `sc://localhost:${server.port}/;token=${TOKEN};x-team=a%20b;user_id=asha`,
  });
  expect(server.calls[0]).toMatchObject({
    headers: { authorization: `Bearer ${TOKEN}`, 'x-team': 'a b' },
    request: { user: { id: 'asha' } },
  });
  expect(everything(spark)).not.toContain(TOKEN);
});

test('a token goes in the clear only to localhost', async () => {
  const server = await mockServer();
  expect(await failureOf(`${server.url}/;token=${TOKEN};use_ssl=false`)).toMatchObject({
    code: 'REMOTE_UNAVAILABLE',
    message: expect.stringContaining('TLS'),
  });
  expect(server.calls).toEqual([]);
});

test('over TLS a token goes only to a server with a trusted certificate', async () => {
  const [good, bad] = [await mockServer({}, trusted), await mockServer({}, certified('unknown'))];
  await openSession({ remote: `sc://localhost:${good.port}/;use_ssl=true;token=${TOKEN}` });
  expect(good.calls[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  const failure = await failureOf(`sc://localhost:${bad.port}/;use_ssl=true;token=${TOKEN}`);
  expect(failure.code).toBe('REMOTE_UNAVAILABLE');
  expect(bad.calls).toEqual([]);
});

test.each([
  [status.UNAUTHENTICATED, 'REMOTE_ACCESS_DENIED'],
  [status.UNAVAILABLE, 'REMOTE_UNAVAILABLE'],
  [status.INTERNAL, 'REMOTE_FAILURE'],
])('a token that the server echoes with status %i is not in the error', async (code, expected) => {
  const server = await mockServer({
    version() {
      throw { code, details: `Bearer ${TOKEN} is wrong` };
    },
  });
  const failure = await failureOf(`sc://localhost:${server.port}/;token=${TOKEN}`);
  expect(failure.code).toBe(expected);
  expect(everything(failure)).not.toContain(TOKEN);
});

test.each([
  `http://localhost:1/;token=${TOKEN}`,
  `sc://localhost:1;token=${TOKEN}`,
  `sc://localhost:1/path;token=${TOKEN}`,
  `sc://localhost:1/?token=${TOKEN}`,
  `sc://user:${TOKEN}@localhost:1`,
  `sc://localhost:99999/;token=${TOKEN}`,
  `sc://localhost:1/;${TOKEN}`,
  `sc://localhost:1/;token=${TOKEN}%`,
  `sc://localhost:1/;token=${TOKEN}%0A`,
  `sc://localhost:1/;use_ssl=yes;token=${TOKEN}`,
])('%s is refused without being quoted', async (url) => {
  const failure = await failureOf(url);
  expect(failure.code).toBe('INVALID_CONNECT_URL');
  expect(everything(failure)).not.toContain(TOKEN);
});
