import type { RuleKind } from '@spillway/contracts';
import { Gauge, Layers, ShieldBan, Unplug, HeartPulse, type LucideIcon } from 'lucide-react';

export const KINDS: Record<RuleKind, { label: string; purpose: string; icon: LucideIcon }> = {
  rate: { label: 'Rate', purpose: 'Limits how often calls are made.', icon: Gauge },
  concurrency: {
    label: 'Concurrency',
    purpose: 'Limits how many calls run at once.',
    icon: Layers,
  },
  breaker: {
    label: 'Breaker',
    purpose: 'Stops calling a resource that is failing or slow, then tries it again.',
    icon: Unplug,
  },
  access: {
    label: 'Access',
    purpose: 'Refuses requests for who or what they are.',
    icon: ShieldBan,
  },
  overload: {
    label: 'Overload',
    purpose: 'Sheds calls while an instance is overloaded.',
    icon: HeartPulse,
  },
};
