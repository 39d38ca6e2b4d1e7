import { IcebergError, IcebergRestCatalog } from 'iceberg-js';
import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import type { CatalogSettings } from '../../settings/catalogs.js';
import { parseExactJson } from '../../text/exact-json.js';
import type { Place } from '../catalog/warehouse.js';
import type { TableEnvironment } from '../table.js';
import { IcebergFolder } from './folder.js';
import { toTable } from './index.js';
import { type Metadata, parseMetadata } from './metadata.js';
import { ICEBERG } from './table-format.js';

const TIMEOUT_MILLISECONDS = 60_000;
/** What parts the levels of a namespace in a URL, unless the catalog names another. */
const SEPARATOR = '%1F';

const Properties = v.nullish(v.record(v.string(), v.unknown()), {});
const Config = v.object({ defaults: Properties, overrides: Properties });
const Token = v.object({ access_token: v.string() });

export interface CatalogSession {
  readonly client: IcebergRestCatalog;
  readonly separator: string;
  readonly token: string | undefined;
}

/** The client would round snapshot ids, so the numbers in a reply reach it as text. */
async function exactFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const reply = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
  const text = await reply.text();
  const { status } = reply;
  try {
    return Response.json(parseExactJson(text), { status });
  } catch {
    throw new IcebergError('its reply is not JSON', { status });
  }
}

/** For the two calls that the client lacks. */
async function call<T>(url: string, reply: v.GenericSchema<unknown, T>, init: RequestInit): Promise<T> {
  const response = await exactFetch(url, init);
  const body = (await response.json()) as { error?: string | { message?: string }; error_description?: string } | null;
  const parsed = v.safeParse(reply, body);
  if (response.ok && parsed.success) return parsed.output;
  const said = body?.error_description ?? (typeof body?.error === 'string' ? body.error : body?.error?.message);
  throw new IcebergError(said ?? "its reply is not a catalog's", { status: response.status });
}

const endpoint = (uri: string, path: string): string => `${uri.replace(/\/+$/, '')}/v1/${path}`;

/** OAuth's client credentials flow. A credential is `id:secret`, or a secret alone. */
async function tokenFor(credential: string, settings: CatalogSettings): Promise<string> {
  const colon = credential.indexOf(':');
  const body = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(colon >= 0 && { client_id: credential.slice(0, colon) }),
    client_secret: credential.slice(colon + 1),
    scope: settings.scope ?? 'catalog',
  });
  const url = settings['oauth2-server-uri'] ?? endpoint(settings.uri, 'oauth/tokens');
  // A redirect would send the secret on to wherever it leads.
  return (await call(url, Token, { method: 'POST', body, redirect: 'error' })).access_token;
}

async function connect(settings: CatalogSettings, token: string | undefined): Promise<CatalogSession> {
  const { uri, warehouse } = settings;
  const query = warehouse === undefined ? '' : `?${new URLSearchParams({ warehouse })}`;
  const headers: Record<string, string> = token === undefined ? {} : { authorization: `Bearer ${token}` };
  const { defaults, overrides } = await call(endpoint(uri, `config${query}`), Config, { headers });
  const config: Record<string, unknown> = {
    ...defaults,
    ...(settings.prefix && { prefix: settings.prefix }),
    ...overrides,
  };
  const client = new IcebergRestCatalog({
    baseUrl: String(overrides.uri ?? uri),
    catalogName: String(config.prefix ?? ''),
    auth: token === undefined ? { type: 'none' } : { type: 'bearer', token },
    fetch: exactFetch,
  });
  return { client, token, separator: String(config['namespace-separator'] ?? SEPARATOR) };
}

const isRefusal = (error: unknown): boolean => error instanceof IcebergError && [401, 419].includes(error.status);

/** A server, or `fetch` itself, may quote what it was sent. So the text is cleared of secrets, and there is no `cause`. */
function failure(error: unknown, name: string, settings: CatalogSettings, token: string | undefined): UnshuffleError {
  const { message, cause } = error as Error;
  const status = error instanceof IcebergError ? error.status : undefined;
  const secrets = [token, settings.credential, settings.credential?.replace(/^.*?:/s, '')].flatMap((secret) =>
    secret ? [secret, new URLSearchParams({ s: secret }).toString().slice(2)] : [],
  );
  const said = secrets.reduce(
    (text, secret) => text.replaceAll(secret, '***'),
    cause instanceof Error ? cause.message : message,
  );
  const key = `spark.sql.catalog.${settings.name}`;
  const opening = `Cannot load ${name} from the catalog at ${settings.uri}: ${status ? `it answered ${status}, ` : ''}${said}.`;
  return isRefusal(error) || status === 403
    ? new UnshuffleError('CATALOG_ACCESS_DENIED', `${opening} Check ${key}.token or ${key}.credential.`)
    : new UnshuffleError('CATALOG_ERROR', `${opening} Check ${key}.uri and ${key}.warehouse.`);
}

async function logIn(settings: CatalogSettings, name: string): Promise<CatalogSession> {
  let { token } = settings;
  try {
    if (token === undefined && settings.credential) token = await tokenFor(settings.credential, settings);
    return await connect(settings, token);
  } catch (error) {
    throw failure(error, name, settings, token);
  }
}

async function loadMetadata(
  settings: CatalogSettings,
  parts: readonly string[],
  name: string,
  { caches }: TableEnvironment,
): Promise<Metadata> {
  const key = JSON.stringify(settings);
  let { token } = settings;
  const load = async (session: CatalogSession): Promise<unknown> => {
    token = session.token;
    // The client puts names into the URL as they are.
    const escaped = parts.map(encodeURIComponent);
    const id = { namespace: [escaped.slice(0, -1).join(session.separator)], name: String(escaped.at(-1)) };
    try {
      return await session.client.loadTable(id);
    } catch (error) {
      if (!(error instanceof IcebergError && error.isNotFound())) throw error;
      throw new UnshuffleError(
        'TABLE_OR_VIEW_NOT_FOUND',
        `There is no table \`${name}\` in the catalog at ${settings.uri}.`,
      );
    }
  };
  const sessions = caches.icebergCatalogs;
  /** Tables that are opened side by side share one login. */
  const loadAfresh = async (stale: Promise<CatalogSession> | undefined): Promise<unknown> => {
    const current = sessions.get(key);
    const session = current && current !== stale ? current : logIn(settings, name);
    sessions.set(key, session);
    session.catch(() => sessions.peek(key) === session && sessions.delete(key));
    return load(await session);
  };
  const known = sessions.get(key);
  // A token that was fetched earlier may have expired.
  const loading = known
    ? known.then(load).catch((error) => (isRefusal(error) ? loadAfresh(known) : Promise.reject(error)))
    : loadAfresh(undefined);
  const json = await loading.catch((error) => {
    throw error instanceof UnshuffleError ? error : failure(error, name, settings, token);
  });
  return parseMetadata(json, `the catalog's metadata for ${name}`);
}

/** Asks a REST catalog for the table that `parts` name within it: the levels of its namespace, and then its own name. */
export async function placeInCatalog(
  settings: CatalogSettings,
  parts: readonly string[],
  environment: TableEnvironment,
): Promise<Place> {
  const fullName = [settings.name, ...parts];
  const name = fullName.join('.');
  if (parts.some((part) => /^\.{0,2}$/.test(part)))
    throw new UnshuffleError('INVALID_SCHEMA_OR_RELATION_NAME', `${name} has a part that is empty or only dots.`);
  const metadata = await loadMetadata(settings, parts, name, environment);
  const folder = new IcebergFolder(metadata, undefined, environment);
  const open: Place['open'] = async ({ asOf }) => ({ ...(await toTable(metadata, folder, { name, asOf })), fullName });
  return { kind: 'table', name, location: folder.location, format: ICEBERG.name, options: {}, open };
}
