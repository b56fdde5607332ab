"""Times, bookkeeping, groups and whatever else a file says of its samples."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.cli.inspect import inspect
from plsflow.metadata import facts, notes

COUNT = 24
MEASURED = np.random.default_rng(0).normal(size=(3, COUNT)).round(3)
IDS = [f"s{n}" for n in range(COUNT)]
MOMENTS = [datetime(2021, 1, 30, tzinfo=UTC) + timedelta(hours=7 * n) for n in range(COUNT)]
SECONDS = [moment.timestamp() for moment in MOMENTS]


@pytest.fixture
def table(write):
    """A file of ids, a response y and predictors a and b, with more columns."""

    def with_columns(columns, name="data.csv"):
        columns = {"sample": IDS, **columns, **dict(zip("yab", MEASURED, strict=True))}
        rows = zip(*([f'"{cell}"' for cell in cells] for cells in columns.values()), strict=True)
        return write([list(columns), *rows], name)

    return with_columns


def test_columns_without_a_role_are_kept_as_text_from_both_files(table, write):
    path = table({"water": MEASURED[0] + 1, "vial": [f"{n // 2:03d}" for n in range(COUNT)]})
    lab = write("sample,fat,farm\ns1,2.5,north\ns0,1.5,south\n", "lab.csv")
    data = read(path, responses="fat", response_file=lab, ignore="water")
    assert list(data["fact"]) == ["water", "vial", "farm"]
    assert data["sample_facts"][:3, 1:].values.tolist() == [
        ["000", "south"],
        ["000", "north"],
        ["001", ""],
    ]


def test_points_outside_the_chosen_range_are_not_facts(tecator_file):
    data = read(tecator_file, responses="fat", predictors={"from": 900, "to": 950})
    assert list(data["fact"]) == ["set", "moisture", "protein"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Batch", np.repeat([1, 2], 12)),
        ("extraction_batch", np.repeat(["A", "B"], 12)),
        ("Plate No.", np.repeat([17, 4, 9], 8)),
        ("injectionOrder", np.random.default_rng(1).permutation(90)[:COUNT]),
        ("QC flag", np.tile([0, 0, 1], 8)),
        ("k", np.delete(np.arange(501, 530), [2, 3, 11, 17, 20])),
        ("k", np.random.default_rng(1).permutation(COUNT) + 1),
        ("use", np.tile(["train", "test"], 12)),
    ],
)
def test_bookkeeping_is_no_predictor_unless_it_is_listed(table, name, values):
    path = table({name: values})
    data = read(path, responses="y")
    assert list(data["variable"]) == ["a", "b"] and facts(data)["bookkeeping"] == [name]
    assert f'"{name}" (bookkeeping)' in notes(data)[0]
    if values.dtype.kind == "i":
        listed = read(path, responses="y", predictors=[name, "a"])
        assert_array_equal(listed.X[:, 0], values)
        assert facts(listed)["bookkeeping"] == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("batch size", np.repeat([100, 200], 12)),
        ("Batch", np.linspace(0.5, 9, COUNT) ** 2),
        ("bond order", np.tile([1, 2, 3], 8)),
        ("temperature", np.arange(300, 420, 5)),
        ("time", np.repeat([10, 20, 30], 8)),
        ("residence time", np.linspace(1, 9, COUNT)),
        ("T", np.linspace(300, 350, COUNT)),
    ],
)
def test_a_measurement_with_a_like_name_or_order_stays_a_predictor(table, name, values):
    data = read(table({name: values}), responses="y")
    assert list(data["variable"]) == [name, "a", "b"] and "time" not in data.coords


@pytest.mark.parametrize("column", ["sample", "taken"])
@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
        "%d/%m/%y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%y %H:%M:%S",
        "%B %d, %Y %H:%M",
        "%Y%m%d_%H%M%S",
    ],
)
def test_times_are_found_in_each_usual_spelling(table, column, spelling):
    data = read(table({column: [f"{moment:{spelling}}" for moment in MOMENTS]}), responses="y")
    assert_array_equal(data["time"], SECONDS)
    assert facts(data)["time"] == ("the ids" if column == "sample" else 'column "taken"')
    assert list(data["variable"]) == ["a", "b"]


def test_a_time_is_found_inside_the_ids_and_across_two_columns(table):
    inside = table({"sample": [f"scan_{moment:%Y-%m-%d_%H-%M}_a" for moment in MOMENTS]})
    assert_array_equal(read(inside)["time"], SECONDS)
    halves = {"Date": [f"{m:%d/%m/%Y}" for m in MOMENTS], "Time": [f"{m:%H:%M}" for m in MOMENTS]}
    assert_array_equal(read(table(halves))["time"], SECONDS)


@pytest.mark.parametrize(("spelling", "hours"), [("%H:%M", 2), ("%d-%H:%M", 7)])
def test_a_clock_runs_on_past_midnight_and_the_end_of_the_month(table, spelling, hours):
    ids = [f"{MOMENTS[0] + timedelta(hours=hours * n):{spelling}}" for n in range(COUNT)]
    assert set(np.diff(read(table({"sample": ids}))["time"])) == {3600 * hours}


@pytest.mark.parametrize("style", ["{}-2-10", "1.{}.12", "2020-{}x", "{}", "Lot 1:{}"])
def test_structured_ids_are_no_times(table, style):
    assert "time" not in read(table({"sample": [style.format(n + 1) for n in range(COUNT)]})).coords


def test_a_running_number_is_a_time_and_false_turns_that_off(table):
    path = table({"Time (min)": 2.5 * np.arange(COUNT)})
    assert_array_equal(read(path)["time"], 2.5 * np.arange(COUNT))
    untimed = read(path, responses="y", time=False)
    assert "time" not in untimed.coords and "time" not in facts(untimed)
    assert list(untimed["variable"]) == ["a", "b"]


def test_a_few_dates_are_times_and_batches(table):
    data = read(table({"measured": np.repeat(["3 May 2024", "6 May 2024"], 12)}), responses="y")
    assert facts(data)["bookkeeping"] == ["measured"] and np.ptp(data["time"].values) == 3 * 86_400


def test_a_named_time_may_be_any_numbers_and_a_gap_takes_the_time_before(table):
    data = read(table({"age": [5, "", *range(40, 18, -1)]}), responses="y", time="age")
    assert list(data["time"][:3]) == [5, 5, 40] and list(data["variable"]) == ["a", "b"]
    with pytest.raises(InputError, match='row 2, column "sample": "s0" is not a time'):
        read(table({}), time="sample")
    with pytest.raises(InputError, match="cannot be used with time courses"):
        read(table({}), time="a", wide="{signal}_{time}")


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [
        ("{group}_*", ["A_1", "A_1", "B_2", "C"]),
        ("{group}_*_*", ["A", "A", "B", "C"]),
        ("*_{group}_?", ["1", "1", "2", "C"]),
    ],
)
def test_group_names_a_part_of_the_id(write, pattern, groups):
    path = write("id,a\nA_1_x,1.5\nA_1_y,2\nB_2_x,4\nC,3\n")
    assert list(read(path, group=pattern)["group"]) == groups
    with pytest.raises(InputError, match="no id is like"):
        read(path, group="{group}-*")


def test_independence_and_the_reasons_for_exclusion_are_recorded(table):
    data = read(table({}), group=False, exclude={"s3": "spilled", "s4": None})
    assert facts(data)["independent"] and facts(data)["excluded"] == {"s3": "spilled", "s4": ""}
    assert data.sizes["sample"] == COUNT - 2 and '"s3" ("spilled"), "s4"' in notes(data)[0]
    assert facts(read(table({}), exclude=["s3"]))["excluded"] == {"s3": ""}


def test_the_command_line_takes_exclude_time_and_false(table):
    flags = ["--exclude", "s1", "--exclude", "s2", "--time", "a", "--group", "false"]
    output = CliRunner().invoke(inspect, [str(table({})), *flags]).output
    assert "22 samples x 2 predictors" in output and 'column "a"' in output


def test_facts_and_times_reach_a_test_file_and_survive_saving(table, tmp_path):
    columns = {"taken": MOMENTS, "batch": np.repeat([1, 2], 12)}
    later = table({"sample": [f"t{n}" for n in range(COUNT)], "taken": MOMENTS}, "later.csv")
    data = read(table(columns), responses="y", test={"file": later})
    assert_array_equal(data["time"], SECONDS * 2)
    assert list(data["sample_facts"].sel(fact="batch")[[0, -1]]) == ["1", ""]
    data.to_netcdf(tmp_path / "saved.nc")
    again = read(tmp_path / "saved.nc")
    assert_array_equal(again["time"], data["time"])
    assert_array_equal(again["sample_facts"].sel(fact=data["fact"]), data["sample_facts"])
