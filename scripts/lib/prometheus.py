"""Runs the manual's monitoring commands on simulated logs, and asks a real Prometheus what it makes of them."""

import json
import math
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[2] / "docs"
PATIENCE = 60
# No proxy may stand between this script and its own servers.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def manual_commands() -> list[str]:
    """The two shell blocks under "In production": what is run once, and what is run on a schedule."""
    section = (DOCS / "monitoring.md").read_text(encoding="utf-8").split("## In production")[1]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]


def write_day(folder: Path, days_ago: int, rows: int, shift: float) -> None:
    """A day's file, in which the true logit is `shift` above the model's."""
    day, draws = (datetime.now(UTC) - timedelta(days_ago)).date(), random.Random(days_ago)
    lines = ["date,probability,outcome,region"]
    for _ in range(rows):
        logit = draws.gauss(-0.8, 1.2)
        outcome = draws.random() < 1 / (1 + math.exp(-logit - shift))
        lines.append(
            f"{day},{1 / (1 + math.exp(-logit)):.4f},{int(outcome)},{draws.choice(['north', 'south'])}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{day}.csv").write_text("\n".join(lines) + "\n")


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def server(home: Path, *command: str) -> Iterator[None]:
    path = home / f"{Path(command[0]).name}.log"
    with path.open("w") as log, subprocess.Popen(command, cwd=home, stdout=log, stderr=log) as process:
        try:
            yield
        except BaseException:
            print(path.read_text()[-2000:], file=sys.stderr)
            raise
        finally:
            process.terminate()


class Prometheus:
    def __init__(self, address: str) -> None:
        self.address = address

    def query(self, expression: str) -> list[Any]:
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        with OPENER.open(url, timeout=10) as response:
            return list(json.load(response)["data"]["result"])

    def firing(self) -> set[tuple[str, str, str]]:
        labels = [sample["metric"] for sample in self.query('ALERTS{alertstate="firing"}')]
        return {(own["alertname"], own["severity"], Path(own.get("log", "")).name) for own in labels}

    def wait(self, claim: str, holds: Callable[[], object]) -> None:
        deadline, problem = time.monotonic() + PATIENCE, ""
        while time.monotonic() < deadline:
            try:
                if holds():
                    print(f"ok: {claim}")
                    return
                problem = f"firing: {self.firing()}"
            except OSError as error:
                problem = str(error)
            time.sleep(0.3)
        sys.exit(f"FAILED: {claim} ({problem})")


def check_dashboard(prometheus: Prometheus, log: Path) -> None:
    dashboard = json.loads((DOCS / "grafana-dashboard.json").read_text(encoding="utf-8"))
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    menus = [
        re.fullmatch(r"label_values\((.*), \w+\)", menu["query"]) for menu in dashboard["templating"]["list"]
    ]
    queries += [menu[1] for menu in menus if menu]
    for query in queries:
        if not prometheus.query(query.replace("$log", str(log)).replace("$group", "all")):
            sys.exit(f"FAILED: the dashboard's query {query} finds nothing")
    print(f"ok: each of the dashboard's {len(queries)} queries finds data")


def follow(prometheus: Prometheus, home: Path, run: Callable[..., int]) -> None:
    loans, fraud = home / "logs/loans", home / "logs/fraud"
    for days_ago in range(40, 5, -1):
        write_day(loans, days_ago, 1000, 0.0)
    for days_ago in range(30, -1, -1):
        write_day(fraud, days_ago, 300, 0.0)

    def step(claim: str, status: int, wanted: set[tuple[str, str, str]], more: str = "--max-age 240") -> None:
        """Runs the loans job, and waits until the rules have been evaluated on what it wrote."""
        time.sleep(1)
        started = int(time.time())
        if (found := run("loans", more)) != status:
            sys.exit(f"FAILED: {claim}: the job's exit status was {found}")
        seen = f'plumbline_run_timestamp_seconds{{log="{loans}"}} >= {started}'
        prometheus.wait("the run is scraped", lambda: prometheus.query(seen))
        time.sleep(3)
        prometheus.wait(
            claim, lambda: {own for own in prometheus.firing() if "Coverage" not in own[0]} == wanted
        )

    if run("fraud") != 0:
        sys.exit("FAILED: a sound log failed its gate")
    step("a sound log raises nothing", 0, set())
    prometheus.wait("two jobs keep apart", lambda: len(prometheus.query("plumbline_alert")) == 2)
    prometheus.wait("both files are read", lambda: prometheus.query("node_textfile_scrape_error == 0"))
    critical = {("PlumblineHighEce", "critical", "loans")}
    for days_ago in (5, 4, 3):
        write_day(loans, days_ago, 1000, 1.0)
    step("a shift fires an alert, though the gate failed the job", 1, critical)
    check_dashboard(prometheus, loans)
    write_day(loans, 2, 12, 0.0)
    step("it stays up over a partial day", 1, critical)
    for days_ago in (2, 1, 0):
        write_day(loans, days_ago, 1000, 0.0)
    step("it clears when the model recovers", 0, set(), more="")
    prometheus.wait("nothing else is firing", lambda: not prometheus.firing())
    # Seven seconds stand for the default's two windows.
    stopped = {("PlumblineJobStopped", "critical", "loans")}
    step("a job that has stopped is noticed", 0, stopped, "--max-age 0.002")
    (home / "textfile/loans.prom").unlink()
    prometheus.wait("its file is gone", lambda: len(prometheus.query("plumbline_alert")) == 1)
    time.sleep(3)
    prometheus.wait("it is still noticed", lambda: prometheus.firing() == stopped)
    for path in sorted(loans.iterdir())[-10:]:
        path.unlink()
    step("a log that gets no new rows is noticed", 0, {("PlumblineLogStopped", "warning", "loans")}, more="")


def main() -> None:
    once, scheduled = manual_commands()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        for name in ("bin", "textfile"):
            (home / name).mkdir()
        (home / "bin/plumbline").symlink_to(Path(sys.argv[1]).resolve())
        env = os.environ | {
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
            "TEXTFILE_DIR": str(home / "textfile"),
        }

        def run(job: str, more: str = "") -> int:
            command = f"{scheduled.strip().replace('loans', job)} {more}"
            return subprocess.run(["sh", "-ec", command], cwd=home, env=env, check=False).returncode

        write_day(home / "logs/loans", 40, 1000, 0.0)
        subprocess.run(["sh", "-ec", once], cwd=home, env=env, check=True)
        exporter, address = free_address(), free_address()
        configuration = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["plumbline-rules.yml"],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [exporter]}]}],
        }
        (home / "prometheus.yml").write_text(json.dumps(configuration))
        program = shutil.which("node_exporter") or "prometheus-node-exporter"
        collectors = [
            "--collector.disable-defaults",
            "--collector.textfile",
            "--collector.textfile.directory=textfile",
        ]
        files = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        with (
            server(home, program, f"--web.listen-address={exporter}", *collectors),
            server(home, "prometheus", f"--web.listen-address={address}", *files),
        ):
            follow(Prometheus(address), home, run)


if __name__ == "__main__":
    main()
