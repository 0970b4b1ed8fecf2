import type { EventKind } from '@spillway/contracts';
import {
  ArrowUpDown,
  Flame,
  Pencil,
  ServerOff,
  Timer,
  TrendingDown,
  ZapOff,
  type LucideIcon,
} from 'lucide-react';

export const EVENT_KINDS: Record<EventKind, { label: string; icon: LucideIcon }> = {
  'burn-rate': { label: 'Burn rate', icon: Flame },
  p99: { label: 'P99 breach', icon: Timer },
  breaker: { label: 'Breaker opened', icon: ZapOff },
  'stale-rules': { label: 'Stale rules', icon: ServerOff },
  level: { label: 'Level changed', icon: TrendingDown },
  change: { label: 'Change', icon: Pencil },
  scale: { label: 'Scale signal', icon: ArrowUpDown },
};

export const SEVERITY_COLORS = { critical: 'red', warning: 'orange' } as const;
