"""costs.py BUILD [PART...]: what jobident costs a job and a node. docs/reliability.md gives the method.

The parts short_jobs and without_prolog each take less than five minutes. PLUGINS may name their sides."""
import math
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean, median, stdev

from cluster import Cluster, wait_until
from common import BUILD, show

RUNS = int(os.environ.get("RUNS", 200))
MIN_TURNS = 2
# Most labels of a burst are written after its end. Those of a stream, and their rechecks, compete with its jobs.
BURST, STREAM, RECHECK_WAIT = 64, 480, 1
AGENT_LINGER = 3.2  # For this many seconds after its last job, an agent still gets perf events.
WIDE_JOB = "srun -Q -N8 -n64 true"
# The measurement of the wide job takes at most this many seconds, and that of the bursts half as many.
SECONDS = float(os.environ.get("SECONDS_EACH", 70))
# The build directory of an earlier release, inside its source tree, to compare with.
RELEASE_BUILD = os.environ.get("RELEASE_BUILD", "")
FIRST_RATE, LAST_RATE = 5, 1  # ticks a second, at the default sample_interval
# What is measured, with its name and with what it is compared. The floor has the hooks of jobident.so, all empty.
SIDES = {"ours": ("jobident.so", ("empty", "none")),
         "no-prolog": ("jobident-no-prolog.so", ("empty", "empty-no-prolog", "none")),
         "release": ("the release", ("empty", "none"))}
BASES = {"empty": "the floor, which has a prolog hook", "empty-no-prolog": "empty hooks without that one",
         "none": "no plugin"}


def percentile(values: list[float], part: float) -> float:
    return sorted(values)[int(part * (len(values) - 1))]


def milliseconds(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):.2f} ms, 99%: {1000 * percentile(seconds, 0.99):.2f}"


def take_hook_times(cluster: Cluster) -> dict[str, list[float]]:
    log = cluster.directory / "hooks.log"
    times: dict[str, list[float]] = {}
    for line in log.read_text().splitlines():
        hook, seconds = line.split()
        times.setdefault(hook.removeprefix("slurm_spank_"), []).append(float(seconds))
    log.write_text("")
    return times


def count_workers(cluster: Cluster) -> int:
    """Only a worker reads users' files, and it is started for the first that it must read."""
    return len(cluster.run("pgrep -f '^[^ ]*/jobident-worker' || true").split())


def hooks() -> None:
    with Cluster("timed", 1) as cluster:
        cluster.run("srun true")
        take_hook_times(cluster)
        cluster.run(f"for _ in $(seq {RUNS}); do srun -Q true; done")
        wait_until(cluster.is_idle)
        times = take_hook_times(cluster)
        per_task = [sum(three) for three in zip(*(times[hook] for hook in times if hook.startswith("task")))]
        show("Time in our hooks per task", milliseconds(per_task), "1 ms")
        show("  and once per step", milliseconds(times["init"]))
        show("Time in our prolog hook", milliseconds(times["job_prolog"]), "20 ms")
        show("Time in our epilog hook", milliseconds(times["job_epilog"]), "20 ms")

        # With this policy a task's hook lasts until its verdict.
        cluster.configure("on_miner = stop")
        cluster.run("for _ in $(seq 100); do srun gmx --version &>/dev/null; done")
        show("Verdict on a file seen before", milliseconds(take_hook_times(cluster)["task_init"][1:]), "1 ms")
        workers = 0
        for _ in range(30):
            wait_until(cluster.is_idle, pause=0.05)
            cluster.run("kill -KILL $(<state/n1/run/agent.pid); sleep 0.1; srun -Q true")
            workers += count_workers(cluster)
        show("  after a restart of the agent", milliseconds(take_hook_times(cluster)["task_init"]), "1 ms")
        show("  workers started to read it again", str(workers), "0")


def short_jobs_command(jobs: int) -> str:
    """slurmctld starts batch jobs once a second, and whenever a job has ended. The srun starts at once, and so no round
    begins by waiting for a random part of a second."""
    return (f"srun -Q true; for _ in $(seq {jobs - 1}); do sbatch -Q -o /dev/null --wrap true; done; "
            'while [ -n "$(squeue -h -o %i)" ]; do sleep 0.05; done')


def settle(cluster: Cluster) -> None:
    """All clusters share the CPUs, and an agent that watches gets the events of all. So the next side must wait."""
    ended = time.monotonic()
    wait_until(cluster.is_idle, pause=0.05)
    wait_until(lambda: cluster.is_labelled() and not any(cluster.directory.glob("state/*/spool/looks/*")), pause=0.1)
    if any(cluster.directory.glob("state/*")):
        time.sleep(max(0, ended + AGENT_LINGER - time.monotonic()))


def in_turns(clusters: dict[str, Cluster], measure: Callable[[Cluster], list[float]], turns: int,
             seconds: float = math.inf) -> dict[str, list[float]]:
    """The sides take turns, in a new order each time, until the time would not do for another turn of all."""
    chance, began = random.Random(0), time.monotonic()
    figures: dict[str, list[float]] = {side: [] for side in clusters}
    for done in range(1, turns + 1):
        for side in chance.sample(list(clusters), len(clusters)):
            figures[side] += measure(clusters[side])
            settle(clusters[side])
        if done >= MIN_TURNS and (time.monotonic() - began) * (done + 1) / done > seconds:
            break
    return figures


def ratio(ours: list[float], other: list[float]) -> str:
    """Runs of the same turn are compared, so that a drift of the machine's speed cancels. The mean leaves out
    the highest and the lowest tenth. Its standard error comes from the bootstrap."""
    def middle(values: list[float]) -> float:
        cut = (len(values) + 5) // 10
        return math.exp(mean(sorted(values)[cut:len(values) - cut]))

    logarithms, chance = [math.log(a / b) for a, b in zip(ours, other)], random.Random(0)
    error = stdev(middle(chance.choices(logarithms, k=len(logarithms))) for _ in range(200))
    return f"{middle(logarithms):.3f} +- {error:.3f}"


def show_ratios(what: str, figures: dict[str, list[float]], unit: str, target: str, base: str = "empty") -> None:
    for side, (name, bases) in SIDES.items():
        if side not in figures:
            continue
        show(f"{what}, {name}, {len(figures[side])} runs", f"{median(figures[side]):.0f} {unit}")
        for other in bases:
            if other in figures:
                show(f"  ratio to {BASES[other]}", ratio(figures[side], figures[other]),
                     target if other == base and side == "ours" else "")


def warm_up(cluster: Cluster) -> None:
    """Each node has then read the programs, and has its agent."""
    cluster.configure(f"recheck_wait = {RECHECK_WAIT}")
    cluster.run(f"{WIDE_JOB}; srun -Q -N8 sh -c true; {short_jobs_command(BURST)}")
    settle(cluster)


@contextmanager
def clusters_of(plugins: Sequence[str]) -> Iterator[dict[str, Cluster]]:
    def start(plugin: str) -> Cluster:
        if plugin == "release":
            return stack.enter_context(Cluster("ours", 8, build=Path(RELEASE_BUILD).resolve()))
        return stack.enter_context(Cluster(plugin, 8))

    with ExitStack() as stack:
        # The first one alone, since its `make install` may build.
        clusters = {plugins[0]: start(plugins[0])}
        with ThreadPoolExecutor() as pool:
            clusters.update(zip(plugins[1:], pool.map(start, plugins[1:])))
        with ThreadPoolExecutor() as pool:
            list(pool.map(warm_up, clusters.values()))
        yield clusters


def launch_times(clusters: dict[str, Cluster], command: str, pause: float, runs_per_turn: int,
                 seconds: float = math.inf) -> dict[str, list[float]]:
    def launch(cluster: Cluster) -> float:
        milliseconds = 1000 * cluster.timed(command)[1]
        time.sleep(pause)
        return milliseconds

    return in_turns(clusters, lambda cluster: [launch(cluster) for _ in range(runs_per_turn)],
                    math.ceil(RUNS / runs_per_turn), seconds)


def launches() -> None:
    with clusters_of(("ours", "no-prolog", "empty", "none")) as clusters:
        allocate = "job=$(salloc --no-shell -N1 -n8 2>&1 | grep -oP 'allocation \\K\\d+' | tail -n 1)"

        def steps(cluster: Cluster) -> list[float]:
            cluster.run(allocate)
            milliseconds = [1000 * cluster.timed("srun --jobid $job -n8 true")[1] for _ in range(40)]
            cluster.run("scancel $job")
            return milliseconds

        show_ratios("A step of 8 tasks", in_turns(clusters, steps, math.ceil(RUNS / 40)), "ms", "1.03", base="none")
        show_ratios("srun of 1 task", launch_times(clusters, "srun -Q true", 0.05, 40), "ms", "1.05")
        show_ratios("srun of 8 tasks on 1 node", launch_times(clusters, "srun -Q -N1 -n8 true", 0.05, 40), "ms", "")


def cpu_milliseconds(cluster: Cluster) -> float:
    """Of all the cluster's processes, those that have ended included."""
    lines = cluster.run("cat /proc/[0-9]*/stat 2>/dev/null; true").splitlines()
    ticks = sum(int(field) for line in lines for field in line.rpartition(")")[2].split()[11:15])
    return 1000 * ticks / os.sysconf("SC_CLK_TCK")


def stream_targets(plugins: Sequence[str]) -> None:
    stream = int(os.environ.get("STREAM", STREAM))
    with clusters_of(os.environ.get("PLUGINS", "").split() or plugins) as clusters:
        times = launch_times(clusters, WIDE_JOB, 0.2, 10, SECONDS)
        show_ratios("srun of 64 tasks on 8 nodes", times, "ms", "<= 1.05")

        def rates(jobs: int, seconds: float) -> dict[str, list[float]]:
            command = short_jobs_command(jobs)
            return in_turns(clusters, lambda cluster: [60 * jobs / cluster.timed(command)[1]], RUNS, seconds)

        show_ratios(f"Short jobs, {BURST} at a time", rates(BURST, SECONDS / 2), "a minute", ">= 0.90")
        before = {side: cpu_milliseconds(cluster) for side, cluster in clusters.items()}
        show_ratios(f"Short jobs in a stream of {stream}", rates(stream, 0), "a minute", ">= 0.90")
        for side, cluster in clusters.items():
            cost = (cpu_milliseconds(cluster) - before[side]) / (stream * MIN_TURNS)
            show(f"  CPU time of a job and its label, {SIDES[side][0] if side in SIDES else BASES[side]}",
                 f"{cost:.1f} ms")


def short_jobs() -> None:
    stream_targets(("ours", "empty", "release" if RELEASE_BUILD else "none"))


def without_prolog() -> None:
    stream_targets(("no-prolog", "empty", "empty-no-prolog", "none"))


def cpu_and_wakeups(cluster: Cluster, pids: str) -> tuple[float, int]:
    rows = [line.split() for line in cluster.run(f"for pid in {pids}; do cat /proc/$pid/schedstat; done").splitlines()]
    return sum(int(row[0]) for row in rows) / 1e9, sum(int(row[2]) for row in rows)


def our_processes(cluster: Cluster) -> str:
    return " ".join(cluster.run("pgrep -f '^[^ ]*/libexec/jobident/'").split())


def cost_with_busy_processes(cluster: Cluster) -> str:
    # At the lowest priority, so that the machine stays usable.
    job = cluster.run("sbatch --parsable -o /dev/null -O -n128 --wrap 'srun nice -n 19 sha256sum /dev/zero'")
    time.sleep(90)
    pids, seconds = our_processes(cluster), 60
    before, _ = cpu_and_wakeups(cluster, pids)
    time.sleep(seconds)
    after, _ = cpu_and_wakeups(cluster, pids)
    assert cluster.run("pgrep -c sha256sum") == "128"
    cluster.run(f"scancel {job}")
    wait_until(cluster.is_labelled)
    return f"{100 * (after - before) / seconds:.3f}% of a core"


def agent() -> None:
    with Cluster("ours", 1) as cluster:
        show("The agent and its helpers, with 128 busy processes", cost_with_busy_processes(cluster), "0.15%")
        cluster.configure("code_sampling = off")
        show("  with code_sampling = off", cost_with_busy_processes(cluster))
        wait_until(lambda: len(our_processes(cluster).split()) == 2)
        time.sleep(5)
        _, woken = cpu_and_wakeups(cluster, our_processes(cluster))
        cluster.run("for _ in $(seq 30); do sleep 1; done")
        show("Wake-ups on an idle node, in 30 s", str(cpu_and_wakeups(cluster, our_processes(cluster))[1] - woken), "0")
    if RELEASE_BUILD:
        with Cluster("ours", 1, build=Path(RELEASE_BUILD).resolve()) as cluster:
            show("The same 128 processes under the release", cost_with_busy_processes(cluster))
    else:
        show("The same 128 processes under the release", "skipped: no RELEASE_BUILD")


def slowdown() -> None:
    done = subprocess.run([BUILD / "tests/clock-cost"], capture_output=True, text=True)
    if done.returncode:
        show("Slowdown of a job that only computes", f"skipped: {done.stderr.strip()}")
        return
    tick = float(done.stdout)
    assert tick > 0, "the machine is too busy for this measurement"
    show("One tick of the code sampling's clock, measured at 10,000 a second", f"{1e6 * tick:.1f} us")
    for when, rate in (("in its first 25 s", FIRST_RATE), ("after two minutes", LAST_RATE)):
        show(f"  slowdown of a job that only computes, {when} ({rate} a second)", f"{100 * rate * tick:.4f}%", "0.05%")


def resident_megabytes(cluster: Cluster) -> float:
    status = cluster.run(f"cat /proc/{cluster.agent()}/status")
    return mean(int(size) for size in re.findall(r"VmRSS:\s+(\d+)", status)) / 1000


def memory() -> None:
    with Cluster("ours", 1, "SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0") as cluster:
        sizes = []
        for _ in range(10):
            cluster.run("sbatch -Q -o /dev/null --array 1-1000 --wrap /bin/true")
            wait_until(cluster.is_idle, pause=2)
            time.sleep(1)
            sizes.append(resident_megabytes(cluster))
            show(f"Resident memory of the agent after {1000 * len(sizes)} jobs", f"{sizes[-1]:.2f} MB", "10 MB, flat")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (hooks, launches, short_jobs, without_prolog, agent, slowdown, memory)}
    for name in sys.argv[2:] or PARTS:
        PARTS[name]()
