import AxeBuilder from '@axe-core/playwright';
import { expect, test } from '../support/fixtures.js';

const march = `Date,Amount,Description,Balance
03/03/2026,-4.50,<b>Coffee</b>,995.50
04/03/2026,-900.00,Rent,95.50
05/03/2026,120.00,Sale,215.50
`;

async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))).toEqual([]);
}

test('an accountant settles a doubt, previews a statement, imports it and undoes it', async ({ tenant, pageOf }) => {
  const page = await pageOf(tenant.accountant, '/console/imports');
  const main = page.getByRole('main');
  await expectAccessible(page);
  await page.getByLabel('Account', { exact: true }).fill('Operating');
  await page.getByLabel('Currency').fill('eur');
  await page.getByLabel('File', { exact: true }).setInputFiles({ name: 'march.csv', mimeType: 'text/csv', buffer: Buffer.from(march) });
  await page.getByRole('button', { name: 'Preview' }).click();
  await expect(main).toContainText('date_format');
  await expectAccessible(page);

  await page.getByLabel('Dates').selectOption('Day first');
  await page.getByLabel('Read column 3 as').selectOption('counterparty');
  await page.getByLabel('Remember this').check();
  await page.getByRole('button', { name: 'Preview again' }).click();
  await expect(page.getByRole('region', { name: 'First rows' })).toContainText('2026-03-05');
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Import', exact: true }).click();
  const counterparty = page.getByRole('region', { name: 'Lines added' }).getByRole('cell').nth(3);
  await expect(counterparty).toContainText('<b>Coffee</b>');
  await page.getByRole('link', { name: 'Operating' }).click();
  await expect(main).toContainText('215.50');
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Statement' }).click();
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(main).toContainText('The import was undone.');
  await page.goto('/console/imports');
  await expect(page.getByRole('region', { name: 'Saved mappings' })).toContainText('date_format=dmy');
  await page.goto('/console/accounts');
  await expect(main).toContainText('No accounts yet');
});
