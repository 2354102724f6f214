"""Answers from definitions and documents, and `describe`."""

import pyoxigraph as ox

from foodkg_store.extras.questions.asking import ask
from foodkg_store.extras.questions.describing import describe
from tests.extras.questions.conftest import HEAD, context_of
from tests.support import EX


def test_texts_answer_apart_from_facts(tmp_path):
    context = context_of(
        HEAD + ":goat skos:broader :animal . :ewe skos:broader :animal . :brine skos:broader :liquid ."
        ":feta skos:broader :cheese ; skos:definition 'A white cheese. It is produced by ewes and goats, and kept in"
        " brine. Ewes produce most of it. It is not produced by the yak.' . :yak skos:broader :animal .",
        tmp_path,
    )
    reply, other = ask(context, ["Which animals produce feta?", "Which animals eat feta?"])
    assert (reply.answers, [one.label for one in reply.from_texts], other.from_texts) == ([], ["ewe", "goat"], [])
    assert reply.from_texts[0].sentence == "It is produced by ewes and goats, and kept in brine."
    assert reply.from_texts[0].source == EX + "feta"


def test_documents_in_a_table_answer_too(tmp_path):
    context = context_of(
        HEAD
        + ":aphid skos:broader :insect . :kale skos:broader :crop ; rdfs:label 'kale', 'borecole' . :rain skos:broader"
        " :weather . :doc <urn:foodkg:column:text> 'After the rain in May, aphids attacked all of the borecole.' .",
        tmp_path,
    )
    (reply,) = ask(context, ["Which insects attack kale?"])
    assert (reply.answers, [(one.label, one.source) for one in reply.from_texts]) == ([], [("aphid", EX + "doc")])


def test_a_description_holds_stored_facts_and_the_rarest_first(kitchen):
    things = [ox.NamedNode(f"https://example.org/kitchen/{name}") for name in ("omelette", "nothing")]
    assert describe(kitchen, [*things, ox.Literal("Old Mill")]) == [
        "Omelette is a Dish. It has the calories 310. It has the cuisine French. It contains butter"
        " and egg. Guest6 and guest7 ordered omelette.",
        None,
        "Old Mill is a Supplier. It has the region Norfolk. Lentil, pasta and rice are supplied by Old Mill.",
    ]
