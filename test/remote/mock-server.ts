import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { writeRows } from '../../src/engines/spark/arrow/write.js';
import { decode, encode } from '../../src/engines/spark/connect/messages.js';
import { INT } from '../../src/values/types.js';

export const DROPPED = { code: status.UNAVAILABLE, details: 'Connection dropped' };
export const sparkError = (condition) => ({ code: status.INTERNAL, details: `[${condition}] Something is wrong.` });

/** Every response to a query whose one column, `n`, counts from 0 in batches of one row. */
export function counting(count) {
  const batches = Array.from({ length: count }, (_, n) => ({
    batch: { rows: 1, arrow: writeRows([[n]], [{ name: 'n', type: INT }]) },
  }));
  const schema = { struct: { fields: [{ name: 'n', type: { int: {} } }] } };
  return [{ schema }, ...batches, { complete: {} }].map((response, position) => ({ ...response, id: `${position}` }));
}

/**
 * A stand-in for Spark Connect on loopback, for the running test. `handlers` answer methods by name:
 * a streaming one gets `(request, { send, end, fail })`, and any other returns a response or throws a status.
 * `handlers.version` gives the version of Spark that it claims.
 */
export async function mockServer(handlers = {}, credentials = ServerCredentials.createInsecure()) {
  const server = new Server({ 'grpc.max_receive_message_length': -1 });
  const mock = { port: 0, url: '', session: randomUUID(), calls: [], stop: () => server.forceShutdown() };
  const receive = (method, { request, metadata }) => {
    mock.calls.push({ method, request, headers: metadata.getMap() });
    if (request.serverSession && request.serverSession !== mock.session)
      throw sparkError('INVALID_HANDLE.SESSION_CHANGED');
  };
  const register = (method, response, kind, handler) =>
    server.register(
      `/spark.connect.SparkConnectService/${method}`,
      handler,
      (message) => encode(response, { ...message, serverSession: mock.session }),
      (bytes) => decode(`${method}Request`, bytes),
      kind,
    );

  for (const method of [
    'AddArtifacts',
    'AnalyzePlan',
    'Config',
    'FetchErrorDetails',
    'Interrupt',
    'ReleaseExecute',
    'ReleaseSession',
  ]) {
    register(method, `${method}Response`, 'unary', async (call, answer) => {
      try {
        receive(method, call);
        if (call.request.version) answer(null, { version: { text: handlers.version?.() ?? '4.1.2' } });
        else answer(null, (await handlers[method]?.(call.request)) ?? {});
      } catch (failure) {
        answer(failure);
      }
    });
  }
  for (const method of ['ExecutePlan', 'ReattachExecute']) {
    register(method, 'ExecutePlanResponse', 'serverStream', (call) => {
      const fail = (failure) => call.emit('error', failure);
      const send = (responses) => {
        for (const response of responses) call.write(response);
      };
      try {
        receive(method, call);
        handlers[method](call.request, { send, fail, end: () => call.end() });
      } catch (failure) {
        fail(failure);
      }
    });
  }
  mock.port = await promisify(server.bindAsync).call(server, '127.0.0.1:0', credentials);
  mock.url = `sc://127.0.0.1:${mock.port}`;
  onTestFinished(mock.stop);
  return Object.assign(mock, { callsTo: (method) => mock.calls.filter((call) => call.method === method) });
}
