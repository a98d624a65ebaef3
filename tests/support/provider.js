import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import Provider from 'oidc-provider';

/** Writes a certificate for loopback into `dir`. Its `settings` let a stack reach and trust it. */
export function loopbackCertificate(dir) {
  const [key, cert] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=provider';
  const extensions = '-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE';
  execFileSync('openssl', [...`${request} ${extensions}`.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const settings = { COUNTERFOIL_OUTBOUND_ALLOW: '127.0.0.1', COUNTERFOIL_OUTBOUND_CA: cert };
  return { key: readFileSync(key), cert: readFileSync(cert), settings };
}

/** A company's `oidc-provider`, with one client. `accounts` holds each user name's claims. */
export async function startProvider({ key, cert }, redirectUri, accounts) {
  const server = createServer({ key, cert });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const issuer = `https://127.0.0.1:${server.address().port}`;
  const client = { client_id: 'counterfoil', client_secret: `${randomUUID()}~+/=` };
  const signingKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [redirectUri] }],
    jwks: { keys: [signingKey] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    claims: { openid: ['sub'], email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own pages load a font from the internet.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email_verified: true, ...accounts[sub] }) }),
  });

  async function logIn(request, response) {
    const accountId = new URL(request.url, issuer).searchParams.get('user');
    if (!accountId) {
      response.setHeader('content-type', 'text/html');
      return response.end('<form><label>User name <input name="user"></label><button>Log in</button></form>');
    }
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  }
  const serve = provider.callback();
  server.on('request', (request, response) => (request.url.startsWith('/interaction/') ? logIn : serve)(request, response));
  return { issuer, ...client };
}
