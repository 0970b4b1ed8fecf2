// Every way in which a service's level changes. Each runs inside `ServiceStore.change`.
import { durationMs, presetsUpTo } from '@spillway/contracts';
import type { LiveState, Policy, Preset, ServiceRef } from '@spillway/contracts';
import type { Transaction } from '../database/database';
import { toLiveState } from '../live/live-rows';
import type { Outcome, ServiceState } from '../services/service-store';
import { keyedTriggers } from './triggers/keyed-triggers';

export interface Cause {
  actor: string;
  reason: string;
  for?: string;
  automatic?: boolean;
}

export const levelName = (level: number, preset: string): string => `level ${level} (${preset})`;

export function degradationIn(live: readonly LiveState[]): LiveState | undefined {
  return live.find(({ patch }) => patch.degradation);
}

function rowOf({ environment, service }: ServiceRef): ServiceRef & { kind: string; subject: '' } {
  return { environment, service, kind: 'degradation', subject: '' };
}

/** Replaces any degradation before it. */
export async function activate(
  tx: Transaction,
  current: ServiceState,
  { name, level }: Preset,
  { actor, reason, for: length, automatic = false }: Cause,
): Promise<Outcome<LiveState>> {
  const since = new Date();
  const expiresAt = length ? new Date(since.getTime() + durationMs(length)) : null;
  const patch = { degradation: { preset: name, level, automatic } };
  await tx.liveState.deleteMany({ where: rowOf(current) });
  const data = { ...rowOf(current), owner: actor, reason, patch, since, expiresAt };
  const result = toLiveState(await tx.liveState.create({ data }));
  if (automatic && level < (degradationIn(current.live)?.patch.degradation?.level ?? 0)) {
    return { result, entries: [lowered(actor, { name, level }, reason)] };
  }
  const end = length ? `for ${length}` : automatic ? 'until calm' : 'until recovered';
  const summary = `Degraded to ${levelName(level, name)} ${end}`;
  return { result, entries: [{ actor, action: 'degradation.activated', summary, reason }] };
}

export async function recover(
  tx: Transaction,
  current: ServiceState,
  actor: string,
  reason?: string,
): Promise<Outcome<undefined>> {
  const active = degradationIn(current.live)?.patch.degradation;
  if (!active) return { result: undefined, entries: [] };
  await tx.liveState.deleteMany({ where: rowOf(current) });
  const summary = `Recovered from ${levelName(active.level, active.preset)}`;
  const entry = { actor, action: 'degradation.recovered', summary, reason };
  return { result: undefined, entries: [entry] };
}

/** Silences every trigger. The leader then frees each one as it sees its condition clear. */
export async function recoverByHand(
  tx: Transaction,
  current: ServiceState,
  actor: string,
  reason?: string,
): Promise<Outcome<undefined>> {
  if (degradationIn(current.live)) {
    const { environment, service, runnable } = current;
    const data = keyedTriggers(runnable?.presets).map(({ key }) => ({ environment, service, key }));
    await tx.triggerSilence.createMany({ data, skipDuplicates: true });
  }
  return recover(tx, current, actor, reason);
}

/** Keeps the live state true to what instances will enforce once `policy` is saved. */
export async function followPolicy(
  tx: Transaction,
  current: ServiceState,
  policy: Policy,
  actor: string,
): Promise<Outcome<unknown>['entries']> {
  const active = degradationIn(current.live)?.patch.degradation;
  if (!active) return [];
  const reason = `The saved policy has no preset at level ${active.level}`;
  const preset = presetsUpTo(policy.presets, active.level).at(-1);
  if (!preset) return (await recover(tx, current, actor, reason)).entries;
  const patch = { degradation: { ...active, preset: preset.name, level: preset.level } };
  await tx.liveState.updateMany({ where: rowOf(current), data: { patch } });
  return preset.level === active.level ? [] : [lowered(actor, preset, reason)];
}

function lowered(
  actor: string,
  { level, name }: Pick<Preset, 'level' | 'name'>,
  reason: string,
): Outcome<unknown>['entries'][number] {
  const summary = `Stepped down to ${levelName(level, name)}`;
  return { actor, action: 'degradation.lowered', summary, reason };
}
