"""Run a command and measure its whole process tree. Linux only."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil
from support.records import MEASUREMENTS, ROOT

CORES = 2


def caches(folder=None):
    """The settings that put every compile cache in `folder`, or else where it usually is."""
    home = Path.home()
    usual = Path(os.environ.get("XDG_CACHE_HOME", home / ".cache"))
    return {
        "XDG_CACHE_HOME": folder or usual,
        "PYTENSOR_FLAGS": f"base_compiledir={folder or home / '.pytensor'}",
        "PEER_CACHE": folder or MEASUREMENTS / "peers",
    }


def _compiled_files(settings):
    pytensor = Path(settings["PYTENSOR_FLAGS"].partition("=")[2])
    numba = [folder / "numba" for folder in (settings["XDG_CACHE_HOME"], pytensor)]
    peers = [settings["PEER_CACHE"] / name for name in ("jax", "stan")]
    return {
        *(path for folder in numba for path in folder.rglob("*.nbc")),
        *(path for folder in peers for path in folder.glob("*")),
    }


def _megabytes(root):
    """Proportional set sizes count the pages that forked chains share once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
    return total / 1e6


def _cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command, folder, cache=None):
    settings = caches(cache)
    environment = os.environ | settings | {"PYTHONPATH": ROOT / "tests"}
    before, cpu, peak, began = _compiled_files(settings), _cpu_seconds(), 0, time.perf_counter()
    with TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.returncode is None:
            peak = max(peak, _megabytes(root))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        wall = time.perf_counter() - began
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{log.read()[-3000:]}")
    return {
        "wall": wall,
        "cpu": _cpu_seconds() - cpu,
        "megabytes": peak,
        "compiled": len(_compiled_files(settings) - before),
    }


def measure_tool(tool, folder, cache=None):
    """With the usual caches, a run of ours that compiled is repeated, as its clock counts that."""
    command = [sys.executable, "-m", f"benchmarks.tools.{tool}"]
    record = measure(command, folder, cache)
    return (
        measure(command, folder) if tool == "ours" and record["compiled"] and not cache else record
    )
