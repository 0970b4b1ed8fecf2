import { Box, Stack } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { useEffect, type ReactNode } from 'react';

/** Holds the banners at the foot of the window, so that their coming moves nothing under the pointer. */
export function BannerDock({ children }: { children: ReactNode }): ReactNode {
  const { ref, height } = useElementSize();
  useEffect(() => {
    const { style } = document.documentElement;
    style.setProperty('--banner-height', `${height}px`);
    return () => void style.removeProperty('--banner-height');
  }, [height]);
  return (
    <>
      <Box h={height} />
      <Box
        ref={ref}
        pos="fixed"
        bottom={0}
        right={0}
        left="var(--app-shell-navbar-offset, 0)"
        mah="45dvh"
        style={{ zIndex: 99, overflowY: 'auto' }}
      >
        {children}
      </Box>
    </>
  );
}

interface Props {
  label: string;
  color: string;
  children: ReactNode;
}

export function Banner({ label, color, children }: Props): ReactNode {
  return (
    <Stack
      component="section"
      aria-label={label}
      bg={`${color}.9`}
      c="white"
      gap="xs"
      px={{ base: 'sm', sm: 'lg' }}
      py="xs"
      mah="28dvh"
      style={{ overflowY: 'auto', borderTop: '1px solid var(--canvas)' }}
    >
      {children}
    </Stack>
  );
}
