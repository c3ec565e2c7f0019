"""Digests of the input files and of the code, from which the products get their names."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from dyadflow import bundle
from dyadflow.jobs.request import Code, make_key
from dyadflow.publish import atomic, layout

LIBRARIES = (
    *("dyadflow", "snakemake", "duckdb", "numpy", "scipy", "numba"),
    *("pymc", "pytensor", "nutpie", "arviz", "altair"),
)
_JOURNALS = ("-wal", ".wal")  # SQLite and DuckDB keep their newest rows beside the main file
_SETTLED_NS = 2 * 10**9  # the coarsest clock of a common file system


class InputDigests:
    """SHA-256 of files, read again only when the size, mtime, ctime or inode has changed.

    No program can set a ctime back, so new content under an old mtime is noticed.
    """

    def __init__(self, files: Iterable[Path], results: Path) -> None:
        known = {}
        with suppress(FileNotFoundError, ValueError):
            known = json.loads((results / layout.DIGEST_CACHE).read_bytes())
        self.by_file: dict[str, str] = {}
        self.megabytes = 0.0
        self._stamps: dict[Path, str] = {}
        self._settled: dict[str, str] = {}
        for path in _with_journals(files):
            stamp = self._stamps[path.absolute()] = _stamp(path)
            # A second write within one tick of the clock would leave the stamp as it is.
            settled = time.time_ns() - path.stat().st_ctime_ns > _SETTLED_NS
            digest = self.by_file[str(path)] = known.get(stamp) or file_digest(path)
            self.megabytes += path.stat().st_size / 1e6
            if settled:
                self._settled[stamp] = digest

    def save(self) -> None:
        atomic.write_text(layout.DIGEST_CACHE, json.dumps(self._settled))

    def changed_since(self) -> bool:
        return any(not path.exists() or _stamp(path) != was for path, was in self._stamps.items())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _with_journals(files: Iterable[Path]) -> Iterable[Path]:
    for path in files:
        yield path
        yield from filter(Path.is_file, (Path(f"{path}{suffix}") for suffix in _JOURNALS))


def _stamp(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_dev}:{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def code_digests(versions: dict[str, str]) -> Code:
    files = {
        path.relative_to(bundle.PACKAGE).as_posix(): file_digest(path)
        for path in sorted(bundle.PACKAGE.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }

    def digest(*starts: str, libraries: Iterable[str] = (), but: tuple[str, ...] = ()) -> str:
        chosen = [name for name in files if name.startswith(starts) and not name.startswith(but)]
        return make_key({name: files[name] for name in chosen}, [*map(versions.get, libraries)])

    sampling = ("numpy", "scipy", "numba", "pymc", "pytensor", "nutpie")
    estimates = ("fit/cost.py", "fit/difficulty.py")
    no_numbers = ("models/describe.py", *estimates)
    return Code(
        example=digest("example/", libraries=["numpy"]),
        ingest=digest("config/", "ingest/", libraries=["duckdb"]),
        fit=digest("models/", "fit/", libraries=sampling, but=no_numbers),
        # Refits are kept with a fit's scores, and go when those are made anew.
        score=digest("score/", "models/describe.py", "compare/refits.py", libraries=["arviz"]),
        compare=digest("compare/"),
        publish=digest("dyads/", *estimates, "jobs/", "publish/"),
        report=digest("dashboard/", libraries=["altair"]),
    )
