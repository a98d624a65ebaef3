import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * What a desktop app gives the official client: somewhere to keep its registration and tokens, a
 * loopback address to come back to, and `page` as the person's browser. `returned` resolves to
 * the query that the browser comes back with.
 */
export async function desktopApp(page, name = 'Ledger Helper') {
  let arrive;
  const returned = new Promise((resolve) => (arrive = resolve));
  const listener = createServer((request, response) => {
    arrive(new URL(request.url, 'http://127.0.0.1').searchParams);
    response.end('You can close this window.');
    listener.close();
  });
  await once(listener.listen(0, '127.0.0.1').unref(), 'listening');
  const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: name,
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    redirectToAuthorization: (url) => page.goto(url.href),
  };
  for (const item of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    authProvider[item] = () => kept[item];
    authProvider[`save${item[0].toUpperCase()}${item.slice(1)}`] = (value) => void (kept[item] = value);
  }
  return { authProvider, returned };
}
