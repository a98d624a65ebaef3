import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** The conformance suite cannot send a token, so this loopback proxy adds one and changes nothing else. */
export async function bearerProxy(stack, token) {
  const { port } = new URL(stack.url);
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, 'Authorization', `Bearer ${token}`];
    const upstream = request({ host: '127.0.0.1', port, path: incoming.url, method: incoming.method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.rawHeaders));
    });
    incoming.pipe(upstream.on('error', (error) => outgoing.destroy(error)));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://localhost:${proxy.address().port}/mcp`, close: () => proxy.close().closeAllConnections() };
}
