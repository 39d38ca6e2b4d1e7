import { describe, expect, test } from 'vitest';
import { openSession } from '../support/session.js';
import { counting, DROPPED, mockServer, sparkError } from './mock-server.js';

const numbers = async (spark, options?) => (await spark.execute('SELECT n', undefined, options)).map(({ n }) => n);

const whole =
  (count) =>
  (_, { send, end }) => {
    send(counting(count));
    end();
  };

/** Starts a query that never ends. */
const endless = {
  ExecutePlan: (_, { send }) => send(counting(3).slice(0, -1)),
  Interrupt: ({ operation }) => ({ interrupted: [operation] }),
};

describe('a stream that stops short', () => {
  test.each([
    ['with an error', ({ fail }) => fail(DROPPED)],
    ['without one', ({ end }) => end()],
  ])('%s is resumed, and each row comes once', async (_, stop) => {
    const responses = counting(10);
    const few = ({ after = -1 }, stream) => {
      stream.send(responses.slice(Number(after) + 1, Number(after) + 4));
      stop(stream);
    };
    const server = await mockServer({ ExecutePlan: few, ReattachExecute: few });
    expect(await numbers(await openSession({ remote: server.url }))).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(server.callsTo('ExecutePlan')).toHaveLength(1);
  });

  test('before any response is resumed, so that the statement does not run twice', async () => {
    const server = await mockServer({ ExecutePlan: (_, { fail }) => fail(DROPPED), ReattachExecute: whole(1) });
    expect(await numbers(await openSession({ remote: server.url }))).toEqual([0]);
    expect(server.callsTo('ExecutePlan')).toHaveLength(1);
  });

  test('is started again only if the plan never arrived', async () => {
    const server = await mockServer({
      ExecutePlan: (request, stream) =>
        server.callsTo('ExecutePlan').length === 1 ? stream.fail(DROPPED) : whole(2)(request, stream),
      ReattachExecute: (_, { fail }) => fail(sparkError('INVALID_HANDLE.OPERATION_NOT_FOUND')),
    });
    expect(await numbers(await openSession({ remote: server.url }))).toEqual([0, 1]);
  });

  test('is an error, not a short result, if the server has forgotten the query', async () => {
    const server = await mockServer({
      ExecutePlan: (_, { send, end }) => {
        send(counting(5).slice(0, 3));
        end();
      },
      ReattachExecute: (_, { fail }) => fail(sparkError('INVALID_HANDLE.OPERATION_NOT_FOUND')),
    });
    const spark = await openSession({ remote: server.url });
    await expect(numbers(spark)).rejects.toMatchObject({ code: 'REMOTE_OPERATION_UNKNOWN' });
    expect(server.callsTo('ExecutePlan')).toHaveLength(1);
  });
});

describe('the query is stopped on the server', () => {
  test('when the loop is left', async () => {
    const server = await mockServer(endless);
    const spark = await openSession({ remote: server.url });
    for await (const _ of spark.sql('SELECT n')) break;
    expect(server.callsTo('Interrupt')[0].request.operation).toBe(server.callsTo('ExecutePlan')[0].request.operation);
  });

  test('on an abort that overtakes the plan', async () => {
    const controller = new AbortController();
    const server = await mockServer({
      ExecutePlan: () => controller.abort(new Error('Enough')),
      Interrupt: ({ operation }) => ({ interrupted: server.callsTo('Interrupt').length < 3 ? [] : [operation] }),
    });
    const spark = await openSession({ remote: server.url });
    await expect(spark.execute('DROP TABLE t', undefined, { signal: controller.signal })).rejects.toThrow('Enough');
    expect(server.callsTo('Interrupt')).toHaveLength(3);
  });

  test('only once its stages are running, since Spark would miss one on its way in', async () => {
    const controller = new AbortController();
    const events = [];
    const server = await mockServer({
      ExecutePlan(_, { send }) {
        controller.abort(new Error('Enough'));
        setTimeout(() => {
          events.push('running');
          send([1, 2].map((id) => ({ id: `${id}`, progress: { stages: [{ tasks: 2 }] } })));
        }, 50);
      },
      Interrupt: () => void events.push('interrupted'),
    });
    const spark = await openSession({ remote: server.url });
    await expect(numbers(spark, { signal: controller.signal })).rejects.toThrow('Enough');
    expect(events).toEqual(['running', 'interrupted']);
  });

  test('when the session closes under a reader', async () => {
    const server = await mockServer(endless);
    const spark = await openSession({ remote: server.url });
    const rows = spark.sql('SELECT n').toLocalIterator();
    await rows.next();
    await spark.close();
    expect(server.callsTo('Interrupt')).toHaveLength(1);
    expect(server.calls.at(-1).method).toBe('ReleaseSession');
    await expect(rows.next()).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
    await expect(numbers(spark)).rejects.toMatchObject({ code: 'SESSION_CLOSED' });
  });
});

test('progress never goes back, and ends at 1', async () => {
  const progress = (...stages) => ({
    progress: { stages: stages.map(([completed, tasks]) => ({ completed, tasks })) },
  });
  const server = await mockServer({
    ExecutePlan: (_, { send, end }) => {
      send([progress([1, 4]), progress([4, 4]), progress([4, 4], [0, 200]), ...counting(1)]);
      end();
    },
  });
  const fractions = [];
  await numbers(await openSession({ remote: server.url }), { onProgress: ({ fraction }) => fractions.push(fraction) });
  expect(fractions).toEqual([0.2, 0.8, 0.8, 1]);
});

describe('a server', () => {
  test('that has restarted is an error, not a fresh session', async () => {
    const server = await mockServer({ ExecutePlan: whole(1) });
    const spark = await openSession({ remote: server.url });
    server.session = 'another';
    await expect(numbers(spark)).rejects.toMatchObject({
      code: 'INVALID_HANDLE',
      message: expect.stringContaining('restarted'),
    });
  });

  test('that dies during a query is an error that names it', async () => {
    const server = await mockServer(endless);
    const spark = await openSession({ remote: server.url, conf: { 'unshuffle.remote.reconnectTimeout': '200ms' } });
    const read = async () => {
      for await (const _ of spark.sql('SELECT n')) server.stop();
    };
    await expect(read()).rejects.toMatchObject({
      code: 'REMOTE_UNAVAILABLE',
      message: expect.stringContaining(server.url),
    });
  });

  test('that is not there fails the opening', async () => {
    const server = await mockServer();
    server.stop();
    await expect(openSession({ remote: server.url })).rejects.toMatchObject({ code: 'REMOTE_UNAVAILABLE' });
  });
});
