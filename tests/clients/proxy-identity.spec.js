import AxeBuilder from '@axe-core/playwright';
import { expect, test } from '../support/fixtures.js';

test('an admin lets a service account act for members, and stops it', async ({ tenant, pageOf }) => {
  await tenant.api('POST', '/service-accounts', { name: 'Gateway', purpose: 'Unattended', scopes: ['finance:market:read'] });
  const purpose = async () => (await tenant.api('GET', '/service-accounts')).service_accounts[0].proxy_purpose;
  const page = await pageOf(tenant.admin, '/console/apps/service-accounts');

  await page.getByRole('link', { name: 'Proxy' }).click();
  await page.getByLabel('Purpose').fill('Staff assistant');
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.getByRole('button', { name: 'Let it act for members' }).click();
  await expect(page.getByRole('row', { name: /Gateway/ })).toContainText('Acts for members');
  expect(await purpose()).toBe('Staff assistant');

  await page.getByRole('link', { name: 'Proxy' }).click();
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Stop acting for members' }).click();
  await expect(page.getByText('It no longer acts for members.')).toBeVisible();
  expect(await purpose()).toBeNull();
});
