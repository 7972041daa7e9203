import math
from itertools import combinations, groupby, pairwise

import numpy as np
import pytest

from harness.lattice_run import (
    SYSTEMS,
    feature_archive,
    kaldi_model,
    kaldi_totals,
    lattice_archive,
)
from harness.running import models_of
from kaldi_local.archives import entries, write_archive
from kaldi_local.gaussians import Gaussians
from kaldi_local.lattices import LatticeStore, generate_lattices
from kaldi_local.runner import In, Out, run
from promptsv.base.unscorable import REJECTING_SCORE, Unscorable
from promptsv.data.trials import TrialList
from promptsv.errors import InputError, PromptsvError
from promptsv.evaluation.diagnosis import count_rejections
from promptsv.lexicon.lexicon import Lexicon
from promptsv.pipeline.config import load_config
from promptsv.pipeline.snapshot import stored
from promptsv.scoring.lattice_rescoring import ScoredLattice, lattice_totals, rescoring_pdfs
from promptsv.scoring.shard import TrialShard
from promptsv.steps.loop import Loop
from promptsv.systems.methods import needs_prompts

NO_PDFS = np.array([], int)


def syllable_loop(run, dataset):
    folder = models_of(run.results, dataset)
    background = stored(folder.parent / "snapshot.pickle").utterances
    return Loop.of(background, Lexicon.load(folder / "lexicon.json"), "syllables", 20_000)


def compiled(text, path):
    """Kaldi's binary archive of lattices that are written as text."""
    run(["lattice-copy", In([text.encode()], "ark:"), Out(path, "ark:")])
    return LatticeStore([path])


def random_arcs(rng):
    """Nodes in no order, parallel arcs, arcs without frames, and several ends (target None)."""
    times = np.sort([0, 13, *rng.integers(0, 14, 4)])
    names = [0, *rng.permutation(5) + 1, None]
    pairs = [(n, n + 1) for n in range(5)] + [sorted(rng.choice(6, 2, False)) for _ in range(6)]
    pairs += [(5, 6), (3, 6)]
    times = [*times, 14]
    return [
        (names[a], names[b], round(rng.uniform(0, 3), 2), rng.integers(1, 4, times[b] - times[a]))
        for a, b in pairs
    ]


def enumerated(arcs, node=0, time=0):
    """Every path's graph cost, and the first frame and the states of each of its arcs."""
    if node is None:
        return [(0, [])]
    return [
        (cost + later_cost, [(time, states), *later])
        for source, target, cost, states in arcs
        if source == node
        for later_cost, later in enumerated(arcs, target, time + len(states))
    ]


def alignments(states, shift):
    """Every way through the same states in which no boundary has moved further than `shift`."""
    order, bounds = [state for state, _ in groupby(states)], np.flatnonzero(np.diff(states)) + 1
    for moved in combinations(range(1, len(states)), len(bounds)):
        if (abs(moved - bounds) <= shift).all():
            yield np.repeat(order, np.diff([0, *moved, len(states)]).astype(int))


@pytest.mark.parametrize(
    ("seed", "scale", "shift"), [(0, 1.0, 0), (1, 0.1, 1), (2, 0.3, 2), (3, 1.0, 99), (4, 0.02, 4)]
)
def test_forward_total_is_the_sum_over_enumerated_paths(tmp_path, seed, scale, shift):
    rng = np.random.default_rng(seed)
    arcs = random_arcs(rng)
    lines = [
        f"{source} {'' if target is None else f'{target} 1'} {cost},0,{'_'.join(map(str, states))}"
        for source, target, cost, states in arcs
    ]
    lattice = compiled("0000000000 \n" + "\n".join(lines) + "\n\n", tmp_path / "l.ark").get(0)
    x, means = rng.normal(size=(14, 2)).astype("f4"), rng.normal(size=(3, 6, 2)).astype("f4")
    background = Gaussians(np.full(6, 0.5), means[-1], np.ones((6, 2)), np.array([2, 4]))

    def total(own):
        distances = ((x[:, None] - own) ** 2).sum(axis=2, dtype=float).reshape(14, 3, 2)
        density = np.exp(-distances / 2).mean(axis=2) / (2 * math.pi)

        def best(time, states):
            frames = time + np.arange(len(states))
            return max(density[frames, way - 1].prod() for way in alignments(states, shift))

        return sum(
            math.exp(-cost) * math.prod(best(*arc) for arc in path if len(arc[1])) ** scale
            for cost, path in enumerated(arcs)
        )

    scored = ScoredLattice.of(0, x, NO_PDFS, lattice, np.array([0, 0, 1, 2]), shift)
    (totals,) = lattice_totals(background, means[:-1], [scored], scale, NO_PDFS)
    assert totals == pytest.approx([math.log(total(own)) for own in means], abs=1e-4)


@pytest.mark.parametrize(("model", "scale"), [("cd", 0.1), ("ci", 1.0), ("cd-mllt", 0.1)])
def test_forward_total_is_kaldis_on_real_lattices(lattice_run, model, scale):
    hmm, store, lattices = lattice_run.hmm(model), lattice_run.store(), lattice_run.lattices(model)
    features = {key: hmm.features(store[key]) for key in store.frames}
    means = lattice_run.speakers(model).means([0, 1])
    scored = [
        ScoredLattice.of(key, x, NO_PDFS, lattices.get(key), hmm.pdf_of, state_shift=0)
        for key, x in features.items()
    ]
    assert sum(len(own.cells) for own in scored) > 1.5 * sum(store.frames.values())
    totals = lattice_totals(hmm.gaussians, means, scored, scale, NO_PDFS)
    for own, file in zip(totals.T, [*(kaldi_model(hmm, m) for m in means), hmm.model], strict=True):
        archives = lattice_archive(lattices, features), feature_archive(features)
        assert own == pytest.approx(kaldi_totals(file, *archives, scale), rel=1e-5)


@pytest.mark.parametrize("frames", [slice(None), slice(-130), slice(2)])
def test_arcs_are_whole_syllables_even_if_the_recording_is_cut(lattice_run, tmp_path, frames):
    hmm, syllables = lattice_run.hmm("cd"), syllable_loop(lattice_run, "mandarin")
    loop, units = syllables.graph(hmm, unigram=True), list(syllables.counts)
    scored = {key: hmm.log_likelihoods(lattice_run.store()[key])[frames] for key in range(4)}
    best = generate_lattices(hmm, loop, units, scored.items(), tmp_path / "l.ark", 30, 120, 15)
    whole = [[], [hmm.phones.silence], *map(hmm.phones.numbers, units)]
    for key, matrix in scored.items():
        lattice = LatticeStore([tmp_path / "l.ark"]).get(key)
        assert lattice.frames.max() + 1 == len(best[key].alignment) == len(matrix)
        for start, stop in pairwise(lattice.offsets):
            arc = lattice.transitions[start:stop]
            phones = hmm.phone_of[arc[hmm.phone_starts(arc)]].tolist()
            assert phones in whole or lattice.frames[stop - 1] == len(matrix) - 1


@pytest.mark.parametrize("keep_silence", [False, True])
def test_lattice_of_one_path_gives_the_one_best_score(lattice_run, tmp_path, keep_silence):
    (full,), single = lattice_run.files("lattices/cd/*.ark"), tmp_path / "single.ark"
    run(["lattice-1best", "--acoustic-scale=0.1", In(full, "ark:"), Out(single, "ark:")])
    best, summed, one_path = (
        lattice_run.rescored(
            scoring, {"decoder_lattices": [archive]}, keep_silence=keep_silence, state_shift=0
        ).score
        for archive, scoring in [(full, "one-best"), (full, "lattice"), (single, "lattice")]
    )
    assert one_path == pytest.approx(best, abs=1e-3)
    assert summed != pytest.approx(best, abs=1e-2)


def test_ci_models_rescore_cd_lattices_on_the_states_that_kaldi_converts_to(lattice_run):
    cd, ci = lattice_run.hmm("cd"), lattice_run.hmm("ci")
    path = lattice_run.best_paths("cd")[0]
    alignment = In([" ".join(["0", *map(str, path), "\n"]).encode()], "ark:")
    converted = run(
        ["convert-ali", cd.model, ci.model, ci.tree, alignment, "ark:-"],
        ["ali-to-pdf", ci.model, "ark:-", "ark,t:-"],
    )
    assert rescoring_pdfs(cd, ci)[path].tolist() == list(map(int, converted.split()[1:]))
    with pytest.raises(PromptsvError, match="cd cannot rescore the lattices of ci"):
        rescoring_pdfs(ci, cd)


def test_empty_and_missing_lattices_are_rejected_and_counted(lattice_run, tmp_path):
    shard = TrialShard.load(lattice_run.work / "trials/test/0.npz")
    missing, empty, unfinished, *others = shard.recordings
    broken = compiled(f"{empty:010} \n\n{unfinished:010} \n0 1 1 0,0,2\n\n", tmp_path / "broken")
    kept = [(key, lattice_run.lattices("cd").encoded(key)) for key in others]
    damaged = [(key, broken.encoded(key)) for key in (empty, unfinished)]
    write_archive(tmp_path / "l.ark", entries(damaged + kept))

    scores = lattice_run.rescored("lattice", {"decoder_lattices": [tmp_path / "l.ark"]})
    failed = np.isin(shard.utterance, [missing, empty, unfinished])
    expected = np.where(failed, REJECTING_SCORE, lattice_run.scores("lattice").score)
    assert scores.score == pytest.approx(expected, abs=1e-4)
    order = np.argsort(shard.row)
    counts = count_rejections(
        TrialList.load(lattice_run.work / "trials/test/trials.npz"),
        scores.select(order),
    )
    assert {count["reason"] for count in counts} == {str(Unscorable.NOT_DECODED)}
    assert sum(count["count"] for count in counts) == failed.sum()


@pytest.mark.parametrize(
    ("dataset", "system"), [*(("mandarin", name) for name in SYSTEMS), ("digits", "lattice-ci")]
)
def test_speakers_outscore_imposters_whatever_the_prompt(lattice_run, dataset, system):
    folder = lattice_run.results / dataset
    rows = (lattice_run.results.parents[1] / "data" / dataset / "trials/test.tsv").read_text()
    is_target = np.array(["\ttarget-" in row for row in rows.splitlines()[1:]])
    lines = [line.split() for line in (folder / f"scores/test/{system}.txt").open()]
    scores = np.array([float(line[2]) for line in lines])
    assert (scores[is_target, None] > scores[~is_target]).mean() > 0.8
    assert len({tuple(line) for line in lines}) == len({tuple(line[:2]) for line in lines})


def test_mandarin_has_tonal_syllables_and_digits_have_words(lattice_run):
    syllables = set(map(" ".join, syllable_loop(lattice_run, "mandarin").counts))
    assert {"m a1", "m a2", "m a3", "sh uei3", "t ian1"} <= syllables
    digits = syllable_loop(lattice_run, "digits")
    assert (digits.splitter.kind, len(digits.counts)) == ("words", 10)
    assert {"m", "A1", "A3", "UE1"} <= set(lattice_run.hmm("cd").phones.names)


def test_report_gives_sizes_accuracy_and_the_papers_figures(lattice_run):
    folder = lattice_run.results / "mandarin"
    page = (folder / "report.html").read_text()
    # Four speakers enroll with six sentences of eight syllables.
    assert page.count("on the 192 syllables of their transcripts") == 3
    assert "ubm-mllt</t" in page
    assert all(list(folder.glob(f"det/**/*lattice-figure-{n}*.png")) for n in (3, 4, 5))


def test_fusion_is_equation_7(lattice_run):
    gmm, lattice, fused = (
        lattice_run.scores(name).score
        for name in ("gmm-ubm-mllt", "lattice-mllt", "lattice-fusion")
    )
    assert fused == pytest.approx(0.5 * gmm + 0.5 * lattice, abs=1e-5)


def test_fusion_needs_prompts_if_a_part_does():
    both = {"scoring": "fusion", "parts": ["lattice-fusion", "si-alignment"]}
    systems = load_config({"systems": {"both": both}})["systems"]
    assert needs_prompts(systems, "both")
    assert not needs_prompts(systems, "lattice-fusion")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"systems": {"lattice-fusion": {"weights": [1]}}}, "one weight for each"),
        ({"systems": {"a": {"scoring": "fusion"}}}, "nothing to combine"),
        (
            {"systems": {a: {"scoring": "fusion", "parts": [b]} for a, b in ("ab", "ba")}},
            "part of itself",
        ),
        ({"systems": {"lattice": {"acoustic_scale": 0}}}, "acoustic_scale"),
        ({"models": {"twice": {"mllt_of": "cd-mllt"}}}, "model without MLLT"),
        ({"gmms": {"ubm-mllt": {"gaussians": 64}}}, "'gaussians' is not one of"),
    ],
)
def test_faulty_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        load_config(changes)
