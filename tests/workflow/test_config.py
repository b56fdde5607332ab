import json
import re

import jsonschema
import pytest
from workflow.projects import CHECKOUT, tiny_keys, write_table

from plsflow.config.families import FAMILY_KEYS
from plsflow.config.model import Config, Dataset
from plsflow.config.project import build_project
from plsflow.config.schema import schema
from plsflow.config.text import read_yaml
from plsflow.errors import InputError

PLAIN = "datasets:\n  Käse:\n    file: a.csv\n    responses: [fat]\n"


def load(folder, text, encoding="utf-8"):
    (folder / "config.yaml").write_bytes(text.encode(encoding))
    return build_project(read_yaml(folder / "config.yaml"), folder, "config.yaml")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN, "utf-16"),
        (PLAIN, "cp1252"),
        (PLAIN.replace("\n", "\r\n"), "utf-8"),
        (PLAIN.replace("[fat]", "fat"), "utf-8"),
        (PLAIN.replace(" ", "\N{NO-BREAK SPACE}"), "utf-8"),
        (PLAIN + "recipes: auto\n", "utf-8"),
        (PLAIN + "output:\nvalidation:\n  # folds: 5\n", "utf-8"),
    ],
)
def test_a_config_means_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert load(tmp_path, text, encoding) == load(tmp_path, PLAIN)


def test_names_that_look_like_numbers_dates_or_answers_stay_as_typed(tmp_path):
    names = ["007", "no", "1.50", "2024-01-02", "12:30", "1e3", "900"]
    project = load(tmp_path, f"datasets:\n  2024: {{file: a.csv, responses: [{', '.join(names)}]}}")
    assert project.datasets["2024"].responses == names


def test_a_number_may_have_an_exponent_without_a_point(tmp_path):
    assert (
        load(tmp_path, PLAIN + "    axis_tolerance: 1e-3").datasets["Käse"].axis_tolerance == 0.001
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            PLAIN + "max_component: 3",
            'config.yaml: unknown key "max_component". Did you mean "max_c',
        ),
        (
            PLAIN + "    respones: a",
            'datasets.Käse: unknown key "respones". Did you mean "responses"',
        ),
        (PLAIN + "validation: {fold: 3}", 'config.yaml, validation: unknown key "fold"'),
        (PLAIN + "seed: 1\nseed: 2", 'line 6: "seed" is given twice'),
        (PLAIN + "\tseed: 1", "line 5"),
        (PLAIN + "recipes: [snv]", "give each recipe a name"),
        (PLAIN + "recipes: {a: [svn]}", '"svn"'),
        ("datasets: {a: {file: a.csv}}", "datasets.a, responses: this key is required"),
        ("seed: 1", "datasets: this key is required"),
        ("", "holds no `key: value` lines"),
    ],
)
def test_a_fault_in_the_config_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, text)


def test_a_dataset_overrides_single_validation_keys_but_all_recipes(tmp_path):
    own = {"validation": {"folds": 4}, "recipes": {"scatter": ["snv"]}, "seed": 3}
    keys = tiny_keys()
    keys["datasets"]["other"] = keys["datasets"]["tiny"] | own
    tiny, other = build_project(keys, tmp_path, "").datasets.values()
    assert (tiny.validation.folds, list(tiny.recipes), tiny.seed) == (3, ["plain"], 0)
    assert (other.validation.folds, list(other.recipes), other.seed) == (4, ["scatter"], 3)
    assert other.validation.permutations == 5


def test_each_file_of_a_glob_is_a_dataset(tmp_path):
    for name in ("a/x.csv", "b/x.csv"):
        write_table(tmp_path / "data" / name)
    project = load(tmp_path, "datasets: {all: {each_file: data/*/x.csv, responses: y}}")
    files = {name: str(dataset.file) for name, dataset in project.datasets.items()}
    assert files == {"a-x": "data/a/x.csv", "b-x": "data/b/x.csv"}


@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_each_row_of_a_sheet_is_a_dataset_and_an_empty_cell_takes_the_shared_value(tmp_path, mark):
    rows = ["Name|file|responses|components", 'first|a.csv|"[fat, 007]"|3', "|||", "|b.csv||"]
    (tmp_path / "sheet.csv").write_text("\r\n".join(rows).replace("|", mark), "utf-8-sig")
    project = load(tmp_path, "datasets: {all: {each_row: sheet.csv, responses: water}}")
    found = {name: (one.responses, one.components) for name, one in project.datasets.items()}
    assert found == {"first": (["fat", "007"], 3), "b": (["water"], None)}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("file,sead\na.csv,1", 'row 2: unknown key "sead"'),
        ("file\na.csv\nx/a.csv", 'row 3: a second dataset is named "a"'),
        ("file,responses\na.csv,[fat, water]", "row 2: more cells than columns"),
        ("file,file\na.csv,b.csv", '"file" is given twice'),
        ("file", "no datasets"),
    ],
)
def test_a_fault_in_a_sheet_is_named_with_its_row(tmp_path, rows, message):
    (tmp_path / "sheet.csv").write_text(rows)
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, "datasets: {all: {each_row: sheet.csv, responses: y}}")


def test_the_saved_schema_is_that_of_the_models():
    saved = json.loads((CHECKOUT / "workflow/schemas/config.schema.json").read_text("utf-8"))
    assert saved == schema(), "Run `make schema`."


def test_the_schema_takes_the_example_and_refuses_an_unknown_key():
    example = read_yaml(CHECKOUT / "config/config.yaml")
    jsonschema.validate(example, schema())
    example["datasets"]["meat"]["respones"] = ["fat"]
    with pytest.raises(jsonschema.ValidationError, match="respones"):
        jsonschema.validate(example, schema())


def test_the_options_that_the_example_shows_in_comments_are_valid(tmp_path):
    text = (CHECKOUT / "config/config.yaml").read_text("utf-8")
    uncommented = re.sub(r"^( *)# (?= *(- )?\w+(:|$))", r"\1", text, flags=re.MULTILINE)
    meat = load(tmp_path, uncommented).datasets["meat"]
    assert (meat.group, list(meat.recipes)) == ("batch", ["plain", "derivative"])


def test_the_reference_names_every_key():
    pages = [CHECKOUT / "config/README.md", CHECKOUT / "docs/data.md"]
    text = "".join(page.read_text("utf-8") for page in pages)
    keys = {*Config.model_fields, *Dataset.model_fields, *FAMILY_KEYS}
    assert [
        key for key in keys if not re.search(rf"`{key}[`:]|^ *{key}:", text, re.MULTILINE)
    ] == []
