import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { agentOf, expect, samples, test } from '../support/fixtures.js';

const RECEIPTS = [
  ['1250.00', 'Larch Studio', 'INV-7001'],
  ['310.40', 'Osprey Freight', 'INV-7002'],
  ['87.15', 'Tern Software', 'INV-7003'],
];

const balance = (type, amount, day) => `<Bal><Tp><CdOrPrtry><Cd>${type}</Cd></CdOrPrtry></Tp>
  <Amt Ccy="CHF">${amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>${day}</Dt></Dt></Bal>`;

const entry = ([amount, payer, reference]) => `<Ntry><Amt Ccy="CHF">${amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd>
  <Sts>BOOK</Sts><BookgDt><Dt>2026-11-03</Dt></BookgDt><NtryDtls><TxDtls>
  <RltdPties><Dbtr><Nm>${payer}</Nm></Dbtr></RltdPties><RmtInf><Ustrd>${reference}</Ustrd></RmtInf>
  </TxDtls></NtryDtls></Ntry>`;

const STATEMENT = `<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.04"><BkToCstmrStmt><Stmt><Id>1</Id>
  <Acct><Id><Othr><Id>55501234</Id></Othr></Id><Ccy>CHF</Ccy></Acct>
  ${balance('OPBD', '100.00', '2026-11-02')}${balance('CLBD', '1747.55', '2026-11-03')}
  ${RECEIPTS.map(entry).join('')}
</Stmt></BkToCstmrStmt></Document>`;

const ledger = (day, rows) => `date,amount,counterparty,reference\n${rows.map((row) => `${day},${row}\n`).join('')}`;

async function importBooks(tenant) {
  await tenant.importText('statement', STATEMENT, '--account', 'Operating');
  await tenant.importText('ledger', ledger('2026-11-02', RECEIPTS), '--account', 'Operating');
}

/** The agent pairs the two lines of this amount, and asks for the match to be confirmed. */
async function askToMatch(agent, amount) {
  const { rows } = await agent.call('search_lines');
  const ids = (side) => rows.filter((row) => row.side === side && row.amount === amount).map((row) => row.line_id);
  const match = await agent.call('propose_match', { bank_line_ids: ids('bank'), ledger_line_ids: ids('ledger') });
  return agent.call('confirm_match', { match_id: match.match_id, rationale: 'Same <b>amount</b> and date.' });
}

async function expectAccessible(page) {
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
}

async function expectOnlyAColleagueApproves({ stack, tenant, pageOf }, amount) {
  const agent = await agentOf(stack, tenant.controller);
  const { status, approval_id, url } = await askToMatch(agent, amount);
  expect(status).toBe('pending_approval');

  const owner = await pageOf(tenant.controller, url);
  await expect(owner.getByText('You cannot approve your own work')).toBeVisible();
  await expect(owner.getByText('Demo Admin or Demo Approver can approve it.')).toBeVisible();
  await expect(owner.getByRole('button', { name: 'Approve' })).toHaveCount(0);

  const colleague = await pageOf(tenant.approver, url);
  await expect(colleague.getByRole('main')).toContainText(`${amount} CHF`);
  await expect(colleague.getByRole('main')).toContainText('Same <b>amount</b> and date.');
  await expectAccessible(colleague);
  await colleague.getByRole('button', { name: 'Approve' }).click();
  await expect(colleague.getByText('Approved, and carried out.')).toBeVisible();

  expect(await agent.call('get_approval', { approval_id })).toMatchObject({ status: 'approved', decided_by: 'Demo Approver' });
  const matched = await agent.call('search_lines', { status: 'matched' });
  expect(matched.rows.map((row) => row.amount)).toEqual([amount, amount]);
}

test("an agent's owner cannot approve its match, and a colleague can", async ({ stack, tenant, pageOf }) => {
  await importBooks(tenant);
  await expectOnlyAColleagueApproves({ stack, tenant, pageOf }, '310.40');
});

test('the same holds on a real PostFinance statement', async ({ stack, tenant, pageOf }) => {
  test.skip(!samples, 'needs COUNTERFOIL_SAMPLES');
  await tenant.importFile('statement', join(samples, 'camt053/v04_postfinance.xml'), '--account', 'Operating');
  await tenant.importText('ledger', ledger('2016-04-29', [['-328.75', 'Supplier', 'B-1']]), '--account', 'Operating');
  await expectOnlyAColleagueApproves({ stack, tenant, pageOf }, '-328.75');
});

test('on a phone, with no mouse, an approver takes two requests at once and declines the third', async ({ stack, tenant, pageOf }) => {
  await importBooks(tenant);
  const agent = await agentOf(stack, tenant.accountant);
  const asked = [];
  for (const [amount] of RECEIPTS) asked.push(await askToMatch(agent, amount));

  const page = await pageOf(tenant.approver, '/console/approvals');
  await page.setViewportSize({ width: 375, height: 800 });
  await expect(page.getByRole('cell', { name: '87.15 CHF', exact: true })).toBeInViewport({ ratio: 0.99 });
  await expectAccessible(page);
  await page.getByRole('checkbox', { name: 'Select all' }).focus();
  for (const key of ['ArrowDown', 'Space', 'ArrowDown', 'Space', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByText('Approved 2 requests.')).toBeVisible();

  await page.getByRole('row').getByRole('link').press('Enter');
  await page.getByLabel('Reason').fill('Wrong customer');
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByText('Declined. Nothing was changed.')).toBeVisible();

  const outcomes = await Promise.all(asked.map(({ approval_id }) => agent.call('get_approval', { approval_id })));
  expect(outcomes).toMatchObject([{ status: 'declined', reason: 'Wrong customer' }, { status: 'approved' }, { status: 'approved' }]);
});

test('an admin sees what a policy would have done before proposing and adopting it', async ({ stack, tenant, pageOf }) => {
  await importBooks(tenant);
  await askToMatch(await agentOf(stack, tenant.accountant), '1250.00');

  const page = await pageOf(tenant.admin, '/console/policy');
  await page.getByRole('link', { name: 'Edit policy' }).click();
  const editor = page.getByLabel('Policy, as YAML');
  const defaults = await editor.inputValue();
  await editor.fill(defaults.replace('amount: 10000', 'amount: 1,000'));
  await page.getByRole('button', { name: 'Preview changes' }).click();
  await expect(page.getByRole('alert')).toContainText('no thousands separator');

  await editor.fill(defaults.replace('amount: 10000', 'amount: 1000'));
  await page.getByRole('button', { name: 'Preview changes' }).click();
  await expect(page.getByRole('listitem').filter({ hasText: 'materiality.amount' })).toContainText('10000 → 1000');
  await expect(page.getByText('1 would have gone differently')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Propose this change' }).click();
  await page.getByRole('button', { name: 'Approve' }).click();

  await page.getByRole('link', { name: 'Policy', exact: true }).click();
  await expect(page.getByText('Version 1 in force')).toBeVisible();
  await expectAccessible(page);
});
