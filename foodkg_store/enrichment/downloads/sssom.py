"""The links as a mapping set in SSSOM/TSV 1.0."""

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from typing import IO

from pyoxigraph import NamedNode
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from foodkg_store.core.context import Context
from foodkg_store.core.errors import NotFound
from foodkg_store.core.terms import FOODKG, PREFIXES
from foodkg_store.decisions.decision import LINK, MATCHES, Decision, Verdict
from foodkg_store.decisions.sssom import APART, BUILT_IN, MANUAL, MATCHED_TO, NO_TERM
from foodkg_store.decisions.stored import standing_decisions
from foodkg_store.enrichment.matching.sides import members_of
from foodkg_store.enrichment.sources import current_name_key
from foodkg_store.enrichment.statements import Target
from foodkg_store.enrichment.stored import rows_named, select
from foodkg_store.files.tables.headers import property_name
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.retired import is_retired

UNSPECIFIED_LICENCE = "https://w3id.org/sssom/license/unspecified"

_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_")
# In the order of the specification.
_SLOTS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("mapping_justification", "author_label", "mapping_date", "confidence", "comment"),
)
_REQUIRED = ("subject_id", "predicate_id", "object_id", "mapping_justification")
_ASSERTED = f"""SELECT ?row ?concept ?score ?closeness {{
    ?link rdf:predicate {LINK} LATERAL {{ ?link foodkg:status foodkg:Asserted }}
    LATERAL {{ ?link rdf:subject ?row ; rdf:object ?concept ; foodkg:score ?score }}
    OPTIONAL {{ ?link foodkg:closeness ?closeness }} }}"""


class _Prefixes:
    """The format allows no whole IRI, so each namespace gets a name."""

    def __init__(self) -> None:
        self._names = {space: name for name, space in (PREFIXES | BUILT_IN).items()}
        self.used: dict[str, str] = {}

    def curie(self, node: NamedNode) -> str:
        obo = _OBO.match(node.value)
        space = obo[0] if obo else node.value[: max(node.value.rfind(sign, 0, -1) for sign in "/#:") + 1]
        if space not in self._names:
            parts = [property_name(part) for part in re.split("[/#:]", space)]
            stem = obo[1] if obo else next(part for part in reversed(parts) if re.fullmatch("[a-z][a-z0-9_]*", part))
            names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
            self._names[space] = next(name for name in names if name not in self._names.values())
        self.used[self._names[space]] = space
        return f"{self._names[space]}:{node.value[len(space) :]}"


def _decided(context: Context, rows: set[str] | None, target: Target) -> Iterator[tuple[NamedNode, str, Decision]]:
    """Each resource with its label and a decision that holds for it. Without rows, also those that no row bears."""
    standing = standing_decisions(context, target)
    if rows is not None:
        resources = set(map(NamedNode, rows if standing.by_owner else ()))
    else:
        resources = {row for key, _ in standing.by_owner if key for row in rows_named(context.store, key, target)}
        resources.update(one.subject for one in standing if any(context.user_quads(one.subject, None, None)))
    unused = dict.fromkeys(standing if rows is None else ())
    for resource in resources:
        for decision in standing.of(resource, current_name_key(context, resource)):
            unused.pop(decision, None)
            yield resource, display_name(context, resource), decision
    for decision in (one for one in unused if not one.apart):
        # Its row may name something else by now.
        own = NamedNode(f"{FOODKG}name:{xxh3_64_hexdigest(decision.owner[0].encode())}")
        yield own if decision.subject in resources else decision.subject, decision.name.value, decision


def _mappings(context: Context, source: NamedNode | None, target: Target, prefixes: _Prefixes) -> list[dict[str, str]]:
    """The links that hold, and the decisions."""
    rows = {row.value for row in members_of(context, source)} if source else None
    label = cache(partial(display_name, context))
    found: list[tuple[NamedNode, NamedNode, NamedNode | None, dict[str, str]]] = []
    for row, concept, score, closeness in select(context.store, _ASSERTED, target):
        if rows is None or row.value in rows:
            slots = {"mapping_justification": "semapv:CompositeMatching", "confidence": f"{float(score.value):.3f}"}
            found.append((row, closeness or LINK, concept, slots | {"subject_label": display_name(context, row)}))
    for row, name, one in _decided(context, rows, target):
        if one.predicate == LINK and not (one.object and is_retired(context, one.object)):
            slots = {
                "subject_label": name,
                "predicate_modifier": "Not" if one.verdict == Verdict.REJECT and one.object else "",
                "mapping_justification": MANUAL,
                "author_label": one.by,
                "mapping_date": one.at.partition("T")[0],
                "comment": APART if one.apart else "",
            }
            found.append((row, MATCHES.get(one.closeness, LINK), one.object, slots))
    found.sort(key=lambda one: (one[0].value, str(one[2])))
    for row, predicate, concept, slots in found:
        slots.update(subject_id=prefixes.curie(row), predicate_id=prefixes.curie(predicate), object_id=NO_TERM)
        if concept:
            slots.update(object_id=prefixes.curie(concept), object_label=label(concept))
    return [slots for *_, slots in found]


def export_sssom(
    context: Context, output: IO[bytes], source: NamedNode | None, target: Target, licence: str | None
) -> None:
    """Labels stand as they are: this is a file for programs, whose readers would keep a guard against formulas."""
    prefixes = _Prefixes()
    mappings = _mappings(context, source, target, prefixes)
    if not mappings and not target:
        raise NotFound("There are no links to export. `foodkg enrich` makes them.")
    filled = [slot for slot in _SLOTS if slot in _REQUIRED or any(mapping.get(slot) for mapping in mappings)]
    text = io.StringIO()
    writer = csv.DictWriter(text, filled, extrasaction="ignore", delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(mappings)
    body = text.getvalue().encode()
    # A JSON string is a YAML one too.
    declared = sorted((name, space) for name, space in prefixes.used.items() if name not in BUILT_IN)
    metadata = [
        "curie_map:" if declared else "curie_map: {}",
        *(f"  {json.dumps(name)}: {json.dumps(space)}" for name, space in declared),
        f"mapping_set_id: {FOODKG}mappings:{xxh3_128_hexdigest(json.dumps(declared).encode() + body)}",
        f"license: {json.dumps(licence or UNSPECIFIED_LICENCE)}",
        "mapping_tool: FoodKG Store",
        *([f"other: {json.dumps(MATCHED_TO + target.value)}"] if target else []),
    ]
    output.write("".join(f"#{line}\n" for line in metadata).encode() + body)
