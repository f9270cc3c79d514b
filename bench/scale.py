"""scale.py BUILD [PART...]: whether labels get lost under load, and what load jobident puts on Slurm."""
import re
import sys
import time
from collections import Counter
from statistics import median

from cluster import Cluster, wait_until
from common import show


def is_done(cluster: Cluster) -> bool:
    return cluster.is_idle() and cluster.is_labelled() and not any(cluster.directory.glob("state/*/spool/looks/*"))


def calls_so_far(cluster: Cluster) -> Counter[str]:
    """slurmdbd's and slurmctld's own counts by kind, and the messages that slurmd has forwarded."""
    text = cluster.run("sacctmgr show stats; sdiag")
    counts = re.findall(r"^\s+([A-Z_]+) +\( *\d+\) count:(\d+)", text, re.M)
    calls = Counter({kind: int(count) for kind, count in counts})
    calls["REQUEST_FORWARD_DATA"] = sum(log.read_text().count("Entering _rpc_forward_data")
                                        for log in cluster.directory.glob("log/n*[0-9]"))
    return calls


def calls_of(cluster: Cluster, command: str) -> Counter[str]:
    """The queue is not asked meanwhile, since that would count."""
    before = calls_so_far(cluster)
    cluster.run(command)
    time.sleep(10)
    wait_until(lambda: not any(cluster.directory.glob("state/*/spool/*/*")))
    return calls_so_far(cluster) - before


def listed(calls: Counter[str], jobs: int = 1) -> str:
    return ", ".join(f"{kind} {count / jobs:.3g}" for kind, count in sorted(calls.items()) if count >= jobs / 100)


def calls() -> None:
    """Ours are those that the same job doesn't cause with empty hooks."""
    debug = "SlurmdDebug=debug3"
    with Cluster("ours", 8, debug) as ours, Cluster("empty", 8, debug) as floor:
        ours.configure("recheck_wait = 3")
        for cluster in ours, floor:
            calls_of(cluster, "srun -N8 true; sleep 5")
        for nodes, tasks in (1, 1), (1, 8), (8, 8), (8, 64):
            command = f"srun -Q -N{nodes} -n{tasks} sleep 8"
            added = calls_of(ours, command) - calls_of(floor, command)
            print(f"Calls for {tasks} tasks on {nodes} nodes:", listed(added))


def labelled_of_all(cluster: Cluster) -> str:
    rows = [row.split("|") for row in cluster.run("sacct -nPX -S now-1day -o NodeList,AdminComment").splitlines()]
    ran = [comment for nodes, comment in rows if nodes != "None assigned"]
    whole = [comment for comment in ran if re.fullmatch(r"jobident\[static=[^]]* nodes=(\d+)/\1\]", comment)]
    return f"{len(whole)} of {len(ran)}"


def many_jobs() -> None:
    with Cluster("ours", 32) as cluster:
        cluster.run("srun -N32 true")
        wait_until(cluster.is_labelled)
        show("A job on 32 nodes", cluster.run("sacct -nPX -j 1 -o AdminComment").split()[-1], "nodes=32/32]")
        wait_until(lambda: is_done(cluster))
        before = calls_so_far(cluster)
        cluster.run("for _ in $(seq 1000); do sbatch -Q -o /dev/null --wrap /bin/true; done")
        wait_until(lambda: is_done(cluster), pause=2)
        during = calls_so_far(cluster) - before
        show("That and 1,000 short jobs: labelled, with all their nodes", labelled_of_all(cluster), "all")
        ours = ("DBD_GET_JOBS_COND", "DBD_MODIFY_JOB", "DBD_FINI", "SLURM_PERSIST_INIT")
        print("Calls for each of them:", listed(Counter({kind: during[kind] for kind in ours}), 1000))


def cancelled_array() -> None:
    for plugin in "empty", "ours":
        with Cluster(plugin, 32, "MaxArraySize=10001\nMaxJobCount=20000") as cluster:
            other = cluster.run("srun printenv SLURM_JOB_ID")
            array = cluster.run("sbatch --parsable -o /dev/null --array 1-10000 --wrap 'sleep 3600'")
            wait_until(lambda: int(cluster.run("pgrep -cf '^sleep 3600'")) > 256)
            time.sleep(10)
            cluster.run(f"scancel {array}")
            waits, end = [], time.monotonic() + 20
            while time.monotonic() < end or not cluster.is_labelled():
                waits.append(cluster.timed(f"sacct -j {other} >/dev/null")[1])
                time.sleep(0.1)
            show(f"sacct while an array of 10,000 is cancelled, 256 running; hooks: {plugin}",
                 f"{1000 * median(waits):.0f} ms, worst {1000 * max(waits):.0f}")
            if plugin == "ours":
                show("  labelled", labelled_of_all(cluster), "all")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (calls, many_jobs, cancelled_array)}
    for name in sys.argv[2:] or PARTS:
        PARTS[name]()
