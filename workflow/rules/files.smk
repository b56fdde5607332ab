# What the rules hand to each other, in the output folder.
DATA = jobs.path("{dataset}/steps/data.nc")
SPLITS = jobs.path("{dataset}/steps/splits.nc")
PREPROCESSED = jobs.path("{dataset}/steps/recipes/{recipe}/preprocessed.nc")
SVD = jobs.path("{dataset}/steps/recipes/{recipe}/svd.nc")
CALIBRATION = jobs.path("{dataset}/steps/recipes/{recipe}/calibration.nc")
LOSSES = jobs.path("{dataset}/steps/recipes/{recipe}/losses.nc")
SHUFFLED = jobs.path("{dataset}/steps/recipes/{recipe}/shuffled-{shard}.nc")
RESULTS = jobs.path("{dataset}/steps/results.nc")
DRAWN = jobs.path("{dataset}/steps/bootstrap/drawn-{shard}.nc")
RESULTS_WITH_INTERVALS = jobs.path("{dataset}/steps/bootstrap/results.nc")

# What they hand to the user.
MODEL = jobs.path("{dataset}/model.nc")
PAGE = jobs.path("{dataset}/report.html")
SUMMARY = jobs.path("{dataset}/summary.json")
TABLES = [
    jobs.path("{dataset}/predictions.csv"),
    jobs.path("{dataset}/coefficients.csv"),
    jobs.path("{dataset}/candidates.csv"),
]
NEW_PREDICTIONS = jobs.path("{dataset}/new_samples/{file}.csv")
CHECK = jobs.path("{dataset}/checks/{file}/check.html")
CHECK_FIGURES = jobs.path("{dataset}/checks/{file}/check.json")
TRANSFERRED = jobs.path("{dataset}/transfers/{file}/model.nc")
TRANSFER_FIGURES = jobs.path("{dataset}/transfers/{file}/transfer.json")
INDEX = jobs.path("index.html")

# `script:` costs more per job, and fails when the path of Python has a space in it.
RUN_SCRIPT = "{params.command:q} > {log:q} 2>&1"


wildcard_constraints:
    dataset="[^/]+",
    recipe="[^/]+",
    file="[^/]+",
    shard=r"\d+",
