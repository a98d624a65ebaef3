import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { expect, signIn, test } from '../support/fixtures.js';
import { bearerProxy } from './bearer-proxy.js';
import { run } from './run.js';

/** How many checks each scenario passes. One that is skipped, or finds less to check, falls short. */
const scenarios = {
  '2025-06-18': { 'server-initialize': 2, ping: 2, 'tools-list': 2, 'resources-list': 2, 'prompts-list': 2 },
  '2025-11-25': { 'server-initialize': 2, ping: 2, 'tools-list': 3, 'resources-list': 2, 'prompts-list': 2, 'dns-rebinding-protection': 2 },
  '2026-07-28': {
    'tools-list': 4,
    'resources-list': 2,
    'prompts-list': 2,
    caching: 8,
    'http-header-validation': 14,
    'sep-2164-resource-not-found': 4,
    'server-sse-multiple-streams': 1,
    'dns-rebinding-protection': 2,
  },
};

const conformance = (...args) => run('node_modules/.bin/conformance', [...args, '--output-dir', test.info().outputPath()]);

/** The checks that the suite wrote down in this test. They say more than its exit code. */
async function checksOf(finished) {
  const failure = await finished.then(() => null, (error) => error);
  const files = globSync(`${test.info().outputPath()}/**/checks.json`);
  expect(files, failure?.message).not.toEqual([]);
  const checks = files.flatMap((file) => JSON.parse(readFileSync(file, 'utf8')));
  const having = (...statuses) => checks.filter((check) => statuses.includes(check.status));
  return { passed: having('SUCCESS'), notes: having('INFO'), others: having('FAILURE', 'WARNING', 'SKIPPED') };
}

async function serverChecks(stack, revision, scenario) {
  const proxy = await bearerProxy(stack, stack.tenants[0].people.find((person) => person.role === 'controller').token);
  return checksOf(conformance('server', '--url', proxy.url, '--scenario', scenario, '--spec-version', revision).finally(proxy.close));
}

for (const [revision, counts] of Object.entries(scenarios)) {
  for (const [scenario, count] of Object.entries(counts)) {
    test(`conformance ${revision}: ${scenario}`, async ({ stack }) => {
      const { passed, others } = await serverChecks(stack, revision, scenario);
      expect(others).toEqual([]);
      expect(passed).toHaveLength(count);
    });
  }
}

test('conformance 2026-07-28: server-stateless, as far as it goes without fixture tools and subscriptions', async ({ stack }) => {
  const { passed, others } = await serverChecks(stack, '2026-07-28', 'server-stateless');
  const outOfReach = (check) => /does not list the diagnostic tool|subscription-delivered|listChanged/.test(check.errorMessage ?? check.details?.note);
  expect(others.filter((check) => !outOfReach(check))).toEqual([]);
  expect(passed).toHaveLength(21);
});

test('conformance: server-session-lifecycle does not apply, for as long as no session is issued', async ({ stack }) => {
  const { notes } = await serverChecks(stack, '2025-11-25', 'server-session-lifecycle');
  expect(notes.map((note) => note.details.message)).toEqual([expect.stringContaining('did not return an MCP-Session-Id')]);
});

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('conformance authorization: the metadata, and a code grant that a person allows', async ({ stack, tenant, page }) => {
  const port = await freePort();
  const client = { name: 'Conformance', redirect_uris: [`http://127.0.0.1:${port}/callback`] };
  const { client_id: id } = await tenant.api('POST', '/oauth-clients', client);
  const finished = conformance('authorization', '--url', stack.url, '--client-id', id, '--port', `${port}`, '--resource', `${stack.url}/mcp`);
  const checks = checksOf(finished);

  for await (const line of createInterface(finished.child.stdout)) {
    if (!line.startsWith(`${stack.url}/authorize?`)) continue;
    await page.goto(line);
    await signIn(page, tenant.analyst);
    await page.getByRole('button', { name: 'Allow' }).click();
  }

  const { passed, others } = await checks;
  expect(others).toEqual([]);
  expect(passed.map((check) => check.id)).toEqual(expect.arrayContaining(['authorization-server-metadata', 'authorization-code-grant']));
});
