"""Makes the plan of a run from its options, and from the models and schemes of the data folder."""

import json
from collections.abc import Iterable
from dataclasses import replace
from heapq import nsmallest
from importlib.metadata import version
from typing import Any

from pyoxigraph import Literal, NamedNode

from foodkg_store.classification.schemes import BUILT_IN, method_of, read_scheme
from foodkg_store.core.context import Context, ModelKind
from foodkg_store.core.errors import BadInput, NotTrained
from foodkg_store.core.terms import iri
from foodkg_store.decisions.learning import link_decisions
from foodkg_store.decisions.stored import standing_decisions
from foodkg_store.enrichment.options import DEFAULT_STEPS, EnrichOptions
from foodkg_store.enrichment.plan import Plan
from foodkg_store.enrichment.sources import checksum
from foodkg_store.images.model import IMAGES
from foodkg_store.linking.names.settings import chosen_parser, user_abbreviations
from foodkg_store.prediction.model import LINKS, RELATIONS
from foodkg_store.vectors.model import VECTORS, report_unread_languages
from foodkg_store.vocabulary.display import name_of
from foodkg_store.vocabulary.scopes import scope_members

# Besides the vectors, which every step needs.
NEEDS: dict[str, ModelKind[Any]] = {"images": IMAGES, "relations": RELATIONS, "predictions": LINKS}
COLUMN_SAMPLE = 200


def make_plan(context: Context, options: EnrichOptions) -> Plan:
    """With the models and schemes that there are now."""
    kinds, wanted = [VECTORS, *NEEDS.values()], options.steps or DEFAULT_STEPS
    models = {kind.name: f"{kind.name} {now}" for kind in kinds if (now := context.models.versions(kind).current())}
    skipped = {}
    for step in wanted:
        if lacking := [kind for kind in (VECTORS, NEEDS.get(step)) if kind and kind.name not in models]:
            skipped[step] = lacking[0].command
    declared = {quad.object for quad in context.user_quads(None, iri("foodkg:classIn"), None)}
    own = sorted((scheme for scheme in declared if isinstance(scheme, NamedNode)), key=str)
    schemes = tuple(map(NamedNode, options.schemes)) or tuple(own) or (BUILT_IN,)
    steps = [step for step in wanted if step not in skipped]
    # The time tells a withdrawal which links were made under its decision.
    newest = max((one.time for one in standing_decisions(context) if one.teaches_linker), default="")
    taught = f"{checksum(link_decisions(context))} {newest}".strip()
    return Plan(options, steps, skipped, schemes, models, {"links": taught})


def plan_for_run(context: Context, options: EnrichOptions) -> Plan:
    """With all its checksums. A scope or scheme that does not exist is refused here, before any work is done."""
    plan, saved = make_plan(context, options), context.models.saved(VECTORS)
    if not plan.steps or not saved or not VECTORS.fingerprint:
        return plan
    report_unread_languages(context)
    vocabulary = VECTORS.fingerprint(context, saved), plan.scope and scope_members(context, plan.scope)
    used = {kind.name for step, kind in NEEDS.items() if step in plan.steps} | {VECTORS.name}
    # The evidence of a relation comes from the link model, if there is one.
    models = [plan.models.get(name) for name in sorted(used | {LINKS.name} if "relations" in plan.steps else used)]
    schemes = plan.schemes if "classes" in plan.steps else ()
    reading = sorted(user_abbreviations(context)), chosen_parser(context)
    checksums = {
        "plan": checksum(version("foodkg-store"), json.dumps(options.kept), plan.steps, models, vocabulary, reading),
        "classes": checksum([(one, _content(context, one, is_asked_for=bool(options.schemes))) for one in schemes]),
    }
    return replace(plan, checksums=plan.checksums | checksums)


def _content(context: Context, scheme: NamedNode, is_asked_for: bool) -> object:
    try:
        return method_of(context, scheme), read_scheme(context, scheme)
    except (BadInput, NotTrained) as error:
        if is_asked_for:
            raise
        # Its step will leave it out.
        return str(error)


def with_column(context: Context, plan: Plan, names: Iterable[tuple[str, NamedNode | Literal]]) -> Plan:
    """`names` has the key of each distinct name, and a resource that bears it. Their order makes no difference."""
    sample = nsmallest(COLUMN_SAMPLE, (pair for pair in names if pair[0]), key=lambda pair: checksum(pair[0]))
    return replace(plan, column=tuple(name_of(context, bearer) or Literal("") for _, bearer in sample))
