import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { LIMITS } from '@spillway/contracts';
import { startPostgres } from '@spillway/testbed';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectInstance, hello, openSocket } from '../../test/instance-socket';
import { ref } from '../../test/reports';
import { servicePath, startTestServer } from '../../test/server';
import { Counters } from '../counters/counters';
import { Database } from '../database/database';
import { ServiceStore } from './service-store';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

async function start(intervalsMs) {
  const api = await startTestServer({ databaseUrl: await postgres.createDatabase(), intervalsMs });
  onTestFinished(() => api.close());
  const body = { rules: [{ name: 'all', kind: 'rate', limit: 1, per: '1s', scope: 'instance' }] };
  return {
    ...api,
    save: (service) => api.call('PUT', `${servicePath(service)}/policy`, { body }),
    /** `open`, or the status and text of the refusal. */
    connect(service, environment = 'default') {
      const query = `environment=${environment}&service=${service}`;
      const socket = openSocket(api.url, query, api.adminToken);
      return Promise.race([
        once(socket, 'open').then(() => 'open'),
        once(socket, 'unexpected-response').then(
          async ([, answer]) => `${answer.statusCode} ${JSON.parse(await text(answer)).detail}`,
        ),
      ]);
    },
  };
}

test('services past a limit are refused with its name, also when they come at once', async () => {
  const api = await start({ snapshotRecheck: 3_600_000 });
  const fill = (environment, count) =>
    api.get(Database).service.createMany({
      data: Array.from({ length: count }, (_, index) => {
        return { environment, name: `old-${index}`, stamp: '', keySecret: 'secret' };
      }),
    });
  await fill('default', LIMITS.servicesWithoutPolicy - 2);
  const answers = await Promise.all([1, 2, 3, 4, 5, 6].map((pod) => api.connect(`pod-${pod}`)));
  expect(answers.sort()).toEqual([
    ...Array(4).fill(expect.stringMatching(/^409 .* 250 services without a policy/)),
    'open',
    'open',
  ]);
  expect(await api.connect('pod-1', 'staging')).toBe('open');
  expect((await api.save('orders')).status).toBe(200);

  await fill('other', LIMITS.services - (await api.get(Database).service.count()));
  const full = 'A server holds at most 2,000 services.';
  expect(await api.connect('pod-2', 'staging')).toBe(`409 ${full}`);
  expect((await api.save('billing')).body).toMatchObject({ status: 409, detail: full });
  expect((await api.save('old-0')).status).toBe(200);
  expect([await api.connect('orders'), await api.connect('old-1')]).toEqual(['open', 'open']);
});

test('a service with neither policy nor instances is removed, and can come back', async () => {
  const api = await start({ serviceAbandoned: 300 });
  const listed = async () => {
    const { body } = await api.call('GET', '/api/v1/environments/default/services');
    return body.services.map(({ service }) => service);
  };
  const join = async (service) => {
    const instance = await connectInstance(api.url, service, api.adminToken);
    instance.send(hello());
    instance.stayAlive();
    await instance.nth('snapshot');
    return instance;
  };
  await api.save('saved');
  await join('running');
  const { keySecret } = await api.get(ServiceStore).read(ref('running'));
  const gone = await join('gone');
  api.get(Counters).storeOf(ref('gone'));
  expect(await listed()).toEqual(['gone', 'running', 'saved']);

  gone.socket.close();
  await expect.poll(listed).toEqual(['running', 'saved']);
  expect(await api.get(ServiceStore).read(ref('running'))).toMatchObject({ keySecret });
  api.get(Counters).storeOf(ref('saved'));
  expect(api.get(Counters).all()).toMatchObject([{ service: ref('saved') }]);

  await api.get(ServiceStore).removeIfBlank(ref('saved'));
  await join('gone');
  expect(await listed()).toEqual(['gone', 'running', 'saved']);
});
