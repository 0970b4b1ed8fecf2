import type { Locator, Page } from '@playwright/test';
import type { Policy, Rule } from '@spillway/contracts';
import { test as base } from './fixture';

export interface OwnService {
  name: string;
  /** Of its page in the dashboard. */
  url: string;
  save(...rules: Rule[]): Promise<void>;
  rules(): Promise<Rule[] | undefined>;
}

export const LOGIN = {
  name: 'login',
  kind: 'rate',
  match: { resource: 'login' },
  limit: 5,
  per: '1h',
  by: ['user'],
  scope: 'cluster',
} satisfies Rule;

let services = 0;

/** Gives each test a service that no other test touches, with no policy yet. */
export const test = base.extend<{ service: OwnService }>({
  service: ({ demo }, use) => {
    const name = `own-${++services}`;
    const path = `/environments/editing/services/${name}/policy`;
    return use({
      name,
      url: `/env/editing/services/${name}`,
      save: (...rules) => demo.api('PUT', path, { rules }),
      rules: async () => (await demo.api<Policy>('GET', path)).rules,
    });
  },
});

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export function input(within: Page | Locator, name: string): Locator {
  return within.getByLabel(name, { exact: true });
}

export async function reviewAndSave(page: Page): Promise<void> {
  await button(page, 'Review change').click();
  await button(page, 'Save').click();
}
