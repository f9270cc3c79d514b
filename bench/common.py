"""What the measuring scripts share. Their first argument is the build directory."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

Record = dict[str, Any]

BUILD = Path(sys.argv[1]).resolve()
CLUSTER_SCRIPT = Path(__file__).resolve().parent.parent / "scripts/private-cluster.sh"

# This runs inside the private cluster too, so that entering it is not timed.
TIMER = """
import resource, subprocess, sys, time
began = time.monotonic()
status = subprocess.run(sys.argv[1:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, file=sys.stderr)
sys.exit(status)
"""


def jobident(*arguments: object) -> list[Record]:
    command = [str(BUILD / "bin/jobident"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def show(what: str, figure: str, target: str = "") -> None:
    print(f"{what:<74} {figure:<26} {target}", flush=True)


def large_site() -> Path:
    """The directory with the archive/ and jobs.txt of a million made-up jobs. LARGE_SITE may name another."""
    directory = Path(os.environ.get("LARGE_SITE", BUILD / "large-site")).resolve()
    if not (directory / "jobs.txt").exists():
        unfinished = directory.with_name(directory.name + ".new")
        shutil.rmtree(unfinished, ignore_errors=True)
        script = Path(__file__).resolve().parent.parent / "scripts/made-up-jobs.py"
        subprocess.run([sys.executable, script, "--large", unfinished, "1000000"], check=True)
        unfinished.rename(directory)
    return directory


def use_large_index() -> None:
    """The benchmarks share one index of the large site. LARGE_INDEX may name its directory."""
    os.environ["XDG_CACHE_HOME"] = os.environ.get("LARGE_INDEX", str(BUILD / "large-index"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process
    output: str
    last_message: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.1f} CPU) {self.megabytes:.0f} MB"


def measure(*arguments: object, program: Path = BUILD / "bin/jobident", cluster: Path | None = None) -> Cost:
    command = [CLUSTER_SCRIPT, "run", cluster] * bool(cluster) + [sys.executable, "-c", TIMER, program, *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *messages, figures = done.stderr.splitlines()
    seconds, cpu_seconds, megabytes = map(float, figures.split())
    return Cost(seconds, cpu_seconds, megabytes, done.stdout, messages[-1] if messages else "")
