import { type StatusObject, status } from '@grpc/grpc-js';
import { UnshuffleError } from '../../../errors/error.js';
import { decode } from './messages.js';
import type { Endpoint } from './url.js';

/** The code of a failure of the connection rather than of the request, which may therefore be tried again. */
export const UNREACHABLE = 'REMOTE_UNAVAILABLE';
/** The code of a reattachment to an operation that the server does not know. */
export const UNKNOWN_OPERATION = 'REMOTE_OPERATION_UNKNOWN';

export function unreachable({ address, tls }: Endpoint, reason: string): UnshuffleError {
  const transport = tls
    ? 'over TLS, which a token implies except to localhost'
    : 'without TLS; use_ssl=true turns it on';
  return new UnshuffleError(
    UNREACHABLE,
    `Cannot reach Spark Connect at sc://${address}: ${reason}. Check that the server is running and can be reached ${transport}.`,
  );
}

export function sessionLost({ address }: Endpoint): UnshuffleError {
  return new UnshuffleError(
    'INVALID_HANDLE',
    `The server at sc://${address} has restarted or ended this session, so its settings, temporary views and running queries are gone. Open a new session.`,
  );
}

interface Facts {
  readonly errorClass?: string;
  readonly errorId?: string;
}

function factsOf({ metadata }: StatusObject): Facts {
  const [trailer] = metadata.get('grpc-status-details-bin');
  const info =
    trailer instanceof Buffer &&
    decode<{ details: { type: string; value: Uint8Array }[] }>('Status', trailer).details.find(({ type }) =>
      type.endsWith('.ErrorInfo'),
    );
  return info ? decode<{ facts: Facts }>('ErrorInfo', info.value).facts : {};
}

/** Spark's name for the condition, such as `UNRESOLVED_COLUMN.WITH_SUGGESTION`. */
function conditionOf(failure: StatusObject): string | undefined {
  return factsOf(failure).errorClass ?? /^\[([A-Z][A-Z\d_.]+)\]/.exec(failure.details)?.[1];
}

/** Where the server has cut a message short, the id by which it gives the whole. */
export function idIfCutShort(failure: StatusObject): string | undefined {
  return failure.details.endsWith('...') ? factsOf(failure).errorId : undefined;
}

function isDropped({ code, details }: StatusObject): boolean {
  if (code === status.UNAVAILABLE || code === status.CANCELLED || code === status.DEADLINE_EXCEEDED) return true;
  return /^(Received RST_STREAM|Bandwidth exhausted|Connection dropped)/.test(details);
}

/** gRPC's own error is not kept as the cause: a server or proxy may echo the token in it. */
export function toError(failure: StatusObject, endpoint: Endpoint): UnshuffleError {
  const { token, address } = endpoint;
  const text = token ? failure.details.replaceAll(token, '***') : failure.details;
  const condition = conditionOf(failure);
  if (condition?.startsWith('INVALID_HANDLE.SESSION_')) return sessionLost(endpoint);
  if (condition === 'INVALID_HANDLE.OPERATION_NOT_FOUND') {
    return new UnshuffleError(UNKNOWN_OPERATION, `sc://${address} no longer knows this query. Run it again.`);
  }
  if (condition === 'INVALID_CURSOR.DISCONNECTED') return unreachable(endpoint, 'the stream was taken over');
  if (condition) {
    // After the message Spark prints the whole unresolved plan.
    const message = text.replace(/^\s*\[[\w.]+\] /, '').replace(/(SQLSTATE: \w+(?:; line \d+ pos \d+)?);\n.*/s, '$1');
    return new UnshuffleError(condition.replace(/\..*/, ''), message.trim());
  }
  if (isDropped(failure)) return unreachable(endpoint, text.replace(/\.? *Resolution note:.*/s, '').trim());
  if (failure.code === status.UNAUTHENTICATED || failure.code === status.PERMISSION_DENIED) {
    return new UnshuffleError(
      'REMOTE_ACCESS_DENIED',
      `sc://${address} refused access: ${text}. Give a valid token, as in sc://${address}/;token=...`,
    );
  }
  return new UnshuffleError('REMOTE_FAILURE', `sc://${address} failed (${status[failure.code]}): ${text}`);
}
