"""Splits SPARQL text into tokens, and resolves the IRIs among them."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

import pyoxigraph as ox

from foodkg_store.core.terms import PREFIXES


def _name_character(more: str = "") -> str:
    """Written as what it is not, since a range over all of Unicode takes a millisecond to compile."""
    allowed = f"{string.ascii_letters}{string.digits}_{more}"
    return "[^" + "".join(rf"\x{code:02x}" for code in range(0xB7) if chr(code) not in allowed) + "]"


_NAME, _LABEL, _PREFIX = _name_character(), _name_character("-"), _name_character(".-")
_LOCAL = rf"(?:{_name_character(':%-')}++|\\.)"
_SKIP = r"(?:[ \t\r\n]++|\#[^\r\n]*+)*+"
_STRING = "|".join(
    [rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\r\n]++|\\.)*+{q}" for q in "\"'"]
)
_IRI = r"<[^<>\"{}|^`\x00-\x20]*+>"
_TOKEN = re.compile(
    rf"""{_SKIP}(?:
        (?P<variable>[?$]{_NAME}++)
      | (?P<iri>{_IRI})
      | (?P<string>{_STRING})
      | (?P<number>[0-9]+\.[0-9]*[eE][+-]?[0-9]+|(?:[0-9]*\.)?[0-9]+(?:[eE][+-]?[0-9]+)?)
      | (?P<blank>_:{_LABEL}++(?:\.++{_LABEL}++)*)
      | (?P<name>(?:{_NAME}{_PREFIX}*+(?<!\.))?:(?:{_LOCAL}++(?:\.++{_LOCAL}++)*)?)
      | (?P<word>[A-Za-z][A-Za-z0-9_]*+)
      | (?P<language>@[A-Za-z0-9-]++)
      | (?P<mark><<\(|\)>>|<<|>>|\{{\||\|\}}|\^\^|.)
      | (?P<end>\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
# Data blocks can be huge, so they are passed over from one brace to the next.
_TO_BRACE = re.compile(rf"""(?:[^{{}}"'<\#\\]++|{_STRING}|{_IRI}|\#[^\r\n]*+|\\.|<)*+([{{}}])""", re.DOTALL)
_TO_BRACKET = re.compile(rf"""{_STRING}|{_IRI}|\#[^\r\n]*+|\\.|([(){{}}\[\]]|<<|>>)""", re.DOTALL)
_DECLARATION = rf"(?i:PREFIX){_SKIP}{_PREFIX}*+:{_SKIP}{_IRI}|(?i:BASE){_SKIP}{_IRI}|(?i:VERSION){_SKIP}(?:{_STRING})"
PROLOGUE = re.compile(rf"{_SKIP}(?:(?:{_DECLARATION}){_SKIP})*+")
LATER_PROLOGUE = re.compile(rf";{_SKIP}(?:{_DECLARATION})")
_PLAIN_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\\]*")


class Unreadable(Exception):
    """The text is malformed, or spelled in a way that only Oxigraph's own parser follows."""


class Token(NamedTuple):
    kind: str
    text: str
    start: int


class Scanner:
    """`token` is the next token. `key` is what it is matched by: a keyword in upper case, a mark, or its kind."""

    token: Token
    key: str

    def __init__(self, text: str, base: str | None) -> None:
        self.text = text
        self.base = base
        self.prefixes = dict(PREFIXES)
        self.end = 0
        self._read(0)

    def _read(self, position: int) -> None:
        match = _TOKEN.match(self.text, position)
        assert match is not None and match.lastgroup is not None
        kind = match.lastgroup
        text = match[kind]
        self.token = Token(kind, text, match.start(kind))
        self.key = text.upper() if kind in ("mark", "word") else kind

    def take(self) -> Token:
        token = self.token
        if token.kind == "end":
            raise Unreadable("the text ends too early")
        self.skip_to(token.start + len(token.text))
        return token

    def skip_to(self, position: int) -> None:
        self.end = position
        self._read(position)

    def accept(self, key: str) -> bool:
        found = self.key == key
        if found:
            self.take()
        return found

    def expect(self, *keys: str) -> Token:
        if self.key not in keys:
            raise self.unexpected()
        return self.take()

    def unexpected(self) -> Unreadable:
        line = self.text.count("\n", 0, self.token.start) + 1
        return Unreadable(f"{self.token.text[:40]!r} on line {line} is unexpected")

    def block(self) -> str:
        """The text of a pair of braces and all between them."""
        if self.key != "{":
            raise self.unexpected()
        start = position = self.token.start
        depth = 0
        while match := _TO_BRACE.match(self.text, position):
            position = match.end()
            depth += 1 if match[1] == "{" else -1
            if not depth:
                self.skip_to(position)
                return self.text[start:position]
        raise Unreadable("a brace is not closed")

    def declarations(self) -> str:
        """Takes up BASE, PREFIX and VERSION, and gives them on one line."""
        text = ""
        while self.key in ("BASE", "PREFIX", "VERSION"):
            keyword = self.take().text.upper()
            prefix = self.expect("name").text if keyword == "PREFIX" else ""
            value = self.expect("string" if keyword == "VERSION" else "iri")
            if prefix:
                self.prefixes[prefix.removesuffix(":")] = self.resolve(value)
            elif keyword == "BASE":
                self.base = self.resolve(value)
            text += f"{keyword} {prefix} {value.text} "
        return text

    def resolve(self, token: Token) -> str:
        """The full IRI of an `iri` or `name` token."""
        if token.kind == "name":
            prefix, local = token.text.split(":", 1)
            if prefix not in self.prefixes:
                raise Unreadable(f"the prefix {prefix}: is not declared")
            return self.prefixes[prefix] + local.replace("\\", "")
        if _PLAIN_ABSOLUTE.fullmatch(token.text, 1):
            return token.text[1:-1]
        try:
            (quad,) = ox.parse(f"<a:s> {token.text} <a:o> .", ox.RdfFormat.TURTLE, base_iri=self.base)
        except SyntaxError as error:
            raise Unreadable(f"{token.text} is not an absolute IRI") from error
        return str(quad.predicate.value)


def variable_name(token: Token) -> str:
    """`$x` and `?x` are one variable."""
    return "?" + token.text[1:]


def brackets(text: str) -> Iterator[str]:
    """The brackets and braces that are outside strings, IRIs and comments."""
    return (match[1] for match in _TO_BRACKET.finditer(text) if match[1])
