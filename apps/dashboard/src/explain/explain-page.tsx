import { Stack } from '@mantine/core';
import type { ReactElement } from 'react';
import { ExplainRequest } from './explain-request';
import { RefusalLog } from './refusal-log';

/** Why a request would be refused now, and why one was. */
export function ExplainPage(): ReactElement {
  return (
    <Stack>
      <ExplainRequest />
      <RefusalLog />
    </Stack>
  );
}
