"""Declared options as flags, and the data folder that a command works on."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from foodkg_store.api.opening import engine_settings
from foodkg_store.cli.display import showing_progress
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.options import Option, Options, declared
from foodkg_store.engine.engine import Engine
from foodkg_store.engine.settings import DEFAULT_DATA
from foodkg_store.engine.store.folder import DataFolder

with deferred_imports():
    from foodkg_store.api.commands import Commands

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
_TYPES: dict[Any, Any] = {int: int, float: float, Path: click.Path(path_type=Path)}

data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    default=DEFAULT_DATA,
    envvar="FOODKG_DATA",
    help="The data folder; also FOODKG_DATA.",
)


class DeclaredFlag(click.Option):
    """Its name is its keyword in Python."""


def format_option(*formats: str) -> Callable[[F], F]:
    return click.option(
        "--format", "format_name", type=click.Choice(formats), default=formats[0], help="Of the output."
    )


def flags_of(
    options: type[Options] | Options, only: Collection[str] | None = None, variables: Collection[str] | bool = ()
) -> Callable[[F], F]:
    """Adds declared options to a command, which gets None for each that is not given.

    An instance shows its values as the defaults. The environment can give `variables`: --max-k is FOODKG_MAX_K.
    """

    def decorate(command: F) -> F:
        for name, option in reversed(declared(options).items()):
            if only is None or name in only:
                is_variable = variables if isinstance(variables, bool) else name in variables
                command = _flag(option, getattr(options, name), is_variable)(command)
        return command

    return decorate


def _flag(option: Option, default: Any, is_variable: bool) -> Callable[[F], F]:
    details: dict[str, Any] = {"cls": DeclaredFlag, "help": _help(option, default), "default": None}
    if is_variable:
        details["envvar"] = "FOODKG_" + option.flag[2:].upper().replace("-", "_")
    if option.kind is bool:
        both = f"{option.flag}/{option.negation}" if option.negation else option.flag
        return click.option(both, option.name, is_flag=True, **details)
    return click.option(
        *option.flags,
        option.name,
        type=_TYPES.get(option.kind, str),
        multiple=option.is_list and option.repeatable,
        metavar=option.metavar or ("NAME" if len(option.choices) > 3 else "|".join(option.choice_names) or None),
        callback=lambda _context, _parameter, value: None if value == () else value,
        **details,
    )


def _help(option: Option, default: Any) -> str:
    parts = [option.help]
    if isinstance(option.choices, Mapping):
        parts += [f"{name} = {meaning}." for name, meaning in option.choices.items()]
    elif len(option.choices) > 3:
        parts.append(f"Any of {', '.join(option.choice_names)}.")
    if option.is_list and option.repeatable:
        parts.append("Repeatable.")
    if option.unset or not (default is False or default in (None, (), "")):
        parts.append(f"[default: {option.unset or option.shown(default)}]")
    return " ".join(parts)


@contextmanager
def local_engine(data: Path, must_exist: bool = True, **options: Any) -> Iterator[Engine]:
    """An engine for one command, with its progress shown."""
    if must_exist or data.exists():
        DataFolder(data).check()
    with Engine(engine_settings(data, **options)) as engine, showing_progress():
        yield engine


def with_folder(command: Callable[..., None], must_exist: bool = True) -> Callable[..., None]:
    """Adds --data, and gives the command that folder, opened, as its first argument."""

    @data_option
    @wraps(command)
    def run(data: Path, **given: Any) -> None:
        with local_engine(data, must_exist) as engine:
            command(Commands(engine), **given)

    return run


with_new_folder = partial(with_folder, must_exist=False)
