"""Derives a large site's jobs from the recorded runs in the shipped dynamic model, so that they are hard to tell apart.

Each recorded workload becomes several sibling applications. Siblings have nearly the same metrics and instruction mix,
and share half of their hot code. Each application has several builds, whose hot code mostly differs. A user has one
build and a few inputs, each of which is one of the workload's recorded runs with its metrics scaled at random. Each job
adds noise to that, and a quarter of the jobs have no code profile. The numbers of users follow Zipf's law.
"""
import json
import re
import struct
from pathlib import Path
from typing import Any, Iterator, NamedTuple

import numpy as np

Array = Any
Record = dict[str, Any]

SOURCE = Path(__file__).resolve().parent.parent
APPLICATIONS, METRICS, RUNS, RUN_STATISTICS, RUN_CODES = 4, 5, 6, 7, 12  # sections, as in dynamic_model.c
RUN_CODE = np.dtype([("is_sampled", "<u4"), ("samples", "<u4"), ("mix", "<f4", 40), ("own_share", "<f4"),
                     ("shape_count", "<u4"), ("shapes", [("shape", "<u4"), ("share", "<f4")], 128)])
HAS_UNIT = np.array([1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1])  # Skew and kurtosis have none.
CLASSES = re.findall(r'\[CLASS_\w+\] = "(\w+)"', (SOURCE / "common/profile/code_sample.c").read_text())

SIBLINGS, BUILDS, INPUTS_OF_USER = 6, 4, 3
# Standard deviations of the logarithm of each metric.
OF_SIBLING, OF_USER, OF_INPUT, OF_JOB = 0.30, 0.15, 0.15, 0.05
MAX_JOBS_OF_USER = 32  # Training takes no more, so that "all" really is all.
FIRST_DAY, DAYS, DAY = 20089, 180, 86400


class Recordings(NamedTuple):
    workloads: list[str]
    metrics: list[str]
    workload_of_run: Array
    statistics: Array
    codes: Array


def read_recordings() -> Recordings:
    model = (SOURCE / "models/dynamic.model").read_bytes()

    def section(index: int) -> bytes:
        offset, size = struct.unpack_from("<QQ", model, 32 + 16 * index)
        return model[offset:offset + size]

    def names(index: int, size: int) -> list[str]:
        return [text.split(b"\0")[0].decode() for text, in struct.iter_unpack(f"{size}s", section(index))]

    metrics = names(METRICS, 128)
    return Recordings(names(APPLICATIONS, 96), metrics, np.frombuffer(section(RUNS), "<u4")[::3],
                      np.frombuffer(section(RUN_STATISTICS), "<f4").reshape(-1, len(metrics), 11).astype(float),
                      np.frombuffer(section(RUN_CODES), RUN_CODE))


class Application(NamedTuple):
    label: str
    number: int
    runs: Array
    shift: Array
    mix_shift: Array


class User(NamedTuple):
    name: str
    application: Application
    build: int
    inputs: list[tuple[int, Array]]  # a recorded run, and the shift of its metrics


class Site:
    """One sibling of each workload is `unseen`: it is in no archive that a model learns from."""

    def __init__(self, seed: int):
        self.draw, self.recorded, self.jobs = np.random.default_rng(seed), read_recordings(), 0
        every = [Application(f"{workload}-{sibling}", w * SIBLINGS + sibling,
                             np.flatnonzero(self.recorded.workload_of_run == w), self.shift(OF_SIBLING),
                             self.draw.normal(0, 0.3, len(CLASSES)))
                 for w, workload in enumerate(self.recorded.workloads) for sibling in range(SIBLINGS)]
        self.unseen = every[::SIBLINGS]
        self.known = [every[i] for i in self.draw.permutation(len(every)) if i % SIBLINGS]

    def shift(self, deviation: float) -> Array:
        return self.draw.normal(0, deviation, len(self.recorded.metrics))

    def user(self, name: str, application: Application) -> User:
        own = application.shift + self.shift(OF_USER)
        return User(name, application, int(self.draw.integers(BUILDS)),
                    [(self.draw.choice(application.runs), own + self.shift(OF_INPUT)) for _ in range(INPUTS_OF_USER)])

    def users(self, of_most_used: int) -> list[User]:
        return [self.user(f"user{name}", application) for rank, application in enumerate(self.known, 1)
                for name in self.draw.choice(4 * of_most_used, max(2, of_most_used // rank), replace=False)]

    def code(self, user: User, run: int) -> Record:
        recorded, application = self.recorded.codes[run], user.application
        mix = recorded["mix"].astype(float) ** 2
        mix *= np.exp(application.mix_shift + self.draw.normal(0, 0.2, len(CLASSES)))
        shapes = recorded["shapes"][:recorded["shape_count"]]
        hashes = shapes["shape"].astype(np.int64)
        hashes ^= (hashes >> 1 & 1) * (application.number + 1 << 8) ^ (hashes >> 2 & 3 > 0) * (user.build << 24)
        samples = int(self.draw.integers(20, 250))
        shares = self.draw.poisson(shapes["share"] * recorded["own_share"] * samples) / samples
        return {"machine": "x86_64", "samples": samples, "seconds": 100, "places": {"application": 1},
                "decoded_samples": samples, "decoded_seconds": 100,
                "classes": dict(zip(CLASSES, np.round(mix / mix.sum(), 4).tolist())),
                "hot": {"application": {f"{shape:08x}": round(share, 4)
                                        for shape, share in zip(hashes.tolist(), shares.tolist()) if share}}}

    def job(self, user: User) -> Record:
        run, shift = user.inputs[self.draw.integers(INPUTS_OF_USER)]
        statistics = self.recorded.statistics[run] * np.exp(np.outer(shift + self.shift(OF_JOB), HAS_UNIT))
        statistics *= np.exp(self.draw.normal(0, OF_JOB, statistics.shape))
        node = {"node": "n1", "source": "sampler", "cpu_seconds": 100, "samples": 20,
                "features": dict(zip(self.recorded.metrics, np.round(statistics, 5).tolist()))}
        if self.draw.random() >= 0.25:
            node["code"] = self.code(user, run)
        self.jobs += 1
        end = int((FIRST_DAY + self.draw.uniform(0, DAYS)) * DAY)
        return {"format": 1, "cluster": "derived", "job": self.jobs, "start": end - 100, "end": end, "user": user.name,
                "programs": [{"label": user.application.label, "confidence": 0.95, "cpu_seconds": 100}],
                "nodes": [node]}

    def history(self, users: list[User]) -> Iterator[Record]:
        for user in users:
            for _ in range(self.draw.integers(2, MAX_JOBS_OF_USER + 1)):
                yield self.job(user)

    def later_jobs(self, users: list[User], of_each: int) -> Iterator[Record]:
        """For each application, half of them are its known users', and half are new users'."""
        for application in self.known + self.unseen:
            own = [user for user in users if user.application is application]
            for i in range(of_each):
                is_known = own and i % 2
                yield self.job(own[self.draw.integers(len(own))] if is_known else self.user("new", application))


def write_archive(directory: Path, records: Iterator[Record]) -> int:
    """Returns the number of records."""
    directory.mkdir(parents=True)
    with open(directory / "jobs.jsonl", "w") as out:
        return sum(bool(out.write(json.dumps(record, separators=(",", ":")) + "\n")) for record in records)
