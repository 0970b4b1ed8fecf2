import { AppShell, Box, Burger, Button, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Outlet } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { DegradationBanner } from '../degradation/banner';
import { DrillBanner } from '../drills/banner';
import { BannerDock } from '../layout/banners';
import { Loaded } from '../layout/loaded';
import { SessionContext, useSessionQuery } from '../session/session';
import { SignInForm } from '../session/sign-in-page';
import { ShadowBanner } from '../shadow/banner';
import { TrialBanner } from '../trials/banner';
import { AccountMenu, SchemeToggle } from './account-menu';
import { Brand } from './brand';
import { ConnectionState } from './connection-state';
import { EnvironmentPicker, environmentColor } from './environment-picker';
import { Navigation } from './navigation';
import { useEnvironment } from './scope';

const NAVBAR_WIDTH = 200;

/** Every signed-in page. Without a session it asks for one in place, so the address is kept. */
export function Shell(): ReactNode {
  return (
    <Loaded query={useSessionQuery()}>
      {(session) =>
        session ? (
          <SessionContext value={session}>
            <Frame />
          </SessionContext>
        ) : (
          <SignInForm />
        )
      }
    </Loaded>
  );
}

function Frame(): ReactNode {
  const [menuOpen, menu] = useDisclosure();
  const color = environmentColor(useEnvironment());
  return (
    <AppShell
      header={{ height: 58 }}
      navbar={{ width: NAVBAR_WIDTH, breakpoint: 'md', collapsed: { mobile: !menuOpen } }}
      padding={{ base: 'sm', sm: 'lg' }}
      style={{ '--app-shell-border-color': 'var(--line)' }}
    >
      <Button
        component="a"
        href="#content"
        className="skip-link"
        pos="fixed"
        m="xs"
        style={{ zIndex: 300 }}
      >
        Skip to content
      </Button>
      <AppShell.Header style={{ borderTop: `4px solid var(--mantine-color-${color}-filled)` }}>
        <Group h="100%" px={{ base: 'sm', sm: 'lg' }} gap="xs" wrap="nowrap">
          <Burger
            opened={menuOpen}
            onClick={menu.toggle}
            hiddenFrom="md"
            size="sm"
            aria-label="Menu"
          />
          <Box w={NAVBAR_WIDTH - 10} visibleFrom="md">
            <Brand />
          </Box>
          <EnvironmentPicker />
          <Group ml="auto" gap="xs" wrap="nowrap" flex="none">
            <ConnectionState />
            <SchemeToggle />
            <AccountMenu />
          </Group>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" onClick={menu.close}>
        <Navigation />
      </AppShell.Navbar>
      <AppShell.Main>
        <Box id="content" maw={1480} mx="auto">
          <Outlet />
        </Box>
        <BannerDock>
          <DrillBanner />
          <TrialBanner />
          <ShadowBanner />
          <DegradationBanner />
        </BannerDock>
      </AppShell.Main>
    </AppShell>
  );
}
