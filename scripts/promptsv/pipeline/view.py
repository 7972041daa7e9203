"""What each job is told of the settings and the user's files.

A job reruns when what it is told changes, so each method gives no more than its jobs depend on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from promptsv.corpora import CORPORA
from promptsv.inputs.dataset import Utterance
from promptsv.pipeline.config import Config
from promptsv.pipeline.sources import Sources
from promptsv.pipeline.stamps import content_stamp, corpus_stamp, digest, file_stamp
from promptsv.scoring import methods

type Wildcards = Mapping[str, str]
type Told = dict[str, Any]


def _audio_stamp(utterances: Sequence[Utterance]) -> str:
    """Paths count from the working directory, so that it can be moved with the audio in it."""
    here = f"{Path.cwd()}/"
    clips = [(u.id, u.clip.command, u.clip.start, u.clip.end) for u in utterances]
    files = [u.clip.path for u in utterances if u.clip.path]
    return digest([clips, [file.removeprefix(here) for file in files], file_stamp(files)])


def _span(size: int, shards: int, shard: str) -> Told:
    return {"start": size * int(shard) // shards, "stop": size * (int(shard) + 1) // shards}


def _audio_shard(utterances: Sequence[Utterance], shards: int, shard: str) -> Told:
    span = _span(len(utterances), shards, shard)
    return span | {"audio": _audio_stamp(utterances[span["start"] : span["stop"]])}


@dataclass(frozen=True)
class View:
    config: Config
    sources: Sources

    def corpus(self, w: Wildcards) -> Told:
        source = self.sources.corpora[w["corpus"]]
        path, results = source["path"], Path(self.config["results"])
        return source | {"files": path and corpus_stamp(Path(path), results)}

    def importer_module(self, w: Wildcards) -> str:
        return CORPORA[self.sources.corpora[w["corpus"]]["corpus"]]

    def background(self, w: Wildcards) -> Told:
        folders = self.sources.background_folders(w["background"])
        return {"folders": list(map(str, folders)), "allow_commands": self.config["allow_commands"]}

    def background_audio(self, w: Wildcards) -> str:
        return _audio_stamp(self.sources.background_utterances(w["background"]))

    def background_transcripts(self, w: Wildcards) -> str:
        return digest([u.text for u in self.sources.background_utterances(w["background"])])

    def background_speakers(self, w: Wildcards) -> str:
        return digest([u.speaker for u in self.sources.background_utterances(w["background"])])

    def embedding_model(self, _: Wildcards) -> Told:
        name = self.config["embedding_model"]
        return {"name": name, "stamp": name and file_stamp([name])}

    def background_shard(self, w: Wildcards) -> Told:
        utterances = self.sources.background_utterances(w["background"])
        shards = self.sources.background_shards(w["background"])
        return _audio_shard(utterances, shards, w["background_shard"])

    def lexicon_source(self, w: Wildcards) -> Told:
        file = self.sources.lexicon_file(w["background"])
        return {
            "file": file and str(file),
            "stamp": file and content_stamp(file),
            "units": self.sources.backgrounds[w["background"]]["units"],
            "keep_stress": self.config["keep_stress"],
        }

    def evaluation(self, w: Wildcards) -> Told:
        folder = self.sources.folder(w["dataset"])
        return {"folder": str(folder), "allow_commands": self.config["allow_commands"]}

    def whole_dataset(self, w: Wildcards) -> Told:
        folder = self.sources.folder(w["dataset"])
        data_dirs = [f / "background" for f in self.sources.background_folders(w["background"])]
        files: list[Path] = [folder / "enrollments", *self.sources.lists(w["dataset"]).values()]
        for data_dir in [*data_dirs, folder / "eval"]:
            files += [
                data_dir / n for n in ("wav.scp", "segments", "text", "utt2spk", "spk2gender")
            ]
        audio = [self.background_audio(w), _audio_stamp(self.sources.eval_utterances(w["dataset"]))]
        source = self.sources.own[w["dataset"]]
        return self.evaluation(w) | {
            "files": digest([(file.name, content_stamp(file)) for file in files]),
            "audio": audio,
            "table": source["path"] if source["corpus"] == "recordings" else None,
        }

    def eval_shard(self, w: Wildcards) -> Told:
        utterances = self.sources.eval_utterances(w["dataset"])
        return _audio_shard(utterances, self.sources.eval_shards(w["dataset"]), w["eval_shard"])

    def speaker_shard(self, w: Wildcards) -> Told:
        models = list(self.sources.enrollments(w["dataset"]).items())
        span = _span(len(models), self.sources.speaker_shards(w["dataset"]), w["speaker_shard"])
        own = models[span["start"] : span["stop"]]
        ids = {utterance for _, utterances in own for utterance in utterances}
        utterances = enumerate(self.sources.eval_utterances(w["dataset"]))
        texts = [(key, u.id, u.text) for key, u in utterances if u.id in ids]
        return span | {"enrollments": digest([own, texts])}

    def trial_list(self, w: Wildcards) -> Told:
        path = self.sources.lists(w["dataset"])[w["list"]]
        utterances = [u.id for u in self.sources.eval_utterances(w["dataset"])]
        return {
            "file": str(path),
            "stamp": content_stamp(path),
            "numbering": digest([utterances, list(self.sources.enrollments(w["dataset"]))]),
            "shards": self.sources.trial_shards(w["dataset"], w["list"]),
        }

    def front_end(self, w: Wildcards) -> Told:
        return self.config["front_ends"][w["front_end"]]

    def model(self, w: Wildcards) -> Told:
        return {k: v for k, v in self.config["models"][w["model"]].items() if k != "loop"}

    def loop(self, w: Wildcards) -> Told:
        units = self.config["models"][w["model"]]["loop"]
        return {"units": units, "most_words": self.config["search"]["loop_words"]}

    def adaptation(self, w: Wildcards) -> Told:
        return self.config["adaptations"][w["adaptation"]]

    def align_beam(self, _: Wildcards) -> float:
        return self.config["search"]["align_beam"]

    def decoding(self, _: Wildcards) -> Told:
        search = self.config["search"]
        return {"beam": search["decode_beam"], "max_active": search["decode_max_active"]}

    def lattice_search(self, w: Wildcards) -> Told:
        return self.decoding(w) | {"lattice_beam": self.config["search"]["lattice_beam"]}

    def gmm(self, w: Wildcards) -> Told:
        return self.config["gmms"][w["gmm"]]

    def gmm_training(self, w: Wildcards) -> Told:
        return {key: value for key, value in self.gmm(w).items() if key != "tau"}

    def system(self, w: Wildcards) -> Told:
        system = self.config["systems"][w["system"]]
        return dict(methods.load(system["scoring"]).options) | system

    def scoring_module(self, w: Wildcards) -> str:
        return methods.module_name(self.config["systems"][w["system"]]["scoring"])
