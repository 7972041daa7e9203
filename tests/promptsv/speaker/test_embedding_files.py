"""Downloads, from a hub on loopback."""

import hashlib
import json
import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from promptsv.errors import PromptsvError
from promptsv.speaker import embedding_files
from promptsv.speaker.embedding_files import CAMPPLUS_FILE, locate_model, window_of

CONTENT, COMMIT = b"a model", "0" * 40
CAMPPLUS = "/csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf"
REPOSITORIES = {"one": ["README.md", "m.onnx"], "two": ["x.onnx", "sub/y.onnx"]}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(path := self.path.partition("?")[0])
        status, body = 200, self.server.content
        if path.startswith("/api/models/a/"):
            names = REPOSITORIES.get(path.split("/")[4])
            files = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names or ()]
            status, body = 200 if names else 404, json.dumps(files).encode()
        elif path.startswith(CAMPPLUS):  # The hub passes large files on.
            status, body = 302, b""
        self.send_response(status)
        if self.server.states_length:
            self.send_header("Content-Length", str(len(body)))
        if body and self.server.drops:
            body, self.server.drops = body[:3], self.server.drops - 1
        for header in {"Location": "/cdn", "X-Repo-Commit": COMMIT, "ETag": '"1"'}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.content, server.drops, server.states_length = [], CONTENT, 0, True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("PROMPTSV_DOWNLOADS", str(tmp_path / "downloads"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(embedding_files, "_BYTES", len(CONTENT))
        monkeypatch.setattr(embedding_files, "_SHA256", hashlib.sha256(CONTENT).hexdigest())
        yield server
        server.shutdown()


def test_campplus_is_fetched_once_at_its_revision(hub):
    assert [locate_model("campplus").read_bytes() for _ in range(2)] == [CONTENT] * 2
    assert hub.asked == [f"{CAMPPLUS}/{CAMPPLUS_FILE}", "/cdn"]


def test_a_damaged_copy_is_fetched_again(hub):
    locate_model("campplus").write_bytes(b"a mode")
    assert locate_model("campplus").read_bytes() == CONTENT


def test_other_content_is_not_kept(hub, tmp_path):
    hub.content = b"A model"
    with pytest.raises(PromptsvError, match="does not have the SHA-256"):
        locate_model("campplus")
    assert not list((tmp_path / "downloads").iterdir())


@pytest.mark.parametrize("states_length", [True, False])
def test_a_dropped_download_is_tried_again_and_called_so(hub, tmp_path, states_length):
    hub.drops, hub.states_length = 5, states_length
    with pytest.raises(PromptsvError, match="broke off after 3 of 7 bytes"):
        locate_model("campplus")
    assert not list((tmp_path / "downloads").iterdir())
    assert locate_model("campplus").read_bytes() == CONTENT


def test_more_than_the_models_size_is_not_downloaded(hub):
    hub.content = CONTENT * 100_000
    with pytest.raises(PromptsvError, match="larger than 7 bytes"):
        locate_model("campplus")


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_certificate_is_trusted_only_if_it_is_named(hub, tmp_path, monkeypatch, variable):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hub -addext"
    arguments = "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate
    subprocess.run([*command.split(), *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    hub.get_request = lambda: (context.wrap_socket(hub.socket.accept()[0], True), ("client", 0))
    monkeypatch.setenv("HF_ENDPOINT", f"https://127.0.0.1:{hub.server_port}")
    for each in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(each, raising=False)
    with pytest.raises(PromptsvError, match="certificate verify failed"):
        locate_model("campplus")
    monkeypatch.setenv(variable, str(certificate))
    assert locate_model("campplus").read_bytes() == CONTENT


def test_a_missing_file_of_certificates_is_named(hub, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "/no/such.pem")
    with pytest.raises(PromptsvError, match=r"certificates in /no/such\.pem"):
        locate_model("campplus")


def test_offline_the_error_says_how_to_supply_the_file(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(PromptsvError, match=r"Download http.* save it as .* embedding_model"):
        locate_model("campplus")
    assert not hub.asked


def located(*names, **variables):
    """The hub's client reads its settings when it is imported."""
    script = """
import sys
from promptsv.errors import PromptsvError
from promptsv.speaker.embedding_files import locate_model
for name in sys.argv[1:]:
    try:
        print(locate_model(name))
    except PromptsvError as error:
        print(error)
"""
    command, env = [sys.executable, "-c", script, *names], os.environ | variables
    return subprocess.check_output(command, env=env, text=True).splitlines()


def test_a_hub_id_names_a_repository_or_one_of_its_files_and_then_works_offline(hub):
    several, missing, one, named = located("a/two", "a/none", "a/one", "a/two/sub/y.onnx")
    assert "x.onnx, sub/y.onnx" in several
    assert "could not be fetched" in missing
    assert one.endswith(f"{COMMIT}/m.onnx")
    assert named.endswith(f"{COMMIT}/sub/y.onnx")
    assert located("a/one", "a/two/sub/y.onnx", HF_HUB_OFFLINE="1") == [one, named]


@pytest.mark.parametrize("name", ["models/typo.onnx", "/no/such/model.onnx"])
def test_a_mistyped_path_is_not_taken_for_an_id(name):
    with pytest.raises(PromptsvError, match=r"is not a file\."):
        locate_model(name)


def test_a_missing_client_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(PromptsvError, match=r"promptsv\[embedding\]"):
        locate_model("a/one")


@pytest.mark.parametrize(
    ("name", "window"),
    [
        ("Wespeaker/wespeaker-voxceleb-resnet34-LM", "hamming"),
        ("/models/voxceleb_resnet34_LM.onnx", "hamming"),
        ("/data/voxceleb/3dspeaker_speech_campplus_sv_en_voxceleb_16k.onnx", "povey"),
        ("campplus", "povey"),
    ],
)
def test_wespeakers_models_get_their_hamming_window(name, window):
    assert window_of(name) == window
