"""A German wholesaler: SEPA narratives, a name column, customer numbers and prompt clearing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import ClassVar

from books import Document, Line, Party, Style, decimal, mistype

STEMS = """Mühl Schön Grün Weiß Roth Stein Berg Wald Eich Lind Rosen Falken Bären Königs Hoch
Neu Alt Ober Nieder Kirch Brück Feld Wiesen Tannen Birken Adler Löwen Sonnen Winter Hagen"""
ENDS = "bach berger hofer mann meier huber hausen dorf brunner thaler auer inger schmidt häuser"
TRADES = """Bau Logistik Elektro Getränke Druck Metallbau Holzhandel Sanitär Software Spedition
Bäckerei Maschinenbau Gebäudereinigung Verpackung Textil"""
WORDS = [words.split() for words in (STEMS, ENDS, TRADES)]
PLAIN = str.maketrans({"Ä": "AE", "Ö": "OE", "Ü": "UE"})


class German(Style):
    currency = "EUR"
    delimiter = ";"
    bank_header = ("ID", "Buchungstag", "Name", "Verwendungszweck", "Betrag", "Währung")
    ledger_header = ("ID", "Datum", "Name", "Referenz", "Buchungstext", "Betrag", "Währung")
    days = 90
    mix: ClassVar[Mapping[str, float]] = {
        "plain": 52, "late": 3, "cheque": 1, "recurring": 1.5, "same_amount": 1, "fee": 1.5,
        "discount": 6, "rounding": 1, "exchange": 1, "transposed_amount": 0.5,
        "transposed_reference": 2, "remittance": 6, "instalments": 2, "many_to_many": 1.5,
        "part_payment": 0.5, "batch": 2, "void": 2, "reissue": 2, "returned": 1.5, "charge": 2,
        "outstanding": 4, "unbooked": 2, "decoy": 1.5,
    }  # fmt: skip
    quoting = 0.7
    trading_names = 0.04
    fees = (750, 1_250, 2_500)
    discounts = (0.02, 0.03)
    remittance_days = 20

    def name(self) -> str:
        stem, end, trade = (self.random.choice(words) for words in WORDS)
        partner = f" & {self.random.choice(WORDS[0])}" if self.random.random() < 0.3 else ""
        form = self.random.choice(["GmbH", "GmbH", "AG", "KG", "GmbH & Co. KG", "e.K."])
        return f"{stem}{end}{partner} {trade} {form}"

    def amount(self) -> int:
        net = self.random.lognormvariate(11, 1.3) + 500
        return 1_000 * round(net / 1_000 + 1) if self.random.random() < 0.12 else round(net * 1.19)

    def number(self, serial: int) -> str:
        return f"RE-2026-{serial:05}"

    def lag(self, party: Party) -> int:
        return self.random.choice([0, 0, 0, 1, 1, 1, 2, 3, -1])

    def booking(self, document: Document) -> Line:
        text = "Zahlungseingang" if document.minor > 0 else "Zahlungsausgang"
        party = document.party
        return Line(
            document.day, document.minor, party.name, document.number, f"{text} Kto {party.number}"
        )

    def void(self, document: Document, day: date) -> Line:
        return Line(day, -document.minor, document.party.name, "", f"Storno zu {document.number}")

    def quote(self, number: str) -> str:
        year, serial = number.split("-")[1:]
        forms = [number, f"RE{year}{serial}", f"Rg.Nr. {year}/{serial}", f"RNR {int(serial)}"]
        return self.random.choice(forms)

    def payment(self, party: Party, day: date, minor: int, quoted: Sequence[str]) -> Line:
        name = party.bank_name.upper().translate(PLAIN)
        name = mistype(self.random, name) if self.random.random() < 0.06 else name
        purpose = [self.quote(number) for number in quoted] or ["Vielen Dank"]
        if self.random.random() < 0.3:
            purpose.append(f"KD-NR {party.number}")
        if self.random.random() < 0.3:
            purpose.append(f"vom {day - timedelta(self.random.randint(5, 30)):%d.%m.%Y}")
        kind = "GUTSCHRIFT" if minor > 0 else self.random.choice(["UEBERWEISUNG", "LASTSCHRIFT"])
        text = f"SEPA-{kind} EREF+{self.random.getrandbits(48):012X} SVWZ+{' '.join(purpose)}"
        day += timedelta({5: 2, 6: 1}.get(day.weekday(), 0))
        return Line(day, minor, name[:27], "", text)

    def returned(self, payment: Line, day: date) -> Line:
        text = f"RUECKGABE Konto erloschen {payment.description.split()[1]}"
        return replace(payment, day=day, minor=-payment.minor, description=text)

    def cheque(self, document: Document, day: date) -> Line:
        return Line(day, document.minor, "", "", f"SCHECK-NR. {document.number[8:]:0>13}")

    def batch(self, bookings: Sequence[Line], serial: int, day: date) -> Line:
        for line in bookings:
            line.description = f"Zahllauf {serial + 700_000}"
        text = f"SAMMLER {len(bookings)} POSTEN KREF+ZL{serial + 700_000}"
        return Line(day, sum(line.minor for line in bookings), "", "", text)

    def charge(self, day: date) -> Line:
        text = self.random.choice(["ENTGELT Kontoführung", "ABSCHLUSS Zinsen", "Porto Auszug"])
        return Line(day, -self.random.randint(85, 9_000), "", "", text)

    def bank_row(self, line: Line) -> Sequence[str]:
        day, amount = f"{line.day:%d.%m.%Y}", decimal(line.minor, ",", ".")
        return line.id, day, line.counterparty, line.description, amount, self.currency

    def ledger_row(self, line: Line) -> Sequence[str]:
        texts = line.counterparty, line.reference, line.description
        return line.id, f"{line.day:%d.%m.%Y}", *texts, decimal(line.minor, ","), self.currency
