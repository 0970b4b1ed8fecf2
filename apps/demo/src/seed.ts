import { alertKindSchema, type CreatedToken, type Token, type Webhook } from '@spillway/contracts';
import { shopPolicy } from './policy';

const TOKEN_NAME = 'demo shop';
const WEBHOOK_NAME = 'Demo terminal';
const POLICY_PATH = '/environments/default/services/shop/policy';

/**
 * Prepares a control plane for the shop, over REST as an operator would. A policy from an earlier
 * run stays, with its edits; that run's token and webhook go.
 *
 * @returns A token for the shop's instances.
 */
export async function seed(url: string, adminToken: string, pagerUrl: string): Promise<string> {
  const call = async (method: string, path: string, body?: object): Promise<Response> => {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${adminToken}`,
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    });
    if (response.ok || (method === 'GET' && response.status === 404)) return response;
    throw new Error(`The demo could not ${method} ${path}: ${await response.text()}`);
  };

  if (!(await call('GET', POLICY_PATH)).ok) {
    await call('PUT', `${POLICY_PATH}?reason=Set up the demo`, shopPolicy);
  }
  for (const { id, name } of (await (await call('GET', '/tokens')).json()) as Token[]) {
    if (name === TOKEN_NAME) await call('DELETE', `/tokens/${id}`);
  }
  for (const { id, name } of (await (await call('GET', '/webhooks')).json()) as Webhook[]) {
    if (name === WEBHOOK_NAME) await call('DELETE', `/webhooks/${id}`);
  }
  const kinds = [...alertKindSchema.options, 'scale'];
  await call('POST', '/webhooks', { name: WEBHOOK_NAME, url: pagerUrl, kinds });
  const scope = { environment: 'default', service: 'shop' };
  const created = await call('POST', '/tokens', { name: TOKEN_NAME, role: 'sdk', ...scope });
  return ((await created.json()) as CreatedToken).token;
}
