"""The files of a finished run of the HMM paper's systems, for tests and benchmarks."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import kaldiio

from harness.running import models_of
from harness.stock import Stock
from kaldi_local.archives import MatrixStore
from kaldi_local.model import Hmm
from promptsv.data.dataset import read_data_dir, read_enrollments
from promptsv.lexicon.lexicon import Lexicon
from promptsv.scoring.speakers import SpeakerModels


def shards(folder, suffix):
    return sorted(folder.glob(f"[0-9]*{suffix}"), key=lambda p: int(p.name.partition(".")[0]))


@dataclass(frozen=True)
class HmmRun:
    dataset: Path
    results: Path  # the dataset's own folder of results

    @cached_property
    def models(self):
        return models_of(self.results.parent, self.results.name)

    @cached_property
    def hmm(self):
        return Hmm.load(self.models / "models/hmm")

    @cached_property
    def lexicon(self):
        return Lexicon.load(self.models / "lexicon.json")

    @cached_property
    def store(self):
        return MatrixStore(shards(self.results / "work/features/paper", ".ark"))

    @cached_property
    def speakers(self):
        return SpeakerModels(shards(self.results / "work/speakers/hmm/map", ".npy"))

    @cached_property
    def utterances(self):
        return read_data_dir(self.dataset / "eval")

    @cached_property
    def keys(self):
        return {utterance.id: key for key, utterance in enumerate(self.utterances)}

    @cached_property
    def enrollments(self):
        """Each model's (key, text) pairs, in the order of the models' numbers."""
        return {
            model: [(self.keys[id_], self.utterances[self.keys[id_]].text) for id_ in ids]
            for model, ids in read_enrollments(self.dataset).items()
        }

    def background_words(self):
        texts = (utterance.text for utterance in read_data_dir(self.dataset / "background"))
        return sorted({word for text in texts for word in self.lexicon.words(text)})

    def stock(self, folder, keys, models=()):
        """Kaldi with this run's background model and cepstra, as features called `eval`.

        It adapts these models itself, as mNUMBER.mdl.
        """
        stock, own = Stock(folder, self.lexicon), list(self.enrollments.values())
        shutil.copy(self.hmm.model, folder)
        shutil.copy(self.hmm.tree, folder)
        keys = sorted({*keys, *(key for model in models for key, _ in own[model])})
        kaldiio.save_ark(str(folder / "static.0.ark"), {str(key): self.store[key] for key in keys})
        stock.finish_features("eval")
        stock.make_lexicon()
        if models:
            stock.adapt(
                {f"m{m}": [(str(key), text) for key, text in own[m]] for m in models}, "eval"
            )
        return stock
