"""Invents the last half year of a large cluster, for `made-up-jobs.py --large`.

The records have the members and the size of real ones. The known programs are the shipped static model's own files
with some tokens changed, as in a site's own builds. The unknown programs belong to users, who keep recompiling them.
A node's features and code profile depend on the application, its input and the job. Apart from the dates, the result is
the same each time.
"""
import base64
import hashlib
import itertools
import json
import math
import operator
import random
import statistics
import struct
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, NamedTuple, TextIO

MODELS = Path(__file__).resolve().parent.parent / "models"
DAY, DAYS, CLUSTER = 86400, 181, "example"
USERS, ACCOUNTS, CPUS_OF_NODE, NODES = 600, 140, 64, 1000
OLD_STATIC_DAYS, OWN_DYNAMIC_DAYS = 120, 150  # After these, the nodes have the shipped models.
APPLICATIONS = """gromacs lammps quantum-espresso cp2k bwa samtools blast nwchem abinit hmmer bowtie2 star minimap2 cdo
    bcftools diamond iqtree raxml spades plink2 relion siesta xtb mopac openmolcas elk calculix gmsh meep salmon
    kallisto hisat2 mafft muscle kraken2 megahit fastp bedtools mrbayes phyml autodock-vina wannier90 yambo nco wsclean
    sextractor vsearch mmseqs2 freebayes augustus""".split()
# Name, label, category and role, as the catalogue has them.
PACKAGES = [("torch", "pytorch", "machine-learning", "framework"), ("jax", "jax", "machine-learning", "framework"),
            ("scikit-learn", "scikit-learn", "machine-learning", "framework"),
            ("tensorflow", "tensorflow", "machine-learning", "framework"),
            ("xarray", "xarray", "earth-science", "framework"), ("astropy", "astropy", "astronomy", "framework"),
            ("mdanalysis", "mdanalysis", "molecular-dynamics", "")]
GENERAL_PACKAGES = [("numpy", "numpy", "mathematics", "general"), ("scipy", "scipy", "mathematics", "general"),
                    ("pandas", "pandas", "data", "general"), ("matplotlib", "matplotlib", "visualisation", "general")]
METRICS = """cpu_system_seconds_total cpu_user_seconds_total disk_read_bytes_total disk_write_bytes_total
    involuntary_switches_total major_faults_total memory_anonymous_bytes memory_reserved_bytes memory_shared_bytes
    minor_faults_total node_context_switches_total node_cpu_idle_seconds_total node_cpu_iowait_seconds_total
    node_cpu_irq_seconds_total node_cpu_nice_seconds_total node_cpu_softirq_seconds_total node_cpu_system_seconds_total
    node_cpu_user_seconds_total node_disk_read_bytes_total node_disk_write_bytes_total node_faults_total
    node_forks_total node_huge_faults_total node_interrupts_total node_major_faults_total node_memory_anonymous_bytes
    node_memory_committed_bytes node_memory_dirty_bytes node_memory_huge_anonymous_bytes node_memory_kernel_stack_bytes
    node_memory_mapped_bytes node_memory_page_tables_bytes node_memory_shared_bytes node_memory_writeback_bytes
    node_numa_local_pages_total node_numa_remote_pages_total node_pages_dirtied_total node_pages_freed_total
    node_tasks_blocked node_tasks_running processes read_bytes_total read_calls_total threads voluntary_switches_total
    write_bytes_total write_calls_total""".split()
CLASSES = """move load store stack address add multiply compare select and_or shift branch jump call return vector_move
    vector_shuffle vector_add vector_logic vector_shift""".split()
SKETCHES, SSDEEPS = ("strings", "words", "symbols"), ("bytes", "strings", "symbols")
LEVELS, SHAPES, STEP = 512, 6, 1.025  # A metric's mean is one of LEVELS values, each STEP times the one before.
draw = random.Random(1)


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def model_id(name: str) -> str:
    with open(MODELS / name, "rb") as model:
        return f"{struct.unpack('<16xQ', model.read(24))[0]:016x}"


class Fingerprint(NamedTuple):
    code_size: int
    sketches: list[list[int]]


def known_files() -> dict[str, tuple[str, Fingerprint]]:
    """The category and the largest executable of each application. See common/classify/static/static_model.h."""
    model = (MODELS / "static.model").read_bytes()
    applications, _, files, size, _, _ = struct.unpack_from("<6Q", model, 32 + 3 * 16)
    found: dict[str, tuple[str, Fingerprint]] = {}
    for at in range(files, files + size, 4488):
        application, code_size, is_library = struct.unpack_from("<I92xQI", model, at)
        label, category = (text.split(b"\0")[0].decode()
                           for text in struct.unpack_from("64s32s", model, applications + 96 * application))
        if not is_library and (label not in found or code_size > found[label][1].code_size):
            sketches = [struct.unpack_from("<I4x256I", model, at + 624 + 1032 * i) for i in range(3)]
            found[label] = category, Fingerprint(code_size, [list(sketch[1:1 + sketch[0]]) for sketch in sketches])
    return found


def rebuilt(old: Fingerprint, share: float) -> Fingerprint:
    sketches = [list(sketch) for sketch in old.sketches]
    for sketch in sketches:
        for _ in range(int(len(sketch) * share)):
            sketch[draw.randrange(len(sketch))] = draw.randrange(max(old.sketches[0], default=1))
    return Fingerprint(int(old.code_size * draw.uniform(0.99, 1.015)), sketches)


def verdict(label: str, confidence: float, nearest: str, category: str, **more: str) -> str:
    """The members of a verdict, without the braces."""
    flags = compact([category] if category == "miner" else [])
    return (f'"label":"{label}","confidence":{confidence:.3f},"nearest":"{nearest}",'
            f'"category":{compact(category or None)},"flags":{flags}'
            + "".join(f',"{key}":"{value}"' for key, value in more.items() if value))


class Build(NamedTuple):
    label: str
    verdict: str
    opening: str  # of its entry in "programs"
    in_comment: str
    version: str = ""


def file_members(fingerprint: Fingerprint, has_sketches: bool = True) -> str:
    members: dict[str, Any] = {
        "sha256": draw.randbytes(32).hex(),
        "ssdeep": {kind: f"{size}:{base64.b64encode(draw.randbytes(45)).decode()}:"
                         f"{base64.b64encode(draw.randbytes(21)).decode()}"
                   for kind, size in zip(SSDEEPS, (6144, 768, 48))}}
    if has_sketches:
        packed = (struct.pack(f"<{len(set(sketch))}I", *sorted(set(sketch))) for sketch in fingerprint.sketches)
        members |= {"code_size": fingerprint.code_size,
                    "sketches": {kind: base64.b64encode(data).decode() for kind, data in zip(SKETCHES, packed)}}
    return compact(members)[1:-1]


def named_build(label: str, category: str, path: str, file: str, version: str = "", basis: str = "content") -> Build:
    confidence = 1 if basis == "installed" else draw.choice([0.93, 0.97, 0.99])
    members = verdict(label, confidence, label, category, version=version, basis=basis)
    return Build(label, members, f'{{"path":"{path}",{members},{file}', f"{label}:{confidence:.2f}", version)


class FeatureTexts(dict[int, str]):
    """The eleven statistics of a metric, by a number that holds the metric, the shape and the level."""

    def __missing__(self, key: int) -> str:
        metric, shape, level = key // (SHAPES * LEVELS), key // LEVELS % SHAPES, key % LEVELS
        name, own = METRICS[metric], random.Random(key)
        mean = (1e5 if "bytes" in name else 1e-3 if "seconds" in name else 0.1) * STEP ** level
        spread = (0, 0.01, 0.05, 0.12, 0.25, 0.4)[shape] * own.uniform(0.8, 1.2)
        low, high, *percentiles = (mean * math.exp(spread * z) for z in (-2.6, 2.6, -1.64, -0.67, 0, 0.67, 1.64))
        values = [low, high, mean, mean * spread, own.gauss(3 * spread, 0.3), own.gauss(shape - 3, 0.5), *percentiles]
        self[key] = f'"{name}":[' + ",".join(f"{value:.7g}" if shape else "0" for value in values) + "]"
        return self[key]


FEATURES = FeatureTexts()
NOISE = [int(statistics.NormalDist(0, 7).inv_cdf((i + 0.5) / 256)) for i in range(256)]
# Each table turns random bytes into noise around another offset, which all metrics of one job share.
NOISE_TABLES = [bytes(40 + offset + noise for noise in NOISE) for offset in range(-12, 13)]


class Behaviour:
    """How one application behaves with one input. The node's own metrics say little about it."""

    def __init__(self, application: str, input_number: int) -> None:
        common, of_application = random.Random(0), random.Random(application)
        of_input = random.Random(f"{application} {input_number}")
        self.keys = []
        for metric, name in enumerate(METRICS):
            usual, is_of_node = common.randrange(SHAPES), name.startswith("node_")
            shape = usual if is_of_node or of_application.random() < 0.5 else of_application.randrange(SHAPES)
            level = 210 + of_application.gauss(0, 6 if is_of_node else 30) + of_input.gauss(0, 16)
            self.keys.append((metric * SHAPES + shape) * LEVELS + min(max(int(level), 0), LEVELS - 81))
        self.mix = [of_application.expovariate(1) * of_input.lognormvariate(0, 0.3) for _ in CLASSES]
        self.hot = {of_application.randbytes(4).hex(): of_input.expovariate(1) ** 3 for _ in range(40)}
        self.codes = [""] * 16

    def features(self, table: bytes) -> str:
        noise = draw.randbytes(len(METRICS)).translate(table)
        return ",".join(map(FEATURES.__getitem__, map(operator.add, self.keys, noise)))

    def code(self) -> str:
        def shares(weights: dict[str, float]) -> dict[str, float]:
            drawn = {name: weight * draw.lognormvariate(0, 0.3) for name, weight in weights.items()}
            total = sum(drawn.values())
            return {name: round(weight / total, 4) for name, weight in drawn.items() if weight > total / 400}

        i = draw.randrange(len(self.codes))
        if not self.codes[i] or draw.random() < 0.02:
            self.codes[i] = compact({
                "machine": "x86_64", "samples": 2000, "seconds": 900.0,
                "places": {"application": 0.93, "library": 0.04, "kernel": 0.03}, "decoded_samples": 1940,
                "decoded_seconds": 873.0, "classes": shares(dict(zip(CLASSES, self.mix))),
                "traits": {"memory": round(draw.uniform(0.2, 0.4), 4)}, "hot": {"application": shares(self.hot)}})
        return self.codes[i]


@dataclass
class Workload:
    """Something that one user runs again and again."""
    builds: list[Build]  # the busiest first
    behaviour: Behaviour
    nodes: int = 1
    gpus: int = 0
    seconds: float = field(default_factory=lambda: draw.lognormvariate(7, 1.7))
    source: Fingerprint | None = None  # of a program that the user recompiles
    path: str = ""  # of that program, or of the script
    script: str = ""
    packages: str = ""
    is_sleeping: bool = False


class Site:
    def __init__(self) -> None:
        self.known = known_files()
        self.labels = [label for label in APPLICATIONS if label in self.known]
        self.static_model, self.dynamic_model = model_id("static.model"), model_id("dynamic.model")
        self.behaviours: dict[tuple[str, int], Behaviour] = {}
        self.installed = {label: [self.known_build(label, f"/apps/{label}/{version}/bin/{label}", version)
                                  for version in ("2023.1", "2024.2", "2025.1")] for label in self.labels}
        self.bystanders = [self.known_build(label, f"/usr/bin/{name}") for label, name in (
            ("bash", "bash"), ("slurm", "srun"), ("coreutils", "mkdir"), ("coreutils", "date"), ("coreutils", "cp"))]
        self.pythons = [file_members(rebuilt(self.known["python"][1], 0.05)) for _ in range(150)]
        # Unrelated programs have the texts of common libraries.
        self.libraries = [[draw.getrandbits(27) for _ in range(50)] for _ in range(12)]
        self.shared_sources = [self.new_source() for _ in range(25)]
        self.workloads = [[self.new_workload(user) for _ in range(draw.randint(1, 4 if user > 60 else 14))]
                          for user in range(USERS)]
        self.miner = Workload([self.known_build("xmrig", "/home/user311/a.out")], Behaviour("xmrig", 0))
        self.wide = Workload(self.installed["cp2k"][:1], self.behaviour_of("cp2k"), 256, seconds=20000)

    def known_build(self, label: str, path: str, version: str = "") -> Build:
        category, fingerprint = self.known[label]
        file = file_members(rebuilt(fingerprint, 0.05), not path.startswith("/usr/bin/"))
        return named_build(label, category, path, file, version, "installed" if version else "content")

    def behaviour_of(self, application: str) -> Behaviour:
        key = application, draw.randrange(8)
        if key not in self.behaviours:
            self.behaviours[key] = Behaviour(*key)
        return self.behaviours[key]

    def new_source(self) -> Fingerprint:
        size = draw.choice([40, 120, 256, 256, 256])
        return Fingerprint(int(draw.lognormvariate(12, 1.5)), [
            draw.choice(self.libraries)[:size // 5] + [draw.getrandbits(27) for _ in range(size * 4 // 5)]
            for _ in SKETCHES])

    def new_workload(self, user: int) -> Workload:
        kind, home, number = draw.random(), f"/home/user{user}", draw.randrange(1000)
        nodes = draw.choices([1, 2, 4, 16], [88, 8, 3.7, 0.3])[0]
        if kind < 0.27:
            source = draw.choice(self.shared_sources) if draw.random() < 0.15 else self.new_source()
            work = Workload([], self.behaviour_of(f"{home} {number}"), nodes, source=source,
                            path=f"{home}/project{number}/build/{draw.choice(['a.out', 'sim', 'solver', 'run_model'])}")
            self.recompile(work)
            return work
        if kind < 0.65:
            return self.new_python_workload(home, number)
        label = draw.choices(self.labels, [1 / rank for rank in range(1, len(self.labels) + 1)])[0]
        builds = [draw.choice(self.installed[label]) if draw.random() < 0.6
                  else self.known_build(label, f"{home}/software/{label}/bin/{label}")]
        if label != "samtools" and self.known[label][0] == "bioinformatics" and draw.random() < 0.4:
            builds.append(draw.choice(self.installed["samtools"]))
        return Workload(builds, self.behaviour_of(label), nodes, is_sleeping=draw.random() < 0.01)

    def new_python_workload(self, home: str, number: int) -> Workload:
        first = draw.choices(PACKAGES, [8, 1, 3, 2, 1, 1, 1])[0]
        packages = [{"name": name, "label": label, "category": category, "role": role, "version": f"2.{number % 7}.1",
                     "basis": "package", "use": "imported" if name == first[0] else "loaded", "confidence": 0.95}
                    for name, label, category, role in [first] + draw.sample(GENERAL_PACKAGES, draw.randint(1, 4))]
        packages += [{"name": f"lab-tools-{draw.randrange(300)}", "version": "0.3", "basis": "package", "use": "loaded",
                      "confidence": 0.95} for _ in range(draw.randrange(4))]
        label = f"python+{first[1]}"
        build = named_build(label, "interpreter", f"{home}/.conda/envs/env{number}/bin/python3",
                            draw.choice(self.pythons), f"2.{number % 7}.1", "package")
        return Workload([build], self.behaviour_of(label), gpus=draw.choice([1, 4]) * (first[1] == "pytorch"),
                        path=f"{home}/project{number}/main.py", script=draw.randbytes(32).hex(),
                        packages=compact([{key: value for key, value in package.items() if value}
                                          for package in packages]))

    def recompile(self, work: Workload) -> None:
        assert work.source
        work.source = rebuilt(work.source, 0.03)
        members = verdict("unknown", draw.uniform(0, 0.2), draw.choice(self.labels), "")
        work.builds = [Build("unknown", members, f'{{"path":"{work.path}",{members},{file_members(work.source)}',
                             "unknown")]

    def submissions(self, count: int) -> Iterator[tuple[int, Workload, int, int]]:
        """The user, the work, and the array's first job and the task, for each job. A few users have most jobs."""
        weights = list(itertools.accumulate(1 / (rank + 2) for rank in range(USERS)))
        made, has_had_largest = 0, False
        while made < count:
            user = draw.choices(range(USERS), cum_weights=weights)[0]
            work, size = draw.choice(self.workloads[user]), 1
            if draw.random() < 0.0002:
                user, work = 311, self.miner
            elif draw.random() < 0.00005:
                user, work = 17, self.wide
            elif work.nodes == 1 and made >= count // 2 and not has_had_largest:
                size, has_had_largest = max(count // 100, 1), True
            elif work.nodes == 1 and draw.random() < 0.01:
                size = min(int(draw.paretovariate(0.9) * 8), max(count // 500, 1), count - made)
            if work.source and draw.random() < 0.25:
                self.recompile(work)
            if work.script and draw.random() < 0.4:
                work.script = draw.randbytes(32).hex()
            for task in range(size):
                yield user, work, made if size > 1 else -1, task
            made += size


def programs_of(site: Site, work: Workload, cpu_seconds: float, percents: list[int]) -> tuple[str, str]:
    """The members "static" and "programs"."""
    static, programs = [], []
    for build, percent in zip(work.builds, percents):
        seconds, share = f'"cpu_seconds":{cpu_seconds * percent / 100:.4f}', f'"share":{percent / 100:.4f}'
        script = (f'"script":{{"path":"{work.path}","sha256":"{work.script}"}},"packages":'
                  + work.packages.replace("}", f',"cpu_share":{draw.uniform(0.3, 0.9):.3f}}}', 1) + ","
                  if work.script else "")
        static.append(f"{{{build.verdict},{seconds},{share}}}")
        programs.append(f'{build.opening},{seconds},"executions":{work.nodes},{script}{share}}}')
    programs += [f'{build.opening},"cpu_seconds":0.00{90 - 10 * i},"executions":{i + 1},"share":0.0000}}'
                 for i, build in enumerate(site.bystanders[:draw.choice([2, 2, 3, 5])])]
    return ",".join(static), ",".join(programs)


def nodes_of(site: Site, work: Workload, day: int, seconds: int, cpu_seconds: float) -> tuple[str, str, list[str]]:
    """The job's dynamic verdict, the same in the comment, and the entries of "nodes"."""
    label, is_starter = work.builds[0].label, day >= OWN_DYNAMIC_DAYS
    if seconds < 50:
        dynamic, in_comment = '"label":"none:short","confidence":0.000,"nearest":null,"category":null,"flags":[]', \
            "none:short"
    elif label in site.known and not is_starter and draw.random() < 0.8:
        confidence = draw.randint(81, 99) / 100
        dynamic, in_comment = verdict(label, confidence, label, site.known[label][0]), f"{label}:{confidence:.2f}"
    else:
        dynamic, in_comment = verdict("unknown", draw.uniform(0, 0.4), draw.choice(site.labels), ""), "unknown"
    static_model = site.static_model if day >= OLD_STATIC_DAYS else digest(f"static {day // 30}")[:16]
    dynamic_model = site.dynamic_model if is_starter else digest(f"dynamic {day}")[:16]
    table, first, nodes = draw.choice(NOISE_TABLES), draw.randrange(NODES - work.nodes), []
    for i in range(work.nodes):
        code = '"pooled"' if i >= 4 else work.behaviour.code()
        measured = (f'"{dynamic_model}","dynamic":{{{dynamic}}},"features":{{{work.behaviour.features(table)}}},'
                    f'"code":{code}' + ',"starter":true' * is_starter if seconds >= 50
                    else f'null,"dynamic":{{{dynamic}}},"features":null')
        nodes.append(f'{{"node":"n{first + i}","watch":"perf","skipped":0,"cpu_seconds":{cpu_seconds / work.nodes:.4f},'
                     f'"static_model":"{static_model}","source":"sampler","samples":{seconds // 5},'
                     f'"dynamic_model":{measured}}}')
    return dynamic, in_comment, nodes


def stamp(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))


def write(directory: Path, count: int) -> None:
    site, archive = Site(), directory / "archive" / CLUSTER
    now = int(time.time()) // DAY * DAY
    first = now - DAYS * DAY
    files: dict[int, TextIO] = {}
    (directory / "purposes.csv").write_text("account,purpose\n*,numpy\n" + "".join(
        f'project{i},"{site.known[site.labels[i % len(site.labels)]][0]}, machine-learning"\n'
        for i in range(ACCOUNTS)))
    with open(directory / "jobs.txt", "w") as sacct:
        sacct.write("JobID|JobIDRaw|Cluster|Account|User|Partition|Start|End|ElapsedRaw|AllocTRES|State|AdminComment|"
                    "SystemComment\n")
        for i, (user, work, array, task) in enumerate(site.submissions(count)):
            job, end = 100001 + i, first + i * DAYS * DAY // count
            day, seconds = (end - first) // DAY, min(int(work.seconds * draw.lognormvariate(0, 0.7)) + 2, 7 * DAY)
            cpus = work.nodes * CPUS_OF_NODE if work.nodes > 1 else 1 << user % 7
            use = 0 if work.is_sleeping else draw.randint(60, 99)
            cpu_seconds, busiest = max(seconds * cpus * use / 100, 0.5), draw.randint(60, 85)
            percents = [busiest, 100 - busiest] if len(work.builds) > 1 else [100]
            static, programs = programs_of(site, work, cpu_seconds, percents)
            dynamic, dynamic_label, nodes = nodes_of(site, work, day, seconds, cpu_seconds)
            account, partition = f"project{user % ACCOUNTS}", "gpu" if work.gpus else "main"
            in_array = f'"array_job":{100001 + array},"array_task":{task},' * (array >= 0)
            flags, gpu = '"miner"' * (work is site.miner), f'"gpu":0.{use:02}00,"gpus":{work.gpus},' * bool(work.gpus)
            opening = (
                f'{{"format":1,"cluster":"{CLUSTER}","job":{job},{in_array}"start":{end - seconds},"end":{end},'
                f'"nodes_allocated":{work.nodes},"user":"user{user}","uid":{20000 + user},"account":"{account}",'
                f'"partition":"{partition}","cpu_seconds":{cpu_seconds:.4f},"use":{{"cpu":0.{use:02}00,"cpus":{cpus},'
                f'{gpu}"peak_memory_bytes":{draw.getrandbits(33)},"allocated_memory_bytes":{cpus << 31}}},'
                f'"static":[{static}],"dynamic":{{{dynamic}}},"differs":[],"flags":[{flags}],"programs":[{programs}],'
                '"nodes":[')
            if day not in files:
                for file in files.values():
                    file.close()
                files = {day: open(archive / f"{stamp(end)[:10]}.jsonl", "w", buffering=1 << 20)}
            # A node has reported late, so a fuller record follows.
            if work.nodes > 1 and draw.random() < 0.05:
                files[day].write(opening + ",".join(nodes[:-1]) + "]}\n")
            pooled = f',"pooled_code":{work.behaviour.code()}' if work.nodes > 4 and seconds >= 50 else ""
            files[day].write(f'{opening}{",".join(nodes)}]{pooled}}}\n')
            comment = (f"jobident[static={','.join(build.in_comment for build in work.builds)}"
                       + f" share={percents[0]}%,{percents[-1]}%" * (len(percents) > 1)
                       + f" dynamic={dynamic_label} nodes={work.nodes}/{work.nodes}" + " flags=miner" * bool(flags)
                       + f" version={work.builds[0].version}" * bool(work.builds[0].version)
                       + f" cpu={use}%" + f" gpu={use}%" * bool(work.gpus) + "]")
            gpus = f",gres/gpu={work.gpus}" * bool(work.gpus)
            sacct.write(f"{f'{100001 + array}_{task}' if array >= 0 else job}|{job}|{CLUSTER}|{account}|user{user}|"
                        f"{partition}|{stamp(end - seconds)}|{stamp(end)}|{seconds}|"
                        f"cpu={cpus}{gpus},mem={2 * cpus}G,node={work.nodes}|COMPLETED|{comment}|\n")
    for file in files.values():
        file.close()
