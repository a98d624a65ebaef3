import { expect, test } from '../support/fixtures.js';
import { binary } from '../support/stack.js';
import { run } from './run.js';
import { connect, sdks } from './sdks.js';

const settings = (stack, tenant) => ({ COUNTERFOIL_URL: stack.url, COUNTERFOIL_TOKEN: tenant.controller.token });

/** The same visit as python_client.py. With the list in hand, a client checks results against their schemas. */
async function visit(client) {
  return {
    tools: await client.listTools(),
    refusal: await client.callTool({ name: 'get_quotes', arguments: {} }),
    result: await client.callTool({ name: 'query_audit', arguments: { action: 'get_quotes' } }),
    policy: await client.readResource({ uri: 'recon://policy' }),
    prompt: await client.getPrompt({ name: 'review_refusals' }),
  };
}

function expectAllOf({ tools, refusal, result, policy, prompt }) {
  expect(tools.tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(['get_quotes', 'confirm_match']));
  expect([refusal.isError, JSON.parse(refusal.content[0].text).error]).toEqual([true, 'invalid_arguments']);
  expect(result.structuredContent.rows).toMatchObject([{ receipt: refusal._meta['counterfoil/receipt'] }]);
  expect(JSON.parse(policy.contents[0].text)).toHaveProperty('version');
  expect(prompt.messages[0].content.text).toContain('query_audit');
}

for (const [name, sdk] of Object.entries(sdks)) {
  test(`TypeScript ${name}, over HTTP`, async ({ stack, tenant }) => {
    const requestInit = { headers: { authorization: `Bearer ${tenant.controller.token}` } };
    const transport = new sdk.StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit });
    const client = await connect(sdk, transport);
    expectAllOf(await visit(client));
    expect(transport.protocolVersion).toBe(sdk.revision);
    await client.close();
  });

  test(`TypeScript ${name}, through the stdio bridge`, async ({ stack, tenant }) => {
    const client = await connect(sdk, new sdk.StdioClientTransport({ command: binary, args: ['mcp', 'stdio'], env: settings(stack, tenant) }));
    expectAllOf(await visit(client));
    if (client.getNegotiatedProtocolVersion) expect(client.getNegotiatedProtocolVersion()).toBe(sdk.revision);
    await client.close();
  });
}

for (const [mode, revision] of Object.entries({ auto: '2026-07-28', legacy: '2025-11-25' })) {
  test(`Python in ${mode} mode`, async ({ stack, tenant }) => {
    const { stdout } = await run('.venv/bin/python', [`${import.meta.dirname}/python_client.py`, mode], settings(stack, tenant));
    const seen = JSON.parse(stdout);
    expectAllOf(seen);
    expect(seen.revision).toBe(revision);
  });
}

test('Inspector finds no fault in any schema with --strict, and calls a tool', async ({ stack, tenant }) => {
  const connection = ['--cli', `${stack.url}/mcp`, '--header', `Authorization: Bearer ${tenant.controller.token}`];
  const inspector = (...args) => run('node_modules/.bin/mcp-inspector', [...connection, ...args], { HOME: test.info().outputPath() });

  const listed = await inspector('--method', 'tools/list', '--strict');
  expect(JSON.parse(listed.stdout).tools.map((tool) => tool.name)).toContain('confirm_match');
  expect(listed.stderr).toBe('');

  const called = await inspector('--method', 'tools/call', '--tool-name', 'query_audit', '--tool-arg', 'limit=1');
  expect(JSON.parse(called.stdout).structuredContent.rows).toHaveLength(1);
});
