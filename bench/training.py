"""training.py BUILD [PART...]: measures the nightly training and `explain` at a large site's size.

The parts are million, quality, corrections and explaining. The first and the last two use the made-up archive of
large_site() in common.py, and `quality` uses the jobs of derived_jobs.py. docs/dynamic.md gives their method.
"""
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from common import BUILD, Record, large_site, measure, show, use_large_index
from derived_jobs import Site, write_archive

TRAINING = "target: 300 s, 2000 MB"
NO_INDEX = ["--set", "index_dir=none"]


def days() -> list[Path]:
    return sorted((large_site() / "archive").glob("*/*.jsonl"))


def first_records(day: Path, count: int) -> list[Record]:
    with open(day) as lines:
        return [json.loads(line) for line in islice(lines, count)]


def ordinary_record() -> Record:
    return next(record for record in first_records(days()[-1], 500)
                if len(record["nodes"]) == 1 and record["nodes"][0].get("code") and record["nodes"][0].get("features"))


class Verdicts(NamedTuple):
    pairs: list[list[str]]  # the true label and the given one
    cost: str


def classify(model: Path, archive: Path) -> Verdicts:
    done = subprocess.run([BUILD / "tests/classify-records", model, archive], capture_output=True, text=True,
                          check=True)
    opening, verdict = (1000 * float(seconds) for seconds in done.stderr.splitlines()[-1].split())
    return Verdicts([line.split() for line in done.stdout.splitlines()],
                    f"{model.stat().st_size / 1e6:.0f} MB, {opening:.0f} ms, {verdict:.1f} ms")


def million(work: Path) -> None:
    """The second training is that of the next night, and has the first one's model to beat."""
    archive, model = large_site() / "archive", work / "dynamic.model"
    measure("explain", ordinary_record()["job"], "--archive", archive)  # This brings the index up to date.
    train = ["train", "dynamic", "--from-archive", "-o", model, "--archive"]
    show("train dynamic on a million records, without an index",
         str(measure(*train, *days()[:-1], *NO_INDEX)), TRAINING)
    show("  with the index, one day later", str(measure(*train, archive)), TRAINING)
    write_archive(work / "some", iter(first_records(days()[-1], 100)))
    show("  the model's size, and a node's CPU time to open it and for a verdict", classify(model, work / "some").cost)


def macro_f1(pairs: list[list[str]]) -> float:
    true, given = Counter(truth for truth, _ in pairs), Counter(label for _, label in pairs)
    right = Counter(truth for truth, label in pairs if truth == label)
    return sum(2 * right[label] / (true[label] + given[label]) for label in true) / len(true)


def quality(work: Path) -> None:
    """The smallest limit is a control: it shows that too few runs do miss the target."""
    site = Site(seed=1)
    users = site.users(of_most_used=400)
    count = write_archive(work / "archive", site.history(users))
    assert count > 25000, "the default limit must leave out most runs"
    write_archive(work / "later", site.later_jobs(users, of_each=50))
    unseen, of_all = {application.label for application in site.unseen}, None
    show(f"{count} derived runs: macro F1 on later jobs; unseen applications unknown", "")
    limits: list[tuple[str, list[object], str]] = [
        ("all", ["--max-runs", count], ""), ("the default limit", [], "target: -0.010"),
        ("--max-runs 1000", ["--max-runs", 1000], "the control")]
    for name, limit, target in limits:
        measure("train", "dynamic", "--from-archive", "--archive", work / "archive", *NO_INDEX, *limit, "--force",
                "-o", work / "derived.model")
        verdicts = classify(work / "derived.model", work / "later")
        f1 = macro_f1([pair for pair in verdicts.pairs if pair[0] not in unseen])
        refused = [label == "unknown" for truth, label in verdicts.pairs if truth in unseen]
        of_all = of_all or f1
        show(f"  {name} (model: {verdicts.cost})",
             f"{f1:.3f} ({f1 - of_all:+.3f}); {sum(refused) / len(refused):.3f}", target)


def corrections(work: Path) -> None:
    """This training reads no archive, so only the number of corrected files counts."""
    settings = ["--set", f"corrections_file={work}/corrections.jsonl", "--set", f"static_model={work}/static.model"]
    some = ["--archive", *days()[:5], "--set", f"index_dir={work}"]
    jobs = {record["programs"][0]["path"]: record["job"] for record in first_records(days()[0], 2000)
            if record["programs"][0]["label"] == "unknown" and "sketches" in record["programs"][0]}
    for number, job in enumerate(islice(jobs.values(), 50)):
        measure("correct", job, f"code{number}", *some, *settings[:2])
    cost = measure("train", "static", "--from-corrections", *settings)
    assert (work / "static.model").exists()
    show(f"train static --from-corrections, with {number + 1} corrected families", str(cost))


def real_programs(work: Path, count: int) -> list[Record]:
    """Copies of this machine's programs, since made-up sketches would match nothing in the model."""
    tree = work / "tree/any/1"
    tree.mkdir(parents=True)
    for path in islice((path for path in sorted(Path("/usr/bin").iterdir())
                        if not path.is_symlink() and 50e3 < path.stat().st_size < 1e6), 200):
        shutil.copy(path, tree)
    measure("fingerprint", work / "tree", "-o", work / "fingerprints")
    lines = (work / "fingerprints").read_text().splitlines()
    found = [entry for entry in map(json.loads, lines) if "sketches" in entry]
    return [{key: entry[key] for key in ("ssdeep", "code_size", "sketches")}
            | {"path": f"/scratch/{i}", "sha256": hashlib.sha256(b"%d" % i).hexdigest(), "label": "unknown",
               "cpu_seconds": count - i, "executions": 1} for i, entry in enumerate(islice(cycle(found), count))]


def explaining(work: Path) -> None:
    model, record, programs = work / "dynamic.model", ordinary_record(), real_programs(work, 2700)
    if not model.exists():
        measure("train", "dynamic", "--from-archive", "--archive", *days()[-10:], *NO_INDEX, "--force", "-o", model)
    nodes = [record["nodes"][0] | {"node": f"n{i}", "code": "pooled"} for i in range(1000)]
    jobs = {"a job of 15 programs": {"programs": programs[:15]}, "a job of 2,700 programs": {"programs": programs},
            "a job of 1,000 nodes": {"nodes": nodes, "pooled_code": record["nodes"][0]["code"]}}
    write_archive(work / "large", (record | change | {"job": job} for job, change in enumerate(jobs.values(), 1)))
    own = ["--archive", work / "large", "--set", f"index_dir={work}"]
    cases: list[tuple[str, list[object], str]] = [
        ("an ordinary job among a million", [record["job"], "--archive", large_site() / "archive"], "target: 0.5 s")]
    for job, name in enumerate(jobs, 1):
        cases += [(name, [job, *own], ""), (f"{name}, with --json", [job, *own, "--json"], "")]
    cases.append(("a job of 2,700 programs, with --all", [2, *own, "--all"], ""))
    for _, arguments, _ in cases[:2]:
        measure("explain", *arguments)  # This brings both indexes up to date.
    for name, arguments, target in cases:
        cost = measure("explain", *arguments, "--set", f"dynamic_model={model}")
        assert "metrics" in cost.output or "No one metric" in cost.output
        show(f"explain {name} (lines: {len(cost.output.splitlines())})", str(cost), target)


def main() -> None:
    parts = {part.__name__: part for part in (million, quality, corrections, explaining)}
    if not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    use_large_index()
    with tempfile.TemporaryDirectory(prefix="jobident-bench.") as work:
        for name in sys.argv[2:] or parts:
            parts[name](Path(work))


main()
