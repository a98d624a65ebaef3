import { test as base } from '@playwright/test';
import { startStack } from './stack.js';
import { addTenant } from './tenant.js';

export { expect } from '@playwright/test';
export { agentOf } from './tenant.js';

/** The folder of public sample files, if there is one. Tests that need it are skipped without. */
export const samples = process.env.COUNTERFOIL_SAMPLES;

/** Fills in the sign-in page that is showing. */
export async function signIn(page, person) {
  await page.getByLabel('Email').fill(person.email);
  await page.getByLabel('Password', { exact: true }).fill(person.password);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
}

/** A sole admin's token asks for it, and the admin confirms it in the console. */
export async function makeControllerAnAdmin(tenant, pageOf) {
  await tenant.api('PUT', `/members/${tenant.controller.id}/role`, { role: 'admin' });
  const page = await pageOf(tenant.admin, '/console/people');
  const approve = page.getByRole('button', { name: 'Approve' });
  await approve.click();
  await approve.waitFor({ state: 'detached' });
}

export const test = base.extend({
  stack: [
    // Playwright reads a fixture's needs from this pattern, so it must be there even when empty.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const stack = await startStack();
      await use(stack);
      await stack.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  baseURL: ({ stack }, use) => use(stack.url),
  tenant: async ({ stack }, use) => use(await addTenant(stack)),
  /** `await pageOf(person, path)` is that page in a browser of the person's own, signed in. */
  pageOf: async ({ browser, stack }, use) => {
    const contexts = [];
    await use(async (person, path = '/console') => {
      contexts.push(await browser.newContext({ baseURL: stack.url }));
      const page = await contexts.at(-1).newPage();
      await page.goto(path);
      await signIn(page, person);
      await page.waitForURL((url) => url.pathname !== '/sign-in');
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});
