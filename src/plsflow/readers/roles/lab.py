"""The further tables of a dataset, which are joined to its samples by id."""

from plsflow.readers.formats import opening
from plsflow.readers.layout.ids import identified
from plsflow.readers.options import GROUP_MARK, ReadOptions, Source
from plsflow.readers.roles.several_files import stacked
from plsflow.readers.table import Expected, Table


def role_columns(options: ReadOptions) -> dict[str, str]:
    """The name of the group, fold, weight and test columns, where the options give one."""
    test = options.test.column if options.test else None
    group = None if GROUP_MARK in (options.group or "") else options.group
    named = {"group": group, "fold": options.fold, "weight": options.weights, "test": test}
    return {role: name for role, name in named.items() if name}


def named_columns(options: ReadOptions) -> list[str]:
    """The columns that the options give a role."""
    others = [name for name in (options.id, options.time) if name]
    return [*options.responses, *role_columns(options).values(), *others]


def load_lab(options: ReadOptions) -> Table | None:
    """The table of responses, if they are in another file or sheet."""
    if not (options.response_file or options.response_sheet):
        return None
    if options.response_file or not options.more_files:
        return _load_responses(options.response_file or Source(file=options.file), options)
    paths = [own.file for own in options.of_each_file()]
    sheets = [_load_responses(Source(file=path), options) for path in paths]
    return stacked(sheets, paths, options.axis_tolerance)


def _load_responses(source: Source, options: ReadOptions) -> Table:
    sheet, missing = options.response_sheet or source.sheet, source.missing or options.missing
    source = source.model_copy(update={"sheet": sheet, "missing": missing})
    expected = Expected(named_columns(options), predictors=False)
    table = load_joined(source, options, expected)[0]
    # Another program may have written this file, so it gets the data's mark only if in doubt.
    if table.notation.doubtful and options.decimal:
        source = source.model_copy(update={"decimal": options.decimal})
        table = load_joined(source, options, expected)[0]
    return table


def load_joined(source: Source, options: ReadOptions, expected: Expected) -> tuple[Table, set[int]]:
    """A further table with its ids, and those of its columns that have a role."""
    table = opening.load(source, expected, options.named_paths())
    inherits = options.id is False or (options.id and table.find(options.id) is not None)
    id_name = options.id if source.id is None and inherits else source.id
    responses, roles = table.found(options.responses), table.found(role_columns(options).values())
    if expected.predictors and not table.has_header:
        responses = roles = set()
    table, id_column, _ = identified(table, id_name, responses, roles)
    return table, responses | roles | id_column
