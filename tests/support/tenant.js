import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { counterfoil } from './stack.js';

/** A new organisation with empty books and no licence. Its people are under their roles: `tenant.controller`. */
export async function addTenant(stack) {
  const slug = `tenant-${randomUUID().slice(0, 8)}`;
  const made = JSON.parse(await counterfoil(['dev-tenant', '--data-dir', stack.dir, slug]));
  const asAdmin = { COUNTERFOIL_URL: stack.url, COUNTERFOIL_TOKEN: made.api_token };

  /** The admin API. The path follows /api/v1. Rejects on a refusal. */
  async function api(method, path, body) {
    const headers = { authorization: `Bearer ${made.api_token}`, 'content-type': 'application/json' };
    const response = await fetch(`${stack.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }

  const importFile = (kind, path, ...options) => counterfoil(['import', kind, path, ...options], asAdmin);

  async function importText(kind, text, ...options) {
    const dir = await mkdtemp(join(tmpdir(), 'counterfoil-file-'));
    await writeFile(join(dir, kind), text);
    return importFile(kind, join(dir, kind), ...options).finally(() => rm(dir, { recursive: true }));
  }

  const people = Object.fromEntries(made.people.map((person) => [person.role, person]));
  return { ...made, ...people, api, importFile, importText };
}

/** The official client, with a person's ready-made token. `call` rejects on a refusal. */
export async function agentOf(stack, person) {
  const client = new Client({ name: 'test', version: '0' });
  const requestInit = { headers: { authorization: `Bearer ${person.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', stack.url), { requestInit }));
  // Once it has the list, the client checks every result against its output schema.
  await client.listTools();
  async function call(name, args = {}) {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  }
  return { client, call };
}
