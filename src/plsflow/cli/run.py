"""`plsflow run`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plsflow.cli.options import PATH, dataset_keys, reading_options, setting_keys
from plsflow.errors import InputError

if TYPE_CHECKING:
    from plsflow.config.project import Project

CONFIG_SUFFIXES = (".yaml", ".yml", ".json")


class _PassingOn(click.Command):
    """Takes what follows `--` for Snakemake, while a stray word before it stays an error."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta["snakemake"] = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- SNAKEMAKE_ARGS]"]


@click.command(cls=_PassingOn, short_help="Fit, validate and report, from a table or a config.")
@click.argument("source", type=PATH, metavar="DATA|CONFIG.yaml")
@reading_options
@click.option("--out", type=PATH, metavar="DIR", help="The folder for results. [default: results]")
@click.option(
    "--cores", type=click.IntRange(min=1), metavar="N", help="The most cores to use. [default: all]"
)
@click.option("--profile", metavar="NAME", help="For a cluster: slurm, or a Snakemake profile.")
def run(
    source: Path, out: Path | None, cores: int | None, profile: str | None, **flags: Any
) -> None:
    """Fit and validate models, choose the best, and write a report.

    DATA is a table, or a folder with one spectrum in each file. Without -y it gets a PCA alone.
    Only what has changed since the last run is redone.
    """
    is_config = source.suffix.casefold() in CONFIG_SUFFIXES
    project = _configured(source, **flags) if is_config else _single(source, dataset_keys(**flags))
    if out:
        project = replace(project, output=out.resolve())

    from plsflow.running.launch import launch

    sys.exit(launch(project, cores, profile, click.get_current_context().meta["snakemake"]))


def _configured(file: Path, settings: tuple[str, ...], **flags: Any) -> Project:
    from plsflow.config.project import build_project, overridden
    from plsflow.config.text import read_yaml

    if given := [key for key, value in flags.items() if value]:
        raise InputError(f"{file}: with a config, `{given[0]}` belongs under its dataset. Move it.")
    keys = overridden(read_yaml(file), setting_keys(settings))
    return replace(build_project(keys, file.parent.resolve(), str(file)), config=file.absolute())


def _single(data: Path, keys: dict[str, Any]) -> Project:
    from plsflow.config.model import Dataset
    from plsflow.config.project import Project
    from plsflow.readers.paths import expand

    dataset = Dataset.parse({"responses": [], **keys, "file": data})
    if not dataset.responses:
        click.echo("No response was named with -y, so this is a PCA alone.", err=True)
    dataset.input_files()  # A mistyped path is told at once, and leaves no folder behind.
    folders = [file.parent.resolve() for file in expand(data)]
    name = data.stem if data.is_file() else Path(os.path.commonpath(folders)).name

    # Paths are recorded from the data's folder, so the results do not depend on where it lies.
    base = data.parent.resolve()

    def from_base(path: Path) -> Path:
        return Path(os.path.relpath(path.parent.resolve() / path.name, base))

    dataset = dataset.resolved(Path.cwd())
    moved: dict[str, Any] = {"file": from_base(dataset.file)}
    if lab := dataset.response_file:
        moved["response_file"] = lab.model_copy(update={"file": from_base(lab.file)})
    return Project(base, Path("results").resolve(), {name: dataset.model_copy(update=moved)})
