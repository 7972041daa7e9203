"""The HMM paper with Kaldi's programs alone, used the customary way.

It shares no Kaldi code with the product: graphs come from a lexicon FST and word transcripts, and
likelihoods from the `gmm-*` programs. Tests take it as their reference, and benchmarks time it.
"""

import math
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import kaldiio
import numpy as np

SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"
MONOPHONE_REALIGNMENTS = (*range(1, 11), 12, 14, 16, 18, 20, 23, 26, 29, 32, 35, 38)


@dataclass
class Stock:
    """Works in `folder`. Phones and words have the numbers that the product gives them."""

    folder: Path
    lexicon: object
    jobs: int = 1
    silence: int = 1  # the optional one; speech phones come after it

    def __post_init__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.phone_ids = {phone: n for n, phone in enumerate(self.lexicon.phones, self.silence + 1)}
        self.word_ids = {word: n for n, word in enumerate(self.lexicon.vocabulary, 1)}

    def sh(self, command):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-ec", command],
            cwd=self.folder,
            capture_output=True,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        assert done.returncode == 0, done.stderr[-2000:]
        return done.stdout

    def each(self, commands):
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(self.sh, commands))

    def split(self, command):
        """Run a command once for each job, whose number replaces JOB."""
        return self.each(command.replace("JOB", str(job)) for job in range(self.jobs))

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def write_split(self, name, lines):
        lines = list(lines)
        for job in range(self.jobs):
            span = slice(len(lines) * job // self.jobs, len(lines) * (job + 1) // self.jobs)
            self.write(name.replace("JOB", str(job)), lines[span])

    def read(self, name):
        return dict(kaldiio.load_ark(str(self.folder / name)))

    def read_split(self, name):
        parts = (self.read(name.replace("JOB", str(job))) for job in range(self.jobs))
        return {key: value for part in parts for key, value in part.items()}

    def places(self, name):
        return dict(map(str.split, (self.folder / f"{name}.scp").read_text().splitlines()))

    def transcript(self, text):
        return " ".join(str(self.word_ids[word]) for word in self.lexicon.words(text))

    def make_lexicon(self, name="L.fst", words=None):
        """Optional silence between words. Naming the words adds disambiguation symbols."""
        half, first_symbol = math.log(2), len(self.phone_ids) + self.silence + 1
        arcs, state, homophones = (
            [f"0 1 0 0 {half}", f"0 1 {self.silence} 0 {half}", f"2 1 {self.silence} 0"],
            3,
            {},
        )
        for word in words or self.word_ids:
            for way in self.lexicon.pronunciations(word):
                symbols = [self.phone_ids[phone] for phone in way]
                if words:
                    homophones[way] = homophones.get(way, -1) + 1
                    symbols.append(first_symbol + homophones[way])
                source, label = 1, self.word_ids[word]
                for symbol in symbols[:-1]:
                    arcs.append(f"{source} {state} {symbol} {label}")
                    source, label, state = state, 0, state + 1
                arcs += [f"{source} {target} {symbols[-1]} {label} {half}" for target in (1, 2)]
        self.write("lexicon.txt", [*arcs, "1"])
        self.sh(f"fstcompile lexicon.txt | fstarcsort --sort_type=olabel > {name}")
        if words:
            self.write("disambig", range(first_symbol, first_symbol + max(homophones.values()) + 1))

    def make_loop(self, words, costs=None):
        self.make_lexicon("L_disambig.fst", words)
        ids, costs = map(self.word_ids.get, words), costs or [0] * len(words)
        loop = [f"0 0 {id_} {id_} {cost}" for id_, cost in zip(ids, costs, strict=True)]
        self.write("loop.txt", [*loop, "0"])
        self.sh(
            "fstcompile loop.txt G.fst; compile-graph --read-disambig-syms=disambig"
            " --transition-scale=1.0 --self-loop-scale=0.1"
            " tree final.mdl L_disambig.fst G.fst HCLG.fst"
        )

    def extract(self, name, waves, cepstra=20):
        """Normalised cepstra and derivatives: NAME.JOB.ark, and NAME.scp for all."""
        self.write_split("wav.JOB.scp", (f"{key} {path}" for key, path in waves.items()))
        self.split(
            f"compute-mfcc-feats --num-mel-bins=40 --num-ceps={cepstra}"
            " scp:wav.JOB.scp ark:static.JOB.ark"
        )
        self.finish_features(name)

    def finish_features(self, name):
        self.split(
            "add-deltas ark:static.JOB.ark ark:deltas.JOB.ark;"
            "compute-cmvn-stats ark:deltas.JOB.ark ark:cmvn.JOB.ark;"
            "apply-cmvn --norm-vars ark:cmvn.JOB.ark ark:deltas.JOB.ark"
            f" ark,scp:{name}.JOB.ark,{name}.JOB.scp"
        )
        self.sh(f"cat {name}.*.scp > {name}.scp")

    def align(self, pairs, features, model="final.mdl", beams="--beam=10 --retry-beam=40"):
        """`pairs` maps a key to (recording, text). Writes pairs.JOB.{scp,fsts,ali}."""
        self.prepare_pairs(pairs, features)
        return self.align_prepared(model, beams)

    def align_prepared(self, model="final.mdl", beams="--beam=10 --retry-beam=40"):
        self.split(
            f"gmm-align-compiled {SCALES} {beams} {model}"
            " ark:pairs.JOB.fsts scp:pairs.JOB.scp ark:pairs.JOB.ali"
        )
        return self.read_split("pairs.JOB.ali")

    def prepare_pairs(self, pairs, features):
        places = self.places(features)
        self.write_split("pairs.JOB.scp", (f"{k} {places[u]}" for k, (u, _) in pairs.items()))
        texts = (f"{key} {self.transcript(text)}" for key, (_, text) in pairs.items())
        self.write_split("pairs.JOB.txt", texts)
        self.split("compile-train-graphs tree final.mdl L.fst ark:pairs.JOB.txt ark:pairs.JOB.fsts")

    def adapt(self, speakers, features, tau=10):
        """`speakers` maps a name to its (recording, text) pairs. Writes NAME.mdl for each."""
        pairs = {f"{name}-{u}": (u, text) for name, own in speakers.items() for u, text in own}
        self.align(pairs, features)
        self.sh("cat pairs.*.scp > enroll.scp; cat pairs.*.ali > enroll.ali")
        self.each(
            f"grep '^{name}-' enroll.scp | gmm-acc-stats-ali final.mdl scp:- ark:enroll.ali - |"
            f"gmm-est-map --update-flags=m --mean-tau={tau} final.mdl - {name}.mdl"
            for name in speakers
        )

    def train(self, texts, topology, gaussians=512, senones=427):
        """Kaldi's customary schedule, from a flat start, on features called `train`."""
        (self.folder / "topo").write_bytes(topology)
        self.write_split("text.JOB", (f"{k} {self.transcript(text)}" for k, text in texts.items()))
        self.sh(
            "gmm-init-mono --train-feats='scp:head -10 train.scp|'"
            " topo $(feat-to-dim scp:train.scp -) final.mdl tree"
        )
        graphs = "compile-train-graphs tree final.mdl L.fst ark:text.JOB ark:fsts.JOB"
        self.split(f"{graphs}; align-equal-compiled ark:fsts.JOB ark:train.JOB.ark ark:ali.JOB")
        self._iterate(40, MONOPHONE_REALIGNMENTS, 30, min(gaussians, 1000))
        if not senones:
            return
        phones = [1, *self.phone_ids.values()]
        self.write("sets", phones)
        self.write("roots", ["not-shared not-split 1", *(f"shared split {p}" for p in phones[1:])])
        self.split("acc-tree-stats --ci-phones=1 final.mdl ark:train.JOB.ark ark:ali.JOB JOB.tacc")
        self.sh(
            "sum-tree-stats treeacc *.tacc; cluster-phones treeacc sets questions;"
            "compile-questions topo questions questions.qst; mv final.mdl mono.mdl;"
            f"build-tree --max-leaves={senones} --cluster-thresh=0 --round-num-leaves=false"
            " treeacc roots questions.qst topo tree; gmm-init-model tree treeacc topo final.mdl"
        )
        convert = "convert-ali mono.mdl final.mdl tree ark:ali.JOB ark:new.JOB; mv new.JOB ali.JOB"
        self.split(f"{convert}; {graphs}")
        self._iterate(35, (10, 20, 30), 25, gaussians)

    def _iterate(self, iterations, realignments, last_growth, gaussians):
        first = int(self.sh("gmm-info final.mdl | grep gaussians").split()[-1])
        for iteration in range(iterations):
            if iteration in realignments:
                self.split(
                    f"gmm-align-compiled {SCALES} --beam=10 --retry-beam=40"
                    " final.mdl ark:fsts.JOB ark:train.JOB.ark ark:ali.JOB"
                )
            self.split("gmm-acc-stats-ali final.mdl ark:train.JOB.ark ark,s,cs:ali.JOB JOB.acc")
            size = first + (gaussians - first) * min(iteration, last_growth) // last_growth
            self.sh(
                f"gmm-sum-accs - *.acc | gmm-est --mix-up={size} --power=0.25 final.mdl - next.mdl;"
                "mv next.mdl final.mdl"
            )

    def decode(self, features, keys, beam=16, max_active=2000):
        places = self.places(features)
        self.write_split("tests.JOB.scp", (f"{key} {places[key]}" for key in keys))
        self.split(
            f"gmm-decode-faster --acoustic-scale=0.1 --beam={beam} --max-active={max_active}"
            " final.mdl HCLG.fst scp:tests.JOB.scp ark:/dev/null ark:best.JOB.ali"
        )
        return self.read_split("best.JOB.ali")

    def voiced_transitions(self):
        """Whether each transition id belongs to a speech phone."""
        self.write(
            "phones.txt", [f"{n} {n}" for n in range(len(self.phone_ids) + self.silence + 1)]
        )
        voiced = [False]
        for line in self.sh("show-transitions phones.txt final.mdl").splitlines():
            if line.startswith("Transition-state"):
                phone = line.split()[4]
            else:
                voiced.append(int(phone) > self.silence)
        return np.array(voiced)

    def store_voiced_paths(self, paths):
        """`paths` maps a key to features and an alignment. Keeps voiced frames as lattices."""
        voiced = self.voiced_transitions()
        kept = {k: (x[voiced[a]], a[voiced[a]]) for k, (x, a) in paths.items() if voiced[a].any()}
        frames, listing = str(self.folder / "voiced.ark"), self.folder / "voiced.scp"
        kaldiio.save_ark(frames, {key: x for key, (x, _) in kept.items()}, str(listing))
        with (self.folder / "voiced.txt").open("w") as file:
            for key, (_, alignment) in kept.items():
                file.write(f"{key}\n0 1 0 0,0,{'_'.join(map(str, alignment))}\n1\n\n")
        self.sh("lattice-copy ark,t:voiced.txt ark,scp:voiced.lat,lattices.scp")
        self._frames = {key: len(alignment) for key, (_, alignment) in kept.items()}

    def rescore(self, wanted):
        """`wanted` maps a model's name to keys of stored paths. Gives mean log likelihoods."""
        places = self.places("lattices")
        for name, keys in wanted.items():
            self.write(f"{name}.scp", (f"{key} {places[key]}" for key in keys if key in places))
        outputs = self.each(
            f"gmm-rescore-lattice {name}.mdl scp:{name}.scp scp:voiced.scp ark:- |"
            "nbest-to-linear ark:- ark:/dev/null ark:/dev/null ark:/dev/null ark,t:-"
            for name in wanted
        )
        return {
            (name, key): -float(cost) / self._frames[key]
            for name, output in zip(wanted, outputs, strict=True)
            for key, cost in map(str.split, output.splitlines())
        }
