import * as second from '@modelcontextprotocol/client';
import * as secondStdio from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const first = { Client, StdioClientTransport, StreamableHTTPClientTransport };

/** The official TypeScript clients, and the revision that each must agree on. */
export const sdks = {
  '1.x': { ...first, revision: '2025-11-25' },
  '2.x with the handshake': { ...second, ...secondStdio, revision: '2025-11-25' },
  '2.x negotiating': { ...second, ...secondStdio, revision: '2026-07-28', options: { versionNegotiation: { mode: 'auto' } } },
};

export async function connect(sdk, transport) {
  const client = new sdk.Client({ name: 'test', version: '0' }, sdk.options);
  await client.connect(transport);
  return client;
}
