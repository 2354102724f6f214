"""`foodkg train`."""

from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.api.models import TRAININGS, Training
from foodkg_store.cli.display import report_lines, say
from foodkg_store.cli.options import flags_of, with_folder

_EPILOG = f"""With no options, it trains as the model before was trained. With some, it still keeps that model's
languages, encoder or predicates. That model is in use until the new one is whole.

Trainings: {", ".join(TRAININGS)}. See `foodkg train NAME --help`."""


class Trainings(click.Group):
    """`train` alone means `train vectors`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Options may stand before the name, as in `train --data DIR links`.
        named = next((i for i, word in enumerate(args) if word in TRAININGS and not _is_value(args, i)), None)
        if named is not None:
            args = [args[named], *args[:named], *args[named + 1 :]]
        elif not args or args[0].startswith("-"):
            args = ["vectors", *args]
        return super().parse_args(ctx, args)


def _is_value(words: list[str], position: int) -> bool:
    return position > 0 and words[position - 1].startswith("--") and "=" not in words[position - 1]


def _command(name: str, training: Training) -> click.Command:
    @click.command(name, help=training.help, epilog=_EPILOG if training.keeps_settings else None)
    @flags_of(training.settings)
    @with_folder
    def run(folder: Commands, **chosen: Any) -> None:
        report = folder.train(name, **chosen)
        say("\n".join([f"Trained the {name} model.", *report_lines(report)]))

    return run


train = Trainings("train", [_command(*one) for one in TRAININGS.items()], help="Build the models behind the functions.")
