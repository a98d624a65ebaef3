import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import * as second from '@modelcontextprotocol/client';
import { ClientCredentialsProvider, PrivateKeyJwtProvider } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, samples, signIn, test } from '../support/fixtures.js';
import { desktopApp } from '../support/oauth.js';

const first = { Client, StreamableHTTPClientTransport, UnauthorizedError };

function open(sdk, stack, authProvider) {
  const client = new sdk.Client({ name: 'test', version: '0' });
  const transport = new sdk.StreamableHTTPClientTransport(new URL('/mcp', stack.url), { authProvider });
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  return { client, transport, call, connected: client.connect(transport) };
}

/** The client is given only the endpoint. The person signs in, and presses Allow. */
async function connect(sdk, stack, page, person, onConsent = async () => {}) {
  const { authProvider, returned } = await desktopApp(page);
  const unauthorised = open(sdk, stack, authProvider);
  await expect(unauthorised.connected).rejects.toThrow(sdk.UnauthorizedError);
  await signIn(page, person);
  await expect(page.getByRole('main')).toContainText('Ledger Helper');
  await onConsent();
  await page.getByRole('button', { name: 'Allow' }).click();
  const query = await returned;
  await unauthorised.transport.finishAuth(query.get('code'), query.get('iss'));
  const agent = open(sdk, stack, authProvider);
  await agent.connected;
  await agent.client.listTools();
  return { ...agent, authProvider };
}

async function expectAccessible(page) {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
}

for (const [version, sdk] of Object.entries({ '1.x': first, '2.x': second })) {
  test(`the official client ${version} registers, signs in, reads prices and refreshes`, async ({ stack, tenant, page }) => {
    await tenant.importText('prices', 'Date,Close\n2026-12-01,10.50\n', '--instrument', 'ONE', '--venue', 'XDMO', '--currency', 'EUR');
    await tenant.importText('fx-rates', 'Date,USD,GBP\n2026-12-01,1.2345,0.8765\n');
    await tenant.api('POST', '/licences', { licences: [{ venue: 'XDMO' }] });

    const { call, authProvider } = await connect(sdk, stack, page, tenant.analyst);

    expect((await call('get_quotes', { instruments: ['ONE'], as_of: '2026-12-01' })).rows[0].last).toBe('10.50');
    const before = authProvider.tokens();
    authProvider.saveTokens({ ...before, access_token: 'expired' });
    expect((await call('get_fx_rates', { as_of: '2026-12-01', currencies: ['USD'] })).rows).toEqual([{ currency: 'USD', rate: '1.2345' }]);
    expect(authProvider.tokens().refresh_token).not.toBe(before.refresh_token);
  });
}

test("the official client gets Apple's true prices and the ECB's rates for 2016-06-24", async ({ stack, tenant, page }) => {
  test.skip(!samples, 'needs COUNTERFOIL_SAMPLES');
  await tenant.importFile('prices', join(samples, 'market/aapl-ohlcv.csv'), '--instrument', 'AAPL', '--venue', 'XNAS', '--currency', 'USD');
  await tenant.importFile('fx-rates', join(samples, 'market/eurofxref-hist.zip'));
  await tenant.api('POST', '/licences', { licences: [{ venue: 'XNAS' }] });

  const { call } = await connect(first, stack, page, tenant.analyst);

  const quotes = await call('get_quotes', { instruments: ['AAPL'], as_of: '2016-06-24', depth: 'ohlc' });
  expect(quotes.rows).toMatchObject([{ open: '92.910004', high: '94.660004', low: '92.650002', close: '93.400002', volume: '75311400' }]);
  const rates = await call('get_fx_rates', { as_of: '2016-06-24', currencies: ['USD', 'GBP', 'JPY'] });
  expect(rates.rows.map((row) => row.rate)).toEqual(['1.1066', '0.8075', '113.23']);
});

test('a person chooses scopes and a purpose, then finds the app in the console and disconnects it', async ({ stack, tenant, page }) => {
  const { client, authProvider } = await connect(first, stack, page, tenant.controller, async () => {
    await expectAccessible(page);
    await page.getByLabel('Read prices and exchange rates').uncheck();
    await page.getByLabel('Purpose').fill('March close');
  });
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  expect([tools.includes('query_audit'), tools.includes('get_quotes')]).toEqual([true, false]);

  await page.goto('/console');
  await page.getByRole('link', { name: 'Connected apps' }).click();
  await expectAccessible(page);
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByRole('row', { name: /Ledger Helper.*March close/ }).getByRole('button', { name: 'Disconnect' }).click();

  await expect(page.getByText('The app is disconnected.')).toBeVisible();
  const headers = { authorization: `Bearer ${authProvider.tokens().access_token}` };
  expect((await fetch(`${stack.url}/mcp`, { method: 'POST', headers })).status).toBe(401);
});

test('a service account made in the console signs in by secret, then by key, until it is cut off', async ({ stack, tenant, pageOf }) => {
  const page = await pageOf(tenant.admin, '/console/apps/service-accounts');
  await page.getByRole('link', { name: 'New service account' }).click();
  await page.getByLabel('Name').fill('Night auditor');
  await page.getByLabel('Purpose').fill('Nightly review');
  await page.getByLabel('Read the audit log').check();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Create' }).click();
  const [clientId, clientSecret] = [await page.getByText(/^svc_/).innerText(), await page.getByText(/^cf_secret_/).innerText()];
  const signedIn = async (provider) => {
    const { client, connected } = open(first, stack, provider);
    await connected;
    expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(['query_audit']);
    return client;
  };
  await signedIn(new ClientCredentialsProvider({ clientId, clientSecret, expectedIssuer: stack.url }));

  const pair = generateKeyPairSync('rsa', { modulusLength: 2048 });
  await page.goto('/console/apps/service-accounts');
  await page.getByRole('link', { name: 'Set credential' }).click();
  await page.getByLabel('JSON Web Key Set').fill(JSON.stringify({ keys: [pair.publicKey.export({ format: 'jwk' })] }));
  await page.getByRole('button', { name: 'Use this key' }).click();
  await expect(page.getByRole('heading', { name: 'New credential' })).toBeVisible();
  const privateKey = pair.privateKey.export({ format: 'jwk' });
  const client = await signedIn(new PrivateKeyJwtProvider({ clientId, privateKey, algorithm: 'RS256', expectedIssuer: stack.url }));

  await page.getByRole('link', { name: 'App access' }).click();
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Cut off all apps' }).click();
  await expect(page.getByText('All apps are cut off')).toBeVisible();
  await expectAccessible(page);
  await expect(client.listTools()).rejects.toThrow('cut off');
});

test('a person who is signed in as someone else changes account and is asked again', async ({ stack, tenant, pageOf }) => {
  const page = await pageOf(tenant.viewer);
  const { authProvider, returned } = await desktopApp(page);
  await expect(open(first, stack, authProvider).connected).rejects.toThrow(UnauthorizedError);

  await page.getByRole('button', { name: 'Use another account' }).click();
  await signIn(page, tenant.analyst);

  await expect(page.getByRole('main')).toContainText(tenant.analyst.email);
  await page.getByRole('button', { name: 'Deny' }).click();
  expect((await returned).get('error')).toBe('access_denied');
});
