import { Modal, type ModalProps } from '@mantine/core';
import { useEffect, useState, type ReactNode } from 'react';

/** A modal that is open while it is mounted, and then gives the focus back to what opened it. */
export function Dialog(props: Omit<ModalProps, 'opened'>): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
  return <Modal opened {...props} />;
}
