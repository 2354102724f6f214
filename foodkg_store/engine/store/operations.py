"""The operations of a SPARQL update, read just far enough to keep their typed literals and tell what they touch."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from pyoxigraph import DefaultGraph, Literal, NamedNode

from foodkg_store.core.placeholders import Placeholders
from foodkg_store.core.terms import iri
from foodkg_store.engine.sparql.scanner import Scanner

_MAY_HOLD_TYPED_LITERAL = re.compile(r"\^\^|true|false|(?<![\w:/#.])\.?\d")


@dataclass
class Operation:
    # With the update's prologue.
    text: str = ""
    # Its keywords outside braces, such as {"INSERT", "DATA"}.
    keywords: set[str] = field(default_factory=set)
    # The graphs that it names outside braces, in order.
    graphs: list[NamedNode | DefaultGraph] = field(default_factory=list)
    # Where in the text each pair of braces is, by the keyword before it: INSERT, DELETE, DATA or WHERE.
    blocks: dict[str, slice] = field(default_factory=dict)

    @property
    def block(self) -> slice | None:
        """That of INSERT, or of DELETE DATA."""
        return self.blocks.get("INSERT") or self.blocks.get("DATA")


class Update:
    """Raises `Unreadable` or ValueError for a text that only Oxigraph can judge."""

    def __init__(self, text: str, base: str | None) -> None:
        scanner = self._scanner = Scanner(text, base)
        scanner.declarations()
        prologue = self.prologue = text[: scanner.token.start]
        self.operations: list[Operation] = []
        while scanner.key != "end":
            self.operations.append(self._operation(prologue))
            scanner.accept(";")

    def _operation(self, prologue: str) -> Operation:
        scanner, operation = self._scanner, Operation()
        start, last_keyword = scanner.token.start, ""
        while scanner.key not in (";", "end"):
            if scanner.key == "{":
                offset = len(prologue) + scanner.token.start - start
                operation.blocks[last_keyword] = slice(offset, offset + len(scanner.block()))
            elif scanner.key in ("iri", "name"):
                operation.graphs.append(NamedNode(scanner.resolve(scanner.take())))
            elif scanner.accept("DEFAULT"):
                operation.graphs.append(DefaultGraph())
            else:
                last_keyword = scanner.take().text.upper()
                operation.keywords.add(last_keyword)
        if not operation.keywords:
            raise scanner.unexpected()
        operation.text = prologue + scanner.text[start : scanner.end]
        return operation

    def scanner_at(self, operation: Operation, block: slice) -> Scanner:
        scanner = Scanner(operation.text, self._scanner.base)
        scanner.prefixes = self._scanner.prefixes
        scanner.skip_to(block.start)
        return scanner

    def hide_literals(self, operation: Operation, placeholders: Placeholders, wanted: Callable[[Literal], bool]) -> str:
        """The operation's text, with a placeholder for each `wanted` typed literal in its block."""
        text, block = operation.text, operation.block
        if block is None or not _MAY_HOLD_TYPED_LITERAL.search(text, block.start, block.stop):
            return text
        scanner = self.scanner_at(operation, block)
        parts, position = [], 0
        while (start := scanner.token.start) < block.stop:
            if (literal := _typed_literal(scanner)) is not None and wanted(literal):
                parts += [text[position:start], f" {placeholders.stand_in(literal)} "]
                position = scanner.end
        return "".join(parts) + text[position:]


def _typed_literal(scanner: Scanner) -> Literal | None:
    """Takes a typed literal, or else one token."""
    token = scanner.take()
    if token.kind == "string" and scanner.accept("^^"):
        datatype = NamedNode(scanner.resolve(scanner.take()))
        quotes = 3 if token.text[:3] in ('"""', "'''") else 1
        return None if "\\" in token.text else Literal(token.text[quotes:-quotes], datatype=datatype)
    if token.text in ("true", "false"):
        return Literal(token.text, datatype=iri("xsd:boolean"))
    is_sign = token.text in ("+", "-") and scanner.key == "number"
    if is_sign or token.kind == "number":
        number = token.text + scanner.take().text if is_sign else token.text
        if "e" in number.lower():
            return Literal(number, datatype=iri("xsd:double"))
        return Literal(number, datatype=iri("xsd:decimal" if "." in number else "xsd:integer"))
    return None
