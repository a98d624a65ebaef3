"""A Spanish distributor: people's names in another order, abbreviations, references buried in
longer numbers, and a ledger dated at the invoice, weeks before each party's own day to pay."""

import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from typing import ClassVar

from books import Document, Line, Party, Style, decimal, mistype

GIVEN = """José María Antonio Carmen Manuel Lucía Francisco Pilar Javier Rocío Ángel Nuria Íñigo
Begoña Ramón Inés Álvaro Marta Sergio Elena"""
FAMILY = """García Fernández González Rodríguez López Martínez Sánchez Pérez Gómez Martín Jiménez
Ruiz Hernández Díaz Moreno Muñoz Álvarez Romero Alonso Gutiérrez Navarro Torres Domínguez Vázquez
Ramos Gil Serrano Blanco Molina Ortega Castaño Ibáñez"""
TRADES = {
    "Construcciones": "CONST", "Distribuciones": "DISTRIB", "Transportes": "TTES",
    "Hermanos": "HNOS", "Talleres": "TALL", "Suministros": "SUMIN", "Comercial": "CIAL",
}  # fmt: skip
WORDS = [words.split() for words in (GIVEN, FAMILY)]


class Spanish(Style):
    currency = "EUR"
    delimiter = "\t"
    bank_header = ("Id", "Fecha", "Concepto", "Referencia", "Importe", "Divisa")
    ledger_header = ("Id", "Fecha", "Nombre", "Referencia", "Concepto", "Importe", "Divisa")
    days = 270
    mix: ClassVar[Mapping[str, float]] = {
        "plain": 55, "late": 4, "cheque": 3, "recurring": 2, "same_amount": 1.5, "fee": 3,
        "discount": 1, "rounding": 1, "exchange": 3, "transposed_amount": 0.5,
        "transposed_reference": 1.5, "remittance": 5, "instalments": 3, "many_to_many": 2.5,
        "part_payment": 1, "batch": 2, "void": 3, "reissue": 2, "returned": 2.5, "charge": 3,
        "outstanding": 6, "unbooked": 3, "decoy": 2,
    }  # fmt: skip
    quoting = 0.55
    trading_names = 0.08
    fees = (300, 450, 1_803, 3_005)
    discounts = (0.01, 0.015, 0.04)
    remittance_days = 12

    def name(self) -> str:
        family = " ".join(self.random.sample(WORDS[1], 2))
        if self.random.random() < 0.5:
            return f"{family}, {self.random.choice(WORDS[0])}"
        return f"{self.random.choice(list(TRADES))} {family} {self.random.choice(['S.L.', 'S.A.'])}"

    def amount(self) -> int:
        base = self.random.lognormvariate(10.2, 1.2) + 1_000
        if self.random.random() < 0.3:
            return 1_210 * round(base / 1_000)
        return round(base)

    def number(self, serial: int) -> str:
        return f"F{'ABC'[serial % 3]}26/{serial:06}"

    def lag(self, party: Party) -> int:
        return [0, 15, 30, 30, 45][party.number % 5] + round(self.random.expovariate(0.4))

    def booking(self, document: Document) -> Line:
        text = "Factura emitida" if document.minor > 0 else "Factura recibida"
        return Line(document.day, document.minor, document.party.name, document.number, text)

    def void(self, document: Document, day: date) -> Line:
        return Line(day, -document.minor, document.party.name, f"R-{document.number}", "Anulación")

    def written(self, party: Party) -> str:
        family, _, given = party.bank_name.partition(", ")
        first, _, rest = family.partition(" ")
        if given:
            name = f"{given if party.number % 3 else given[0] + '.'} {family}"
        else:
            name = f"{TRADES[first] if party.number % 2 else first} {rest.replace('.', '')}"
        name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().upper()
        return (mistype(self.random, name) if self.random.random() < 0.05 else name)[:30]

    def payment(self, party: Party, day: date, minor: int, quoted: Sequence[str]) -> Line:
        lead = "TRANSF. DE" if minor > 0 else self.random.choice(["TRANSF. A FAVOR DE", "RECIBO"])
        text, serials = f"{lead} {self.written(party)}", [number[5:] for number in quoted]
        if len(serials) == 1 and party.number % 4 == 0:
            buried = (
                f"{self.random.randrange(10**4):04}26{serials[0]}{self.random.randrange(97):02}"
            )
            return Line(day, minor, "", buried, text)
        text += f" PAGO FRA {','.join(serials)}" if serials else ""
        return Line(day, minor, "", f"{self.random.randrange(10**10):010}", text)

    def returned(self, payment: Line, day: date) -> Line:
        return Line(day, -payment.minor, "", payment.reference, "DEVOLUCION POR IMPAGO")

    def cheque(self, document: Document, day: date) -> Line:
        return Line(day, document.minor, "", document.number[5:], "PAGARE COMPENSADO")

    def batch(self, bookings: Sequence[Line], serial: int, day: date) -> Line:
        for line in bookings:
            line.description = "Incluida en remesa"
        total = sum(line.minor for line in bookings)
        return Line(
            day, total, "", f"{serial * 37:010}", f"LIQUIDACION REMESA {len(bookings)} EFECTOS"
        )

    def charge(self, day: date) -> Line:
        text = self.random.choice(["COMISION MANTENIMIENTO", "GASTOS CORREO", "INTERESES"])
        return Line(day, -self.random.randint(60, 7_000), "", "", text)

    def bank_row(self, line: Line) -> Sequence[str]:
        texts = line.description, line.reference
        return line.id, f"{line.day:%d-%m-%Y}", *texts, decimal(line.minor, ",", "."), self.currency

    def ledger_row(self, line: Line) -> Sequence[str]:
        texts = line.counterparty, line.reference, line.description
        return line.id, f"{line.day}", *texts, decimal(line.minor, ","), self.currency
