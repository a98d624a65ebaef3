import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { giveCode } from '../support/authenticator.js';
import { agentOf, test as base, expect, makeControllerAnAdmin, signIn } from '../support/fixtures.js';
import { desktopApp } from '../support/oauth.js';
import { loopbackCertificate, startProvider } from '../support/provider.js';
import { startStack } from '../support/stack.js';
import { addTenant } from '../support/tenant.js';

const test = base.extend({
  certificate: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const dir = await mkdtemp(join(tmpdir(), 'counterfoil-provider-'));
      await use(loopbackCertificate(dir));
      await rm(dir, { recursive: true });
    },
    { scope: 'worker' },
  ],
  stack: [
    async ({ certificate }, use) => {
      const stack = await startStack(certificate.settings);
      await use(stack);
      await stack.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  /** `await connect(accounts)` gives the tenant a provider, with `staff` mapped to the auditor role. */
  connect: ({ tenant, certificate }, use) =>
    use(async (accounts) => {
      const provider = await startProvider(certificate, (await tenant.api('GET', '/company-sign-in')).redirect_uri, accounts);
      await tenant.api('PUT', '/company-sign-in/provider', { ...provider, groups_claim: 'groups' });
      await tenant.api('POST', '/group-mappings', { group: 'staff', role: 'auditor' });
    }),
});
test.use({ ignoreHTTPSErrors: true });

async function chooseCompany(page, tenant) {
  await page.getByRole('link', { name: 'Use your company account' }).click();
  await page.getByLabel('Organisation').fill(tenant.slug);
  await press(page, 'Continue');
}

async function logIn(page, user) {
  await page.getByLabel('User name').fill(user);
  await press(page, 'Log in');
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

async function expectAccessible(page) {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
}

/** The official client is given only the endpoint. `atSignIn` takes the person as far as consent. */
async function connectClient(stack, page, atSignIn) {
  const { authProvider, returned } = await desktopApp(page);
  const transport = () => new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { authProvider });
  const [first, client] = [transport(), new Client({ name: 'test', version: '0' })];
  await expect(new Client({ name: 'test', version: '0' }).connect(first)).rejects.toThrow(UnauthorizedError);
  await atSignIn();
  await page.getByLabel('Read the audit log').check();
  await press(page, 'Allow');
  await first.finishAuth((await returned).get('code'));
  await client.connect(transport());
  return async () => (await client.callTool({ name: 'query_audit', arguments: {} })).content[0].text;
}

test('an admin connects a provider, and a person signs in through it, consents, and calls a tool until they leave', async ({ stack, tenant, certificate, page, pageOf }) => {
  const admin = await pageOf(tenant.admin, '/console/company-sign-in');
  await expectAccessible(admin);
  await admin.getByRole('link', { name: 'Connect a provider' }).click();
  const redirectUri = await admin.getByText(/\/callback$/).innerText();
  const email = `new-auditor@${tenant.slug}.example`;
  const provider = await startProvider(certificate, redirectUri, { u1: { email, groups: ['sales', 'staff'] } });
  await admin.getByLabel('Issuer').fill(provider.issuer);
  await admin.getByLabel('Client ID').fill(provider.client_id);
  await admin.getByLabel('Client secret').fill(provider.client_secret);
  await expectAccessible(admin);
  await press(admin, 'Save');
  await expect(admin.getByRole('main')).toContainText('The provider is saved.');
  await expectAccessible(admin);

  await admin.getByRole('link', { name: 'Groups' }).click();
  await admin.getByLabel('Group', { exact: true }).fill('staff');
  await admin.getByLabel('Role').selectOption('Auditor');
  await press(admin, 'Map');
  await admin.getByRole('link', { name: 'SCIM' }).click();
  await admin.getByLabel('Name').fill('Directory');
  await press(admin, 'Create');
  const token = await admin.getByText(/^cf_scim_/).innerText();
  await expectAccessible(admin);

  const readLog = await connectClient(stack, page, async () => {
    await expectAccessible(page);
    await chooseCompany(page, tenant);
    await logIn(page, 'u1');
    await expect(page.getByRole('main')).toContainText(email);
  });
  expect(await readLog()).toContain('scim_token.created');

  // The provider now signs them in silently, and consent is still asked.
  await page.context().clearCookies({ name: 'counterfoil_session' });
  expect(await (await connectClient(stack, page, () => chooseCompany(page, tenant)))()).toContain('scim_token.created');

  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/scim+json' };
  const scim = (method, url, user) => fetch(url, { method, headers, body: JSON.stringify(user) });
  const created = await scim('POST', `${stack.url}/scim/v2/Users`, { userName: email, externalId: 'u1' });
  await admin.goto('/console/company-sign-in/scim');
  await expectAccessible(admin);
  await scim('PUT', created.headers.get('location'), { userName: email, active: false });
  await expect(readLog()).rejects.toThrow();
});

test('a provider that asserts another tenant’s address gains nothing there', async ({ stack, tenant, connect, page }) => {
  const other = await addTenant(stack);
  await connect({ u1: { email: other.admin.email, groups: ['staff'] } });

  const readLog = await connectClient(stack, page, async () => {
    await chooseCompany(page, tenant);
    await logIn(page, 'u1');
  });

  expect(await readLog()).toContain('group_mapping.added');
  expect(JSON.stringify(await (await agentOf(stack, other.admin)).call('query_audit'))).toContain(other.admin.id);
  expect(await readLog()).not.toContain(other.admin.id);
  await page.goto('/organisations');
  await expect(page.getByRole('button')).toHaveText([new RegExp(tenant.slug, 'i')]);
  expect((await page.goto('/console/people')).status()).toBe(403);
});

test('a member’s address opens their account only once they have linked the two', async ({ tenant, connect, page }) => {
  await connect({ u1: { email: tenant.controller.email, groups: ['staff'] } });
  await page.goto('/console/account');
  await chooseCompany(page, tenant);
  await logIn(page, 'u1');
  await expect(page.getByRole('alert')).toContainText('already here');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'link the two' }).click();
  await signIn(page, tenant.controller);
  await giveCode(page, tenant.controller.totp_secret);
  await expect(page.getByRole('main')).toContainText('password here will stop working');
  await expectAccessible(page);
  await press(page, 'Link my company account');
  await expect(page.getByRole('main')).toContainText('is linked');

  await page.context().clearCookies({ name: 'counterfoil_session' });
  await page.goto('/console/account');
  await chooseCompany(page, tenant);
  await expect(page.getByRole('main')).toContainText(tenant.controller.email);
});

test('a second admin approves a mapping and a change of provider', async ({ tenant, connect, pageOf }) => {
  await connect({});
  await makeControllerAnAdmin(tenant, pageOf);
  const { provider } = await tenant.api('GET', '/company-sign-in');
  await tenant.api('PUT', '/company-sign-in/provider', { ...provider.settings, default_role: 'viewer' });
  await tenant.api('POST', '/group-mappings', { group: 'Finance approvers', role: 'approver' });

  const first = await pageOf(tenant.admin, '/console/company-sign-in');
  await expect(first.getByRole('button', { name: 'Approve' })).toBeDisabled();
  await expectAccessible(first);
  await first.getByRole('link', { name: 'Groups' }).click();
  await expect(first.getByRole('table')).toContainText('another admin must approve it');
  await expectAccessible(first);

  const second = await pageOf(tenant.controller, '/console/company-sign-in');
  await press(second, 'Approve');
  await expect(second.getByRole('main')).toContainText('The change is in force.');
  await second.getByRole('link', { name: 'Groups' }).click();
  await expectAccessible(second);
  await press(second, 'Approve');
  await expect(second.getByRole('main')).toContainText('The mapping is in force.');
});
