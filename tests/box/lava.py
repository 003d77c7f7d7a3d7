#!/usr/bin/python3
"""A lab on loopback: the part of LAVA's REST API that pgboot uses, a web root, and QEMU devices.

Jobs must pass LAVA's own validator, and log entries are written by LAVA's own code. Valid jobs go
to job-N.json, calls to calls.log, and the port to the file "port". A file in the current folder
changes what happens:

  busy      jobs stay in the queue
  no-power  jobs fail as they do when a lab's power switch is broken
  chatty    a job's log starts with as many entries, of as many bytes, as the file says
  flaky     every third question about a job is answered by a proxy's error page
"""

import hashlib
import itertools
import json
import re
import shlex
import subprocess
import sys
import threading
import time
import urllib.parse
import urllib.request
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Optional

import voluptuous  # type: ignore
from lava_common import log, schemas  # type: ignore
from lava_common.compat import yaml_safe_load  # type: ignore

TOKEN = sys.argv[1]
NAMES = {"/api/v0.2/devicetypes/": ("qemu", "x86"), "/api/v0.2/tags/": ("big", "numa")}


@dataclass
class Job:
    number: int
    definition: dict[str, Any]
    state: str = "Submitted"
    health: str = "Unknown"
    device: Optional[str] = None
    lines: list[str] = field(default_factory=list)

    def log(self, level: str, message: object) -> None:
        entry = {"dt": time.strftime("%FT%T.000000"), "lvl": level, "msg": message}
        self.lines.append(f"- {log.dump(entry)}\n")

    def finish(self, health: str, **error: str) -> None:
        result = "fail" if error else "pass"
        self.log("results", {"definition": "lava", "case": "job", "result": result, **error})
        self.health, self.state = health, "Finished"

    def download(self) -> list[str]:
        """Fetches the images, and returns QEMU's options for them."""
        options = []
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for name, image in self.definition["actions"][0]["deploy"]["images"].items():
            data = opener.open(image["url"]).read()
            assert hashlib.sha256(data).hexdigest() == image["sha256sum"]
            path = Path(f"{name}-{self.number}")
            path.write_bytes(data)
            options += shlex.split(image["image_arg"].replace(f"{{{name}}}", str(path)))
        return options

    def boot(self) -> None:
        end = self.definition["actions"][2]["test"]["monitors"][0]["end"]
        command = ["timeout", "600", "qemu-system-x86_64", "-nographic", "-monitor", "none"]
        command += ["-nic", "none", "-m", str(self.definition["context"]["memory"])]
        with subprocess.Popen(
            command + self.download(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        ) as qemu:
            for raw in qemu.stdout or []:
                line = re.sub("[\r\n\x1b]", "", raw.decode(errors="replace"))
                self.log("target", line.replace('"', '\\"'))
                if re.search(end, line):
                    qemu.terminate()
                    return self.finish("Complete")
        self.finish("Incomplete", error_type="Infrastructure", error_msg="Connection closed")

    def run(self) -> None:
        self.device, self.state = f"qemu-{self.number:02}", "Running"
        self.log("info", "start: 1 deployimages")
        if Path("chatty").exists():
            count, size = map(int, Path("chatty").read_text(encoding="ascii").split())
            self.lines += [f'- {{"lvl": "debug", "msg": "{"x" * size}"}}\n'] * count
        if Path("no-power").exists():
            self.finish("Incomplete", error_type="Infrastructure", error_msg="Unable to reboot")
        else:
            self.boot()


JOBS: list[Job] = []
QUESTIONS = itertools.count(1)


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, directory="root")

    def log_request(self, code: object = "-", size: object = "-") -> None:
        with open("calls.log", "a", encoding="utf-8") as calls:
            print(self.command, self.path, file=calls)

    def reply(self, status: int, body: object) -> None:
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def is_authorized(self) -> bool:
        if self.headers["Authorization"] != f"Token {TOKEN}":
            self.reply(403, {"detail": "Invalid token."})
            return False
        return True

    def tell(self, job: Job, what: str, query: dict[str, str]) -> None:
        if what == "cancel/":
            job.health, job.state = "Canceled", "Finished"
            self.reply(200, {"message": "Job cancel signal sent."})
        elif Path("flaky").exists() and next(QUESTIONS) % 3 == 0:
            self.reply(502, "<h1>Bad Gateway</h1>")
        elif what == "logs/":
            text = "".join(job.lines[int(query.get("start", 0)) :])
            self.reply(200 if text else 404, text or {"detail": "Not found."})
        else:
            self.reply(200, {"state": job.state, "health": job.health, "actual_device": job.device})

    def do_GET(self) -> None:
        url = urllib.parse.urlsplit(self.path)
        query = dict(urllib.parse.parse_qsl(url.query))
        about = re.fullmatch(r"/api/v0\.2/jobs/(\d+)/(|logs/|cancel/)", url.path)
        if not url.path.startswith("/api/"):
            super().do_GET()
        elif not self.is_authorized():
            return
        elif url.path in NAMES:
            names = [name for name in NAMES[url.path] if name == query.get("name", name)]
            self.reply(200, {"count": len(names), "results": [{"name": name} for name in names]})
        elif about:
            self.tell(JOBS[int(about[1]) - 1], about[2], query)
        else:
            self.reply(404, {"detail": "Not found."})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.is_authorized():
            return None
        if self.path != "/api/v0.2/jobs/" or self.headers["Content-Type"] != "application/json":
            return self.reply(404, {"detail": "Not found."})
        text = json.loads(body)["definition"]
        job = Job(len(JOBS) + 1, yaml_safe_load(text))
        try:
            schemas.validate(job.definition, strict=True)
        except voluptuous.Invalid as error:
            return self.reply(400, {"message": f"Problem with submitted job data: {error}"})
        JOBS.append(job)
        Path(f"job-{job.number}.json").write_text(text, encoding="utf-8")
        if not Path("busy").exists():
            threading.Timer(0.5, job.run).start()
        return self.reply(201, {"message": "job(s) successfully submitted", "job_ids": [job.number]})


with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
    Path("port").write_text(f"{server.server_port}\n", encoding="utf-8")
    server.serve_forever()
