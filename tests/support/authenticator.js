import { createHmac } from 'node:crypto';

/** What an authenticator app shows for a base32 secret (RFC 6238), so many half-minutes from now. */
function oneTimeCode(secret, stepsAhead = 0) {
  const bits = [...secret].map((c) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(c).toString(2).padStart(5, '0'));
  const key = Buffer.from(bits.join('').match(/.{8}/g).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + stepsAhead));
  const mac = createHmac('sha1', key).update(step).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

export async function giveCode(page, secret, stepsAhead) {
  await page.getByLabel('Code from your authenticator app').fill(oneTimeCode(secret, stepsAhead));
  await page.getByRole('button', { name: 'Verify' }).click();
}
