import type { LiveState } from '@spillway/contracts';
import { useParams } from '@tanstack/react-router';
import { byName } from '../fleet/health';
import { useEnvironment } from '../shell/scope';
import { useServerNow } from './clock';
import { useLiveStates } from './watch';

export type Standing = LiveState & { service: string };

/**
 * The environment's live state of one kind, newest first. Instances keep an expiry by themselves,
 * so it holds even while no news arrives.
 */
export function useStanding(kind: string): Standing[] {
  const watched = useParams({ strict: false, select: (params) => params.service });
  const nowMs = useServerNow();
  return [...useLiveStates(useEnvironment(), watched)]
    .flatMap(([service, live]) => live.map((state) => ({ ...state, service })))
    .filter((state) => state.kind === kind && (state.expiresAtMs ?? Infinity) > nowMs)
    .sort((a, b) => b.sinceMs - a.sinceMs || byName(a.service, b.service));
}
