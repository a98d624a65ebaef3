"""A British services firm: names of common words cut to 18 letters, round amounts, few
references, and a cash book with no column for the party."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import ClassVar

from books import Document, Line, Party, Style, decimal, mistype

COMMON = """Global United First City North South West Royal National Prime Green Star Bridge Park
Central Direct Premier Capital County Metro Crown Castle River Oak Union Allied General Modern
Coastal Valley Express Phoenix Summit Harbour Market Abbey Border Pioneer Regent Albion"""
TRADES = """Services Solutions Trading Group Supplies Partners Systems Holdings Consulting Property
Transport Catering Design Energy Security Cleaning"""
MEMOS = ["", "", "", "monthly account", "materials", "call-out", "on account", "services"]
WORDS = [words.split() for words in (COMMON, TRADES)]


class British(Style):
    currency = "GBP"
    delimiter = ","
    bank_header = ("Id", "Date", "Description", "Paid out", "Paid in", "Currency")
    ledger_header = ("Id", "Date", "Reference", "Details", "Amount", "Currency")
    days = 180
    mix: ClassVar[Mapping[str, float]] = {
        "plain": 50, "late": 3, "cheque": 8, "recurring": 3, "same_amount": 2, "fee": 2,
        "discount": 1, "rounding": 1.5, "exchange": 0.5, "transposed_amount": 1,
        "transposed_reference": 1, "remittance": 4, "instalments": 2, "many_to_many": 1,
        "part_payment": 0.5, "batch": 1.5, "void": 2, "reissue": 2, "returned": 1, "charge": 3,
        "outstanding": 5, "unbooked": 2, "decoy": 1.5,
    }  # fmt: skip
    quoting = 0.35
    trading_names = 0.06
    fees = (600, 1_500, 2_000)
    discounts = (0.025, 0.05)
    remittance_days = 4

    def name(self) -> str:
        words = self.random.sample(WORDS[0], self.random.choice([1, 2, 2, 2]))
        form = self.random.choice([" Ltd", " Ltd", " Limited", " plc", ""])
        return f"{' '.join(words)} {self.random.choice(WORDS[1])}{form}"

    def amount(self) -> int:
        size = self.random.lognormvariate(10.6, 1.1)
        step = self.random.choice([1, 1, 1, 100, 1_000, 5_000])
        return step * round(size / step + 1) + (300 if step == 1 else 0)

    def number(self, serial: int) -> str:
        return str(100_000 + serial)

    def lag(self, party: Party) -> int:
        return self.random.choice([0, 1, 2, 2, 2, 3, 3, 4, 5])

    def booking(self, document: Document) -> Line:
        lead = "Receipt from" if document.minor > 0 else "Payment to"
        text = f"{lead} {document.party.name} {self.random.choice(MEMOS)}".strip()
        return Line(document.day, document.minor, "", document.number, text)

    def void(self, document: Document, day: date) -> Line:
        number = self.random.choice([document.number, ""])
        return Line(day, -document.minor, "", number, f"Cancelled - {document.party.name}")

    def payment(self, party: Party, day: date, minor: int, quoted: Sequence[str]) -> Line:
        name = party.bank_name.upper()
        name = mistype(self.random, name) if self.random.random() < 0.08 else name
        name = name.replace(" ", "") if party.number % 11 == 0 else name
        lead = self.random.choice(["FPI", "BGC"] if minor > 0 else ["FPO", "DD", "BP"])
        reference = " ".join(number[-self.random.choice([4, 6, 6, 6]) :] for number in quoted)
        trace = f"{self.random.randrange(10**6):06}" if lead.startswith("FP") else ""
        words = [lead, name[:18], reference[:18], trace, f"{day:%d%b%y}".upper()]
        return Line(day, minor, "", "", " ".join(filter(None, words)))

    def returned(self, payment: Line, day: date) -> Line:
        return Line(day, -payment.minor, "", "", f"UNPAID {payment.description[3:22].strip()}")

    def cheque(self, document: Document, day: date) -> Line:
        text = f"CHQ {document.number}" if document.minor < 0 else "COUNTER CREDIT"
        return Line(day, document.minor, "", "", text)

    def batch(self, bookings: Sequence[Line], serial: int, day: date) -> Line:
        total = sum(line.minor for line in bookings)
        for line in bookings:
            line.reference = f"{'PAYIN' if total > 0 else 'BACS'}{serial}"
        return Line(day, total, "", "", "BRANCH DEPOSIT" if total > 0 else "BACS BULK FILE")

    def charge(self, day: date) -> Line:
        text = self.random.choice(["ACCOUNT FEE", "SERVICE CHARGES", "OVERDRAFT INTEREST"])
        return Line(
            day, -self.random.choice([650, 2_500, self.random.randint(100, 6_000)]), "", "", text
        )

    def bank_row(self, line: Line) -> Sequence[str]:
        size = decimal(abs(line.minor), ".", ",")
        columns = ("", size) if line.minor > 0 else (size, "")
        return line.id, f"{line.day:%d %b %Y}", line.description, *columns, self.currency

    def ledger_row(self, line: Line) -> Sequence[str]:
        texts = line.reference, line.description
        return line.id, f"{line.day:%d/%m/%Y}", *texts, decimal(line.minor), self.currency
