"""What happens in a firm's books. A style decides how often, and how each thing is written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate

from books import Books, Document, Line, Party, Style, transpose

START = date(2026, 1, 5)
LINES_PER_PARTY = 14


def after(day: date, days: int) -> date:
    return day + timedelta(days)


class Firm:
    def __init__(self, style: Style, lines: int) -> None:
        self.style, self.random, self.books = style, style.random, Books()
        self.serial = self.random.randrange(1_000, 4_000)
        self.today = START
        names = list(dict.fromkeys(style.name() for _ in range(20 + lines // LINES_PER_PARTY)))
        self.parties = [self.new_party(name, at) for at, name in enumerate(names)]
        # A few parties have most of the business.
        self.popularity = list(accumulate(1 / (rank + 5) ** 0.7 for rank in range(len(names))))

    def new_party(self, name: str, at: int) -> Party:
        is_trading = self.random.random() < self.style.trading_names
        bank_name = self.style.name() if is_trading else name
        return Party(name, bank_name, 10_000 + 7 * at, self.random.choice([1, -1]))

    def trade(self, lines: int) -> Books:
        """Runs the firm's days in order, until the bank has `lines` lines."""
        stories: list[Callable[[], None]] = [getattr(self, name) for name in self.style.mix]
        weights = list(accumulate(self.style.mix.values()))
        while (written := len(self.books.bank)) < lines:
            self.today = after(START, written * self.style.days // lines)
            self.random.choices(stories, cum_weights=weights)[0]()
        return self.books

    def party(self) -> Party:
        return self.random.choices(self.parties, cum_weights=self.popularity)[0]

    def document(self, party: Party | None = None, size: int = 0, days: int = 0) -> Document:
        party = party or self.party()
        self.serial += self.random.choice([1, 1, 1, 2])
        minor = party.sign * (size or self.style.amount())
        return Document(party, self.style.number(self.serial), after(self.today, days), minor)

    def quotes(self, documents: Sequence[Document]) -> list[str]:
        is_quoting = self.random.random() < self.style.quoting
        return [document.number for document in documents] if is_quoting else []

    def pay(self, paid: Document, minor: int, quoted: Sequence[str], late: int = 0) -> Line:
        day = after(paid.day, self.style.lag(paid.party) + late)
        return self.style.payment(paid.party, day, minor, quoted)

    def settle(self, kind: str, document: Document, minor: int = 0, late: int = 0) -> None:
        payment = self.pay(document, minor or document.minor, self.quotes([document]), late)
        self.books.add(kind, [payment], [self.style.booking(document)])

    def plain(self) -> None:
        self.settle("plain", self.document())

    def late(self) -> None:
        self.settle("late", self.document(), late=self.random.randint(10, 50))

    def cheque(self) -> None:
        document = self.document()
        cleared = self.style.cheque(document, after(document.day, self.random.randint(2, 35)))
        self.books.add("cheque", [cleared], [self.style.booking(document)])

    def recurring(self) -> None:
        party, size = self.party(), self.random.randint(2, 60) * 2_500
        period = self.random.choice([7, 7, 14, 30])
        for turn in range(self.random.randint(3, 7)):
            self.settle("recurring", self.document(party, size, turn * period))

    def same_amount(self) -> None:
        size = self.random.choice([4_900, 9_999, 25_000, 120_000])
        for party in dict.fromkeys(self.party() for _ in range(self.random.randint(3, 6))):
            self.settle("same_amount", self.document(party, size))

    def fee(self) -> None:
        document = self.document(size=self.style.amount() + 20_000)
        self.settle("fee", document, document.minor - self.random.choice(self.style.fees))

    def discount(self) -> None:
        document = self.document()
        rate = self.random.choice(self.style.discounts)
        self.settle("discount", document, round(document.minor * (1 - rate)))

    def rounding(self) -> None:
        document = self.document()
        self.settle("rounding", document, document.minor + self.random.choice([-3, -2, -1, 1, 2]))

    def exchange(self) -> None:
        document = self.document()
        self.settle("exchange", document, round(document.minor * self.random.uniform(0.98, 1.02)))

    def transposed_amount(self) -> None:
        document = self.document(size=self.random.randint(10_000, 900_000))
        self.settle("transposed_amount", document, int(transpose(self.random, str(document.minor))))

    def transposed_reference(self) -> None:
        document = self.document()
        payment = self.pay(document, document.minor, [transpose(self.random, document.number)])
        self.books.add("transposed_reference", [payment], [self.style.booking(document)])

    def invoices(self, count: int) -> list[Document]:
        party = self.party()
        days = sorted(self.random.randint(0, self.style.remittance_days) for _ in range(count))
        return [self.document(party, days=day) for day in days]

    def remittance(self) -> None:
        documents = self.invoices(self.random.choice([2, 2, 3, 3, 4, 5, 8]))
        if self.random.random() < 0.15:
            credit = round(documents[-1].minor * self.random.uniform(0.1, 0.6))
            documents[0] = replace(documents[0], minor=-credit)
        quoted = self.quotes(documents)[: self.random.choice([1, 3, 8])]
        payment = self.pay(documents[-1], sum(d.minor for d in documents), quoted)
        self.books.add("remittance", [payment], [self.style.booking(d) for d in documents])

    def split(self, total: int, parts: int) -> list[int]:
        shares = [self.random.choice([1, 1, self.random.uniform(0.5, 2)]) for _ in range(parts)]
        sizes = [round(total * share / sum(shares)) for share in shares[1:]]
        return [*sizes, total - sum(sizes)]

    def instalments(self) -> None:
        document = self.document()
        quoted, gap = self.quotes([document]), self.random.randint(3, 14)
        parts = self.split(document.minor, self.random.choice([2, 2, 3]))
        payments = [self.pay(document, part, quoted, at * gap) for at, part in enumerate(parts)]
        self.books.add("instalments", payments, [self.style.booking(document)])

    def many_to_many(self) -> None:
        documents = self.invoices(self.random.choice([2, 2, 3]))
        total, quoted = sum(d.minor for d in documents), self.quotes(documents)
        first = round(total * self.random.uniform(0.2, 0.8))
        payments = [self.pay(documents[-1], part, quoted) for part in (first, total - first)]
        self.books.add("many_to_many", payments, [self.style.booking(d) for d in documents])

    def part_payment(self) -> None:
        document = self.document()
        part = round(document.minor * self.random.uniform(0.2, 0.8))
        payment = self.pay(document, part, [document.number])
        self.books.add("part_payment", [payment], [self.style.booking(document)])

    def batch(self) -> None:
        sign = self.random.choice([1, -1])
        parties = [replace(self.party(), sign=sign) for _ in range(self.random.randint(3, 15))]
        bookings = [self.style.booking(self.document(party)) for party in parties]
        self.serial += 1
        day = after(self.today, self.random.randint(0, 2))
        self.books.add("batch", [self.style.batch(bookings, self.serial, day)], bookings)

    def void(self) -> Document:
        """Returns what a reissue would be."""
        document, days = self.document(), self.random.randint(0, 8)
        reversal = self.style.void(document, after(document.day, days))
        self.books.add("void", [], [self.style.booking(document), reversal])
        reissue = self.document(
            document.party, abs(document.minor), days + self.random.randint(0, 2)
        )
        keeps_number = reissue.day > document.day and self.random.random() < 0.4
        return replace(reissue, number=document.number) if keeps_number else reissue

    def reissue(self) -> None:
        self.settle("reissue", self.void())

    def returned(self) -> None:
        document = self.document()
        payment = self.pay(document, document.minor, self.quotes([document]))
        back = self.style.returned(payment, after(payment.day, self.random.randint(1, 5)))
        self.books.add("returned", [payment, back], [])
        if self.random.random() < 0.4:
            day = after(back.day, self.random.randint(1, 6))
            again = self.style.payment(document.party, day, document.minor, self.quotes([document]))
            self.books.add("paid_again", [again], [self.style.booking(document)])

    def charge(self) -> None:
        self.books.add_unmatched([self.style.charge(self.today)], [])

    def outstanding(self) -> None:
        self.books.add_unmatched([], [self.style.booking(self.document())])

    def unbooked(self) -> None:
        document = self.document()
        self.books.add_unmatched([self.pay(document, document.minor, self.quotes([document]))], [])

    def decoy(self) -> None:
        """Two parties' lines with the same amount and date, and nothing to do with each other."""
        booked, party = self.document(), self.party()
        if party != booked.party:
            payment = self.pay(replace(booked, party=party), booked.minor, [])
            self.books.add_unmatched([payment], [self.style.booking(booked)])
