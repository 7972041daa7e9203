"""HMM paper, equation 5 as printed: `interpolated` with the speaker on its own alignment."""

from dataclasses import replace

from promptsv.systems import interpolated, separate

METHOD = replace(
    interpolated.METHOD,
    score=lambda job: interpolated.interpolate_background(
        job, separate.separate_alignments_ratio(job)
    ),
    needs=(*separate.METHOD.needs, "decodings"),
    options={**interpolated.METHOD.options, "same_frames": False},
)
