import { UnshuffleError } from '../../../errors/error.js';

/** A server, and how to present ourselves to it. It holds secrets, so it is never printed. */
export interface Endpoint {
  /** `host:port` */
  readonly address: string;
  readonly tls: boolean;
  readonly token: string | undefined;
  readonly userId: string | undefined;
  readonly userAgent: string | undefined;
  /** A session to join, rather than start. */
  readonly sessionId: string | undefined;
  readonly headers: ReadonlyMap<string, string>;
}

const DEFAULT_PORT = 15002;
const OWN_KEYS = ['token', 'use_ssl', 'user_id', 'user_agent', 'session_id', 'grpc_max_message_size'];

/** Quotes none of the URL, since a token may stand anywhere in a malformed one. */
function invalid(fault: string): UnshuffleError {
  return new UnshuffleError(
    'INVALID_CONNECT_URL',
    `The remote URL ${fault}. Write it as sc://host:15002, or with parameters as sc://host:15002/;use_ssl=true;token=...`,
  );
}

function parseParameter(text: string): [string, string] {
  const [, key, value] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw invalid('has a parameter that is not key=value');
  try {
    return [key.toLowerCase(), decodeURIComponent(value)];
  } catch {
    throw invalid('has a % that is not an escape such as %25');
  }
}

export function parseUrl(url: string): Endpoint {
  if (!url.startsWith('sc://')) throw invalid('does not start with sc://');
  const [, host, port = DEFAULT_PORT, rest = ''] =
    /^sc:\/\/([\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?(?:\/(;.*)?)?$/s.exec(url) ?? [];
  if (host === undefined || Number(port) > 65_535) throw invalid('is not a host and a port, followed by /; at most');

  const parameters = new Map(rest.split(';').filter(Boolean).map(parseParameter));
  const useSsl = parameters.get('use_ssl')?.toLowerCase() ?? 'false';
  if (useSsl !== 'true' && useSsl !== 'false') throw invalid('has a use_ssl that is neither true nor false');

  const token = parameters.get('token') || process.env.SPARK_CONNECT_AUTHENTICATE_TOKEN || undefined;
  const headers = new Map([...parameters].filter(([key]) => !OWN_KEYS.includes(key)));
  if (token) headers.set('authorization', `Bearer ${token}`);
  if ([...headers].some(([key, value]) => key.endsWith('-bin') || /[^ -~]/.test(value))) {
    throw invalid('has a token or header that is not printable ASCII');
  }
  return {
    address: `${host.toLowerCase()}:${Number(port)}`,
    tls: useSsl === 'true' || (token !== undefined && host.toLowerCase() !== 'localhost'),
    token,
    userId: parameters.get('user_id'),
    userAgent: parameters.get('user_agent'),
    sessionId: parameters.get('session_id'),
    headers,
  };
}
