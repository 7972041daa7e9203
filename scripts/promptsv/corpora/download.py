"""Downloading a public corpus: resumed after a break, unpacked safely, and kept for later runs."""

import fcntl
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from promptsv.errors import PromptsvError

_TIMEOUT_SECONDS = 60
_ATTEMPTS = 3
_CHUNK_BYTES = 1 << 16


def download_corpus(name: str, urls: Sequence[str]) -> Path:
    """The folder with the corpus's unpacked archives."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "promptsv"
    folder = Path(os.environ.get("PROMPTSV_DOWNLOADS") or cache).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two datasets may want the same corpus at once
        for url in urls:
            archive = folder / url.rpartition("/")[2]
            unpacked = folder / archive.name.partition(".")[0]
            if unpacked.exists():
                continue
            if not archive.exists():
                fetch(url, archive)
            staging = folder / ".unpacking"
            shutil.rmtree(staging, ignore_errors=True)
            unpack(archive, staging)
            staging.rename(unpacked)
            archive.unlink()
    return folder


def fetch(url: str, target: Path) -> None:
    partial, version = (target.with_name(f"{target.name}.{end}") for end in ("part", "version"))
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            _fetch_rest(url, partial, version)
            break
        except requests.RequestException as error:
            if attempt == _ATTEMPTS:
                raise PromptsvError(
                    f"Downloading {url} failed ({error}). Run this again to resume, "
                    "or download and unpack it yourself and give its folder as the path."
                ) from None
    partial.rename(target)
    version.unlink()


def _fetch_rest(url: str, partial: Path, version: Path) -> None:
    """Append what is missing. The server starts again if its file is no longer the same."""
    headers = {"Accept-Encoding": "identity"}
    if partial.exists() and version.exists() and (tag := version.read_text()):
        headers |= {"Range": f"bytes={partial.stat().st_size}-", "If-Range": tag}
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink(missing_ok=True)
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as file:
            version.write_text(
                response.headers.get("ETag") or response.headers.get("Last-Modified", "")
            )
            remaining = int(response.headers.get("Content-Length", 0))
            total = file.tell() + remaining if remaining else None
            name = partial.stem
            with tqdm(
                desc=name, initial=file.tell(), total=total, unit="B", unit_scale=True
            ) as bar:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    bar.update(file.write(chunk))


def unpack(archive: Path, folder: Path) -> None:
    """Nothing is written outside the folder, and nothing that the disk has no room for."""
    folder.mkdir(parents=True, exist_ok=True)

    def check_room(size: int) -> None:
        if size > shutil.disk_usage(folder).free:
            raise PromptsvError(f"{archive} does not fit into {folder}. Free some disk space.")

    def safe(member: tarfile.TarInfo, destination: str) -> tarfile.TarInfo | None:
        check_room(member.size)
        return tarfile.data_filter(member, destination) if member.isfile() else None

    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                check_room(sum(member.file_size for member in zipped.infolist()))
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tarred:
                tarred.extractall(folder, filter=safe)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise PromptsvError(
            f"{archive} is damaged or unsafe ({cause}). Delete it and download it again."
        ) from None
