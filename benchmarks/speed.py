"""Time plsflow beside its peers: `python benchmarks/speed.py [SECTION ...]`.

Every section runs by default but `scale`, which needs 15 GB of disk. The real tables are read from
the folder that PLSFLOW_REFERENCE_DATA names, if it is set.
"""

import sys

import commands
import everyday
import features
import library
import routine
import selection
import settings

SECTIONS = {
    "pls": library.pls_cross_validation,
    "tables": library.other_tables,
    "floor": library.floor_of_products,
    "linear": library.pcr_and_mlr,
    "search": library.nesting_and_permutations,
    "batches": library.many_folds_and_shuffles,
    "fit": library.one_fit,
    "predict": library.prediction,
    "features": features.each_feature,
    "settings": settings.each_setting,
    "selection": selection.times,
    "commands": commands.whole_runs,
    "everyday": everyday.everyday_runs,
    "routine": routine.each_command,
    "whole_search": everyday.whole_search,
    "growth": everyday.growth,
    "scale": commands.large_runs,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or [name for name in SECTIONS if name != "scale"]:
        SECTIONS[name]()
