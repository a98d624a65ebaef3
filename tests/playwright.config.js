import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

/** CHROMIUM, else the system's browser, else (undefined) the one that Playwright installs. */
function chromium() {
  const found = execSync('command -v chromium || command -v google-chrome || true', { encoding: 'utf8' });
  return process.env.CHROMIUM || found.trim() || undefined;
}

export default defineConfig({
  testMatch: '**/*.spec.js',
  // One stack serves every test, each in a tenant of its own.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { launchOptions: { executablePath: chromium() }, screenshot: 'only-on-failure' },
});
