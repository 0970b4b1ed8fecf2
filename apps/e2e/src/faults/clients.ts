import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy, SaveResult } from '@spillway/contracts';
import type { Dice } from './dice';
import { EDITABLE, edited, SERVICE } from './policy';
import { Rest, servicePath, type Answer } from './rest';
import type { Stage } from './stage';

const PATH = servicePath(SERVICE);
const PUBLIC = /^(POST \/api\/v1\/(session|session\/link|setup)|GET \/(healthz|readyz))$/;

/** An operator who edits one rule after another: by itself, or in the whole policy with `If-Match`. */
export async function keepEditing(
  { replicas, journal }: Stage,
  name: string,
  dice: Dice,
  stop: AbortSignal,
): Promise<void> {
  for (let count = 1; !stop.aborted; count++) {
    const { rest } = dice.pick(replicas);
    const marker = `${name}-${count}`;
    const rule = edited(dice.pick(EDITABLE), marker, dice.between(1, 900));
    const fromMs = Date.now();
    let answer: Answer<SaveResult> | undefined;
    if (dice.between(0, 2) > 0) {
      answer = await rest.call('PUT', `${PATH}/rules/${rule.name}?reason=${marker}`, rule);
    } else {
      const seen = await rest.call<Policy>('GET', `${PATH}/policy`);
      if (seen?.status === 200) {
        const rules = seen.body.rules!.map((old) => (old.name === rule.name ? rule : old));
        const headers = { 'if-match': seen.etag! };
        answer = await rest.call('PUT', `${PATH}/policy?reason=${marker}`, { rules }, headers);
      }
    }
    journal.write('edit', {
      ...{ marker, rule: rule.name, fromMs, toMs: Date.now() },
      status: answer?.status,
      revision: answer?.status === 200 ? answer.body.revision : undefined,
    });
    await sleep(dice.between(0, 1_500));
  }
}

/** A caller without a valid credential, who tries each documented route of the run's own replicas. */
export async function keepKnocking(
  { replicas, journal }: Stage,
  dice: Dice,
  stop: AbortSignal,
): Promise<void> {
  const admin = replicas[0]!.rest;
  const { paths } = await admin.expect<{ paths: Record<string, object> }>('GET', '/api/docs');
  const routes = Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((verb) => `${verb.toUpperCase()} ${path}`),
    )
    .filter((route) => !PUBLIC.test(route) && !route.startsWith('PARAMETERS'));
  const { id, token } = await admin.createToken('admin');
  await admin.expect('DELETE', `/api/v1/tokens/${id}`);
  const credentials = Object.entries({ none: undefined, unknown: 'unknown', revoked: token });

  for (const route of dice.deal(routes)) {
    if (stop.aborted) return;
    const [method, template] = route.split(' ') as [string, string];
    const path = template
      .replace('{environment}', 'default')
      .replace('{service}', SERVICE)
      .replace(/{\w+}/g, '1');
    const [credential, secret] = dice.pick(credentials);
    const answer = await new Rest(dice.pick(replicas).rest.url, secret).call(method, path);
    if (answer)
      journal.write('knock', { route, credential, status: answer.status, atMs: Date.now() });
    await sleep(100);
  }
}
