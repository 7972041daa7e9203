"""Fit the numbers of `ImposterModel`: python -m benchmarks.cohort DATA VOICE [--embedding FILE]

VOICE is a verifier's `voice` folder. The people are background speakers of DATA's datasets, through
several channels. Supervectors should be those of `sentences`.

The prior and the offset hold the worst place to the rate. The weights then reject the fewest right
answers, as those would score on another day.
"""

import argparse
import json
import math
from collections import defaultdict
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import NormalDist

import numpy as np
from scipy.special import expit, logsumexp

from benchmarks.channels import laptop, narrow_band, narrow_laptop, unchanged
from benchmarks.people import background_people
from kaldi_local.session import Extractors
from promptsv.speaker import cohort
from promptsv.speaker.bandwidth import Band
from promptsv.speaker.cohort import COHORT_SIZE, ImposterModel, Pool, kind_of
from promptsv.speaker.embedding import Embedder
from promptsv.speaker.model import SpeakerModel
from promptsv.speaker.speech import Extractor, Speech
from promptsv.speaker.voiceprint import enroll_voice

CORPORA = {"learners": ("sentences", ""), "readers": ("chapters", "L"), "digits": ("digits", "")}
CHANNELS = {Band.WIDE: (unchanged, laptop), Band.NARROW: (narrow_band, narrow_laptop)}
RATE, STORES, DRAWS = 0.01, (0, 4, 10, 40), 2
# Of a soft maximum over places, which holds about the worst one to the rate. Supervectors differ so
# much between places that this would lock people out, and are held to it on average.
SHARPNESS = {"embedding": 10, "supervectors": 1.5}
# The shares of the rate to aim at, alone and with a cohort. An embedding's false accepts in a new
# place exceed the worst known ones, most of all in the narrow band.
AIMS = defaultdict(lambda: (1, 1), {"embedding, wide": (1, 0.5), "embedding, narrow": (0.25, 0.25)})
ANOTHER_DAY = 1  # the deviations that a right answer loses
GRID = {
    "best": (3, COHORT_SIZE),
    "answer_weight": (0.6, 0.8, 1),
    "prior_people": (0.5, 1.5, 4),
}
TWO_NAMES = 0.85  # Corpora hold a few people twice, whose voices reach this share of reliability.


def enrolled(extractor, band, people, channel):
    """Each person with their voice and their answers' rows."""

    def speech(said):
        return Speech(extractor, channel(said.samples()))

    def rows(answers):
        return np.array([speech(said).embedding(band) for said in answers])

    def voice(enrollment):
        return enroll_voice(band, list(map(speech, enrollment)))

    return [(person, voice(person.enrollment), rows(person.answers)) for person in people]


@dataclass(frozen=True)
class Claims:
    """Answers with cohorts of one size. Arrays end in [answers], and scores are standardised."""

    score: np.ndarray
    answers: np.ndarray
    own: np.ndarray

    def margins(self, numbers, rate=RATE):
        return self.score - numbers.threshold(self.answers, self.own, rate)


def margins(numbers, claims, rate=RATE):
    return np.concatenate([own.margins(numbers, rate) for own in claims])


def shares(model, place):
    """[people, people] similarities, as shares of the voices' reliability."""
    vectors = np.array([voice.vector for _, voice, _ in place])
    reliabilities = np.sqrt([voice.reliability for _, voice, _ in place])
    return model.subsystems.similarity(vectors, vectors) / np.outer(reliabilities, reliabilities)


def trials(pool, by_channel, size):
    """Targets' and imposters' `Claims`. People take turns at the channels.

    An imposter has the victim's channel and group, and is not in the store.
    """
    rng, count, found = np.random.default_rng(0), len(by_channel[0]), defaultdict(list)
    standardised = pool.model.imposters.standardised
    is_other = shares(pool.model, by_channel[0]) < TWO_NAMES
    for n in np.repeat(range(count), DRAWS if size else 1):
        place = by_channel[n % len(by_channel)]
        person, claimed, answers = place[n]
        stored = rng.permutation(np.delete(range(count), n))[: min(size, 2 * count // 3)]
        allowed = np.isin(range(count), stored)
        outside = [place[m] for m in np.flatnonzero(is_other[n] & ~allowed) if m != n]
        imposters = [rows for other, _, rows in outside if other.group == person.group]
        people = pool.people(claimed, allowed)[:COHORT_SIZE]
        for kind, rows in enumerate([[answers], imposters][: 1 + bool(imposters)]):
            score = standardised(pool.model.score([claimed], np.vstack(rows))[0])
            own = np.full(len(score), standardised(claimed.own_llr))
            found[kind, len(people)].append((score, pool.scores(people, np.vstack(rows)), own))
    joined = {key: Claims(*map(np.hstack, zip(*own, strict=True))) for key, own in found.items()}
    return [[own for (k, _), own in joined.items() if k == kind] for kind in range(2)]


def fitted(start, scenarios, kind):
    """`scenarios` maps a place and the size of its store to its `trials`."""
    vectors = kind.partition(",")[0]
    alone, among = (
        [own for (*_, size), own in scenarios.items() if bool(size) == has_others]
        for has_others in (False, True)
    )

    def excess(numbers, places, sharpness, rate):
        """The mean of 2.5 times the rate's tail is a normal's quantile, and steadier."""
        found = (np.sort(margins(numbers, imposters)) for _, imposters in places)
        tails = np.array([own[-math.ceil(2.5 * rate * len(own)) :].mean() for own in found])
        return logsumexp(sharpness * tails, b=1 / len(tails)) / sharpness

    def with_prior(numbers):
        return replace(
            numbers, prior=numbers.prior + excess(numbers, alone, 100, AIMS[kind][0] * RATE)
        )

    def with_offset(numbers):
        for _ in range(5):
            step = 1.2 * excess(numbers, among, SHARPNESS[vectors], AIMS[kind][1] * RATE)
            numbers = replace(numbers, offset=numbers.offset + step)
        return numbers

    def rejected(places, numbers):
        return np.mean(
            [expit(2 * (ANOTHER_DAY - margins(numbers, own))).mean() for own, _ in places]
        )

    numbers = with_prior(replace(start, own_weight=float(vectors == "supervectors")))
    points = (dict(zip(GRID, values, strict=True)) for values in product(*GRID.values()))
    # A place can raise all scores of supervectors by six deviations, so they follow it in full.
    points = (own for own in points if vectors == "embedding" or own["answer_weight"] == 1)
    tried = (with_offset(replace(numbers, **own)) for own in points)
    numbers = min(tried, key=partial(rejected, among))
    deviation = np.median([margins(numbers, imposters).std() for _, imposters in among])
    shift = NormalDist().inv_cdf(RATE) * deviation
    prior, offset = numbers.prior + shift, numbers.offset + shift
    return replace(numbers, deviation=deviation, prior=prior, offset=offset)


def print_rates(numbers, scenarios):
    for key, (right, imposters) in scenarios.items():
        cells = (
            f"{np.mean(margins(numbers, imposters, rate) > 0):.2%} accepted, "
            f"{np.mean(margins(numbers, right, rate) <= 0):.1%} rejected"
            for rate in (RATE, RATE / 10)
        )
        print(f"  {key}:", *cells, sep=" | ")


def scenarios_of(model, band, places):
    """The start of the fit, and its scenarios. `places` has each corpus's people by channel."""
    every = [place for own in places.values() for place in own.values()]
    # Two voices are one person's above all but the most alike pairs of people.
    limit = max(
        np.quantile(shares(model, own)[np.triu_indices(len(own), 1)], 0.99) for own in every
    )
    own_llr = min(np.median([voice.own_llr for _, voice, _ in place]) for place in every)
    usual_own = np.nan_to_num(model.imposters.standardised(own_llr))
    start, scenarios = ImposterModel(0, 0, 0, 0, 0, 0, usual_own, 0, limit), {}
    for corpus, channels in places.items():
        stores = {name: [place] for name, place in channels.items()}
        if len(channels) > 1:
            stores["mixed"] = list(channels.values())
        for name, store in stores.items():
            voices = [store[n % len(store)][n][1] for n in range(len(store[0]))]
            pool = Pool(model, start, voices)
            scenarios |= {(corpus, name, size): trials(pool, store, size) for size in STORES}
    return start, scenarios


def fit_kinds(data, voice, embedder):
    """For each kind, the numbers from all corpora (under None) and from all but each."""
    names = list(CORPORA)
    people = {name: background_people(data / CORPORA[name][0], CORPORA[name][1]) for name in names}
    cases = [(voice, band) for band in voice.bands]
    if not embedder:
        cases.append((SpeakerModel(dict.fromkeys(Band, voice.wide)), Band.NARROW))
    found = {}
    for model, band in cases:
        with closing(Extractors()) as features:
            extractor = Extractor(model, embedder, features)
            places = {
                name: {c.__name__: enrolled(extractor, band, own, c) for c in CHANNELS[band]}
                for name, own in people.items()
            }
        start, scenarios = scenarios_of(model.bands[band], band, places)
        print(kind := kind_of(model.bands[band], band))
        found[kind] = {}
        for left_out in [*names, None]:
            others = {k: own for k, own in scenarios.items() if k[0] != left_out}
            numbers = fitted(start, others, kind)
            found[kind][left_out] = {
                k: round(np.asarray(v).item(), 2) for k, v in asdict(numbers).items()
            }
            print(f" without {left_out}: {found[kind][left_out]}", flush=True)
            print_rates(numbers, {k: own for k, own in scenarios.items() if k[0] == left_out})
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("voice", type=Path)
    parser.add_argument("--embedding", type=Path, help="the voice model's ONNX file")
    given = parser.parse_args()
    embedder = given.embedding and Embedder(given.embedding)
    found = fit_kinds(given.data, SpeakerModel.load(given.voice), embedder)
    files = {None: Path(cohort.__file__).with_name(cohort.NUMBERS)}
    files |= {name: left_out_file(given.data, name) for name in CORPORA}
    for left_out, path in files.items():
        numbers = json.loads(path.read_text()) if path.exists() else {}
        numbers |= {kind: own.get(left_out, own[None]) for kind, own in found.items()}
        path.write_text(json.dumps(numbers, indent=1) + "\n")


def left_out_file(data, corpus):
    """The numbers that were fitted without this corpus, for the login's benchmark."""
    return data / f"imposter-models-without-{corpus}.json"


if __name__ == "__main__":
    main()
