import { readFile } from 'node:fs/promises';
import AxeBuilder from '@axe-core/playwright';
import { agentOf, expect, test } from '../support/fixtures.js';

const ROUTINE_PAIRS = 2500;

const file = (rows) => `date,amount,currency,counterparty,reference\n${rows.map(([date, amount, ...text]) => [date, amount, 'EUR', ...text]).join('\n')}\n`;

const routine = Array.from({ length: ROUTINE_PAIRS }, (_, at) => [
  `2026-06-${String((at % 28) + 1).padStart(2, '0')}`,
  ((100_013 + at * 37) / 100).toFixed(2),
  `Customer ${at % 97}`,
  `INV-${100_000 + at * 7}`,
]);
const both = [...routine, ['2026-06-09', '25310.44', 'Fernhill Clinics', 'INV-20448']];
const BANK = [
  ...both,
  ['2026-06-02', '-400.10', 'OSPREY FREIGHT', 'CHQ-10443'],
  ['2026-06-10', '-523.40', 'TERN SOFTWARE', 'Licence'],
  ['2026-06-12', '775.40', 'Kestrel Logistics', 'INV-20471'],
  ['2026-06-24', '200.00', 'ZQX HOLDINGS', ''],
  ['2026-06-30', '-35.00', 'The bank', 'Account fee'],
  ['2026-06-30', '2.11', 'The bank', 'Interest'],
];
const LEDGER = [
  ...both,
  ['2026-05-28', '-400.10', 'Osprey Freight', 'CHQ-10443'],
  ['2026-06-09', '-523.40', 'Tern Software', 'Seat A'],
  ['2026-06-09', '-523.40', 'Tern Software', 'Seat B'],
  ['2026-06-10', '790.40', 'Kestrel Logistics', 'INV-20471'],
  ['2026-06-01', '640.00', 'Larch Studio', 'Retainer'],
];

async function check(page, name) {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
}

async function press(page, button, outcome) {
  await page.getByRole('button', { name: button, exact: true }).click();
  await expect(page.getByText(outcome).first()).toBeVisible();
}

async function approve(page, url) {
  await page.goto(url);
  await press(page, 'Approve', 'Approved, and carried out.');
}

async function exportEntries(page) {
  await page.goto('/console/recon/adjustments');
  await page.getByRole('button', { name: /^Export \d/ }).click();
  await expect(page.getByText('The export is ready')).toBeVisible();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: /^Download export/ }).click();
  const legs = (await readFile(await (await download).path(), 'utf8')).trim().split('\n').map((row) => row.split(','));
  // What the ledger's cash account shows once the journal is posted.
  return legs.filter((leg) => leg[2] === 'Operating').map(([date, reference, , debit, credit]) => [date, debit || `-${credit}`, '', reference]);
}

test('a team reconciles 5,000 lines, clears the leftovers, undoes a mistake and locks the month', async ({ stack, tenant, pageOf }) => {
  test.slow();
  const load = (kind, rows) => tenant.importText(kind, file(rows), '--account', 'Operating');
  await load('statement', BANK);
  await load('ledger', LEDGER);
  const agent = await agentOf(stack, tenant.accountant);
  const accountant = await pageOf(tenant.accountant, '/console/recon/close?as_of=2026-05-31');
  const controller = await pageOf(tenant.controller, '/console/recon');
  const line = async (amount) => (await agent.call('search_lines', { amount })).rows[0];
  const june = async () => (await agent.call('generate_close_summary', { as_of: '2026-06-30' })).statements[0];

  await test.step("May's reconciliation is reproduced", async () => {
    await accountant.getByRole('link', { name: 'Operating' }).click();
    await accountant.getByLabel('Last reconciled on').fill('2026-05-31');
    await accountant.getByLabel('Bank balance then').fill('5400.10');
    await accountant.getByLabel('Ledger balance then').fill('5000.00');
    await press(accountant, 'Save opening', 'Unexplained: 0.00 EUR');
    await expect(accountant.getByRole('row', { name: /Less outstanding payments/ })).toContainText('400.10');
  });

  await test.step('safe matches clear alone, and the rest are approved in a batch', async () => {
    await controller.getByRole('button', { name: 'Run and clear safe matches' }).click();
    await expect(controller.getByText(`Matches confirmed: ${ROUTINE_PAIRS + 1}.`)).toBeVisible({ timeout: 60_000 });
    const { proposals } = await agent.call('run_recon_pass');
    expect(proposals.map((it) => it.bank_amount)).toEqual(['25310.44', '-523.40', '775.40']);

    await controller.goto('/console/recon');
    const tie = controller.getByRole('row', { name: /-523\.40/ });
    await tie.getByText('1 runner-up').click();
    await expect(tie).toContainText('Seat A');
    await expect(tie).toContainText('Seat B');
    await check(controller, 'workbench');
    await controller.getByLabel('Select all').check();
    await press(controller, 'Confirm', 'Confirmed 3 matches.');
  });

  await test.step('a part payment is matched by hand, and teaches an alias', async () => {
    await accountant.goto('/console/recon/by-hand');
    await accountant.getByLabel('Select the bank line of 200.00').check();
    await accountant.getByLabel('Select the ledger line of 640.00').check();
    await accountant.getByLabel('If the totals differ').selectOption('Leave it open');
    await check(accountant, 'by-hand');
    await press(accountant, 'Propose match', 'Another person must approve it.');
    await check(accountant, 'match');
    await press(accountant, 'Send for approval', 'Sent for approval.');
    await approve(controller, accountant.url());
    expect((await line('640.00')).open_amount).toBe('440.00');
    await controller.getByRole('link', { name: 'Aliases' }).click();
    await expect(controller.getByRole('row', { name: /zqx holdings.*larch studio.*Same party/ })).toBeVisible();
    await check(controller, 'aliases');
  });

  await test.step('leftovers become entries, which clear when they come back', async () => {
    const fee = await agent.call('propose_adjustment', { line_id: (await line('35.00')).line_id, kind: 'fee', memo: 'June fee' });
    await approve(controller, fee.url);
    await agent.call('flag_exception', { line_id: (await line('640.00')).line_id, reason: 'The rest is late', escalate: true });
    await accountant.getByRole('link', { name: 'Exceptions', exact: true }).click();
    await expect(accountant.getByText('The rest is late')).toBeVisible();
    await check(accountant, 'exceptions');
    await accountant.getByRole('row', { name: /Interest/ }).getByRole('link').click();
    await accountant.getByLabel('Description').fill('June interest');
    await check(accountant, 'line');
    await press(accountant, 'Propose entry', 'Sent for approval.');
    await approve(controller, accountant.url());

    const posted = await exportEntries(accountant);
    expect(posted.map((row) => row[1])).toEqual(['-15.00', '-35.00', '2.11']);
    await check(accountant, 'entries');
    await load('ledger', posted);
    expect(await june()).toMatchObject({ unbooked_credits: '0.00', unbooked_charges: '0.00', unexplained: '0.00' });
  });

  await test.step('a mistake is undone, with its entry', async () => {
    const { matches } = await agent.call('investigate_exception', { line_id: (await line('775.40')).line_id });
    await approve(controller, (await agent.call('unmatch', { match_id: matches[0].match_id, reason: 'Another customer paid this' })).url);
    await controller.goto(`/console/recon/matches/${matches[0].match_id}`);
    await expect(controller.getByRole('region', { name: 'History' })).toContainText('Another customer paid this');
    const reversal = await exportEntries(accountant);
    expect(reversal.map((row) => row[1])).toEqual(['15.00']);
    await load('ledger', reversal);
  });

  await test.step('the month is signed by two people, and locked', async () => {
    expect(await june()).toMatchObject({
      deposits_in_transit: '1230.40',
      outstanding_payments: '523.40',
      unbooked_credits: '775.40',
      unbooked_charges: '0.00',
      unexplained: '0.00',
      status: 'ready',
    });
    const { url } = await agent.call('close_period', { period_end: '2026-06-30' });
    await controller.goto(url);
    await check(controller, 'review');
    await approve(controller, url);
    await accountant.goto('/console/recon/close?as_of=2026-06-30');
    await check(accountant, 'close');
    await accountant.getByRole('link', { name: 'Operating' }).click();
    await expect(accountant.getByText(`Prepared by ${tenant.accountant.email} and reviewed by ${tenant.controller.email}`).first()).toBeVisible();
    await check(accountant, 'statement');

    const late = [['2026-06-29', '9.00', 'Late', '']];
    await expect(load('ledger', late)).rejects.toThrow('locked through 2026-06-30');
    await accountant.getByLabel('Why it must be reopened').fill('A late receipt');
    await press(accountant, 'Ask to reopen', 'Sent for approval.');
    await approve(controller, accountant.url());
    await load('ledger', late);
  });
});
