import io

import numpy as np
import pytest

from kaldi_local.adaptation import AlignedSpeech, map_means
from kaldi_local.archives import int_vector_entries, matrix_entries, read_int_vectors
from kaldi_local.frame_rate import join_frames
from kaldi_local.graphs import compile_loop, compile_prompts, graph_pdfs
from kaldi_local.runner import In
from kaldi_local.runner import run as kaldi
from kaldi_local.search import align, decode
from promptsv.data.dataset import read_data_dir
from promptsv.lexicon.lexicon import pronounce
from promptsv.steps.loop import Loop

KEYS = range(0, 40, 5)
BOTH = pytest.mark.parametrize("name", ["digits", "sentences"])


def aligned(run, keys, pronounced):
    graphs = list(compile_prompts(run.hmm, pronounced))
    results = align(
        run.hmm,
        range(len(graphs)),
        graphs.__getitem__,
        lambda n: run.hmm.log_likelihoods(run.store[keys[n]]),
        beam=200,
    )
    return list(map(dict(results).get, range(len(graphs))))


def word_loop(run):
    background = read_data_dir(run.dataset / "background")
    return Loop.of(background, run.lexicon, "words", 20_000).graph(run.hmm)


def decoded_at_every_frame(run):
    matrices = matrix_entries((key, run.hmm.log_likelihoods(run.store[key])) for key in KEYS)
    search = "decode-faster-mapped", "--acoustic-scale=0.1", "--beam=30", run.hmm.model
    inputs = In([word_loop(run)]), In(matrices, "ark:")
    return dict(read_int_vectors(io.BytesIO(kaldi([*search, *inputs, "ark:/dev/null", "ark:-"]))))


@BOTH
def test_state_likelihoods_are_kaldis(hmm_runs, name, tmp_path):
    run = hmm_runs[name]
    stock = run.stock(tmp_path, KEYS)
    stock.sh("gmm-compute-likes final.mdl ark:eval.0.ark ark:likes.ark")
    for key, expected in stock.read("likes.ark").items():
        ours = run.hmm.log_likelihoods(run.store[int(key)])
        # Far from its state, a likelihood is thousands below zero and beyond single precision.
        np.testing.assert_allclose(ours, expected, atol=1e-3, rtol=1e-6)


@BOTH
def test_right_and_wrong_prompts_align_as_with_kaldis_lexicon_fst(hmm_runs, name, tmp_path):
    run = hmm_runs[name]
    pairs = [(key, run.utterances[key + shift].text) for key in KEYS for shift in (0, 1)]
    expected = run.stock(tmp_path, KEYS).align(
        {str(n): (str(key), text) for n, (key, text) in enumerate(pairs)},
        "eval",
        beams="--beam=200",
    )
    ours = aligned(
        run, [key for key, _ in pairs], [pronounce(run.lexicon, text) for _, text in pairs]
    )
    assert [path.tolist() for path in ours] == [path.tolist() for path in expected.values()]


def test_a_graphs_own_likelihoods_are_enough_to_align_it(hmm_runs):
    run = hmm_runs["sentences"]
    hmm, said = run.hmm, pronounce(run.lexicon, run.utterances[0].text)
    (graph,) = compile_prompts(hmm, [said])
    pdfs = graph_pdfs(hmm, graph)
    own = hmm.gaussians.log_likelihoods(hmm.features(run.store[0]), pdfs)
    np.testing.assert_allclose(own[:, pdfs], hmm.log_likelihoods(run.store[0])[:, pdfs], 1e-5)
    printed = kaldi(["fstprint", In([graph])]).splitlines()
    transitions = [int(arc[2]) for line in printed if len(arc := line.split()) > 2]
    assert {*pdfs} == {*hmm.pdf_of[transitions]} < {*hmm.pdf_of}


def test_each_unit_of_a_loop_has_its_own_cost(hmm_runs, tmp_path):
    hmm = hmm_runs["sentences"].hmm
    a, b, c = hmm.phones.names[:3]
    units, costs = [[[a, b]], [[a, b, c]], [[a, c]], [[b]]], [5, 1, 3, 2]

    def cost(graph, labels):
        lines = [f"{n} {n + 1} {label}\n" for n, label in enumerate(labels)]
        said = kaldi(["fstcompile", "--acceptor", In([f"{''.join(lines)}{len(lines)}".encode()])])
        best = ["fstcompose", In([graph]), In([said])], ["fstshortestdistance", "--reverse"]
        return float(kaldi(*best).split()[1])

    free, weighted = compile_loop(hmm, units), compile_loop(hmm, units, costs)
    for labels, expected in [([1], 5), ([2], 1), ([3, 4, 1], 10)]:
        assert cost(weighted, labels) - cost(free, labels) == pytest.approx(expected, abs=0.02)


def test_the_pronunciation_that_was_said_is_chosen(hmm_runs):
    run = hmm_runs["sentences"]
    plain = pronounce(run.lexicon, run.utterances[0].text)
    with_decoys = [[run.lexicon.phones[:7], *word] for word in plain]
    first, second = aligned(run, [0, 0], [plain, with_decoys])
    assert np.array_equal(run.hmm.phone_of[first], run.hmm.phone_of[second])


def test_a_prompt_with_more_states_than_frames_has_no_path_but_keeps_its_place(hmm_runs):
    run = hmm_runs["sentences"]
    said = pronounce(run.lexicon, run.utterances[0].text)
    paths = aligned(run, [0, 0, 0], [said * 30, said, said * 30])
    assert [path is None for path in paths] == [True, False, True]
    assert aligned(run, [0], [said * 30]) == [None]


@BOTH
def test_the_word_loop_decodes_as_kaldis_own_graph_does(hmm_runs, name, tmp_path):
    run = hmm_runs[name]
    stock = run.stock(tmp_path, KEYS)
    stock.make_loop(run.background_words())
    expected = stock.decode("eval", map(str, KEYS), beam=30, max_active=100_000)
    pdfs, paths = run.hmm.pdf_of, decoded_at_every_frame(run)
    same = [pdfs[paths[key]] == pdfs[expected[str(key)]] for key in KEYS]
    # Kaldi's lexicon FST charges log 2 a word for the choice of silence, and ours nothing.
    assert np.concatenate(same).mean() > 0.93


@pytest.mark.parametrize("tau", [1, 10])
def test_adapted_means_follow_the_map_formula(hmm_runs, tau):
    run = hmm_runs["digits"]
    hmm, gaussians = run.hmm, run.hmm.gaussians
    (alignment,) = aligned(run, [0], [pronounce(run.lexicon, run.utterances[0].text)])
    features = hmm.features(run.store[0])
    counts, sums = np.zeros((len(gaussians.means), 1)), np.zeros(gaussians.means.shape)
    for frame, pdf in zip(features.astype(float), hmm.pdf_of[alignment], strict=True):
        own = slice(*gaussians.offsets[pdf : pdf + 2])
        precisions = gaussians.precisions[own]
        exponent = (np.log(precisions) - precisions * (frame - gaussians.means[own]) ** 2).sum(
            1
        ) / 2
        posterior = gaussians.weights[own] * np.exp(exponent - exponent.max())
        counts[own, 0] += posterior / posterior.sum()
        sums[own] += np.outer(posterior / posterior.sum(), frame)
    (ours,) = map_means(hmm, [AlignedSpeech(features, alignment)], tau)
    np.testing.assert_allclose(ours, (tau * gaussians.means + sums) / (tau + counts), atol=2e-3)


@pytest.mark.parametrize(("repeats", "is_aligned"), [(1, True), (40, False)])
def test_only_a_short_recording_is_searched_without_pruning(hmm_runs, repeats, is_aligned):
    hmm = hmm_runs["digits"].hmm
    (graph,) = compile_prompts(hmm, [[[hmm.phones.names[:1]]] * 20])
    # The words cost far more than a wide beam, and cannot be avoided.
    likelihoods = np.full((100 * repeats, len(hmm.gaussians.sizes)), -2000, np.float32)
    likelihoods[:, hmm.pdf_of[~hmm.is_voiced]] = 0
    paths = dict(align(hmm, [0], lambda _: graph, lambda _: likelihoods, beam=10))
    assert (0 in paths) == is_aligned


def test_a_long_recording_is_aligned_among_short_ones(hmm_runs):
    run = hmm_runs["digits"]
    said, short = (
        pronounce(run.lexicon, run.utterances[0].text),
        run.hmm.log_likelihoods(run.store[0]),
    )
    repeats = [1, 1 + 3000 // len(short), 1]
    graphs = list(compile_prompts(run.hmm, [said * n for n in repeats]))
    results = align(
        run.hmm, range(3), graphs.__getitem__, lambda n: np.tile(short, (repeats[n], 1)), 40
    )
    first, long, last = (run.hmm.phone_of[path] for _, path in sorted(results))
    assert np.array_equal(first, last)
    assert np.mean(long == np.tile(first, repeats[1])) > 0.95


def test_likelihoods_of_a_long_recording_are_those_of_its_parts(hmm_runs):
    run = hmm_runs["digits"]
    features = run.hmm.features(run.store[0])
    whole = run.hmm.gaussians.log_likelihoods(np.tile(features, (30, 1)))
    assert len(whole) > 4096
    expected = np.tile(run.hmm.gaussians.log_likelihoods(features), (30, 1))
    np.testing.assert_allclose(whole, expected, rtol=1e-5)


@BOTH
def test_joined_frames_give_a_valid_path_through_mostly_the_same_phones(hmm_runs, name):
    run = hmm_runs[name]
    hmm, likelihoods = run.hmm, {key: run.hmm.log_likelihoods(run.store[key]) for key in KEYS}
    exact = decoded_at_every_frame(run)
    joined = dict(decode(hmm, word_loop(run), likelihoods.items(), 30, 100_000))
    for matrix in likelihoods.values():
        steps, frames = join_frames(matrix, hmm.silence_pdfs)
        np.testing.assert_allclose(steps, np.add.reduceat(matrix, frames.cumsum() - frames), 1e-5)
        assert len(steps) < 0.8 * len(matrix)
    same = [hmm.phone_of[exact[key]] == hmm.phone_of[joined[key]] for key in KEYS]
    assert np.concatenate(same).mean() > 0.8
    paths = In(int_vector_entries(joined.items()), "ark:")
    lengths = kaldi(["ali-to-phones", "--write-lengths", hmm.model, paths, "ark,t:-"]).splitlines()
    for line, path in zip(lengths, joined.values(), strict=True):
        expected = [int(phone.split()[-1]) for phone in line.split(b";")]
        assert np.diff(hmm.phone_starts(path), append=len(path)).tolist() == expected
