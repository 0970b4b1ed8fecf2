import { ConflictException } from '@nestjs/common';
import type { ServiceRef } from '@spillway/contracts';
import type { LiveRow } from '../live/live-rows';

export type ShadowRow = Omit<LiveRow, 'kind' | 'patch'>;

export function asLiveRow(row: ShadowRow): LiveRow {
  return { ...row, kind: 'shadow', patch: { shadow: { scope: 'environment' } } };
}

/**
 * An environment's switch is part of each of its services' stamps. So one row changes them all, and
 * a service that registers in the same moment cannot miss it.
 */
export function stampWith(stamp: string, shadowId: string | undefined): string {
  return shadowId ? `${stamp} ${shadowId}` : stamp;
}

export function heldByEnvironment({ environment }: ServiceRef): ConflictException {
  return new ConflictException(
    `All of ${environment} is in shadow. End that with DELETE /api/v1/environments/${environment}/shadow.`,
  );
}
