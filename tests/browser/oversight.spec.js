import { agentOf, expect, test } from '../support/fixtures.js';

test("an auditor finds an agent's refused call, and what it sent stays text", async ({ stack, tenant, pageOf }) => {
  const agent = await agentOf(stack, tenant.analyst);
  await expect(agent.call('get_quotes', { instruments: ['<b>X</b>'], as_of: '2026-12-01' })).rejects.toThrow('instruments');

  const page = await pageOf(tenant.auditor, '/console/audit');
  await page.getByLabel('Outcome').selectOption('Refused');
  await page.getByLabel('Action or receipt').fill('get_quotes');
  await page.getByLabel('Action or receipt').press('Enter');
  await expect(page.getByRole('row')).toHaveCount(2);
  await page.getByRole('link', { name: 'get_quotes' }).click();

  await expect(page.getByRole('main')).toContainText(tenant.analyst.email);
  await expect(page.getByRole('main')).toContainText('<b>X</b>');
});

test('an admin grants a licence and sets a budget, and both bind the next call', async ({ stack, tenant, pageOf }) => {
  await tenant.importText('prices', 'Date,Close\n2026-12-01,10.50\n', '--instrument', 'ONE', '--venue', 'XDMO', '--currency', 'EUR');
  const agent = await agentOf(stack, tenant.analyst);
  const quotes = () => agent.call('get_quotes', { instruments: ['ONE'], as_of: '2026-12-01' });
  expect((await quotes()).denied).toEqual([{ instrument: 'ONE', reason: 'not_entitled' }]);

  const page = await pageOf(tenant.admin, '/console/licences');
  await page.getByLabel('For', { exact: true }).selectOption('Analyst');
  await page.getByLabel('Venue').fill('xdmo');
  await page.getByRole('button', { name: 'Grant' }).click();
  await expect(page.getByRole('row', { name: /XDMO Analyst role/ })).toBeVisible();
  expect((await quotes()).rows[0].last).toBe('10.50');

  await page.getByRole('link', { name: 'Usage budgets' }).click();
  await page.getByLabel('Allowance').fill('0');
  await page.getByRole('button', { name: 'Set budget' }).click();
  await expect(page.getByText('0 calls a day')).toBeVisible();
  await expect(quotes()).rejects.toThrow('quota_exhausted');
});
