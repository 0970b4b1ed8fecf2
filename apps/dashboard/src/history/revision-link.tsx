import { Anchor } from '@mantine/core';
import type { ServiceRef } from '@spillway/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  of: ServiceRef;
  /** Without it, the link leads to the whole history. */
  revision: number | undefined;
  children?: ReactNode;
}

/** Without `children` it stands within a line of text, and so is underlined. */
export function RevisionLink({ of, revision, children }: Props): ReactElement {
  return (
    <Anchor
      inherit
      underline={children ? undefined : 'always'}
      renderRoot={(root) => (
        <Link
          {...root}
          to="/env/$environment/services/$service/history"
          params={of}
          search={{ revision }}
        />
      )}
    >
      {children ?? `revision ${revision}`}
    </Anchor>
  );
}
