"""The row form, `(?answer ?score) foodkg:nearest (?x 5)`, among triple patterns; and how misuse is reported."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from foodkg_store.core.errors import BadInput
from foodkg_store.core.function import Function
from foodkg_store.core.terms import FOODKG, local_name
from foodkg_store.engine.sparql.tree import Node, Pattern, RowCall
from foodkg_store.engine.sparql.triples import FIRST, NIL, REST

# Another server spells the datatype out when it sends a pattern on.
_WHOLE_NUMBER = re.compile(
    r'([0-9]{1,19})|"([0-9]{1,19})"\^\^(?:xsd:integer|<http://www.w3.org/2001/XMLSchema#integer>)'
)
# A predicate between two lists, or one of ours beside a list. Such text is read, in case the name is misspelt.
MAY_BE_ROW_FORM = re.compile(r"(?:\)\s*+[^\s():]{0,99}+|foodkg):[^\s()]{1,200}+\s*+\(|\)\s*+<?(?:urn:)?foodkg:")


def short_name(function: Function) -> str:
    return f"foodkg:{function.name}" if function.iri == FOODKG + function.name else f"<{function.iri}>"


def usage(function: Function) -> str:
    name, variables = short_name(function), [f"?{argument}" for argument in function.arguments]
    call = f"BIND({name}({', '.join(variables)}) AS ?answer)"
    return f"(?answer ?score) {name} ({' '.join(variables)} 5) or {call}" if function.ranked else call


def misuse(function: Function, fault: str) -> BadInput:
    return BadInput(f"{short_name(function)} {fault}. Write it as {usage(function)}")


def no_such_function(iri: str, functions: Iterable[str]) -> BadInput:
    close = get_close_matches(iri, list(functions), 1, 0.8)
    return BadInput(f"There is no function <{iri}>.", remedy=f"Did you mean <{close[0]}>?" if close else "")


def check_k(function: Function, k: int, max_k: int) -> int:
    if not 1 <= k <= max_k:
        raise BadInput(f"{short_name(function)} takes a rank or k from 1 to {max_k} (--max-k), and was given {k}.")
    return k


def split_row_calls(
    patterns: list[Pattern], functions: Mapping[str, Function], max_k: int
) -> list[RowCall | list[Pattern]]:
    """The row calls and the runs of ordinary patterns between them, in order.

    Lists are read from their rdf:first and rdf:rest patterns, which is also how another server sends them on.
    """
    cells = {(pattern.subject.text, pattern.predicate.iris): pattern for pattern in patterns}

    def cells_of(head: Node) -> list[Pattern] | None:
        """Each item's rdf:first and rdf:rest, in turn."""
        found: list[Pattern] = []
        while head.iris != NIL.iris:
            first, rest = cells.get((head.text, FIRST.iris)), cells.get((head.text, REST.iris))
            if first is None or rest is None or len(found) > len(patterns):
                return None
            found += [first, rest]
            head = rest.object
        return found

    calls = {}
    in_lists: set[Pattern] = set()
    for pattern in patterns:
        for iri in set(pattern.predicate.iris) - {*FIRST.iris, *REST.iris}:
            lists = [cells_of(pattern.subject) or [], cells_of(pattern.object) or []]
            outputs, inputs = ([first.object for first in side[::2]] for side in lists)
            if iri in functions:
                if pattern.predicate.is_path:
                    raise misuse(functions[iri], "is a function, and cannot be part of a property path")
                calls[pattern] = _row_call(functions[iri], outputs, inputs, max_k)
                in_lists.update(*lists)
            elif (inputs or outputs) and _is_misspelt(iri, functions, outputs, inputs):
                raise no_such_function(iri, functions)
    parts: list[RowCall | list[Pattern]] = []
    for pattern in patterns:
        if pattern in calls:
            parts.append(calls[pattern])
        elif pattern not in in_lists:
            if parts and isinstance(parts[-1], list):
                parts[-1].append(pattern)
            else:
                parts.append([pattern])
    return parts


def _is_misspelt(iri: str, functions: Iterable[str], outputs: list[Node], inputs: list[Node]) -> bool:
    """Whether a predicate beside a list was meant as a function, and is no stored property."""
    namespace = iri.removesuffix(local_name(iri))
    names = [local_name(function) for function in functions if function.startswith(namespace)]
    has_k = bool(inputs and _WHOLE_NUMBER.fullmatch(inputs[-1].text))
    if namespace == FOODKG:
        return bool(names and (outputs or has_k))
    return bool(outputs and has_k and get_close_matches(local_name(iri), names, 1, 0.75))


def _row_call(function: Function, outputs: list[Node], inputs: list[Node], max_k: int) -> RowCall:
    if not function.ranked:
        raise misuse(function, "is a function with one answer, so it has no row form and is no stored property")
    if not outputs or not inputs:
        raise misuse(function, "is a function, not a stored property: as a predicate it needs a list on each side")
    names = tuple(node.text for node in outputs)
    if len(names) > 3 or len(set(names)) < len(names) or not all(name.startswith("?") for name in names):
        raise misuse(function, "gives one to three different variables: the answer, its score and its rank")
    *arguments, k = inputs
    if (digits := _WHOLE_NUMBER.fullmatch(k.text)) is None:
        raise misuse(function, "needs a constant whole number k as the last item of its list")
    if not 0 <= len(arguments) - len(function.arguments) <= (function.option is not None):
        raise misuse(function, f"was given {len(arguments)} argument(s) before k")
    if any(leaf.startswith("_:") for node in arguments for leaf in node.leaves()):
        raise misuse(function, "takes constants and variables as arguments, not blank nodes or lists")
    return RowCall(function, names, tuple(arguments), check_k(function, int(digits[1] or digits[2]), max_k))
