"""What `names` can be told."""

from dataclasses import dataclass
from pathlib import Path

from foodkg_store.core.errors import BadInput
from foodkg_store.core.options import Options, option
from foodkg_store.linking.names.settings import PARSERS


@dataclass(frozen=True)
class NamesOptions(Options):
    abbreviations: Path | None = option(
        None, "A table of two columns, abbreviation and meaning. It replaces the list given before.", metavar="FILE"
    )
    no_abbreviations: bool = option(False, "Forget the list given before.")
    parser: str | None = option(None, "What reads sentences.", choices=PARSERS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.abbreviations and self.no_abbreviations:
            raise BadInput("Give --abbreviations or --no-abbreviations, not both.", option="abbreviations")
