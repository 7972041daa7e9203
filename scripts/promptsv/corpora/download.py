"""Downloading a public corpus: resumed after a break, unpacked safely, and kept for later runs."""

import fcntl
import gzip
import io
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from promptsv.base.downloads import download, downloads_folder
from promptsv.base.job_files import file_digest
from promptsv.errors import PromptsvError

_BY_HAND = "or unpack a copy yourself and give its folder as the path"


def download_corpus(name: str, archives: Mapping[str, str | None]) -> Path:
    """The folder with the corpus's unpacked archives, given as addresses with their MD5 sums."""
    folder = work = downloads_folder() / name
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock, ExitStack() as closing:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)  # two datasets may want one corpus at once
        except OSError:  # some cluster file systems have no locks
            work = Path(closing.enter_context(tempfile.TemporaryDirectory(".own", ".", folder)))
        for url, md5 in archives.items():
            archive, staging = folder / url.rpartition("/")[2], work / ".unpacking"
            if (unpacked := folder / archive.name.partition(".")[0]).exists():
                continue
            if not archive.exists():
                _fetch(url, archive := work / archive.name)
            shutil.rmtree(staging, ignore_errors=True)
            try:
                unpack(archive, staging, md5)
            except PromptsvError:
                archive.unlink(missing_ok=True)
                raise
            try:
                staging.rename(unpacked)
            except OSError:
                if not unpacked.exists():  # or else another process was quicker
                    raise
            archive.unlink(missing_ok=True)
    return folder


def _fetch(url: str, target: Path) -> None:
    with tqdm(desc=target.name, unit="B", unit_scale=True) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        try:
            download(url, target, progress=show)
        except OSError as error:
            what = f"Downloading {url} failed ({error})"
            raise PromptsvError(f"{what}. Run this again to resume, {_BY_HAND}.") from None


def unpack(archive: Path, folder: Path, md5: str | None = None) -> None:
    """Only plain files are written, and only inside the folder."""
    try:
        if md5 and (found := file_digest(archive, "md5")) != md5:
            raise tarfile.ReadError(f"its MD5 sum is {found}, not {md5}")
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)
        else:
            with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tarred:
                tarred.extractall(folder, filter(tarfile.TarInfo.isfile, tarred), filter="data")
                stream.seek(0, io.SEEK_END)  # the CRC comes after the tar's end
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        what = f"{archive} is damaged or unsafe ({str(error).partition('\n')[0].rstrip(':')})"
        raise PromptsvError(f"{what}. Download it again, {_BY_HAND}.") from None
