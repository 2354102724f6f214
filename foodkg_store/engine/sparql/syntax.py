"""Questions that only Oxigraph's own parser can settle, asked without evaluating anything."""

import re
from contextlib import suppress

import pyoxigraph as ox

from foodkg_store.core.errors import BadInput, Forbidden
from foodkg_store.core.terms import PREFIXES
from foodkg_store.engine.settings import MAX_NESTING
from foodkg_store.engine.sparql import tree
from foodkg_store.engine.sparql.parser import Parser, variables_in
from foodkg_store.engine.sparql.scanner import PROLOGUE, Unreadable, brackets
from foodkg_store.engine.sparql.scoping import scope_faults
from foodkg_store.engine.sparql.triples import unused_stem

# The v of "service" and the o of "load".
_REMOTE_LETTER = re.compile("(?<=ser)v(?=ice)|(?<=l)o(?=ad)", re.IGNORECASE)
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
# Among the tokens that Oxigraph says it expected, a cause is what has several words.
_CAUSE = re.compile(r"(?:, |expected (?:one of )?)([A-Z]\w+ [^,]+)")
# It expects this token only within a quoted text.
_STRING_ESCAPE = r'"\\U"'
# Oxigraph reads as far as its longest keyword before it fails, so the place that it gives may be lines too late.
_PADDING = " " * 20
# Fails before the first real operation runs, and after the whole update was parsed.
_FAILING_OPERATION = "DROP GRAPH <urn:foodkg:internal:absent> ;"


def mentions_remote(text: str) -> bool:
    lowered = text.lower()
    return "service" in lowered or "load" in lowered


def check_nesting(text: str) -> None:
    if sum(map(text.count, ("(", "{", "[", "<<"))) <= MAX_NESTING:
        return
    depth = 0
    for bracket in brackets(text):
        depth += 1 if bracket[0] in "({[<" else -1
        if depth > MAX_NESTING:
            raise BadInput(f"The nesting is too deep: brackets and braces may be nested {MAX_NESTING} deep.")


def _parse(text: str, base: str | None, is_update: bool) -> None:
    with suppress(RuntimeError):
        if is_update:
            ox.Store().update(_failing_first(text), base_iri=base, prefixes=PREFIXES)
        else:
            # Substituting a variable that the query lacks fails after parsing and before evaluation.
            absent = {ox.Variable(unused_stem(text)): ox.Literal(0)}
            ox.Store().query(text, base_iri=base, prefixes=PREFIXES, substitutions=absent)  # type: ignore[arg-type]


def _failing_first(update: str) -> str:
    start = prologue.end() if (prologue := PROLOGUE.match(update)) else 0
    if start == len(update):
        # The text may end in a comment.
        return f"{update}\n{_FAILING_OPERATION}"
    return update[:start] + _FAILING_OPERATION + update[start:]


def check_syntax(text: str, base: str | None, is_update: bool, lines_before: int = 0) -> None:
    try:
        _parse(text, base, is_update)
    except SyntaxError as error:
        if fault := _scope_fault(text, base, is_update):
            raise BadInput(f"SPARQL syntax error: {fault}.") from error
        padded = re.sub(r"(?<=\S)(?=\s|\Z)", _PADDING, text)
        try:
            _parse(padded, base, is_update)
        except SyntaxError as placed:
            raise _placed(_failing_first(padded) if is_update else padded, placed, lines_before) from error
        raise BadInput(f"SPARQL syntax error: {error}") from error


def _scope_fault(text: str, base: str | None, is_update: bool) -> str | None:
    parser = Parser(text, base, {}, 0)
    with suppress(Unreadable):
        if not is_update:
            return next(scope_faults(parser.query().select), None)
        for operation in parser.update():
            if isinstance(operation.parts, tree.Modify):
                if fault := next(scope_faults(operation.parts.where), None):
                    return fault
            elif variables := variables_in(operation.text):
                return f"{min(variables)} is a variable, which only an update with a WHERE can have"
    return None


def _placed(padded: str, error: SyntaxError, lines_before: int) -> BadInput:
    """With padding after each word, the place lies in the faulty word or its padding."""
    position = _POSITION.match(str(error))
    if position is None:
        return BadInput(f"SPARQL syntax error: {error}")
    lines, line, column, expected = padded.split("\n"), int(position[1]), int(position[2]), position[3]
    if line == len(lines) and column > len(lines[-1]):
        line = padded.rstrip().count("\n") + 1 + lines_before
        cause = "the text ends too early; a brace, bracket or quote may be left open"
        return BadInput(f"SPARQL syntax error on line {line}: {cause}.", line=line)
    source = lines[line - 1].replace(_FAILING_OPERATION, " " * len(_FAILING_OPERATION))
    words = [word[0] for word in re.finditer(r"\S+", source) if word.start() < column] or [""]
    word = words[-1]
    prefix = re.search(r"(?<![\w<:/])([A-Za-z][\w.-]*|):", word)
    if prefix and prefix[1] not in PREFIXES and not re.search(rf"(?i:PREFIX)\s*{re.escape(prefix[0])}", padded):
        cause = f"a prefix is not declared; start with PREFIX {prefix[0]} <IRI>"
    elif _STRING_ESCAPE in expected:
        cause = "a quoted text is not closed, or has a wrong escape"
    elif known := _CAUSE.search(expected):
        cause = known[1].rstrip(".")
    else:
        cause = f"`{word[:40]}` is not valid here"
    line += lines_before
    return BadInput(f"SPARQL syntax error on line {line}, near `{' '.join(words)[-60:]}`: {cause}.", line=line)


def refuse_remote(text: str, base: str | None, is_update: bool) -> None:
    """Refuse SERVICE and LOAD however they are spelled.

    One letter of every "service" and "load" is changed. That is harmless in strings, names, IRIs and comments, so the
    copy fails to parse only where one of them was a keyword.
    """
    if not mentions_remote(text):
        return
    try:
        _parse(_REMOTE_LETTER.sub(lambda letter: "Q" if letter[0].isupper() else "q", text), base, is_update)
    except SyntaxError as error:
        check_syntax(text, base, is_update)
        raise Forbidden(
            "SERVICE and LOAD are refused, unless they stand apart as keywords, outside any other SERVICE, "
            "and name a host that --allow-host permits."
        ) from error
