import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, signIn, test } from '../support/fixtures.js';
import { binary, counterfoil } from '../support/stack.js';
import { connect, sdks } from './sdks.js';

/** A person's computer: a config folder, and a "browser" that writes down each address that it is given. */
function computer(stack) {
  const [config, browser, opened] = ['config', 'browser', 'opened'].map((name) => test.info().outputPath(name));
  writeFileSync(opened, '');
  writeFileSync(browser, `#!/bin/sh\necho "$1" >> "$OPENED"\n`, { mode: 0o700 });
  const env = { COUNTERFOIL_URL: stack.url, XDG_CONFIG_HOME: config, BROWSER: browser, OPENED: opened };
  const addresses = () => readFileSync(opened, 'utf8').split('\n').filter(Boolean);
  const files = () => globSync(`${config}/counterfoil/*.json`);
  return {
    env,
    addresses,
    files,
    kept: () => JSON.parse(readFileSync(files()[0], 'utf8')),
    start: (sdk = sdks['1.x']) => connect(sdk, new sdk.StdioClientTransport({ command: binary, args: ['mcp', 'stdio'], env, stderr: 'ignore' })),
    async address(number) {
      await expect.poll(addresses).toHaveLength(number);
      return addresses().at(-1);
    },
  };
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const status = async (stack, token) => (await fetch(`${stack.url}/mcp`, { headers: { authorization: `Bearer ${token}` } })).status;

test('a person signs the bridge in once, and it keeps and refreshes the sign-in until they log out', async ({ stack, tenant, page }) => {
  const laptop = computer(stack);
  const starting = Promise.all([laptop.start(), laptop.start()]);
  await page.goto(await laptop.address(1));
  await signIn(page, tenant.auditor);
  await expect(page.getByRole('main')).toContainText('Counterfoil stdio bridge');
  await press(page, 'Allow');
  await expect(page.getByText('You can close this window')).toBeVisible();
  const clients = [...(await starting), await laptop.start(sdks['2.x negotiating'])];
  const call = async (client) => (await client.callTool({ name: 'query_audit', arguments: { action: 'query_audit' } })).structuredContent;
  await call(clients[0]);
  expect((await call(clients[2])).rows).toMatchObject([{ email: tenant.auditor.email }]);
  expect(statSync(laptop.files()[0]).mode & 0o777).toBe(0o600);

  // With no window for a repeated refresh, two bridges that both refreshed would end the connection.
  await tenant.api('PATCH', '/app-policy', { refresh_reuse_seconds: 0 });
  const first = laptop.kept();
  await fetch(`${stack.url}/revoke`, { method: 'POST', body: new URLSearchParams({ client_id: first.client_id, token: first.access_token }) });
  await Promise.all([...clients, ...clients, ...clients].map(call));
  const second = laptop.kept();
  expect(second.refresh_token).not.toBe(first.refresh_token);
  expect([laptop.addresses().length, await status(stack, second.access_token)]).toEqual([1, 405]);

  await Promise.all(clients.map((client) => client.close()));
  await counterfoil(['mcp', 'logout'], laptop.env);
  expect([laptop.files(), await status(stack, second.access_token)]).toEqual([[], 401]);
});

test('after a disconnection the person is asked again, once, and may refuse', async ({ stack, tenant, pageOf }) => {
  const [laptop, page] = [computer(stack), await pageOf(tenant.auditor)];
  const login = counterfoil(['mcp', 'login'], laptop.env);
  await page.goto(await laptop.address(1));
  await press(page, 'Allow');
  expect(await login).toContain('Signed in');
  const client = await laptop.start();

  const { connections } = await tenant.api('GET', '/connections');
  await tenant.api('DELETE', `/connections/${connections.find((app) => app.client_id === laptop.kept().client_id).id}`);
  const waiting = Promise.allSettled([client.listTools(), client.listPrompts()]);
  await page.goto(await laptop.address(2));
  await press(page, 'Deny');

  for (const { reason } of await waiting) expect(reason.message).toContain('access_denied');
  expect(laptop.addresses()).toHaveLength(2);
  await client.close();
});

test('the bridge takes no answer with another state or from another issuer', async ({ stack }) => {
  const laptop = computer(stack);
  const login = counterfoil(['mcp', 'login'], laptop.env).catch((error) => error.stderr);
  const asked = new URL(await laptop.address(1)).searchParams;
  const answer = (state, iss) => fetch(`${asked.get('redirect_uri')}?${new URLSearchParams({ code: 'code', state, iss })}`);

  expect((await answer('another', stack.url)).status).toBe(400);
  await answer(asked.get('state'), 'https://other.example').catch(() => {});

  expect(await login).toContain('the answer came from https://other.example');
  expect(laptop.files()).toEqual([]);
});
