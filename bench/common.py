"""What the measuring scripts share. Their first argument is the build directory."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

BUILD = Path(sys.argv[1]).resolve()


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
