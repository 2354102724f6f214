"""The built-in scheme. Each sector is the sum of its topics, and further topics stand for everything else.

A class has one centre, which cannot lie near both rainfall and turbidity. So each topic is learned as a class.
"""

from collections.abc import Callable, Sequence

import numpy as np
from pyoxigraph import Literal

from foodkg_store.classification.instances import Instance, instances_of
from foodkg_store.classification.learned import DIGITS, fit_instances, fit_learned
from foodkg_store.classification.schemes import BUILT_IN, MAX_EXAMPLES, Class
from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term, iri
from foodkg_store.linking.names.background import background
from foodkg_store.numeric.bags import counted
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.ridge import Table, cosines
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vocabulary.spelling import stemmed
from foodkg_store.vocabulary.triples import positions

FOOD = iri("foodkg:Food")
TOPICS = {
    FOOD: (
        "meat, poultry, sausages",
        "fish, seafood",
        "dairy products, cheese, eggs",
        "fruits, nuts, berries",
        "vegetables, legumes",
        "cereals, bread, pasta",
        "sweets, snacks, desserts",
        "beverages, juices, alcoholic drinks",
        "spices, sauces, cooking ingredients, edible oils",
        "meals, soups, cooked food",
        "nutrition, diet, branded food products",
    ),
    iri("foodkg:Energy"): (
        "petroleum products, fuel gas, coal",
        "renewable energy, solar power, wind power, biofuels",
        "power plants, nuclear power, generators",
        "electric power transmission, electricity supply, batteries",
        "heating, energy consumption",
    ),
    iri("foodkg:Water"): (
        "water quality, water analysis, physical properties of water",
        "water clarity, turbid water, solids suspended in water",
        "hard water, saline water, conductance of water",
        "water chemistry, dissolved ions, concentration in mg/l",
        "water pollutants, nutrients in water, heavy metals in water",
        "waterborne bacteria, algae, water disinfection",
        "hydrology, river flow, groundwater",
        "drinking water, water supply, irrigation, dams",
        "wastewater, sewers, water treatment",
    ),
}
OTHER = -1
OTHER_TOPICS = (
    "cleaning products, detergents, household supplies",
    "cosmetics, toiletries, personal hygiene",
    "furniture, home decoration, kitchenware",
    "clothing, footwear, jewellery",
    "computers, consumer electronics, software",
    "stationery, office supplies, packaging",
    "hand tools, hardware, building materials",
    "vehicles, traffic, travel",
    "sports, games, toys",
    "arts, music, literature",
    "money, finance, accounting",
    "law, politics, government",
    "education, mathematics, language",
    "medicines, illness, health care",
    "people, personal names, occupations",
    "cities, countries, buildings",
    "dates, numbers, remarks",
    "wild animals, pets",
)
# The log-odds that a topic gains for each unit of cosine between its nearest name and a thing's whole name. The learned
# method leans on a name's first part, which may be a brand.
NAME_WEIGHT = 15
# The prior odds of another topic against a sector's: most of what users classify does belong to a sector.
OTHER_ODDS = 0.5
# Even a meaningless text is about this near to some topic's name, so a thing that is no nearer fits nothing.
CHANCE_COSINE = 0.4
# For a name that WordNet lists as a food. To the encoder, "apple" alone is a computer and "plum" is plumbing.
FOOD_ODDS = 50
# Encoding a long name is slow, so the sum of its words' vectors is tried first, and stands if it is this sure.
MAX_SHORT_WORDS, SETTLED = 3, 0.9
# In place of `NAME_WEIGHT`. It also stands for the learned method, which is then not asked.
WORD_SUM_WEIGHT = 30
# A word this near to a name of a sector's topic speaks for that sector.
TELLING_COSINE = 0.6


def fit_sectors(context: Context, classes: Sequence[Class]) -> Callable[[Sequence[Term]], Table]:
    encoder = context.model(VECTORS).encoder
    # Only an encoder knows what the topics mean.
    if encoder is None:
        return fit_learned(context, classes)
    owned = [(topic, column) for column, class_ in enumerate(classes) for topic in TOPICS.get(class_.node, ())]
    # A class that users add may be one of the other topics, or a kind of food.
    others = OTHER_TOPICS if len(classes) == len(TOPICS) else ()
    topics = [*classes, *(_as_class(topic) for topic, _ in owned), *map(_as_class, others)]
    sector_of = np.array([*range(len(classes)), *(column for _, column in owned), *[OTHER] * len(others)])
    by_topic = fit_instances(context, topics)
    known = (instances_of(context, topic.names + topic.examples[:MAX_EXAMPLES]) for topic in topics)
    names = [encoder.encode([one.whole for one in own]) for own in known]
    food_column = [bool(others) and class_.node == FOOD for class_ in classes]

    def topic_cosines(meanings: Matrix) -> Table:
        return np.column_stack([cosines(meanings, own).max(axis=1) for own in names])

    def probabilities(instances: Sequence[Instance], meanings: Matrix, weight: float, prior: Table | float) -> Table:
        odds = prior * np.exp(weight * topic_cosines(meanings))
        table = np.column_stack([odds[:, sector_of == column].sum(axis=1) for column in range(len(classes))])
        is_food = [stems in background().foods for stems in stemmed([one.whole for one in instances])]
        table[np.outer(is_food, food_column)] *= FOOD_ODDS
        chance = np.exp(weight * CHANCE_COSINE) / len(topics) if others else 0
        nothing = chance + OTHER_ODDS * odds[:, sector_of == OTHER].sum(axis=1)
        table[nothing > table.max(axis=1)] = np.nan
        return np.asarray(table / (np.nansum(table, axis=1) + nothing)[:, None]).round(DIGITS)

    def by_words(instances: Sequence[Instance]) -> Table:
        """Zeros where a word speaks for another sector: a sum would let "coconut shell" outvote "charcoal"."""
        # The words of a name's first part count twice.
        bags = [f"{one.first_part} {one.whole}".replace(",", "").split() for one in instances]
        # Sorted, so that the order of a sum does not depend on the other names.
        words = sorted({word for bag in bags for word in bag})
        counts, vectors = counted(bags, positions(words)).astype(np.float32), encoder.encode(words)
        table = probabilities(instances, unit(counts @ vectors), WORD_SUM_WEIGHT, 1 / len(topics))
        nearness = topic_cosines(vectors)
        speaks_for = np.where(nearness.max(axis=1) >= TELLING_COSINE, sector_of[nearness.argmax(axis=1)], OTHER)
        has_word = counts @ (speaks_for[:, None] == np.arange(len(classes))) > 0
        table[(has_word & (table < SETTLED)).any(axis=1)] = 0
        return table

    def scores(things: Sequence[Term]) -> Table:
        instances, table = instances_of(context, things), np.zeros((len(things), len(classes)))
        if rows := [at for at, one in enumerate(instances) if one.row is None and len(one.words) > MAX_SHORT_WORDS]:
            table[rows] = by_words([instances[at] for at in rows])
        if rows := np.flatnonzero(~(table.max(axis=1) >= SETTLED)).tolist():
            rest = [instances[at] for at in rows]
            table[rows] = probabilities(rest, encoder.encode([one.whole for one in rest]), NAME_WEIGHT, by_topic(rest))
        return table

    return scores


def _as_class(topic: str) -> Class:
    names: list[Term] = [Literal(name, language="en") for name in topic.split(", ")]
    return Class(BUILT_IN, names[0], names, [], [])
