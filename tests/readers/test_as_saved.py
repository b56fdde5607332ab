"""Real files, against the shapes and sums in their index."""

import json

import numpy as np
import pytest

from plsflow import InputError, read

OPTIONS = {
    "cars_xy_sheets": {"response_sheet": "Performance"},
    "corn_dataset_object_mat": {"matrix": "m5spec"},
}
REFUSALS = {
    "dough_wrapped": "ragged row.*not wrapped",
    "biocrates_lod": '"< LOD" is not a number',
    "uvvis_side_by_side": "spectra pasted side by side",
}


def check(folder, case):
    truth, files = case["truth"], [folder / name for name in case["files"]]
    options = {"responses": truth["responses"], **OPTIONS.get(case["id"], {})}
    if len(files) > 1 and truth["responses"]:
        options["response_file"] = files[-1]
    path = files[0].parent if len(files) > 2 else files[0]
    if case["id"] in REFUSALS:
        assert case["may_refuse"]
        with pytest.raises(InputError, match=REFUSALS[case["id"]]):
            read(path, **options)
        return
    data = read(path, **options)
    assert data.X.shape == (truth["n_samples"], truth["n_predictors"]), case["id"]
    assert np.nansum(data.X) == pytest.approx(truth["x_sum"], rel=1e-8), case["id"]
    assert np.isnan(data.X).sum() == truth["x_missing"], case["id"]
    assert np.isnan(data.Y).sum() == truth.get("y_missing", 0), case["id"]
    for name, total in truth.get("response_sums", {}).items():
        assert np.nansum(data.Y.sel(response=name)) == pytest.approx(total), case["id"]


def test_options_read_a_vendor_export_that_is_refused_by_default(reference):
    data = read(
        reference / "as-saved/biocrates_lod/Batch1_LC.txt",
        predictors={"from": "Ala", "to": "TMAO"},
        ignore="* Status",
        missing=["inf", "-inf", "∞"],
        skip_rows=[3, 4],
    )
    assert data.X.shape == (309 - 22, 106)  # The index counts its 22 empty rows.
    assert np.nansum(data.X) == pytest.approx(2140685086.69)


def test_each_saved_file_gives_its_true_contents_or_names_the_cause(reference):
    folder = reference / "as-saved"
    for case in json.loads((folder / "index.json").read_text(encoding="utf-8")):
        check(folder, case)
