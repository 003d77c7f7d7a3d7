#!/usr/bin/python3
"""A lab on loopback: the part of LAVA's REST API that pgboot uses, a web root, and QEMU devices.

Jobs must pass LAVA's own validator, and log entries are written by LAVA's own code. Valid jobs go
to job-N.json, calls to calls.log, and the port to the file "port". A file in the current folder
changes what happens:

  busy      jobs stay in the queue
  no-power  jobs fail as they do when a lab's power switch is broken
  chatty    a job's log starts with as many entries, of as many bytes, as the file says
  flaky     every third question about a job is answered by a proxy's error page
  old       jobs are cancelled by GET, as before LAVA 2026.10, and not by POST

Devices of the type x86 start iPXE, and reach the dispatcher only through their boot_interface.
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
from typing import IO, Any, Optional

import voluptuous  # type: ignore
from lava_common import log, schemas  # type: ignore
from lava_common.compat import yaml_safe_load  # type: ignore

TOKEN = sys.argv[1]
NAMES = {"/api/v0.2/devicetypes/": ("qemu", "x86"), "/api/v0.2/tags/": ("big", "numa")}
# The ids of each x86 device's tags, and its boot_interface.
DEVICES = {"x86-01": ([1, 2], "net1"), "x86-02": ([1], "net0")}
DICTIONARY = """actions:
  boot:
    methods:
      ipxe:
        ramdisk:
          commands:
          - dhcp %s
          - set console console=ttyS0,115200n8 lava_mac={LAVA_MAC}
          - kernel tftp://{SERVER_IP}/{KERNEL} ip=dhcp ${console}
"""


def fetch(image: dict[str, str], path: Path) -> None:
    data = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(image["url"]).read()
    assert hashlib.sha256(data).hexdigest() == image["sha256sum"]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)


def await_text(console: IO[bytes], text: str) -> None:
    """Skips the escape sequences with which the BIOS moves the cursor."""
    seen = b""
    while text.encode() not in re.sub(rb"\x1b(\[[?\d;]*[a-zA-Z]?|c)?", b"", seen):
        byte = console.read(1)
        assert byte, f"no {text!r} in {seen!r}"
        seen += byte


def type_at_ipxe(keyboard: IO[bytes], console: IO[bytes], commands: list[str]) -> None:
    def press(key: str) -> None:
        keyboard.write(key.encode())
        keyboard.flush()

    for command in commands:
        await_text(console, "iPXE>")
        for key in command:
            press(key)
            if key != " ":
                await_text(console, key)
        press("\n")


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

    def deploy_qemu(self) -> list[str]:
        """Fetches the images, and returns QEMU's command."""
        context = self.definition["context"]
        command = ["qemu-system-x86_64"]
        if context["arch"] == "arm64":
            command = ["qemu-system-aarch64", "-cpu", context["cpu"], "-machine", context["machine"]]
        for name, image in self.definition["actions"][0]["deploy"]["images"].items():
            path = Path(f"{name}-{self.number}")
            fetch(image, path)
            command += shlex.split(image["image_arg"].replace(f"{{{name}}}", str(path)))
        return command + ["-nic", "none", "-m", str(context["memory"])]

    def deploy_tftp(self) -> list[str]:
        """The same for x86-01, whose first card is on another network, with DHCP of its own."""
        for name in "kernel", "ramdisk":
            fetch(self.definition["actions"][0]["deploy"][name], Path(f"tftp/{name}-{self.number}"))
        command = ["qemu-system-x86_64", "-m", "512", "-kernel", "/usr/lib/ipxe/ipxe.lkrn"]
        # A dispatcher presses Ctrl-B, but a busy host could miss the moment.
        Path("shell.ipxe").write_text("#!ipxe\nshell\n", encoding="ascii")
        command += ["-initrd", "shell.ipxe"]
        for network in "net=192.0.2.0/24", "tftp=tftp":
            command += ["-nic", f"user,restrict=on,model=virtio-net-pci,{network}"]
        return command

    def boot(self) -> None:
        typed = "\n".join(self.definition["actions"][1]["boot"].get("commands", []))
        typed = typed.replace("{SERVER_IP}", "10.0.2.2")
        typed = re.sub("{(KERNEL|RAMDISK)}", lambda name: f"{name[1].lower()}-{self.number}", typed)
        end = self.definition["actions"][2]["test"]["monitors"][0]["end"]
        command = ["timeout", "600", *(self.deploy_tftp() if typed else self.deploy_qemu())]
        command += ["-nographic", "-monitor", "none"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
            assert qemu.stdin and qemu.stdout
            if typed:
                type_at_ipxe(qemu.stdin, qemu.stdout, typed.split("\n"))
            for raw in qemu.stdout:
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
            print(self.command, self.path, code, file=calls)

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

    def cancel(self, job: Job) -> None:
        if self.command != ("GET" if Path("old").exists() else "POST"):
            self.reply(405, {"detail": f'Method "{self.command}" not allowed.'})
        else:
            job.health, job.state = "Canceled", "Finished"
            self.reply(200, {"message": "Job cancel signal sent."})

    def tell(self, job: Job, what: str, query: dict[str, str]) -> None:
        if what == "cancel/":
            self.cancel(job)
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
        device = re.fullmatch(r"/api/v0\.2/devices/([^/]+)/dictionary/", url.path)
        if not url.path.startswith("/api/"):
            super().do_GET()
        elif not self.is_authorized():
            return
        elif url.path in NAMES:
            found = [{"id": n, "name": name} for n, name in enumerate(NAMES[url.path], 1)]
            self.reply(200, {"results": [each for each in found if each["name"] == query["name"]]})
        elif url.path == "/api/v0.2/devices/":
            found = [{"hostname": name, "tags": tags} for name, (tags, _) in DEVICES.items()]
            self.reply(200, {"results": found if query["device_type"] == "x86" else []})
        elif device and query.get("render"):
            self.reply(200, DICTIONARY % DEVICES[urllib.parse.unquote(device[1])][1])
        elif about:
            self.tell(JOBS[int(about[1]) - 1], about[2], query)
        else:
            self.reply(404, {"detail": "Not found."})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.is_authorized():
            return None
        if about := re.fullmatch(r"/api/v0\.2/jobs/(\d+)/cancel/", self.path):
            return self.cancel(JOBS[int(about[1]) - 1])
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
