import { defineConfig } from '@playwright/test';
import { findProgram } from '@spillway/testbed';

export default defineConfig({
  testDir: 'apps/e2e/src/browser',
  testMatch: '*.spec.ts',
  // The specs edit one shared demo.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    contextOptions: { reducedMotion: 'reduce' },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findProgram('chromium'),
      args: ['--disable-gpu', '--disable-quic'],
    },
  },
});
