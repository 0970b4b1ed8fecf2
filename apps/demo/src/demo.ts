import { resolve } from 'node:path';
import { startPayments } from './payments';
import { seed } from './seed';
import { startInstance } from './shop/instance';
import { startTraffic } from './traffic/traffic';

export interface DemoSettings {
  /** Of a running control plane. */
  url: string;
  adminToken: string;
  dataDir: string;
}

export interface Demo {
  shops: { name: string; url: string }[];
  paymentsUrl: string;
  close(): Promise<void>;
}

/** Starts three instances of the shop, their payment provider, and customers. */
export async function startDemo({ url, adminToken, dataDir }: DemoSettings): Promise<Demo> {
  const token = await seed(url, adminToken);
  const payments = await startPayments();
  const cacheDir = resolve(dataDir, 'shop-cache');
  const shops = await Promise.all(
    ['shop-1', 'shop-2', 'shop-3'].map((name) =>
      startInstance({ name, url, token, cacheDir, paymentsUrl: payments.url }),
    ),
  );
  const stopTraffic = startTraffic(shops.map((shop) => shop.url));

  return {
    shops,
    paymentsUrl: payments.url,
    async close() {
      stopTraffic();
      await Promise.all(shops.map((shop) => shop.close()));
      payments.close();
    },
  };
}
