import { Badge } from '@mantine/core';
import type { Rule } from '@spillway/contracts';
import type { ReactElement } from 'react';

/** Goes wherever a rule's sentence does, since the sentence speaks as if the rule were enforced. */
export function ModeBadge({ rule: { mode } }: { rule: Rule }): ReactElement | null {
  if (mode === 'shadow')
    return (
      <Badge component="span" color="violet">
        Shadow: refuses nothing
      </Badge>
    );
  return mode === 'off' ? (
    <Badge component="span" color="gray">
      Off
    </Badge>
  ) : null;
}
