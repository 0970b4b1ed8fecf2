import { expect, test } from 'vitest';
import { useServer } from '../../test/databases';
import { servicePath } from '../../test/server';
import { PolicyText } from './policy-text';

const api = useServer('embedded');
const put = (path, body) => api.call('PUT', servicePath('orders') + path, { body });
const addresses = (length) =>
  Array.from({ length }, (_, n) => `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}`);
const denyRule = (ips) =>
  `kind: access\naction: deny\nmatch:\n  ip:\n${ips.map((ip) => `  - ${ip}\n`).join('')}`;

test('a policy near the size limit is saved from YAML and read back as YAML', async () => {
  const ips = addresses(80_000);
  const text = `rules:\n- name: blocked\n${denyRule(ips).replace(/^(?=.)/gm, '  ')}`;
  expect((await put('/policy', text)).status).toBe(200);
  const headers = { accept: 'application/yaml' };
  const { body } = await api.call('GET', `${servicePath('orders')}/policy`, { headers });
  expect(body.match(/10\.[\d.]+/g)).toEqual(ips);
});

test('long texts sent together each get their own answer, with the line of a fault', async () => {
  const rule = denyRule(addresses(1_000));
  const [good, bad] = await Promise.all([
    put('/rules/good', rule),
    put('/rules/bad', `${rule}mode: loud`),
  ]);
  expect(good.body.changes).toMatchObject([{ change: 'added', name: 'good' }]);
  expect([bad.status, bad.body.errors[0]]).toMatchObject([400, { field: 'mode', line: 1_005 }]);
});

test('a text that exhausts the thread is refused, and the one behind it is read', async () => {
  const text = api.get(PolicyText);
  const dense = text.run('parsePolicy', `[ ${'1,'.repeat(1_000_000)}]`, 'orders');
  const next = text.run('parsePolicy', 'rules: []\n#'.padEnd(10_000, 'x'), 'orders');
  await expect(dense).rejects.toMatchObject({
    status: 422,
    message: expect.stringContaining('384 MB'),
  });
  expect(await next).toEqual({ rules: [] });
});

test('the 33rd long text in the queue is refused, and a short one is not', async () => {
  const parse = (length) => api.get(PolicyText).run('parsePolicy', '{}'.padEnd(length), 'orders');
  const answers = await Promise.allSettled([...Array(33).fill(10_000), 10].map(parse));
  expect(answers.map(({ reason }) => reason?.status)).toEqual([...Array(32), 503, undefined]);
});
