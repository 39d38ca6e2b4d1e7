import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import avro from 'avsc';
import { operatorsOf } from '../support/plans.js';

export const newestMetadata = (table) =>
  join(
    table,
    'metadata',
    readdirSync(join(table, 'metadata'))
      .filter((name) => name.endsWith('.json'))
      .sort()
      .at(-1),
  );

export const editText = (path, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));

/** Rewrites a table's manifests and manifest lists, passing each record through `change`. */
export async function editManifests(table, change, encoding = {}) {
  const bytesAsLong = {
    fromBuffer: Buffer.from,
    toBuffer: (bytes) => bytes,
    isValid: Buffer.isBuffer,
    fromJSON() {},
    toJSON() {},
    compare() {},
  };
  for (const name of readdirSync(join(table, 'metadata')).filter((each) => each.endsWith('.avro'))) {
    const path = join(table, 'metadata', name);
    let type: avro.Type | undefined;
    const parseHook = (schema) => {
      type = avro.Type.forSchema(schema, { registry: { long: avro.types.LongType.__with(bytesAsLong) } });
      return type;
    };
    const records = await new avro.streams.BlockDecoder({ parseHook }).end(readFileSync(path)).toArray();
    const encoder = new avro.streams.BlockEncoder(type, { writeHeader: true, ...encoding });
    for (const record of records) {
      change(record);
      encoder.write(record);
    }
    writeFileSync(path, await buffer(encoder.end()));
  }
}

/**
 * A REST catalog on loopback, under the prefix `main`. `load(namespace, name)` gives a table's metadata as text.
 * It takes the tokens in `tokens`, issues new ones to the client `reader:open sesame`, and repeats any secret that it refuses.
 */
export async function startCatalog(load) {
  const catalog = { uri: '', tokens: new Set(['token-0']), requests: [] as string[], close: () => {} };
  const error = (code, type, message) => [code, JSON.stringify({ error: { code, type, message } })];

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, catalog.uri);
    if (pathname === '/api/v1/oauth/tokens') {
      const form = new URLSearchParams(await text(request));
      if (form.get('client_id') !== 'reader' || form.get('client_secret') !== 'open sesame')
        return [
          401,
          JSON.stringify({ error: 'invalid_client', error_description: `${form.get('client_secret')} in ${form}` }),
        ];
      const token = `token-${catalog.requests.length}`;
      catalog.tokens.add(token);
      return [200, JSON.stringify({ access_token: token, token_type: 'bearer' })];
    }
    const token = request.headers.authorization?.replace('Bearer ', '');
    if (!pathname.startsWith('/api/v1/')) return [404, '<html>Not found</html>'];
    if (!catalog.tokens.has(token)) return error(401, 'NotAuthorizedException', `Bad token ${token}`);
    if (pathname === '/api/v1/config')
      return [200, JSON.stringify({ defaults: {}, overrides: { prefix: searchParams.get('warehouse') } })];
    const [, namespace, name] = /^\/api\/v1\/main\/namespaces\/([^/]+)\/tables\/([^/]+)$/.exec(pathname) ?? [];
    const metadata = name && (await load(decodeURIComponent(namespace).split('\x1f'), decodeURIComponent(name)));
    return metadata
      ? [200, `{"metadata": ${metadata}, "config": {}}`]
      : error(404, 'NoSuchTableException', 'No such table');
  }

  const server = createServer(async (request, response) => {
    catalog.requests.push(`${request.method} ${request.url}`);
    const [status, body] = await answer(request);
    response.writeHead(status, { 'content-type': 'application/json' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  catalog.uri = `http://127.0.0.1:${server.address().port}/api`;
  catalog.close = () => server.close().closeAllConnections();
  return catalog;
}

export const catalogConf = (name, { uri }, access: object = { token: 'token-0' }) =>
  Object.fromEntries(
    Object.entries({ type: 'rest', uri, warehouse: 'main', ...access }).map(([key, value]) => [
      `spark.sql.catalog.${name}.${key}`,
      value,
    ]),
  );

export const scansOf = (explanation) => operatorsOf(explanation).filter(({ name }) => name === 'FileScan');
