"""The kind of value in each column, told from all of its cells, and each cell's value as the store holds it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from foodkg_store.files.tables.dates import read_date
from foodkg_store.files.tables.numbers import PLAIN_NUMBER, read_number, split_unit
from foodkg_store.files.tables.options import DATE_ORDERS, TableOptions, Unclear

# Among numbers or dates these mean that there is none. In a column of text they are text.
NO_VALUE = frozenset({"na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "--", "\u2013", "\u2014", ".", "\\n"})
MIDNIGHT = "T00:00:00"

_CODE = re.compile(r"0\d+(\.\d+)?|\+\d{7,}|[A-Za-z]+[-_]?\d[\w-]*|\d+[A-Za-z]+\d+|\d+(\.\d+){2,}")
# What composition tables write in place of a number: a trace, a limit, an estimate, a range, a flagged value.
_MARK = re.compile(
    r"[(\[]?(tr\.?|traces?|sp\.?|spuren|n|n[./]?[adq]\.?|bdl|lo[dq]|[*?.…:]+)[)\]]?|[<>≤≥~≈].{1,12}"
    r"|(not|no|below|above|less than|trace) .{1,20}|[(\[].?[\d.,]+.{0,6}[)\]]"
    r"|[\d.,]+ ?([*†‡#]+|[a-z]|\([\w.,]+\)|[-\u2013±] ?[\d.,]+[a-z]*)",
    re.IGNORECASE,
)
# A column may have so many marks of its own, however often they occur.
MAX_OWN_MARKS = 3
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_DECIMALS = (".", ",")


class Kind(NamedTuple):
    # `string`, or another XSD datatype.
    datatype: str = "string"
    # The decimal sign, or the order of a date's parts.
    reading: str = ""
    unit: str = ""

    def values(self, cells: Sequence[str]) -> tuple[Sequence[str], set[str]]:
        """The cells' values, empty where there is none; and the values that are text in a column of another kind."""
        if self.datatype == "string":
            return cells, set()
        read, distinct = self._reader(), set(cells)
        if self.reading in _DECIMALS:
            distinct = set(filterfalse((PLAIN_NUMBER if self.reading == "." else _INTEGER).fullmatch, distinct))
        values = {cell: "" if not cell or cell.lower() in NO_VALUE else read(cell) for cell in distinct}
        texts = {cell for cell, value in values.items() if value is None}
        changed = {cell: value for cell, value in values.items() if value is not None and value != cell}
        return (list(map(changed.get, cells, cells)) if changed else cells), texts

    def _reader(self) -> Callable[[str], str | None]:
        if self.datatype == "boolean":
            return lambda cell: cell.lower() if cell.lower() in ("true", "false") else None
        if self.reading in _DECIMALS:
            return lambda cell: read_number(split_unit(cell)[0] if self.unit else cell, self.reading)

        def read(cell: str) -> str | None:
            value = read_date(cell).get(self.reading)
            if value is None or self.datatype == "date":
                return value and value.removesuffix(MIDNIGHT)
            return value if "T" in value else value + MIDNIGHT

        return read


@dataclass
class Profile:
    """What the cells of one column have shown so far."""

    counts: Counter[str] = field(default_factory=Counter)
    is_text: bool = False
    # The units of its numbers, with "" for none; and its first different texts.
    units: Counter[str] = field(default_factory=Counter)
    texts: set[str] = field(default_factory=set)
    # The readings under which some number has a fraction, or some date a time.
    detailed: set[str] = field(default_factory=set)
    # The first line and cell for each set of readings that fit, among the cells for which the reading matters.
    witnesses: dict[tuple[str, ...], tuple[int, str]] = field(default_factory=dict)
    # The first line and cell of each family.
    examples: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        if self.is_text:
            return
        others = list(filterfalse(_INTEGER.fullmatch, filter(None, cells)))
        integers = len(cells) - cells.count("") - len(others)
        self.counts["number"] += integers
        self.units[""] += integers - cells.count("0")
        for cell, count in Counter(others).items():
            kind, readings, unit = _classify(cell)
            self.counts[kind] += count
            if kind == "number":
                self.units[unit] += count
            elif kind == "text" and len(self.texts) <= MAX_OWN_MARKS:
                self.texts.add(cell)
            if (family := "quantity" if unit else kind) not in self.examples:
                self.examples[family] = lines[cells.index(cell)], cell
            if readings:
                self.detailed.update(reading for reading, value in readings.items() if _is_detailed(value))
                fitting, every = tuple(readings), _DECIMALS if kind == "number" else tuple(DATE_ORDERS)
                if fitting not in self.witnesses and (fitting != every or len(set(readings.values())) > 1):
                    self.witnesses[fitting] = lines[cells.index(cell)], cell
        self.is_text = bool(self.counts["code"]) or self._words > max(100, self.counts.total() / 2)

    @property
    def _words(self) -> int:
        return len(self.texts) if len(self.texts) <= MAX_OWN_MARKS else self.counts["text"]

    @property
    def unit(self) -> str | None:
        """The one unit of its numbers. It is "" if some have none, and None if they have several."""
        units = list(+self.units) or [""]
        if "" in units:
            return ""
        return units[0] if len(units) == 1 else None

    @property
    def typed(self) -> int:
        """How many cells get the column's type."""
        others = sum(count for unit, count in self.units.items() if unit != self.unit)
        return max(self.counts["number"] - others, self.counts["date"], self.counts["boolean"])

    @property
    def family(self) -> str:
        """`number`, `date` or `boolean` if most cells are one, marks aside; and else `text`."""
        family = max(("number", "date", "boolean"), key=self.counts.__getitem__)
        marks = self.counts["mark"] + self.counts["text"] - self._words if family == "number" else 0
        has_majority = 2 * self.typed > self.counts.total() - self.counts["none"] - marks
        return family if has_majority and not self.is_text else "text"

    def evidence(self) -> dict[tuple[str, ...], tuple[int, str]]:
        every = {"number": _DECIMALS, "date": tuple(DATE_ORDERS)}.get(self.family, ())
        return {fitting: place for fitting, place in self.witnesses.items() if fitting[0] in every}

    def fitting(self) -> set[str]:
        """The readings that fit every cell. None do in a column that mixes them."""
        return {*_DECIMALS, *DATE_ORDERS}.intersection(*self.evidence())


def _is_detailed(value: str) -> bool:
    return "." in value or ("T" in value and not value.endswith(MIDNIGHT))


def _classify(cell: str) -> tuple[str, dict[str, str], str]:
    """Its family, its value under each reading that fits, and its unit."""
    digits, unit = split_unit(cell)
    if numbers := {sign: value for sign in _DECIMALS if (value := read_number(digits, sign))}:
        return ("code", {}, "") if cell[0] == "+" and _CODE.fullmatch(cell) else ("number", numbers, unit)
    if dates := read_date(cell):
        return "date", dates, ""
    if (lower := cell.lower()) in NO_VALUE or lower in ("true", "false"):
        return "none" if lower in NO_VALUE else "boolean", {}, ""
    if _CODE.fullmatch(cell):
        return "code", {}, ""
    return "mark" if _MARK.fullmatch(cell) else "text", {}, ""


def family_of(cell: str) -> str:
    return _classify(cell.strip())[0]


def is_value(cell: str) -> bool:
    """Whether a cell is a bare number, a date or a code of digits, as headers seldom are."""
    family, _, unit = _classify(cell)
    return cell.isdecimal() or (family in ("number", "date") and not unit)


class ColumnTyper(NamedTuple):
    """Settles each column's kind, also by what the table's other columns show."""

    options: TableOptions
    profiles: Sequence[Profile]
    # What a line is called in its format.
    unit: str
    # When 1.234 is a fraction: "if shown" by other columns' points, or "usually", unless they have decimal commas.
    # In a format with "native" numbers, such commas leave it open.
    point: str

    def kind(self, profile: Profile, header: str) -> Kind:
        family = profile.family
        if family in ("text", "boolean"):
            return Kind("string" if family == "text" else family)
        reading = self._reading(profile, header)
        plain, detailed = ("integer", "decimal") if family == "number" else ("date", "dateTime")
        return Kind(detailed if reading in profile.detailed else plain, reading, profile.unit or "")

    def _reading(self, profile: Profile, header: str) -> str:
        is_number, evidence, fitting = profile.family == "number", profile.evidence(), profile.fitting()
        given = self.options.decimal if is_number else self.options.date_order
        if not evidence:
            return "." if is_number else "ymd"
        if given in fitting or (given and not fitting):
            return str(given)
        shown = set().union(*(other.fitting() for other in self.profiles if len(other.fitting()) == 1))
        may_be_grouped = "." in evidence.get(_DECIMALS, (0, ""))[1] and "," in fitting
        if may_be_grouped and self.point == "native" and "," in shown:
            fitting = set(_DECIMALS)
        elif may_be_grouped and self.point != "if shown" and "," not in shown:
            return "."
        elif len(fitting & shown) == 1:
            fitting &= shown
        if len(fitting) == 1:
            return fitting.pop()
        places = " and ".join(f"{cell!r} ({self.unit} {line})" for line, cell in sorted(evidence.values())[:3])
        fault = f"has {places}, which can be read in two ways" if fitting else f"mixes {places}"
        advice = "--decimal . or --decimal , to name the decimal sign" if is_number else "--date-order dmy, mdy or ymd"
        remedy, option = f"Give {advice}, or --text {header!r}.", "decimal" if is_number else "date_order"
        raise Unclear(f"Column {header!r} {fault}.", remedy=remedy, option=option)
