"""What a report rests on, so that a trial can be explained later, wherever its files then lie."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kaldi_local.features import FrontEnd, extract
from promptsv.audio.clip import Clip
from promptsv.audio.reading import read_audio, unusable_reason
from promptsv.base.job_files import read_json, update_json
from promptsv.errors import PromptsvError
from promptsv.evaluation.report.trial_view import RATE, scored_words, spectrogram_jpeg
from promptsv.pipeline.job import Job
from promptsv.pipeline.snapshot import Shard
from promptsv.pipeline.stamps import audio_stamp, file_stamp


def write_record(job: Job) -> None:
    """Its paths are absolute, and are those of the time when the results lay in `made_in`."""
    dataset, check, stamp = job.dataset, job.params.check, cache(lambda clip: audio_stamp([clip]))
    data = [Path(check["folder"], own) for own in ("eval/wav.scp", "eval/segments", "enrollments")]
    record: Any = {"made_in": str(Path(job.wildcards["dataset"]).absolute()), "lists": {}}
    for summary, trials in zip(job.inputs["summary"], job.inputs["trials"], strict=True):
        scores = [path for path in job.inputs["scores"] if path.parent.name == trials.name]
        files = [dataset.files[trials.name], *data, summary, trials / "trials.npz", *scores]
        record["lists"][trials.name] = {str(path.absolute()): file_stamp(path) for path in files}
    record["models"], record["recordings"] = dataset.models, {}
    for u in dataset.utterances:
        about = {"speaker": u.speaker, "text": u.text, "clip": vars(u.clip)}
        record["recordings"][u.id] = about | {"stamp": stamp(u.clip.whole)}
    dataset.confirm_audio(Shard(start=0, stop=len(dataset.utterances), stamp=check["audio"][0]))
    for model, front_end in zip(job.inputs["word_model"], job.params.front_ends, strict=True):
        paths = {"model": str(model.absolute()), "lexicon": str(job.input("lexicon").absolute())}
        is_text = model not in job.inputs["model"]
        record["word_model"] = paths | {"is_text": is_text, "front_end": front_end}
    update_json(job.outputs["record"], record)


class RunRecord:
    def __init__(self, path: Path) -> None:
        """`path` is in the folder `work` of a dataset's results."""
        self.folder, self.saved = path.parents[1].resolve(), read_json(path)

    def _now(self, path: str) -> Path:
        """A file that was moved or copied with the results goes before one that stayed behind."""
        moved = Path(os.path.normpath(self.folder / os.path.relpath(path, self.saved["made_in"])))
        return moved if moved.exists() else Path(path)

    def _clip(self, name: str) -> tuple[Clip, bool]:
        """Where a recording is now, and whether it is there."""
        clip = Clip(**self.saved["recordings"][name]["clip"])
        if not clip.command:
            return replace(clip, path=str(new := self._now(str(clip)))), new.exists()
        words = shlex.shlex(clip.command, posix=True)  # cd FOLDER && ...
        words.whitespace_split = True
        _, new = next(words), self._now(old := next(words))
        command = clip.command.replace(shlex.quote(old), shlex.quote(str(new)), 1)
        return replace(clip, command=command), new.exists()

    def refuse_changes(self, list_name: str, recordings: Iterable[str] = ()) -> None:
        """Scores must not be shown beside other data than they were made of."""
        files = {self._now(path): stamp for path, stamp in self.saved["lists"][list_name].items()}
        changed: list[object] = [p for p in files if p.exists() and file_stamp(p) != files[p]]
        for name in recordings:
            clip, exists = self._clip(name)
            if exists and audio_stamp([clip.whole]) != self.saved["recordings"][name]["stamp"]:
                changed.append(clip)
        if changed:
            raise PromptsvError(
                f"{changed[0]} has changed since the report was made. Run the workflow again."
            )

    def audio(self, name: str, rate: int = RATE) -> np.ndarray:
        clip, exists = self._clip(name)
        if not exists:
            raise PromptsvError(
                f"The recording {name} is no longer at {clip}. "
                "Put the dataset back, or run the workflow again with its new path."
            )
        return read_audio(clip, rate)

    def views(self, tests: Sequence[str], prompts: Sequence[str]) -> list[dict[str, Any]]:
        """Of some trials: the same in the report and on a trial's own page."""
        views: list[dict[str, Any]] = [
            {"seconds": len(own) / RATE, "picture": len(own) and spectrogram_jpeg(own), "words": []}
            for own in map(self.audio, tests)
        ]
        own = self.saved.get("word_model")
        if own and all(prompts) and (model := self._now(own["model"])).exists():
            front_end, lexicon = FrontEnd(**own["front_end"]), self._now(own["lexicon"])
            sounds = enumerate(self.audio(name, front_end.rate) for name in tests)
            usable = [(n, each) for n, each in sounds if not unusable_reason(each, front_end.rate)]
            features = dict(extract(front_end, usable))
            for n, shown in scored_words(model, own["is_text"], lexicon, prompts, features):
                views[n] |= shown
        return views
