import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, connectivityState, credentials, Metadata, type StatusObject } from '@grpc/grpc-js';
import { hasCode } from '../../../errors/error.js';
import { MB } from '../../../text/bytes.js';
import { idIfCutShort, sessionLost, toError, UNREACHABLE, unreachable } from './failures.js';
import { Heartbeat } from './heartbeat.js';
import { decode, type ExecuteResponse, encode, type Message, type Response, type Responses } from './messages.js';
import type { Endpoint } from './url.js';

const SERVICE = '/spark.connect.SparkConnectService/';
const CONNECT_MILLISECONDS = 20_000;
const NOTIFY_MILLISECONDS = 5000;

const CHANNEL_OPTIONS = {
  'grpc.max_receive_message_length': -1,
  'grpc.initial_reconnect_backoff_ms': 100,
  'grpc.max_reconnect_backoff_ms': 1000,
  'grpc.use_local_subchannel_pool': 1,
  'grpc.service_config_disable_resolution': 1,
  'grpc.enable_retries': 0,
  'grpc-node.flow_control_window': 2 * MB,
};

const asIs = (bytes: Buffer): Buffer => bytes;

function newClient({ address, tls }: Endpoint): Client {
  return new Client(`dns:${address}`, tls ? credentials.createSsl() : credentials.createInsecure(), CHANNEL_OPTIONS);
}

export interface ResponseStream extends AsyncIterable<ExecuteResponse> {
  cancel(): void;
}

/** One spell of failures of the connection. */
export class Outage {
  readonly #patience: number;
  readonly #began = performance.now();
  #attempts = 0;

  constructor(seconds: number) {
    this.#patience = seconds * 1000;
  }

  /** Pauses before another attempt, or throws the error if it is of another kind or has lasted too long. */
  async endure(error: unknown, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (!hasCode(error, UNREACHABLE) || performance.now() - this.#began >= this.#patience) throw error;
    this.#attempts += 1;
    await Promise.allSettled([sleep(Math.min(1000, 10 * 2 ** this.#attempts), undefined, { signal })]);
    signal?.throwIfAborted();
  }
}

/** One session on a Spark Connect server. */
export class Connection {
  readonly #endpoint: Endpoint;
  readonly #heartbeat = new Heartbeat(
    (signal) => this.#send('Config', this.#encode('Config', { operation: { get: { keys: [] } } }), signal),
    () => this.#reconnect(),
  );
  readonly #headers = new Metadata();
  readonly #session: string;
  readonly #patience: () => number;
  readonly #notices = new Set<Promise<unknown>>();
  #client: Client;
  /** Sent back with every request. Without it a restarted server would silently start a fresh session. */
  #serverSession: string | undefined;
  #closed = false;

  /** `patience` gives the seconds for which to keep trying when the connection is lost. */
  constructor(endpoint: Endpoint, patience: () => number) {
    this.#endpoint = endpoint;
    this.#session = endpoint.sessionId ?? randomUUID();
    this.#patience = patience;
    for (const [key, value] of endpoint.headers) this.#headers.set(key, value);
    this.#client = newClient(endpoint);
  }

  /** A server that has never answered is not waited for: its address is more likely wrong. */
  outage(): Outage {
    return new Outage(this.#serverSession === undefined ? 0 : this.#patience());
  }

  /** For requests that are safe to repeat. */
  async call<M extends keyof Responses>(method: M, request: Message, signal?: AbortSignal): Promise<Responses[M]> {
    const bytes = this.#encode(method, request);
    let outage: Outage | undefined;
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await this.#send(method, bytes, signal);
      } catch (error) {
        outage ??= this.outage();
        await outage.endure(error, signal);
      }
    }
  }

  /** For clearing up, which must neither fail nor hang: one brief attempt, and no answer if that fails. */
  notify<M extends keyof Responses>(method: M, request: Message): Promise<Responses[M] | undefined> {
    const sent = this.#send(method, this.#encode(method, request), AbortSignal.timeout(NOTIFY_MILLISECONDS));
    const notice = sent.catch(() => undefined).finally(() => this.#notices.delete(notice));
    this.#notices.add(notice);
    return notice;
  }

  /** Responses are fetched only as fast as they are taken. */
  stream(method: 'ExecutePlan' | 'ReattachExecute', request: Message): ResponseStream {
    const bytes = this.#encode(method, request);
    const call = this.#client.makeServerStreamRequest(SERVICE + method, asIs, asIs, bytes, this.#headers);
    const timer = this.#limitWaiting(() => call.cancel());
    const accept = (response: Buffer) => this.#accept<ExecuteResponse>('ExecutePlanResponse', response);
    let failure: Promise<Error> | Error | undefined;
    let ended = false;
    let wake = () => {};
    call.on('readable', () => {
      if (call.readableLength > 0) this.#heartbeat.heard();
      wake();
    });
    call.on('error', (error) => {
      failure = timer.failure ?? this.#errorOf(error as Error & StatusObject);
    });
    call.on('status', () => {
      timer.clear();
      ended = true;
      wake();
    });
    return {
      cancel: () => call.cancel(),
      // Node's own iterator drops what is buffered when a stream fails, and the server may no longer have it.
      async *[Symbol.asyncIterator]() {
        for (;;) {
          const response: Buffer | null = call.read();
          if (response) yield accept(response);
          else if (failure) throw await failure;
          else if (ended) return;
          else await new Promise<void>((resolve) => (wake = resolve));
        }
      },
    };
  }

  /** Ends the session, which stops its queries, unless it was only joined. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await Promise.all(this.#notices);
    if (this.#serverSession && !this.#endpoint.sessionId) await this.notify('ReleaseSession', {});
    this.#client.close();
  }

  /** The connection that fell silent would never be given up by itself. */
  #reconnect(): void {
    if (this.#closed) return;
    this.#client.close();
    this.#client = newClient(this.#endpoint);
  }

  /** If the whole message cannot be had, the short one serves. */
  async #errorOf(failure: StatusObject, mayAsk = true): Promise<Error> {
    const id = this.#closed || !mayAsk ? undefined : idIfCutShort(failure);
    const whole = id === undefined ? undefined : await this.notify('FetchErrorDetails', { id });
    const { code, metadata, details } = failure;
    return toError({ code, metadata, details: whole?.errors[whole.root ?? 0]?.text ?? details }, this.#endpoint);
  }

  #encode(method: string, request: Message): Buffer {
    const { userId = process.env.SPARK_USER ?? process.env.USER ?? '', userAgent = 'unshuffle' } = this.#endpoint;
    const identity = { session: this.#session, serverSession: this.#serverSession, user: { id: userId } };
    return encode(`${method}Request`, { ...request, ...identity, client: userAgent });
  }

  #accept<R extends Response>(name: string, bytes: Buffer): R {
    const response = decode<R>(name, bytes);
    this.#serverSession ??= response.serverSession;
    if (response.serverSession && response.serverSession !== this.#serverSession) throw sessionLost(this.#endpoint);
    return response;
  }

  async #send<M extends keyof Responses>(method: M, request: Buffer, signal?: AbortSignal): Promise<Responses[M]> {
    const bytes = await new Promise<Buffer>((resolve, reject) => {
      const cancel = () => call.cancel();
      const call = this.#client.makeUnaryRequest(
        SERVICE + method,
        asIs,
        asIs,
        request,
        this.#headers,
        (error, answer) => {
          timer.clear();
          signal?.removeEventListener('abort', cancel);
          if (error)
            Promise.resolve(timer.failure ?? this.#errorOf(error, method !== 'FetchErrorDetails')).then(reject, reject);
          else resolve(answer ?? Buffer.alloc(0));
        },
      );
      const timer = this.#limitWaiting(cancel);
      signal?.addEventListener('abort', cancel);
    });
    this.#heartbeat.heard();
    return this.#accept(`${method}Response`, bytes);
  }

  /** gRPC waits for ever on a peer that takes the connection and says nothing, and a query has no deadline to end that. */
  #limitWaiting(cancel: () => void): { failure?: Error; clear(): void } {
    const giveUp = (): void => {
      timer.failure = unreachable(this.#endpoint, 'it does not answer');
      cancel();
    };
    const timeout = setTimeout(() => {
      if (this.#client.getChannel().getConnectivityState(false) !== connectivityState.READY) giveUp();
    }, CONNECT_MILLISECONDS);
    const unwatch = this.#heartbeat.watch(giveUp);
    const timer: { failure?: Error; clear(): void } = {
      clear() {
        clearTimeout(timeout);
        unwatch();
      },
    };
    return timer;
  }
}
