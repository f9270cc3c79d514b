"""labels.py BUILD [JOBS]: how many labels one node writes in a second, and what each of them costs.

The node runs the jobs while its labeller is stopped. Their spool entries are then handed to the
labeller all at once, and the time ends when it has written and read back the last comment."""
import sys
import time
from collections import Counter
from pathlib import Path

from cluster import Cluster, wait_until
from common import show
from scale import calls_so_far, listed

JOBS = int(sys.argv[2]) if len(sys.argv) > 2 else 600
PROCESSES = {"labeller and its children": "^jobident-[ls]", "slurmdbd": "slurmdbd",
             "MariaDB": "mariadbd"}


def sql(cluster: Cluster, statement: str) -> str:
    return cluster.run(f'mariadb --no-defaults -uroot -S run/mariadb -N slurm_acct_db -e "{statement}"')


def count_rows(cluster: Cluster, condition: str) -> int:
    return int(sql(cluster, f"select count(*) from private_job_table where id_job > 1 and {condition}"))


def cpu_ticks(cluster: Cluster) -> Counter[str]:
    """Includes the children that have ended."""
    return Counter({name: sum(sum(map(int, line.split()[13:17])) for line in cluster.run(
        f"for pid in $(pgrep '{pattern}'); do cat /proc/$pid/stat; done").splitlines())
        for name, pattern in PROCESSES.items()})


def record_entries(cluster: Cluster, spool: Path) -> None:
    """Leaves the jobs' spool entries in the directory `entries`. Half of the jobs are array tasks."""
    cluster.run("srun true")
    wait_until(cluster.is_labelled)
    cluster.run("pkill -STOP jobident-labell")
    cluster.run(f"sbatch -Q -o /dev/null --array 1-{JOBS // 2} --wrap /bin/true")
    cluster.run(f"for _ in $(seq {JOBS - JOBS // 2}); do sbatch -Q -o /dev/null --wrap /bin/true; done")
    wait_until(lambda: len(list(spool.glob("ready/*"))) == JOBS)
    wait_until(lambda: count_rows(cluster, "state = 3 and account is not null") == JOBS)
    cluster.run(f"mkdir entries && mv {spool}/ready/* entries && pkill -CONT jobident-labell")


def measure(cluster: Cluster, spool: Path, what: str, other_text: str) -> None:
    """`other_text` is an SQL expression for what the comments hold before."""
    sql(cluster, f"update private_job_table set admin_comment = {other_text}")
    cluster.run(f"rm -f {spool}/looks/* && cp -a entries copies && sync -f copies")
    calls, ticks = calls_so_far(cluster), cpu_ticks(cluster)
    began = time.monotonic()
    cluster.run(f"mv copies/* {spool}/ready && rmdir copies")
    wait_until(lambda: not any(any((spool / stage).iterdir()) for stage in ("ready", "runs", "records")), pause=0.05)
    seconds = time.monotonic() - began
    ticks, calls = cpu_ticks(cluster) - ticks, calls_so_far(cluster) - calls
    labelled = count_rows(cluster, "admin_comment like '%jobident[static=%nodes=1/1%]'")
    show(f"Labels a second from one node, {what}", f"{labelled / seconds:.0f} ({labelled} of {JOBS})", ">= 50, all")
    print("  CPU ms for each:", ", ".join(f"{name} {10 * ticks[name] / JOBS:.2f}" for name in PROCESSES))
    ours = ("DBD_GET_JOBS_COND", "DBD_MODIFY_JOB", "DBD_FINI", "SLURM_PERSIST_INIT")
    print("  Calls for each:", listed(Counter({kind: calls[kind] for kind in ours}), JOBS))


def main() -> None:
    with Cluster("ours", 1) as cluster:
        spool = cluster.directory / "state/n1/spool"
        record_entries(cluster, spool)
        sql(cluster, "set global innodb_flush_log_at_trx_commit = 1")
        measure(cluster, spool, "no two comments alike", "concat('note ', id_job)")
        measure(cluster, spool, "comments as the jobs give them", "''")
        cluster.configure(f"archive_dir = {cluster.directory}/archive")
        measure(cluster, spool, "no two alike, with a shared archive_dir", "concat('note ', id_job)")


if __name__ == "__main__":
    main()
