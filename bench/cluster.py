"""Private clusters for the measuring scripts."""
import os
import shlex
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from common import BUILD

ROOT = Path(__file__).resolve().parent.parent

# Runs each line that it is sent, and answers with its status and time. Entering the cluster anew for
# each command would add to both sides of a ratio.
SERVER = 'while read -r line; do s=$EPOCHREALTIME; eval "$line" </dev/null; echo "@ $? $s $EPOCHREALTIME"; done'


def compiled(name: str) -> Path:
    plugin, source = BUILD / f"{name}.so", name.removesuffix("-no-prolog")
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", f"-DHAS_PROLOG={int(source == name)}", "-shared", "-fPIC",
                    f"-I{ROOT}", "-o", plugin, ROOT / f"bench/hooks/{source}.c"], check=True)
    return plugin


def wait_until(is_true: Callable[[], object], patience: float = 900, pause: float = 0.5) -> float:
    """Gives the seconds that it took."""
    began = time.monotonic()
    while not is_true():
        if time.monotonic() > began + patience:
            raise TimeoutError(is_true)
        time.sleep(pause)
    return time.monotonic() - began


class Cluster:
    """`plugin` is ours, none, empty (our hooks with nothing in them), or timed (ours, with hooks.log).
    no-prolog and empty-no-prolog are the first and the third without the prolog hook.

    Another `build` must lie in the top directory of its own source tree."""

    def __init__(self, plugin: str, nodes: int, extra: str = "", build: Path = BUILD) -> None:
        self.nodes = nodes
        lines = {"ours": "$ours", "no-prolog": "${ours/jobident.so/jobident-no-prolog.so}", "none": ""}
        line = lines[plugin] if plugin in lines else f"optional {compiled(plugin)}"
        if plugin == "timed":
            line += " $CLUSTER/hooks.log ${ours#optional }"
        script = f"""source {shlex.quote(str(ROOT if build == BUILD else build.parent))}/scripts/cluster-functions.sh
            plugstack_line() {{
                touch $CLUSTER/jobident.conf $CLUSTER/hooks.log
                ours="$(cat $CLUSTER/usr/share/jobident/plugstack.conf) state_dir=$CLUSTER/state/%n"
                ours+=" config=$CLUSTER/jobident.conf"
                echo "{line}"
            }}
            trap cluster_down EXIT
            cluster_up {shlex.quote(str(build))} && cd $CLUSTER && echo $CLUSTER &&
                in_cluster bash -c {shlex.quote(SERVER)}"""
        self.shell = subprocess.Popen(["bash", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                      env=os.environ | {"NODES": str(nodes), "EXTRA_CONF": extra, "LC_ALL": "C"})
        assert self.shell.stdin and self.shell.stdout
        self.input, self.output = self.shell.stdin, self.shell.stdout
        self.directory = Path(self.output.readline().strip())

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.input.close()
        self.shell.wait()

    def timed(self, command: str) -> tuple[str, float]:
        print(command, file=self.input, flush=True)
        lines: list[str] = []
        for line in self.output:
            if line.startswith("@ "):
                _, status, began, ended = line.split()
                if status != "0":
                    raise RuntimeError(f"{command}: status {status}")
                return "".join(lines).strip(), float(ended) - float(began)
            lines.append(line)
        raise RuntimeError("the cluster has ended")

    def run(self, command: str) -> str:
        return self.timed(command)[0]

    def is_idle(self) -> bool:
        return not self.run("squeue -h -o %i")

    def is_labelled(self) -> bool:
        """No job waits for its first label."""
        return not any(not path.name.endswith(".used")
                       for stage in ("running", "ended", "ready", "outbox", "runs/*")
                       for path in self.directory.glob(f"state/*/spool/{stage}/*"))

    def agent(self, node: str = "n1") -> str:
        return self.run(f"pgrep -P $(<state/{node}/run/agent.pid)")

    def configure(self, *lines: str) -> None:
        (self.directory / "jobident.conf").write_text("".join(line + "\n" for line in lines))
