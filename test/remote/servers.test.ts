import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Metadata, status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { encode } from '../../src/engines/spark/connect/messages.js';
import { openSession } from '../support/session.js';
import { counting, mockServer } from './mock-server.js';

describe("the server's version", () => {
  test.each(['3.5.7', '3.4.0-amzn-1', ''])('%j is refused before anything else is sent', async (version) => {
    const server = await mockServer({ version: () => version });
    await expect(openSession({ remote: server.url })).rejects.toMatchObject({
      code: 'REMOTE_VERSION_UNSUPPORTED',
      message: expect.stringMatching(`${version}.*needs Spark 4.0 or later`),
    });
    expect(server.callsTo('Config')).toEqual([]);
  });

  test.each(['4.0.0', '4.2.0-preview1', '10.0.0'])('%j is accepted', async (version) => {
    expect((await openSession({ remote: (await mockServer({ version: () => version })).url })).isRemote).toBe(true);
  });
});

describe('a message that was cut short', () => {
  const metadata = new Metadata();
  const info = { type: 'google.rpc.ErrorInfo', value: encode('ErrorInfo', { facts: { errorId: 'e1' } }) };
  metadata.set('grpc-status-details-bin', encode('Status', { details: [info] }));
  const cutShort = { code: status.INTERNAL, details: '[BAD_THING] It began...', metadata };
  const failureWith = async (FetchErrorDetails) => {
    const server = await mockServer({ ExecutePlan: (_, { fail }) => fail(cutShort), FetchErrorDetails });
    const spark = await openSession({ remote: `${server.url.replace('127.0.0.1', 'localhost')}/;token=s3cret` });
    return spark.execute('SELECT n').catch(({ code, message }) => [code, message]);
  };

  test('is fetched whole, less the token', async () => {
    const whole = ({ id }) => ({
      root: 1,
      errors: [{ text: 'A cause' }, { text: `[BAD_THING] All of ${id}, s3cret.` }],
    });
    expect(await failureWith(whole)).toEqual(['BAD_THING', 'All of e1, ***.']);
  });

  test.each([
    ['forgotten it', () => ({})],
    ['failed again', () => Promise.reject(cutShort)],
  ])('is kept if the server has %s', async (_, answer) => {
    expect(await failureWith(answer)).toEqual(['BAD_THING', 'It began...']);
  });
});

describe('a quiet server', () => {
  const PING = 6;
  const PREFACE_BYTES = 24;

  /** Passes bytes on until it is frozen, which holds for the connections that it has by then. */
  async function proxyTo(port) {
    const sockets = [];
    const sent = [];
    const proxy = createServer((client) => {
      const server = connect(port, '127.0.0.1');
      client.on('data', (bytes) => sent.push(bytes));
      client.pipe(server).pipe(client);
      sockets.push(client, server);
      for (const socket of [client, server]) socket.on('error', () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    });
    const pings = () => {
      const bytes = Buffer.concat(sent);
      let count = 0;
      for (let at = PREFACE_BYTES; at < bytes.length; at += 9 + bytes.readUIntBE(at, 3))
        count += Number(bytes[at + 3] === PING);
      return count;
    };
    return { url: `sc://127.0.0.1:${proxy.address().port}`, pings, freeze: () => sockets.map((each) => each.unpipe()) };
  }

  async function passSecondsUntil(isDone) {
    while (!isDone()) {
      await vi.advanceTimersByTimeAsync(1000);
      await sleep(20);
    }
  }

  function controlTime() {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
  }

  test('is asked whether it is there, and never pinged, during a slow call', async () => {
    let finish: (response: object) => void;
    const server = await mockServer({
      AnalyzePlan: () => new Promise((resolve) => (finish = resolve)),
      ExecutePlan(_, { send, end }) {
        send(counting(1));
        end();
      },
    });
    const proxy = await proxyTo(server.port);
    controlTime();
    const spark = await openSession({ remote: proxy.url });
    const schema = spark.sql('SELECT n').schema();
    for (let round = 0; round < 4; round++) {
      const probes = server.callsTo('Config').length;
      await passSecondsUntil(() => server.callsTo('Config').length > probes);
      // The probe's answer is back before this one, however slow the machine.
      await spark.execute('SELECT n');
    }
    finish({ schema: { type: counting(0)[0].schema } });
    expect(await schema).toMatchObject([{ name: 'n' }]);
    expect([proxy.pings(), server.callsTo('AnalyzePlan').length]).toEqual([0, 2]);
  });

  test('whose connection has frozen is reached anew, and the stream goes on', async () => {
    const responses = counting(2);
    const server = await mockServer({
      ExecutePlan: (_, { send }) => send(responses.slice(0, 2)),
      ReattachExecute({ after }, { send, end }) {
        send(responses.slice(Number(after) + 1));
        end();
      },
    });
    const proxy = await proxyTo(server.port);
    controlTime();
    const rows = (await openSession({ remote: proxy.url })).sql('SELECT n').toLocalIterator();
    expect((await rows.next()).value).toEqual({ n: 0 });
    proxy.freeze();
    const second = rows.next();
    await passSecondsUntil(() => server.callsTo('ReattachExecute').length > 0);
    expect([(await second).value, (await rows.next()).done]).toEqual([{ n: 1 }, true]);
  });
});
