import { Badge } from '@mantine/core';
import type { ServiceSummary } from '@spillway/contracts';
import { Check, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../format/figures';

/** How far a service's present level has got. */
export function Applied({ instances, instancesCurrent, endpoints }: ServiceSummary): ReactNode {
  if (instances === 0) {
    const text = endpoints > 0 ? 'On the check endpoints only' : 'No instance is connected';
    return <Badge color="gray">{text}</Badge>;
  }
  const [color, Icon] = instancesCurrent < instances ? ['yellow', Hourglass] : ['teal', Check];
  return (
    <Badge color={color} h={22} leftSection={<Icon size={12} />}>
      Applied on {instancesCurrent} of {plural(instances, 'instance')}
    </Badge>
  );
}
