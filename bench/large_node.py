"""large_node.py BUILD [CASE...]: what the agent and its helpers cost beside 4,000 sleepers, and with 512 CPUs.

Two private clusters of one node each run the same jobs at the same time. One agent uses perf events, and the other
scans /proc."""
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack

from cluster import Cluster, wait_until
from common import BUILD, show

SLEEPERS, JOBS, WINDOW = 4000, 100, 15
CHECKPOINT_BYTES = 32  # for each process
JOBS_AT_ONCE = 20
GATES = "start go stop leave"
TARGET = "0.3%"
SHARED_CPUS = "PartitionName=DEFAULT OverSubscribe=FORCE:16"

# The first samples read every new process in full. That is counted as the cost of its start.
SETTLING = 12
OLD_AGE = 60

THREADS = f"""import threading, time
threading.stack_size(1 << 18)
for _ in range({SLEEPERS}):
    threading.Thread(target=time.sleep, args=(900,), daemon=True).start()
open("started.threads", "w").close()
while True:
    time.sleep(1)
"""

Clusters = dict[str, Cluster]


def sleepers(count: int) -> str:
    return f"for _ in $(seq {count}); do sleep 900 & done; : >started.$$"


def cpu_seconds(cluster: Cluster) -> float:
    """A helper that has ended counts through its parent."""
    pids = cluster.run("pgrep -f '^[^ ]*/libexec/jobident/'").split()
    assert len(pids) >= 2, "the agent has ended"
    files = " ".join(f"/proc/{pid}/schedstat /proc/{pid}/stat" for pid in pids)
    seconds = 0.0
    for line in cluster.run(f"cat {files} 2>/dev/null || true").splitlines():
        fields = line.rpartition(")")[2].split()
        seconds += int(fields[0]) / 1e9 if len(fields) == 3 else sum(map(int, fields[13:15])) / os.sysconf("SC_CLK_TCK")
    return seconds


def measure(clusters: Clusters, what: str) -> None:
    before, began = {way: cpu_seconds(cluster) for way, cluster in clusters.items()}, time.monotonic()
    time.sleep(WINDOW)
    for way, cluster in clusters.items():
        share = (cpu_seconds(cluster) - before[way]) / (time.monotonic() - began)
        show(f"{what}, {way}", f"{100 * share:.3f}% of a core", TARGET)


def check_followed(clusters: Clusters) -> None:
    """An agent that had lost the sleepers would be cheap too."""
    for way, cluster in clusters.items():
        saved = sum(file.stat().st_size for file in cluster.directory.glob("state/n1/spool/running/*/processes"))
        assert saved >= SLEEPERS * CHECKPOINT_BYTES, f"{way}: the checkpoints lack some sleepers"


def open_gate(clusters: Clusters, name: str) -> None:
    """A job waits for a gate by opening its FIFO, which costs nothing."""
    for cluster in clusters.values():
        cluster.run(f"exec {{{name}}}<>{name}")


def wait_for_files(clusters: Clusters, pattern: str, count: int) -> None:
    wait_until(lambda: all(len(list(each.directory.glob(pattern))) >= count for each in clusters.values()), 120, 0.1)


def submit(clusters: Clusters, script: str, jobs: int = 1) -> None:
    """Slurm reads all of /proc at a job's start and end. So the sleepers exist only in between."""
    for cluster in clusters.values():
        (cluster.directory / "job.sh").write_text(
            f"#!/bin/bash\n: >ready.$$; : <start\n{script}\n: <stop; kill $(jobs -p); wait; : >ended.$$; : <leave\n")
        cluster.run(f"rm -f ready.* started.* ended.* {GATES}; mkfifo {GATES}")
    for count in range(0, jobs, JOBS_AT_ONCE):
        more = min(JOBS_AT_ONCE, jobs - count)
        for cluster in clusters.values():
            cluster.run(f"sbatch -Q -o /dev/null --array 1-{more} job.sh")
        wait_for_files(clusters, "ready.*", count + more)
    open_gate(clusters, "start")
    wait_for_files(clusters, "started.*", jobs)
    time.sleep(SETTLING)


def finish(clusters: Clusters, jobs: int = 1) -> None:
    open_gate(clusters, "stop")
    wait_for_files(clusters, "ended.*", jobs)
    open_gate(clusters, "leave")
    wait_until(lambda: all(cluster.is_labelled() for cluster in clusters.values()), 120)


def one_job(clusters: Clusters) -> None:
    before, began = {way: cpu_seconds(cluster) for way, cluster in clusters.items()}, time.monotonic()
    submit(clusters, f"{sleepers(SLEEPERS)}; : <go; for _ in 1 2 3 4; do nice -n 19 sha256sum /dev/zero & done")
    for way, cluster in clusters.items():
        show(f"The start of a process and its first {SETTLING} s, {way}",
             f"{1e6 * (cpu_seconds(cluster) - before[way]) / SLEEPERS:.0f} us")
    measure(clusters, f"{SLEEPERS:,} sleepers in a young job")
    time.sleep(max(0, began + OLD_AGE - time.monotonic()))
    measure(clusters, f"  when it is {OLD_AGE} s old")
    check_followed(clusters)
    open_gate(clusters, "go")
    time.sleep(SETTLING / 2)
    measure(clusters, "  beside 4 busy processes")
    finish(clusters)


def many_jobs(clusters: Clusters) -> None:
    submit(clusters, sleepers(SLEEPERS // JOBS), JOBS)
    measure(clusters, f"{SLEEPERS:,} sleepers in {JOBS} jobs")
    check_followed(clusters)
    finish(clusters, JOBS)


def threads(clusters: Clusters) -> None:
    submit(clusters, f"/usr/bin/python3 -c '{THREADS}' &")
    measure(clusters, f"{SLEEPERS:,} sleeping threads and one that wakes each second")
    finish(clusters)


def outside(clusters: Clusters) -> None:
    """These sleepers end with their cluster, so this case comes last."""
    for cluster in clusters.values():
        cluster.run(f"({sleepers(SLEEPERS)}; while sleep 0.2; do :; done &) >/dev/null")
    submit(clusters, sleepers(1))
    measure(clusters, f"{SLEEPERS:,} sleepers outside the job, and 5 new processes a second")


CASES: list[Callable[[Clusters], None]] = [one_job, many_jobs, threads, outside]


def main() -> None:
    chosen = [case for case in CASES if case.__name__ in sys.argv[2:] or not sys.argv[2:]]
    if "cpus" in sys.argv[2:] or not sys.argv[2:]:
        done = subprocess.run([BUILD / "tests/many-cpus"], capture_output=True, text=True)
        for line in done.stdout.splitlines():
            show(*line.split("\t"))
        if done.returncode:
            show("512 simulated CPUs", f"skipped: {done.stderr.strip()}")
    if not chosen:
        return
    with ExitStack() as stack:
        clusters = {way: stack.enter_context(Cluster("ours", 1, SHARED_CPUS)) for way in ("perf", "/proc")}
        clusters["/proc"].configure("watch = proc")
        for way, cluster in clusters.items():
            # An agent chooses its way of watching when it starts.
            cluster.run("! [ -s state/n1/run/agent.pid ] || pkill -P $(<state/n1/run/agent.pid); srun -Q true")
            started = cluster.run("grep 'agent started' state/n1/jobident.log | tail -n 1")
            assert ("walking /proc" in started) == (way == "/proc") or os.geteuid(), started
        if os.geteuid():
            del clusters["perf"]
            show("With perf events", "skipped: this needs root")
        for case in chosen:
            case(clusters)


main()
