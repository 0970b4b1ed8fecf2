import { createdTokenSchema, createTokenSchema, tokenSchema } from '@spillway/contracts';
import { validateWith } from '@spillway/contracts';
import { print, printJson, printTable, tell, timeOf } from './output';
import { rest, send } from './rest';

interface Options {
  json?: boolean;
}

export async function create(name: string, { json, ...grant }: Options): Promise<void> {
  const request = validateWith(createTokenSchema, { name, ...grant });
  const created = await rest('/tokens', createdTokenSchema, request);
  if (json) return printJson(created);
  print(created.token);
  tell(`Created token ${created.id}. Its secret will not be shown again.`);
}

export async function list({ json }: Options): Promise<void> {
  const tokens = await rest('/tokens', tokenSchema.array());
  if (json) return printJson({ tokens });
  printTable([
    ['ID', 'NAME', 'ROLE', 'ENVIRONMENT', 'SERVICE', 'LAST USED'],
    ...tokens.map(({ id, name, role, environment, service, lastUsedAtMs }) => [
      ...[id, name, role, environment ?? 'all', service ?? 'all'],
      lastUsedAtMs === null ? 'never' : timeOf(lastUsedAtMs),
    ]),
  ]);
}

export async function revoke(which: string, { json }: Options): Promise<void> {
  const tokens = await rest('/tokens', tokenSchema.array());
  const [token, other] = tokens.filter(({ id, name }) => id === which || name === which);
  if (!token) throw new Error('no token has that id or name; see "spillway token list"');
  if (other) throw new Error(`more than one token is named "${which}"; give its id`);
  await send(`/tokens/${token.id}`, { method: 'DELETE', changes: true });
  if (json) printJson({ revoked: token });
  else print(`Revoked ${token.role} token "${token.name}".`);
}
