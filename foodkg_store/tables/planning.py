"""From a sheet and the user's options to the layout of a table: its id, label, properties and datatypes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from foodkg_store.core.terms import FOODKG, iri, parse_iri
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.headers import CODE_WORDS, ID_WORDS, find_columns, property_name, spelling_key, words
from foodkg_store.files.tables.options import Unclear
from foodkg_store.files.tables.sheet import Sheet
from foodkg_store.files.tables.values import ColumnTyper, Kind, Profile
from foodkg_store.tables import keys
from foodkg_store.tables.keys import ROW_REFERENCE
from foodkg_store.tables.ledger import Column, Table
from foodkg_store.tables.likeness import likenesses

# Shared by all tables, so that one header is one property wherever it stands.
COLUMNS = f"{FOODKG}column:"
GROUP_WORDS = ID_WORDS | {"group", "subgroup", "category", "class", "section", "chapter", "item", "version", "notation"}

_OUTLINE = re.compile(r"[1-9]\d{0,3}(\.[1-9]\d{0,2}|\.0)?")


class Plan(NamedTuple):
    """What a sheet will be loaded as."""

    sheet: Sheet
    table: Table
    # The same table as it was last loaded.
    earlier: Table | None
    kinds: list[Kind]
    # A header, and the name of a property that it may mean.
    proposals: dict[str, str]
    remarks: list[str]


def namespace(text: str, option: str) -> str:
    value = parse_iri(text, option).value
    if value[-1] not in "/#:_-=":
        value += ":" if value.startswith("urn:") else "/"
    return parse_iri(f"{value}x", option).value[:-1]


def plan_table(sheet: Sheet, named: Table, options: LoadOptions, known: Sequence[Table], earlier: Table | None) -> Plan:
    """Gives the `named` table its columns. The choices of its earlier version hold unless the options make others."""
    headers = sheet.headers
    remarks: list[str] = []
    parents = _parent_columns(sheet, options, earlier)
    ids = _id_columns(sheet, options, earlier, parents, remarks)
    label = find_columns(options.label, headers, "label")[0] if options.label else None
    if label is None and earlier and earlier.label_column is not None:
        label = next(iter(_again(earlier, [earlier.label_column], headers)), None)
    given_texts = {column for name in options.text for column in find_columns(name, headers, "text")}
    texts = {*given_texts, *ids, *parents, label}
    texts |= {column for column, header in enumerate(headers) if CODE_WORDS & set(words(header)[-1:])}
    texts |= {column for column in range(len(headers)) if column not in texts and _is_outline(sheet, column, remarks)}
    kinds = read_kinds(sheet, options, [Profile(is_text=column in texts) for column in range(len(headers))], remarks)
    if label is None:
        label = keys.guess_label(sheet, [at for at, kind in enumerate(kinds) if kind == Kind() and at not in parents])
    properties, proposals = _properties(headers, options, known, earlier, remarks)
    for column in parents:
        _check_parents(sheet, column, keys.references(sheet, "", ids, label), remarks)
        kinds[column], properties[column] = Kind(ROW_REFERENCE), iri("skos:broader").value
    columns = list(map(Column, headers, properties, (kind.datatype for kind in kinds)))
    table = replace(named, columns=columns, id_columns=ids, label_column=label)
    return Plan(sheet, table, earlier, kinds, proposals, remarks)


def _again(earlier: Table, columns: Sequence[int], headers: Sequence[str]) -> list[int]:
    """Where some of the earlier columns stand now; nothing if one is gone."""
    present = [spelling_key(header) for header in headers]
    wanted = [spelling_key(earlier.columns[column].header) for column in columns]
    return [present.index(key) for key in wanted] if set(wanted) <= set(present) else []


def _id_columns(
    sheet: Sheet, options: LoadOptions, earlier: Table | None, parents: list[int], remarks: list[str]
) -> list[int]:
    ids = [find_columns(name, sheet.headers, "id")[0] for name in options.id]
    if options.no_id or (not ids and earlier and not earlier.id_columns):
        return []
    if ids := ids or (_again(earlier, earlier.id_columns, sheet.headers) if earlier else []):
        keys.check_ids(sheet, ids)
    return ids or keys.guess_id(sheet, remarks, parents)


def _parent_columns(sheet: Sheet, options: LoadOptions, earlier: Table | None) -> list[int]:
    if options.parent or not earlier:
        return [column for name in options.parent for column in find_columns(name, sheet.headers, "parent")]
    before = {spelling_key(column.header) for column in earlier.columns if column.datatype == ROW_REFERENCE}
    return [column for column, header in enumerate(sheet.headers) if spelling_key(header) in before]


def _check_parents(sheet: Sheet, column: int, rows: dict[str, str], remarks: list[str]) -> None:
    named = {cell for batch in sheet.batches() for cell in batch.cells(column) if cell}
    if unknown := sorted(named - rows.keys()):
        fault = f"{len(unknown):,} parent(s) in {sheet.headers[column]!r} name no single row, such as {unknown[0]!r}."
        if len(unknown) == len(named) > 1:
            raise Unclear(fault, remedy="Name the column that they refer to with --id.", option="id")
        remarks.append(f"{fault} Their rows get no parent.")


def _is_outline(sheet: Sheet, column: int, remarks: list[str]) -> bool:
    """Whether it numbers groups, so that 1.10 follows 1.9 and is not 1.1. Measurements may be written both ways too."""
    header, dotted = sheet.headers[column], []
    for batch in sheet.batches():
        cells = list(filter(None, batch.cells(column)))
        if not all(map(_OUTLINE.fullmatch, cells)):
            return False
        dotted += [cell for cell in dict.fromkeys(cells) if "." in cell]
    fractions = {cell.partition(".")[2] for cell in dotted}
    if all(len(part) > 1 for part in fractions) or not any(part.endswith("0") for part in fractions - {"0"}):
        return False
    numbers = [tuple(map(int, cell.split("."))) for cell in dotted]
    counts_up = numbers == sorted(numbers) and dotted != sorted(dotted, key=float)
    if column == 0 or counts_up or GROUP_WORDS.intersection(words(header)):
        remarks.append(f"{header!r} holds codes such as 1.1 and 1.10, which stay text.")
        return True
    if twin := next(iter(sorted({f"{cell}0" for cell in dotted}.intersection(dotted))), None):
        remarks.append(f"In {header!r}, {twin[:-1]} and {twin} are one number. For codes, give --text {header!r}.")
    return False


def read_kinds(sheet: Sheet, options: LoadOptions, profiles: list[Profile], remarks: list[str]) -> list[Kind]:
    for batch in sheet.batches():
        for column, profile in enumerate(profiles):
            if not profile.is_text:
                profile.add(batch.cells(column), batch.lines)
    typer = ColumnTyper(options, profiles, sheet.unit, sheet.point)
    kinds = [typer.kind(profile, header) for profile, header in zip(profiles, sheet.headers, strict=True)]
    for header, profile, kind in zip(sheet.headers, profiles, kinds, strict=True):
        remarks += _remarks_on_values(header, profile, kind, sheet.unit)
    return kinds


def _remarks_on_values(header: str, profile: Profile, kind: Kind, unit: str) -> Iterator[str]:
    counts = profile.counts
    families = ("text", "mark", "code") if kind.unit else ("text", "mark", "code", "quantity")
    line, cell = min((profile.examples[one] for one in families if one in profile.examples), default=(0, ""))
    example = f"such as {cell[:40]!r} ({unit} {line})"
    if kind == Kind():
        # Whole numbers among codes are codes, and N may stand for no.
        numbers = 0 if counts["code"] and not profile.detailed else counts["number"]
        if cell and 3 * (numbers + (counts["mark"] if re.search(r"\d", cell) else 0)) > counts.total():
            yield f"The numbers in {header!r} stay text, since it holds codes, marks or several units, {example}."
        return
    if cell:
        others = counts.total() - counts["none"] - profile.typed
        yield f"In {header!r}, {others:,} cell(s) are no plain {profile.family} and stay text, {example}."
    if kind.unit:
        yield f"The numbers in {header!r} have the unit {kind.unit!r}. A download keeps it."
    if counts["none"]:
        yield f"In {header!r}, {counts['none']:,} cell(s) such as N/A or - give no value."


def _properties(
    headers: Sequence[str], options: LoadOptions, known: Sequence[Table], earlier: Table | None, remarks: list[str]
) -> tuple[list[str], dict[str, str]]:
    space = namespace(options.properties, "--properties") if options.properties else COLUMNS
    taken = [column.property for table in known for column in table.columns]
    used = [property.removeprefix(space) for property in taken if property.startswith(space)]
    by_key = {spelling_key(name): name for name in used}
    renamed = {column: new for old, new in options.renamed.items() for column in find_columns(old, headers, "rename")}
    kept = {column.header: column.property for column in earlier.columns} if earlier and not options.properties else {}
    names, properties = {}, []
    for column, header in enumerate(headers):
        wanted = renamed.get(column, header).strip()
        if column in renamed and ":" in wanted:
            properties.append(parse_iri(wanted, "--rename").value)
        elif column not in renamed and header and header in kept:
            properties.append(kept[header])
        else:
            name = property_name(wanted) or f"column_{column + 1}"
            names[header] = name = by_key.setdefault(spelling_key(name), name)
            properties.append(parse_iri(space + name, f"The header {header!r}").value)
    for property in dict.fromkeys(properties):
        if len(sharing := {header for header, own in zip(headers, properties, strict=True) if own == property}) > 1:
            remarks.append(f"The columns {', '.join(map(repr, sorted(sharing)))} are one property, <{property}>.")
        elif (count := properties.count(property)) > 1:
            remarks.append(f"The {count} columns {sharing.pop()!r} are one property, with each of their values.")
    alike = likenesses(names.values(), used)
    return properties, {header: alike[name] for header, name in names.items() if name in alike}
