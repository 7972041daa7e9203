"""Two systems on the same trials and the same draws of speakers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from promptsv.evaluation.bootstrap import (
    Estimate,
    paired_difference,
    paired_p_value,
    paired_ratio,
)
from promptsv.evaluation.summary import SystemSummary


@dataclass(frozen=True)
class Comparison:
    """`difference` is first minus second, and `ratio` first over second."""

    group: str
    type: str
    figure: str
    first: float
    second: float
    difference: Estimate
    ratio: Estimate
    p_value: float | None


def compare_systems(first: SystemSummary, second: SystemSummary) -> Iterator[Comparison]:
    """EER and minDCF, for each group and type on which both systems' figures mean something."""
    for one, other in zip(first.results, second.results, strict=True):
        if one.curve and other.curve and not (one.note or other.note):
            for figure, (own, others) in {
                "eer": np.array([one.curve.eers, other.curve.eers]),
                "min_dcf": np.array([one.curve.min_dcfs, other.curve.min_dcfs]),
            }.items():
                yield Comparison(
                    one.group,
                    one.type,
                    figure,
                    float(own[0]),
                    float(others[0]),
                    paired_difference(own, others),
                    paired_ratio(own, others),
                    paired_p_value(own, others),
                )
