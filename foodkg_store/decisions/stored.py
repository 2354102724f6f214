"""The standing decisions, and their graph."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias

from pyoxigraph import Literal, NamedNode, Quad, Store
from xxhash import xxh3_128_hexdigest

from foodkg_store.core.changes import pattern
from foodkg_store.core.context import Context, derived
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import FOODKG, iri
from foodkg_store.decisions.decision import (
    CLOSENESS,
    DECISIONS,
    MATCHES,
    TARGET,
    Decision,
    Verdict,
    merged,
    name_key,
    named,
    with_dissent_apart,
)
from foodkg_store.vocabulary.display import name_of, name_text
from foodkg_store.vocabulary.live import subjects

Owner: TypeAlias = tuple[str, NamedNode | None]

_VERDICT_NODES = {Verdict.ACCEPT: iri("foodkg:Accepted"), Verdict.REJECT: iri("foodkg:Rejected")}
_VERDICTS = {node: verdict for verdict, node in _VERDICT_NODES.items()}
# The properties of the fields that are IRIs.
_IRIS = {field: f"rdf:{field}" for field in ("subject", "predicate", "object")}
_IRIS |= {field: f"foodkg:{field}" for field in ("scheme", "asserted", "target")}


class Decisions:
    """All that stand on the enrichment, or on the matches to one target, by what they belong to."""

    def __init__(self, context: Context, target: NamedNode | None = None) -> None:
        self.by_owner: dict[Owner, list[Decision]] = {}
        # Those stored without a name, by 0.2.0 or with SPARQL, count for the name that their resource has now.
        self.unnamed: set[Owner] = set()
        self._nodes: defaultdict[Owner, list[Any]] = defaultdict(list)
        nodes: defaultdict[Any, dict[NamedNode, Any]] = defaultdict(dict)
        store = context.reading(pattern(graph=DECISIONS))
        for node, predicate, value, _ in store.quads_for_pattern(None, None, None, DECISIONS):
            nodes[node][predicate] = value
        found = {
            node: one for node in sorted(nodes, key=str) if (one := _decision(nodes[node])) and one.target == target
        }
        # Those on a row whose name its table no longer has. They hold again when it returns.
        self.dormant: dict[Any, Decision] = {}
        for node in sorted((node for node in found if found[node].object_name), key=lambda node: found[node].time):
            one = found.pop(node)
            if row := _row_named(context, one):
                found[node] = one._replace(object=row)
            else:
                self.dormant[node] = one
        unnamed = [node for node in found if iri("foodkg:name") not in nodes[node]]
        unnamed.sort(key=lambda node: found[node].subject.value)
        guessed = (named(found[node], name_of(context, found[node].subject)) for node in unnamed)
        for node, decision in zip(unnamed, with_dissent_apart(guessed), strict=True):
            # They go last, since one that a user has just inserted is the newest.
            del found[node]
            found[node] = decision
            self.unnamed.add(decision.owner)
        for node, decision in found.items():
            standing = self.by_owner.get(owner := decision.owner, [])
            self._nodes[owner].append(node)
            if decision.object_name:
                # Another may have been made while it was dormant.
                if any(one.time > decision.time and one.overrules(decision) for one in standing):
                    continue
                standing = [one for one in standing if not decision.overrules(one)]
            self.by_owner[owner] = merged(standing, decision) if owner in self.unnamed else [*standing, decision]

    def __iter__(self) -> Iterator[Decision]:
        return (decision for own in self.by_owner.values() for decision in own)

    def of(self, resource: NamedNode, name: str) -> list[Decision]:
        """What holds for a resource of this name: the name's decisions, as far as its own do not overrule them."""
        key = name_key(name)
        shared, own = self.by_owner.get((key, None), []), self.by_owner.get((key, resource), [])
        return reduce(lambda kept, new: [old for old in kept if not new.overrules(old)], own, shared) + own

    def rewrite(self, store: Store, new_forms: Mapping[Decision, Decision | None]) -> None:
        """One whose new form is None is dropped."""
        for node, one in self.dormant.items():
            if one in new_forms:
                self._nodes[one.owner].append(node)
        for old in new_forms:
            self.by_owner[old.owner] = [one for one in self.by_owner.get(old.owner, ()) if one != old]
        for new in filter(None, new_forms.values()):
            self.by_owner.setdefault(new.owner, []).append(new)
        self.save(store, {one.owner for one in (*new_forms, *new_forms.values()) if one})

    def save(self, store: Store, owners: Iterable[Owner]) -> None:
        """Write what `by_owner` holds for these, and the names of the unnamed."""
        owners, self.unnamed = self.unnamed.union(owners), set()
        for node in (node for owner in owners for node in self._nodes.pop(owner, ())):
            for quad in list(store.quads_for_pattern(node, None, None, DECISIONS)):
                store.remove(quad)
        for owner in owners:
            self._nodes[owner] = list(map(_node, self.by_owner.get(owner, ())))
        store.extend(quad for owner in owners for one in self.by_owner.get(owner, ()) for quad in _quads(one))


_shared = derived(Decisions)


def standing_decisions(context: Context, target: NamedNode | None = None) -> Decisions:
    """Shared, and not to be changed."""
    return _shared(context, target)


def decided_targets(context: Context) -> list[NamedNode | None]:
    """None stands for the enrichment."""
    targets = {quad.object for quad in context.quads(None, TARGET, None, DECISIONS)}
    return [None, *sorted((one for one in targets if isinstance(one, NamedNode)), key=str)]


def _row_named(context: Context, decision: Decision) -> NamedNode | None:
    """The row that was decided on, or else the one row of its table that has its name by now."""
    if not (old := decision.object) or name_key(name_text(context, old)) == name_key(decision.object_name):
        return old
    base = old.value[: max(map(old.value.rfind, ":/#")) + 1]
    named = set(subjects(context, Literal(decision.object_name), "rdfs:label"))
    rows = [row for row in named if isinstance(row, NamedNode) and row.value.startswith(base)]
    return rows[0] if len(rows) == 1 else None


def _decision(said: dict[NamedNode, Any]) -> Decision | None:
    """None for what is no whole decision, as SPARQL can write."""

    def text(name: str) -> str:
        return getattr(said.get(iri(name)), "value", "")

    iris: Any = {field: node if isinstance(node := said.get(iri(_IRIS[field])), NamedNode) else None for field in _IRIS}
    verdict = _VERDICTS.get(said.get(iri("foodkg:verdict"), DECISIONS))
    says_nothing_fits = verdict == Verdict.REJECT and iri("rdf:object") not in said
    if not (verdict and iris["subject"] and iris["predicate"] and (iris["object"] or says_nothing_fits)):
        return None
    replaced: tuple[Decision, ...] = ()
    if history := text("foodkg:replaced"):
        with suppress(BadInput, TypeError, ValueError):
            replaced = tuple(map(Decision.from_json, json.loads(history)))
    return Decision(
        verdict,
        **iris,
        name=Literal(text("foodkg:name"), language=getattr(said.get(iri("foodkg:name")), "language", None)),
        apart=text("foodkg:apart") == "true",
        at=text("dcterms:created"),
        by=text("dcterms:creator"),
        closeness=CLOSENESS.get(said.get(iri("foodkg:closeness"), DECISIONS), ""),
        replaced=replaced,
        object_name=text("foodkg:objectName"),
    )


def _node(decision: Decision) -> NamedNode:
    match = (decision.target, decision.object_name) if decision.target else ()
    key = " ".join(map(str, (*decision.owner, decision.predicate, decision.object, decision.scheme, *match)))
    return NamedNode(f"{FOODKG}decision:{xxh3_128_hexdigest(key.encode())}")


def _quads(decision: Decision) -> list[Quad]:
    history = json.dumps([old.as_json() for old in decision.replaced], ensure_ascii=False)
    said: dict[str, Any] = {
        "rdf:type": iri("foodkg:Decision"),
        **{name: getattr(decision, field) for field, name in _IRIS.items()},
        "foodkg:verdict": _VERDICT_NODES[decision.verdict],
        "foodkg:name": decision.name,
        "foodkg:apart": Literal(True) if decision.apart else None,
        "dcterms:created": Literal(decision.at, datatype=iri("xsd:dateTime")) if decision.at else None,
        "dcterms:creator": Literal(decision.by) if decision.by else None,
        "foodkg:closeness": MATCHES.get(decision.closeness),
        "foodkg:objectName": Literal(decision.object_name) if decision.object_name else None,
        "foodkg:replaced": Literal(history) if decision.replaced else None,
    }
    node = _node(decision)
    return [Quad(node, iri(name), value, DECISIONS) for name, value in said.items() if value is not None]
