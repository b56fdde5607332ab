"""Turn the bootstrap's draws into intervals for the coefficients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plsflow.diagnostics.variables import Bootstrap
from plsflow.results import Results
from plsflow.results.response import ResponseResults
from plsflow.stages.bootstrap import Draws


def add_intervals(results: Results, shards: Sequence[Draws]) -> Results:
    def with_intervals(response: ResponseResults) -> ResponseResults:
        drawn = [
            own.coefficients
            for shard in shards
            for own in shard.estimates
            if own.response == response.name
        ]
        if not (drawn and response.equation):
            return response
        equation = replace(response.equation, bootstrap=Bootstrap.of(np.vstack(drawn)))
        return replace(response, equation=equation)

    return replace(results, responses=[*map(with_intervals, results.responses)])
