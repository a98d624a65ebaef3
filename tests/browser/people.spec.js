import AxeBuilder from '@axe-core/playwright';
import { giveCode } from '../support/authenticator.js';
import { expect, makeControllerAnAdmin, signIn, test } from '../support/fixtures.js';
import { addTenant } from '../support/tenant.js';

const password = 'ledger otter umbrella';

async function join(page, link, name = 'New colleague') {
  await page.goto(link);
  await page.getByLabel('Your name').fill(name);
  await page.getByLabel('New password').fill(password);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Join' }).click();
}

async function plugInAuthenticator(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const options = { protocol: 'ctap2', transport: 'internal', hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  const { authenticatorId } = await devtools.send('WebAuthn.addVirtualAuthenticator', { options });
  return (isUserVerified) => devtools.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified });
}

async function expectAccessible(page) {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
}

test('the sign-in page has one of each control, and says when a password is wrong', async ({ page, tenant }) => {
  await page.goto('/console/account');
  await page.getByLabel('Email').fill(tenant.viewer.email);
  await page.getByLabel('Password').fill('a wrong guess');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('alert')).toHaveText('That address or password is not right.');
  await expectAccessible(page);

  await signIn(page, tenant.viewer);
  await expect(page.getByRole('heading', { name: 'My account' })).toBeVisible();
  expect(await page.evaluate('document.cookie')).toBe('');
});

test('an approver is invited, a second admin agrees, and later they are removed', async ({ page, tenant, pageOf }) => {
  await makeControllerAnAdmin(tenant, pageOf);
  const first = await pageOf(tenant.admin, '/console/people');
  await first.getByRole('link', { name: 'Invite someone' }).click();
  await first.getByLabel('Email').fill(`treasurer@${tenant.slug}.example`);
  await first.getByLabel('Role').selectOption('approver');
  await first.getByRole('button', { name: 'Make an invitation link' }).click();
  const link = await first.locator('pre').innerText();
  await page.goto(link);
  await expect(page.getByRole('main')).toContainText('only once a second admin has agreed');

  await first.goto('/console/people');
  await expect(first.getByText('another admin must approve it')).toBeVisible();
  await expect(first.getByRole('button', { name: 'Approve' })).toHaveCount(0);
  const second = await pageOf(tenant.controller, '/console/people');
  await expectAccessible(second);
  await second.getByRole('button', { name: 'Approve' }).click();
  await expect(second.getByText('Approved.')).toBeVisible();

  await join(page, link, '<b>Treasurer</b>');
  await expect(page).toHaveURL(/\/console\/approvals/);
  await first.reload();
  await first.getByRole('link', { name: '<b>Treasurer</b>' }).click();
  await expect(first.getByText('Releases payments from')).toBeVisible();
  await expectAccessible(first);
  first.once('dialog', (dialog) => dialog.accept());
  await first.getByRole('button', { name: 'Remove' }).click();
  await expect(first.getByText('all their access has ended')).toBeVisible();
  await page.reload();
  await expect(page).toHaveURL(/\/sign-in/);
});

test('a passkey is asked for at sign-in, answers once, and outlives a reset', async ({ page, tenant }) => {
  const person = { email: `passkey@${tenant.slug}.example`, password };
  const setVerified = await plugInAuthenticator(page);
  await join(page, (await tenant.api('POST', '/invitations', { email: person.email, role: 'viewer' })).url);
  await page.getByRole('link', { name: 'My account' }).click();
  await page.getByRole('link', { name: 'Add passkey' }).click();
  await page.getByLabel('Name').fill('Work laptop');
  await page.getByRole('button', { name: 'Create passkey' }).click();
  await expect(page.getByRole('row', { name: /Work laptop/ })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Sign out' }).click();
  await signIn(page, person);
  await expect(page.getByRole('heading', { name: 'Confirm it’s you' })).toBeVisible();
  const cookies = await page.context().cookies();
  const answer = page.waitForRequest('**/sign-in/second-factor');
  await page.getByRole('button', { name: 'Use a passkey' }).click();
  await expect(page).toHaveURL(/\/console/);

  await page.context().clearCookies();
  await page.context().addCookies(cookies);
  const replay = await page.request.post('/sign-in/second-factor', { form: (await answer).postDataJSON() });
  expect(await replay.text()).toContain('That passkey was not accepted');

  const [member] = (await tenant.api('GET', `/members?search=${person.email}`)).members;
  await page.goto((await tenant.api('POST', `/members/${member.person_id}/reset-link`)).url);
  await page.getByLabel('New password').fill('quite another password');
  await page.getByRole('button', { name: 'Save and continue' }).click();
  await page.getByRole('button', { name: 'Use a passkey' }).click();
  await page.getByRole('link', { name: 'My account' }).click();
  await expect(page.getByRole('row', { name: /Work laptop.*last used/ })).toBeVisible();

  await page.goto('/sign-in/second-factor');
  await setVerified(false);
  await page.getByRole('button', { name: 'Use a passkey' }).click();
  await expect(page.getByRole('alert')).toContainText('Your browser gave no passkey');

  await page.goto('/console/account');
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByText('a stolen password is not enough')).toBeVisible();
});

test('once an admin requires a second factor, a newcomer sets one up and a colleague gives theirs', async ({ page, tenant, pageOf }) => {
  const admin = await pageOf(tenant.admin, '/console/people');
  await admin.getByLabel('Require a second factor').check();
  await admin.getByRole('button', { name: 'Save' }).click();
  await expect(admin.getByText('now required')).toBeVisible();

  await join(page, (await tenant.api('POST', '/invitations', { email: `new@${tenant.slug}.example`, role: 'viewer' })).url);
  await expect(page.getByRole('img', { name: 'QR code' })).toBeVisible();
  await expectAccessible(page);
  await giveCode(page, await page.locator('code').innerText());
  await page.getByRole('button', { name: 'Sign out' }).click();

  await signIn(page, tenant.auditor);
  await giveCode(page, tenant.auditor.totp_secret, 9);
  await expect(page.getByRole('alert')).toContainText('That code is wrong');
  await giveCode(page, tenant.auditor.totp_secret);
  await expect(page).toHaveURL(/\/console/);
});

test('a person with two organisations chooses one, then switches', async ({ page, stack, tenant }) => {
  const other = await addTenant(stack);
  const person = { email: `adviser@${tenant.slug}.example`, password };
  for (const each of [tenant, other]) {
    await join(page, (await each.api('POST', '/invitations', { email: person.email, role: 'viewer' })).url);
    await page.getByRole('button', { name: 'Sign out' }).click();
  }

  await signIn(page, person);
  await expectAccessible(page);
  await page.getByRole('button', { name: other.slug }).click();
  await page.getByRole('link', { name: 'My account' }).click();
  await page.getByRole('link', { name: 'Switch organisation' }).click();
  await expect(page.getByRole('button', { name: `${other.slug} (current)` })).toBeVisible();
  await page.getByRole('button', { name: tenant.slug }).click();
  await expect(page.getByRole('navigation', { name: 'Console' })).toContainText(tenant.slug);
});
