import { Skeleton } from '@mantine/core';
import { lazy, Suspense, type ReactElement } from 'react';
import type { YamlInputProps } from './yaml-input';

const YamlInput = lazy(() => import('./yaml-input'));

/** The code editor is large, so it loads only when someone asks for YAML. */
export function YamlView(props: YamlInputProps): ReactElement {
  return (
    <Suspense fallback={<Skeleton height={320} />}>
      <YamlInput {...props} />
    </Suspense>
  );
}
