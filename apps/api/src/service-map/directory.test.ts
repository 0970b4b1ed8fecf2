import { expect, test } from 'vitest';
import { Directory } from './directory';

const gateway = { caller: 'shop', host: 'gateway:80' };
const directory = new Directory(
  new Map([
    ['Orders', [{ caller: 'shop', host: '10.0.0.7:8080' }, gateway]],
    ['api', [gateway]],
    ['mail.v2', []],
  ]),
);

test.each([
  ['mail.v2', 'mail.v2'],
  ['orders', 'Orders'],
  ['orders:8080', 'Orders'],
  ['orders/create', 'Orders'],
  ['orders.prod.svc.cluster.local:8080', 'Orders'],
  ['orders.service.consul', 'Orders'],
  ['10.0.0.7:8080', 'Orders'],
  ['10.0.0.7:9090', undefined],
  ['api.stripe.com', undefined],
  ['api.stripe.com:8443', undefined],
  ['gateway:80', undefined],
])('%s stands for %s', (resource, service) => {
  expect(directory.serviceBehind('shop', resource)).toBe(service);
});

test("one caller's address means nothing for another", () => {
  expect(directory.serviceBehind('api', '10.0.0.7:8080')).toBeUndefined();
});
