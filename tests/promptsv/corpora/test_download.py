import errno
import fcntl
import hashlib
import io
import random
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from promptsv.corpora.download import download_corpus, unpack
from promptsv.errors import PromptsvError

PAYLOAD = random.Random(0).randbytes(400_000)


def tar_of(name, data=PAYLOAD, **attributes):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(data)
    for key, value in attributes.items():
        setattr(member, key, value)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    """Serves one file, honours ranges, and breaks off after `limit` bytes of an answer."""

    def do_GET(self):
        server = self.server
        if server.data is None:
            self.send_error(404)
            return
        ranged = self.headers["Range"] and self.headers["If-Range"] == server.tag
        start = int(self.headers["Range"].strip("bytes=-")) if ranged else 0
        server.starts.append(start)
        self.send_response(206 if ranged else 200)
        self.send_header("ETag", server.tag)
        self.send_header("Content-Length", len(server.data) - start)
        self.end_headers()
        self.wfile.write(server.data[start:][: server.limit])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPTSV_DOWNLOADS", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.data, server.tag, server.limit, server.starts = tar_of("a/b"), '"1"', None, []
        server.urls = {f"http://127.0.0.1:{server.server_port}/corpus.tar.gz": None}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_corpus_is_downloaded_once_with_progress(server, capsys):
    for _ in range(2):
        assert (download_corpus("x", server.urls) / "corpus/a/b").read_bytes() == PAYLOAD
    assert server.starts == [0]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(("tag", "resumed_at"), [('"1"', 3 << 16), ('"2"', 0)])
def test_a_broken_download_resumes_unless_the_file_has_changed(server, tag, resumed_at):
    server.limit = 1 << 16
    with pytest.raises(PromptsvError, match="Run this again to resume"):
        download_corpus("x", server.urls)
    server.limit, server.tag = None, tag
    assert (download_corpus("x", server.urls) / "corpus/a/b").read_bytes() == PAYLOAD
    assert server.starts == [0, 1 << 16, 2 << 16, resumed_at]


@pytest.mark.parametrize(("data", "message"), [(None, "404"), (b"<html>", "is damaged")])
def test_a_wrong_answer_leaves_no_corpus(server, tmp_path, data, message):
    server.data = data
    with pytest.raises(PromptsvError, match=message):
        download_corpus("x", server.urls)
    assert not (tmp_path / "x/corpus").exists()


def test_a_flipped_bit_is_found_and_the_next_run_downloads_again(server):
    whole, server.data = server.data, bytearray(server.data)
    server.data[200_000] ^= 1
    with pytest.raises(PromptsvError, match="CRC check failed"):
        download_corpus("x", server.urls)
    server.data = whole
    assert (download_corpus("x", server.urls) / "corpus/a/b").read_bytes() == PAYLOAD


def test_a_published_sum_is_checked(server):
    with pytest.raises(PromptsvError, match="its MD5 sum is"):
        download_corpus("x", dict.fromkeys(server.urls, 32 * "0"))
    summed = dict.fromkeys(server.urls, hashlib.md5(server.data).hexdigest())
    assert (download_corpus("x", summed) / "corpus/a/b").exists()


def test_a_file_system_without_locks_will_do(server, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with ThreadPoolExecutor(2) as pool:
        folder, _ = pool.map(download_corpus, "xx", 2 * [server.urls])
    assert (folder / "corpus/a/b").read_bytes() == PAYLOAD
    assert sorted(path.name for path in folder.iterdir()) == [".lock", "corpus"]


def test_nothing_is_unpacked_outside_the_folder(tmp_path):
    (tmp_path / "up.tgz").write_bytes(tar_of("../escaped"))
    with pytest.raises(PromptsvError, match="unsafe"):
        unpack(tmp_path / "up.tgz", tmp_path / "out")
    (tmp_path / "link.tgz").write_bytes(tar_of("link", b"", type=tarfile.SYMTYPE, linkname=".."))
    unpack(tmp_path / "link.tgz", tmp_path / "out")
    with zipfile.ZipFile(tmp_path / "up.zip", "w") as archive:
        archive.writestr("../escaped", "x")
    unpack(tmp_path / "up.zip", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["escaped"]
    assert not (tmp_path / "escaped").exists()
