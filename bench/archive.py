"""archive.py BUILD [PART...]

The commands that read the archive, on a million made-up records (see large_site() in common.py). The parts are
building, searching, relabelling and engines. The index is kept in the directory LARGE_INDEX, or else in BUILD.
RELEASE_BUILD names the build directory of a release without an index, whose `find` is then measured too.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, CLUSTER_SCRIPT, Cost, large_site, measure, show, use_large_index

ROOT = Path(__file__).resolve().parent.parent
SITE = large_site()
ARCHIVE = SITE / "archive"
DAYS = sorted(ARCHIVE.glob("*/*.jsonl"))
LARGE = "target: 20 s, 500 MB"

# The rows of the made-up jobs, as slurmdbd would have stored them. Its manual asks for a buffer pool of gigabytes.
LOAD_JOBS = """
SET GLOBAL innodb_buffer_pool_size = 2147483648;
/*M!100900 SET GLOBAL innodb_log_file_size = 1073741824 */;
SET time_zone = '+00:00', unique_checks = 0;
LOAD DATA LOCAL INFILE 'jobs.txt' INTO TABLE example_job_table FIELDS TERMINATED BY '|' IGNORE 1 LINES
(@id, id_job, @cluster, account, @user, `partition`, @start, @end, @elapsed, @tres, @state, admin_comment, @system)
SET job_name = 'job', work_dir = CONCAT('/home/', @user), submit_line = 'sbatch job.sh', state = 3,
    id_user = 20000 + SUBSTRING(@user, 5), id_assoc = 2, het_job_offset = 4294967294,
    id_array_job = IF(LOCATE('_', @id), SUBSTRING_INDEX(@id, '_', 1), 0),
    id_array_task = IF(LOCATE('_', @id), SUBSTRING_INDEX(@id, '_', -1), 4294967294),
    time_start = UNIX_TIMESTAMP(@start), time_end = UNIX_TIMESTAMP(@end), time_submit = time_start,
    time_eligible = time_start, nodes_alloc = SUBSTRING_INDEX(@tres, '=', -1),
    nodelist = CONCAT('n[1-', nodes_alloc, ']'), tres_alloc = CONCAT('1=8,2=16000,4=', nodes_alloc),
    tres_req = tres_alloc;
ANALYZE TABLE example_job_table;
"""


def unknown_program(day: Path) -> tuple[int, str]:
    """The job and the SHA-256 of the day's first unknown program."""
    with open(day) as lines:
        record = next(record for record in map(json.loads, lines) if record["programs"][0]["label"] == "unknown")
    return record["job"], record["programs"][0]["sha256"]


def building(work: Path) -> None:
    """Both sides grow with the number of records, so a part of the archive will do."""
    days = DAYS[:len(DAYS) // 20]
    find = ["find", "--json", "--sha256", unknown_program(days[0])[1], "--archive", *days]
    measure(*find, "--set", "index_dir=none")  # This fills the page cache.
    scan = measure(*find, "--set", "index_dir=none")
    build = measure(*find, "--set", f"index_dir={work}")
    assert scan.output and build.output == scan.output
    show(f"find --sha256 in {len(days)} days, without an index", str(scan))
    show("  the same while it builds the index", str(build))
    show("  building over the scan", f"{build.seconds / scan.seconds:.2f} x", "target: 1.5 x")
    if "RELEASE_BUILD" not in os.environ:
        show("  building over the release's scan", "skipped: no RELEASE_BUILD")
        return
    release = measure(*find, program=Path(os.environ["RELEASE_BUILD"]).resolve() / "bin/jobident")
    show("  the release's scan", str(release))
    show("  building over the release's scan", f"{build.seconds / release.seconds:.2f} x", "target: 1.5 x")


def catch_up() -> None:
    show("Bringing the whole archive's index up to date", str(measure("explain", 100001, "--archive", ARCHIVE)))


def searching(work: Path) -> None:
    catch_up()
    job, sha256 = unknown_program(DAYS[len(DAYS) // 2])
    jobs = SITE / "jobs.txt"
    commands: list[tuple[str, list[object], str]] = [
        ("find --sha256", ["find", "--sha256", sha256], "target: 0.5 s"),
        ("explain", ["explain", job], "target: 0.5 s"),
        ("report --unknown, first run: it reads the sketches that the index lacks", ["report", jobs, "--unknown"],
         LARGE),
        ("families", ["families"], LARGE),
        ("report --unknown", ["report", jobs, "--unknown"], LARGE),
        ("report --by application", ["report", jobs], "")]
    for name, arguments, target in commands:
        cost = measure(*arguments, "--archive", ARCHIVE)
        assert len(cost.output.splitlines()) > 1
        show(name, str(cost), target)

    # At a live site, today's file has grown before each command.
    today = Path(shutil.copy(DAYS[-1], work))
    measure("explain", job, "--archive", *DAYS[:-1], today)
    for name, arguments, target in commands[:2]:
        with open(DAYS[0]) as lines, open(today, "a") as out:
            out.write(lines.readline())
        show(f"{name}, after a record was appended", str(measure(*arguments, "--archive", *DAYS[:-1], today)), target)


def relabel_in(cluster: Path, work: Path) -> None:
    subprocess.run(["mariadb", "--no-defaults", "--local-infile", "-uroot", "-S", cluster / "run/mariadb",
                    "slurm_acct_db"], input=LOAD_JOBS, text=True, cwd=SITE, stdout=subprocess.DEVNULL, check=True)
    with open(SITE / "jobs.txt") as jobs:
        count = sum(1 for _ in jobs) - 1

    def relabel(*options: object) -> Cost:
        """With nothing to change, a dry run does all that a real one does."""
        return measure("annotate", "--relabel", "--dry-run", *options, cluster=cluster)

    def show_unchanged(what: str, target: str, *options: object) -> None:
        cost = relabel("--archive", ARCHIVE, *options)
        assert cost.last_message == f"jobident: {count} jobs, {count} unchanged; the archive lacked 0", cost
        show(what, str(cost), target)

    # After this, all that the index remembers is about another model.
    last_day = ["--since", DAYS[-1].stem]
    relabel("--archive", ARCHIVE, "--changed-only", *last_day, "--set",
            f"static_model={ROOT}/tests/frozen/1/static.model")
    show_unchanged("annotate --relabel --changed-only, after a new static model", "", "--changed-only")
    show_unchanged("annotate --relabel --changed-only, with nothing to change", LARGE, "--changed-only")
    show_unchanged("annotate --relabel, which also reads every comment from slurmdbd", LARGE)
    (work / "catalogue.conf").write_text("[unheard-of]\nexecutables = unheard-of\n")
    show_unchanged("annotate --relabel --changed-only, after a new catalogue", "", "--changed-only", "--set",
                   f"catalogue_file={work}/catalogue.conf")

    one_day = ["--archive", DAYS[-1], "--set", "index_dir=none"]
    measure("train", "dynamic", "--from-archive", *one_day, "-o", work / "dynamic.model")
    cost = relabel(*one_day, *last_day, "--set", f"dynamic_model={work}/dynamic.model")
    of_day = int(cost.last_message.split()[1])
    show(f"annotate --relabel --dry-run after a new dynamic model, {of_day} jobs", str(cost))
    show("  at that rate, a million jobs", f"{cost.seconds * 1e6 / of_day / 60:.0f} minutes")
    show_unchanged("  all jobs with that model, --changed-only and --static-only", "", "--changed-only",
                   "--static-only", "--set", f"dynamic_model={work}/dynamic.model")


def relabelling(work: Path) -> None:
    catch_up()
    cluster = work / "cluster"
    try:
        subprocess.run([CLUSTER_SCRIPT, "up", cluster], check=True,
                       env=os.environ | {"NODES": "1", "EXTRA_CONF": "ClusterName=example"})
        relabel_in(cluster, work)
    finally:
        subprocess.run([CLUSTER_SCRIPT, "down", cluster])


def engines(_: Path) -> None:
    """The test of docs/queries.md, which the usual tests skip for want of DuckDB."""
    duckdb = BUILD / "duckdb"
    path = f"{os.environ['PATH']}:{duckdb}/bin"
    if not shutil.which("duckdb", path=path) and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", duckdb, "-c", "conda-forge", "duckdb-cli"],
                       env=os.environ | {"MAMBA_ROOT_PREFIX": str(BUILD / "mamba")}, stdout=subprocess.DEVNULL)
    subprocess.run(["bats", "--formatter", "tap", ROOT / "tests/cli/archive/queries.bats"], check=True,
                   env=os.environ | {"PATH": path, "BUILD": str(BUILD)})


def main() -> None:
    parts = {part.__name__: part for part in (building, searching, relabelling, engines)}
    if not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    use_large_index()
    os.environ["TZ"] = "UTC"
    show(f"The archive has {len(DAYS)} days", f"{sum(day.stat().st_size for day in DAYS) / 1e9:.1f} GB")
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory(prefix="jobident-bench.") as work:
            parts[name](Path(work))


main()
