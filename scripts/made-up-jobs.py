"""made-up-jobs.py [--large] DIRECTORY [JOBS]

Invents half a year of a cluster, the same each time, for the picture of a report, its tests and its
benchmark. Writes jobs.txt as sacct would, purposes.csv, and for up to 100,000 jobs an archive,
whose records have the size and the members of real ones.

With --large it invents a large site with all its archive, which takes about 14 GB for a million jobs.
See large_site.py.
"""
import argparse
import base64
import hashlib
import random
import struct
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import large_site
from large_site import compact, stamp

DAY = 86400
MAX_ARCHIVED = 100000
FIRST, DAYS = 1735689600, 181  # from 1 January 2025


class Work(NamedTuple):
    account: str
    programs: str  # one that starts with / is unknown
    weight: float
    cpus: int
    gpus: int = 0
    days: range = range(DAYS)
    use: int = 96  # in percent: of the GPUs if it has any, and else of the CPUs
    versions: tuple[str, ...] = ()
    claims: str = ""


WORK = [
    Work("example-chem", "gromacs", 16, 128, versions=("2023.3", "2024.2")),
    Work("example-chem", "gromacs", 5, 32, 2, use=88, versions=("2024.2",)),
    Work("example-chem", "lammps", 6, 128, days=range(125)),
    Work("example-chem", "cp2k", 5, 128, versions=("2024.1",)),
    Work("example-chem", "python+mdanalysis+numpy", 6, 16, use=25),
    Work("example-chem", "/home/example-chem/sampler", 4, 64),
    Work("example-chem", "python+pytorch", 9, 32, 4, range(150, DAYS), 45),
    Work("example-materials", "quantum-espresso", 10, 192, versions=("7.2", "7.3.1")),
    Work("example-materials", "abinit", 3, 96, days=range(100)),
    Work("example-climate", "/home/example-climate/ocean", 5, 256),
    Work("example-climate", "/home/example-climate/wrf.exe", 1, 256, claims="wrf"),
    Work("example-climate", "cdo", 8, 8, use=40),
    Work("example-flow", "openfoam", 5, 192),
    Work("example-flow", "openfoam", 6, 256, days=range(110, DAYS)),
    Work("example-genomes", "bwa,samtools", 18, 32, use=70),
    Work("example-genomes", "java", 4, 16, use=20),
    Work("example-genomes", "hmmer", 8, 16),
    Work("example-learning", "python+pytorch", 12, 32, 4, use=75, versions=("2.1.2", "2.5.1")),
    Work("example-learning", "python+jupyter", 2, 8, 1, use=0),
    Work("example-course", "python+numpy", 10, 4, use=25),
    Work("example-course", "xmrig", 5, 64, days=range(160, 163)),
]
PURPOSES = """\
example-chem,"molecular-dynamics, quantum-chemistry, mdanalysis",900000,,2025-01-01,2025-12-31
example-materials,quantum-chemistry,800000,,2025-01-01,2025-12-31
example-climate,earth-science,300000,,2025-01-01,2025-09-30
example-flow,cfd
example-genomes,bioinformatics
example-learning,pytorch,,12000,2025-01-01,2025-12-31
"""
STATES = {"COMPLETED": 88, "FAILED": 5, "TIMEOUT": 3, "CANCELLED by 1000": 3, "OUT_OF_MEMORY": 0.7, "NODE_FAIL": 0.3}
CPUS_OF_NODE = 64
FIRST_WITH_USE = 60  # Comments before this day have no cpu= or gpu=, as those of the first release.
UIDS = {account: 10 * i for i, account in enumerate(dict.fromkeys(work.account for work in WORK), 1)}


def sketch(name: str, build: int) -> str:
    """Nine in ten tokens are the same in each build."""
    tokens = {random.Random(f"{name} {i} {0 if i % 10 else build}").getrandbits(32) for i in range(256)}
    return base64.b64encode(struct.pack(f"<{len(tokens)}I", *sorted(tokens))).decode()


def describe(name: str, build: int) -> dict[str, Any]:
    is_miner = name == "xmrig"
    return {
        "label": "unknown" if name[0] == "/" else name,
        "confidence": 0.97,
        "category": "miner" if is_miner else None,
        "flags": ["miner"] if is_miner else [],
        "path": name if name[0] == "/" else "/home/example-course/a.out" if is_miner
        else f"/opt/software/bin/{name.split('+')[0]}",
        "sha256": hashlib.sha256(f"{name} {build}".encode()).hexdigest(),
        "ssdeep": {kind: f"768:{sketch(name + kind, build)[:80]}" for kind in ("bytes", "strings", "symbols")},
        "code_size": 100000,
        "sketches": {kind: sketch(name + kind, build) for kind in ("strings", "words", "symbols")},
    }


def bystander(name: str, category: str) -> dict[str, Any]:
    program = describe(name, 0) | {"category": category, "cpu_seconds": 0.0, "executions": 1, "share": 0.0}
    return {key: value for key, value in program.items() if key not in ("code_size", "sketches")}


def node_as_text() -> str:
    draw = random.Random(2)
    features = {f"made_up_metric_{i}_total": [round(draw.expovariate(1e-3), 3) if i % 3 else 0 for _ in range(11)]
                for i in range(57)}
    return compact({"node": "n1", "dynamic": {"label": "unknown"}, "features": features})


def comment_of(work: Work, shares: list[int], day: int, cpu: int, gpu: int) -> str:
    names, nodes = work.programs.split(","), nodes_of(work)
    static = ",".join("unknown" if name[0] == "/" else f"{name}:0.97" for name in names)
    share = " share=" + ",".join(f"{part}%" for part in shares) if len(names) > 1 else ""
    has_use = day >= FIRST_WITH_USE
    more = " flags=miner" * ("xmrig" in names) + f" claims={work.claims}" * bool(work.claims)
    if work.versions:
        more += f" version={work.versions[day * len(work.versions) // DAYS]}"
    more += (f" cpu={cpu}%" + f" gpu={gpu}%" * (work.gpus > 0)) * has_use
    dynamic = "idle:1.00" if has_use and not work.use else "unknown"
    return f"jobident[static={static}{share} dynamic={dynamic} nodes={nodes}/{nodes}{more}]"


def nodes_of(work: Work) -> int:
    return -(-work.cpus // CPUS_OF_NODE)


def duration(seconds: int) -> str:
    return f"{seconds // DAY}-" * (seconds >= DAY) + time.strftime("%H:%M:%S", time.gmtime(seconds))


def write(directory: Path, count: int) -> None:
    draw = random.Random(1)
    known = {(name, build): describe(name, build)
             for work in WORK for name in work.programs.split(",") for build in range(7)}
    bystanders, node = [bystander("bash", "shell"), bystander("slurm", "launcher")], node_as_text()
    archive = directory / "archive/example"
    # A large cluster has many accounts.
    branches = [f"-{i}" for i in range(70)] if count > MAX_ARCHIVED else [""]
    (directory / "purposes.csv").write_text("account,purpose,core_hours,gpu_hours,start,end\n*,numpy\n" + "".join(
        line.replace(",", branch + ",", 1) for line in PURPOSES.splitlines(True) for branch in branches))
    with open(directory / "jobs.txt", "w") as out:
        out.write("JobID|Cluster|Account|User|Partition|Start|End|ElapsedRaw|AllocTRES|State|TotalCPU|"
                  "AdminComment|SystemComment\n")
        for i in range(count):
            job, start = 100001 + i, FIRST + i * DAYS * DAY // count
            day = (start - FIRST) // DAY
            work = draw.choices(WORK, [work.weight * (day in work.days) for work in WORK])[0]
            names, seconds, first = work.programs.split(","), int(draw.lognormvariate(9, 0.8)), draw.randint(60, 90)
            shares = [first, 100 - first] if len(names) > 1 else [100]
            branch = draw.choice(branches) if len(branches) > 1 else ""
            account = work.account + branch
            user = f"user{UIDS[work.account] + (draw.randrange(4) if len(work.days) > 40 else 2)}{branch}"
            gpus = f",gres/gpu:{draw.choice(['a100', 'h100'])}={work.gpus},gres/gpu={work.gpus}" if work.gpus else ""
            is_labelled = draw.random() > 0.02
            use = round(work.use * draw.uniform(0.9, 1.04))
            cpu = use // 3 if work.gpus else use
            print(job, "example", account, user, "gpu" if gpus else "main", stamp(start), stamp(start + seconds),
                  seconds, f"billing={work.cpus},cpu={work.cpus}{gpus},mem={2 * work.cpus}G,node={nodes_of(work)}",
                  draw.choices(list(STATES), list(STATES.values()))[0], duration(seconds * work.cpus * cpu // 100),
                  comment_of(work, shares, day, cpu, use) * is_labelled, "", sep="|", file=out)
            if is_labelled and count <= MAX_ARCHIVED:
                programs = [known[name, day // 30 * (name[0] == "/")] | {"cpu_seconds": seconds * share / 100}
                            for name, share in zip(names, shares)]
                record = compact({
                    "format": 1, "cluster": "example", "job": job, "start": start, "end": start + seconds, "user": user,
                    "account": account, "nodes_allocated": 1, "flags": programs[0]["flags"],
                    "programs": programs + bystanders, "dynamic": {"label": "unknown"}})
                with open(archive / f"{stamp(start + seconds)[:10]}.jsonl", "a") as day_file:
                    day_file.write(f'{record[:-1]},"nodes":[{node}]}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("directory", type=Path)
    parser.add_argument("jobs", type=int, nargs="?", default=6000)
    arguments = parser.parse_args()
    archive = arguments.directory / "archive/example"
    archive.mkdir(parents=True, exist_ok=True)
    if any(archive.iterdir()):
        sys.exit(f"{archive} is not empty")
    (large_site.write if arguments.large else write)(arguments.directory, arguments.jobs)


main()
