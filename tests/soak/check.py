#!/usr/bin/env python3
"""Checks a folder that soak.py has filled, and prints the table of faults and outcomes.

It shares no code with pgboot: it reads the guests' consoles itself, and the results as exported.
Usage: check.py FOLDER
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_plus

WORKLOADS = ("short.sql", "victim.sql")
KEPT = re.compile(r"(box|experiment)\.ini|campaign(-progress)?|lock|results\.db|logs(/[0-9a-f]+\.log)?"
                  r"|objects(/[0-9a-f]{64})?")
# For the faults that a guest survives: the run's status, its error, and the proof on the console.
IN_GUEST = {
    "server-crashed": ("server-crashed", "PostgreSQL crashed", b"terminated+by+signal+11"),
    "guest-out-of-memory": ("out-of-memory", "too little memory", b"Out+of+memory:+Killed+process"),
    "guest-disk-full": ("disk-full", "is full", b"No+space+left+on+device"),
}
# For those that end a boot: the cause that the host must give.
ENDS_BOOT = {
    "guest-killed": "QEMU was killed by signal 9",
    "guest-frozen": 'missed its deadline in the step "run"',
    "console-cut": "the guest reset or powered off",
}


def process_state(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    return None


def processes(folder):
    """Those with the soak's cache in their environment, after a moment for the killed to end."""
    mark = f"PGBOOT_CACHE={folder / 'cache'}\0".encode()
    for _ in range(20):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if mark in (process / "environ").read_bytes():
                    found.append(f"{(process / 'comm').read_text().strip()} ({process.name})")
        if not found:
            break
        time.sleep(0.1)
    return found


def leftover_files(folder, results):
    found = [*folder.glob("tmp/*"), *folder.glob("cache/work/*"), *folder.glob("cache/**/*.tmp"),
             *(x for x in results.rglob("*") if not KEPT.fullmatch(str(x.relative_to(results))))]
    return [str(path.relative_to(folder)) for path in found]


def records(console):
    """The boot, type and fields of each valid record."""
    for match in re.finditer(rb"(@pgboot/1 (\S+) \d+ (\w+) ([^@|\n]*))\|([0-9a-f]{8})", console):
        if zlib.crc32(match[1]) == int(match[5], 16):
            pairs = (word.partition("=") for word in match[4].decode().split())
            yield match[2].decode(), match[3].decode(), {k: unquote_plus(v) for k, _, v in pairs}


def export(results, table="runs"):
    command = ["pgboot", "export", results, "--format", "json", "--table", table]
    return json.loads(subprocess.check_output(command))[table]


def same_value(stored, sent):
    if isinstance(stored, list):
        return stored == [float(x) for x in sent.split(",")]
    return stored == (float(sent) if isinstance(stored, (int, float)) else sent)


class Checker:
    def __init__(self, folder):
        self.folder = folder
        self.trace = json.loads((folder / "trace.json").read_text())
        self.runs = export(folder / "results")
        self.boots = export(folder / "results", "boots")
        self.problems = []
        self.values = 0
        self.attempts = defaultdict(list)
        for launch in self.trace["launches"]:
            self.attempts[launch["kernel"], int(launch["round"])].append(launch)

    def expect(self, condition, problem):
        if not condition:
            self.problems.append(problem)

    def console(self, launch, side):
        return (self.folder / "consoles" / f"{launch['launch']}.{side}").read_bytes()

    def runs_after(self, session):
        return json.loads((self.folder / "sessions" / f"{session}.json").read_text())["runs"]

    def check_once(self):
        kernels = self.trace["kernels"]
        planned = {(kernel, 1 + round, workload) for kernel in kernels for workload in WORKLOADS
                   for round in range(len(self.trace["plan"]) // len(kernels))}
        stored = Counter((run["kernel"], run["round"], run["workload"]) for run in self.runs)
        for run in sorted(planned | set(stored)):
            self.expect(stored[run] == (run in planned), f"the run {run} is stored {stored[run]} times")

    def check_values(self):
        sent = {(boot, fields["key"]): fields for launch in self.trace["launches"]
                for boot, type, fields in records(self.console(launch, "sent")) if type == "result"}
        for run in self.runs:
            fields = sent.get((run["boot"], run["key"]))
            if run["status"] in ("guest-died", "boot-failed"):
                self.expect(run["tps"] is None, f"the run {run['key']} has died, yet has a tps")
            elif not fields:
                self.problems.append(f"no guest sent the run {run['key']}")
            else:
                self.expect(("tps" in fields) == (run["tps"] is not None), f"{run['key']} lacks tps")
                for name in fields.keys() & run.keys():
                    self.values += 1
                    self.expect(same_value(run[name], fields[name]),
                                f"{run['key']} has {name} = {run[name]}, but the guest sent {fields[name]}")

    def took_place(self, launch):
        kind, session = launch["fault"], self.trace["sessions"][launch["session"]]
        sent, shown = self.console(launch, "sent"), self.console(launch, "shown")
        if kind in IN_GUEST:
            return IN_GUEST[kind][2] in sent
        if kind.startswith("guest-"):
            ended = b"pgboot: summary" in sent
            return not ended and ("killed" in kind or launch.get("state") == "T")
        if kind.startswith("console-"):
            return len(list(records(shown))) < len(list(records(sent)))
        return session["fault"] == kind and session.get("free", 0) == 0

    def check_cause(self, name, launch):
        cause = ENDS_BOOT.get(launch["fault"].removesuffix("-twice"))
        given = [x["error"] or "" for x in self.boots if x["boot"].startswith(launch["launch"])]
        self.expect(not cause or any(cause in error for error in given),
                    f"{name}: the boot's error is {given}, not \"{cause}\"")

    def failures_due(self, kind, launch):
        """By key, the status and the cause of each run that the fault's last strike has to fail."""
        if kind in IN_GUEST:
            return {fields["key"]: IN_GUEST[kind][:2]
                    for _, type, fields in records(self.console(launch, "sent"))
                    if type == "result" and fields.get("set.workload") == "victim.sql"}
        if not kind.endswith("-twice"):
            return {}
        cause = ENDS_BOOT[kind.removesuffix("-twice")]
        steps = [x for _, type, x in records(self.console(launch, "shown")) if type == "step"]
        if steps and "key" in steps[-1]:
            return {steps[-1]["key"]: ("guest-died", cause)}
        return {key: ("boot-failed", cause) for key in launch["keys"]}

    def check_outcomes(self, name, boot, runs, due):
        for run in (x for x in runs if (x["kernel"], x["round"]) == boot):
            status, cause = due.get(run["key"], ("ok", ""))
            self.expect(run["status"] == status and cause in (run["error"] or ""),
                        f"{name}: {run['key']} is {run['status']} ({run['error']}), not {status} ({cause})")
        self.expect(due.keys() <= {x["key"] for x in runs}, f"{name}: a failure is not reported")

    def check_boot(self, boot, kind, strikes):
        name = f"{kind} in round {boot[1]} of {boot[0]}"
        struck = [launch for launch in self.attempts[boot] if launch["fault"] != "none"]
        self.expect(len(struck) == strikes, f"{name}: it struck {len(struck)} times, not {strikes}")
        for launch in struck:
            self.expect(self.took_place(launch), f"{name}: the fault did not take place")
            self.check_cause(name, launch)
        due = self.failures_due(kind, struck[-1]) if struck else {}
        # What the host has given up is reported so, until a later pgboot tries it again.
        if due and kind not in IN_GUEST and struck[-1]["session"] < len(self.trace["sessions"]) - 1:
            self.check_outcomes(name, boot, self.runs_after(struck[-1]["session"]), due)
            due = {}
        self.check_outcomes(name, boot, self.runs, due)

    def check_session(self, number, session):
        name = f"start {number} of pgboot ({session['fault'] or 'no fault'})"
        said = (self.folder / "sessions" / f"{number}.log").read_text()
        self.expect(not session["processes"], f"{name} left processes: {session['processes']}")
        if session["fault"] == "host-kill":
            self.expect(session["status"] == -9, f"{name} was not killed")
            return
        self.expect(not session["files"], f"{name} left files: {session['files']}")
        runs = self.runs_after(number)
        failed = sum(run["tps"] is None for run in runs)
        if session["fault"] == "host-disk-full":
            words = "(No space left on device|disk is full)"
        elif session["fault"] and "interrupted" in said or len(runs) < 2 * len(self.trace["plan"]):
            words = r"interrupted with \d+ runs? to go"
        else:
            words = failed and f"{failed} of {len(runs)} runs failed"
        self.expect(session["status"] == bool(words) and re.search(words or "", said),
                    f"{name} ended with {session['status']} and without \"{words}\"")

    def check_rebuild(self):
        results = self.folder / "results"
        with tempfile.TemporaryDirectory() as rebuilt:
            subprocess.run(["pgboot", "collect", *sorted(results.glob("logs/*")), "-o", rebuilt],
                           capture_output=True)
            for table in "runs", "boots", "facts", "samples":
                self.expect(export(rebuilt, table) == export(results, table),
                            f"collect rebuilds another table of {table} from the logs")

    def check(self):
        self.check_once()
        self.check_values()
        self.expect(len(self.attempts) == len(self.trace["plan"]), "not every boot was started")
        for boot, (kind, strikes) in zip(self.attempts, self.trace["plan"]):
            self.check_boot(boot, kind, strikes)
        for number, session in enumerate(self.trace["sessions"]):
            self.check_session(number, session)
        self.check_rebuild()
        for left in processes(self.folder) + leftover_files(self.folder, self.folder / "results"):
            self.problems.append(f"{left} is left")

    def print_table(self):
        rows = defaultdict(Counter)
        for boot, (kind, _) in zip(self.attempts, self.trace["plan"]):
            runs = [x["status"] for x in self.runs if (x["kernel"], x["round"]) == boot]
            for row in rows[kind], rows["~all"]:
                row.update(runs, boots=1, starts=len(self.attempts[boot]))
        print(f"{'fault':20} boots  starts of QEMU  runs ok  runs failed")
        for kind, row in sorted(rows.items()):
            counts = f"{row.pop('boots'):5} {row.pop('starts'):15} {row.pop('ok', 0):8}"
            failed = ", ".join(f"{count} {status}" for status, count in sorted(row.items()))
            print(f"{kind.lstrip('~'):20} {counts}  {failed}".rstrip())
        trace = self.trace
        print(f"seed {trace['seed']}: {len(trace['sessions'])} starts of pgboot, "
              f"{self.values} values compared, {trace['seconds'] / 60:.1f} min, "
              f"{trace['cpu_seconds'] / 60:.1f} min of CPU")


def main(folder):
    checker = Checker(folder)
    checker.check()
    checker.print_table()
    for problem in checker.problems:
        print(f"PROBLEM: {problem}")
    print(f"problems: {len(checker.problems)}")
    return 1 if checker.problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
