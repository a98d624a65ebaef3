"""The shapes that generated books are made of."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import ClassVar


@dataclass(eq=False, slots=True)
class Line:
    day: date
    minor: int
    counterparty: str = ""
    reference: str = ""
    description: str = ""
    id: str = ""


@dataclass(frozen=True, slots=True)
class Party:
    name: str
    #: What the bank calls it, which may be a trading name with nothing of `name` in it.
    bank_name: str
    number: int
    #: 1 for a customer, -1 for a supplier.
    sign: int


@dataclass(frozen=True, slots=True)
class Document:
    party: Party
    number: str
    day: date
    minor: int


@dataclass(frozen=True, slots=True)
class Group:
    kind: str
    bank: Sequence[Line]
    ledger: Sequence[Line]


@dataclass
class Books:
    bank: list[Line] = field(default_factory=list)
    ledger: list[Line] = field(default_factory=list)
    truth: list[Group] = field(default_factory=list)

    def add(self, kind: str, bank: Sequence[Line], ledger: Sequence[Line]) -> None:
        self.add_unmatched(bank, ledger)
        self.truth.append(Group(kind, bank, ledger))

    def add_unmatched(self, bank: Sequence[Line], ledger: Sequence[Line]) -> None:
        self.bank.extend(bank)
        self.ledger.extend(ledger)


class Style(ABC):
    """One firm's language, bank, bookkeeping and export."""

    currency: ClassVar[str]
    delimiter: ClassVar[str]
    bank_header: ClassVar[Sequence[str]]
    ledger_header: ClassVar[Sequence[str]]
    days: ClassVar[int]
    #: The relative frequency of each story in `stories.py`.
    mix: ClassVar[Mapping[str, float]]
    #: The shares of payments that quote their document, and of parties with a trading name.
    quoting: ClassVar[float]
    trading_names: ClassVar[float]
    fees: ClassVar[Sequence[int]]
    discounts: ClassVar[Sequence[float]]
    #: Over how many days the invoices of one remittance are booked.
    remittance_days: ClassVar[int]

    def __init__(self, random: Random) -> None:
        self.random = random

    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def amount(self) -> int: ...

    @abstractmethod
    def number(self, serial: int) -> str: ...

    @abstractmethod
    def lag(self, party: Party) -> int: ...

    @abstractmethod
    def booking(self, document: Document) -> Line: ...

    @abstractmethod
    def void(self, document: Document, day: date) -> Line: ...

    @abstractmethod
    def payment(self, party: Party, day: date, minor: int, quoted: Sequence[str]) -> Line: ...

    @abstractmethod
    def returned(self, payment: Line, day: date) -> Line: ...

    @abstractmethod
    def cheque(self, document: Document, day: date) -> Line: ...

    @abstractmethod
    def batch(self, bookings: Sequence[Line], serial: int, day: date) -> Line:
        """The bank's one line for a run. May mark the bookings as belonging to it."""

    @abstractmethod
    def charge(self, day: date) -> Line: ...

    @abstractmethod
    def bank_row(self, line: Line) -> Sequence[str]: ...

    @abstractmethod
    def ledger_row(self, line: Line) -> Sequence[str]: ...


def decimal(minor: int, point: str = ".", thousands: str = "") -> str:
    whole, cents = divmod(abs(minor), 100)
    return f"{'-' if minor < 0 else ''}{f'{whole:,}'.replace(',', thousands)}{point}{cents:02}"


def mistype(random: Random, text: str) -> str:
    at = random.randrange(1, max(2, len(text) - 1))
    before, letter, after = text[:at], text[at : at + 1], text[at + 1 :]
    swapped = after[:1] + letter + after[1:]
    return before + random.choice([after, swapped, letter * 2 + after, "X" + after])


def transpose(random: Random, text: str) -> str:
    """Swaps two different neighbouring digits, if there are any."""
    pairs = [text[at : at + 2] for at in range(len(text) - 1)]
    places = [at for at, pair in enumerate(pairs) if pair.isdigit() and pair[0] != pair[1]]
    if not places:
        return text
    at = random.choice(places)
    return text[:at] + pairs[at][::-1] + text[at + 2 :]
