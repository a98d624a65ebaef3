# Amounts are never converted. `amount` holds in every currency that is not
# listed under `currencies`, as in: currencies: {JPY: 1500000}

# From this amount up, an item is material, and the engine leaves it to a person.
materiality:
  amount: 10000

# The most that one person may write off for one counterparty in 30 days.
write_off_limit:
  amount: 500

# An entity's own materiality or write_off_limit, by its name or id, as in:
#   Acme UK: {materiality: {amount: 5000}}
entities: {}

# Bank or ledger accounts, by name, code or id, where everything is material.
sensitive_accounts: []

# The kinds of match that the engine may confirm alone, when certain and exact.
engine_confirms: [one_to_one, one_to_many, many_to_one, many_to_many, offset]

# Whether the engine does so after every import, and not only when someone asks.
confirm_after_import: false

# The largest gap or difference that the matcher may explain.
tolerances:
  days_apart: 120
  rounding: {amount: 0.05}
  fee: {amount: 75}
  discount_percent: 5
  currency_percent: 3

# When an open item is late. Business days are Monday to Friday, less holidays.
ageing:
  overdue_after_business_days: 5
  escalate_after_business_days: 10
  holidays: []

approvals:
  expire_after_hours: 72
  # Who may approve what is material.
  material_roles: [admin, controller, approver]

# With three approvers or fewer, you may let makers approve their own work.
# Each such approval is marked, for good.
# small_team:
#   reason: The finance team is two people.
