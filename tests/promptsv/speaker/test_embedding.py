import sys
from pathlib import Path

import numpy as np
import pytest

from promptsv.errors import PromptsvError
from promptsv.speaker.embedding import Embedder, locate_model
from tests.onnx_model import write_onnx

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

BANKS = np.random.default_rng(0).normal(10, 2, (4000, 80)).astype(np.float32)


def peaks(banks):
    return banks.max(axis=0) - banks.mean(axis=0)


def test_the_model_gets_filter_banks_without_their_mean_and_long_ones_in_pieces(tmp_path):
    embed = Embedder(write_onnx(tmp_path / "model.onnx"))
    assert embed(BANKS[:300]) == pytest.approx(peaks(BANKS[:300]))
    assert embed(BANKS) == pytest.approx((peaks(BANKS[:2000]) + peaks(BANKS[2000:])) / 2)


def test_files_that_are_no_speaker_model_are_refused(tmp_path):
    (tmp_path / "text.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    for model in tmp_path / "text.onnx", write_onnx(tmp_path / "frames.onnx", keep_frame_axis=True):
        with pytest.raises(PromptsvError, match=r"\[batch, frames, 80\]"):
            Embedder(model)(BANKS[:100])


def test_a_missing_runtime_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(PromptsvError, match=r"promptsv\[embedding\]"):
        Embedder(tmp_path / "model.onnx")


@pytest.fixture
def fake_hub(monkeypatch):
    files = {"a/one": ["README.md", "m.onnx"], "a/two": ["x.onnx", "sub/y.onnx"]}
    monkeypatch.setattr(hub, "list_repo_files", files.__getitem__)
    monkeypatch.setattr(hub, "hf_hub_download", lambda repo, file: f"cache/{repo}/{file}")


def test_a_hub_id_names_a_repository_or_one_of_its_files(fake_hub):
    assert locate_model("a/one") == Path("cache/a/one/m.onnx")
    assert locate_model("a/two/sub/y.onnx") == Path("cache/a/two/sub/y.onnx")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a/two", "x.onnx, sub/y.onnx"),
        ("a/none", "could not be fetched"),
        ("models/typo.onnx", r"is not a file\."),
        ("/no/such/model.onnx", r"is not a file\."),
    ],
)
def test_a_name_that_leads_to_no_single_model_says_why(fake_hub, name, message):
    with pytest.raises(PromptsvError, match=message):
        locate_model(name)
