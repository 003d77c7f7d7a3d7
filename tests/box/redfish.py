#!/usr/bin/python3
"""A Redfish service (DMTF DSP0266) for one computer system, on a loopback port.

Usage: redfish.py PORT_FILE [options] -- SWITCH...
SWITCH is run with on, off or status. Each request is printed, with the status of its reply,
and so is the way in which the system starts.
"""
import argparse
import base64
import http.server
import json
import ssl
import subprocess
import threading

parser = argparse.ArgumentParser()
parser.add_argument("port_file")
parser.add_argument("switch", nargs="+")
parser.add_argument("--login", default="admin:secret")
parser.add_argument("--certificate", help="a PEM file with its key; serves HTTPS")
parser.add_argument("--systems", type=int, default=1)
parser.add_argument("--slow-off", type=float, default=0, help="seconds spent PoweringOff")
parser.add_argument("--busy", type=int, default=0, help="answer so many resets with 503")
parser.add_argument("--edits", type=int, default=0, help="change the ETag before so many PATCHes")
parser.add_argument("--action-info", action="store_true", help="list ForceOn there, and not On")
parser.add_argument("--no-override", action="store_true", help="the boot source is read-only")
parser.add_argument("--ignores-override", action="store_true", help="but accepts it")
parser.add_argument("--mode", default="Legacy", choices=("Legacy", "UEFI", "absent"))
parser.add_argument("--resets-mode", action="store_true", help="if a PATCH omits it: Supermicro")
parser.add_argument("--fixed-mode", type=int, help="the status if a PATCH has it; HPE's is 400")
parser.add_argument("--refuses-once", action="store_true", help="if it is Once already")
parser.add_argument("--settings", choices=("boot", "other"), help="what that resource takes")
parser.add_argument("--etag", default="strong", choices=("strong", "weak", "unmatched"))
parser.add_argument("--redirect", help="send every GET to this server")
parser.add_argument("--endless", choices=("headers", "body"), help="never end these of an answer")
options = parser.parse_args()

ROOT = "/redfish/v1/"
SYSTEMS = ROOT + "Systems"
SYSTEM = SYSTEMS + "/Node.1"
RESET = SYSTEM + "/Actions/ComputerSystem.Reset"
INFO = SYSTEM + "/ResetActionInfo"
SETTINGS = SYSTEM + "/Settings"
ENABLED, TARGET, MODE = ("BootSourceOverride" + name for name in ("Enabled", "Target", "Mode"))
RESET_TYPES = ["ForceOn" if options.action_info else "On", "ForceOff", "GracefulShutdown"]
TARGETS = ["None", "Pxe", "Hdd"]


class State:
    etag = 1
    going_off = False
    boot = {ENABLED: "Once" if options.refuses_once else "Disabled", TARGET: "None"}
    boot |= {} if options.mode == "absent" else {MODE: options.mode}
    pending = {}  # in the settings resource, until the system starts


def switch(order):
    return subprocess.run([*options.switch, order], check=True, stdout=subprocess.PIPE).stdout


def power_state():
    if State.going_off:
        return "PoweringOff"
    return "On" if b"on" in switch("status").split() else "Off"


def finish_off():
    switch("off")
    State.going_off = False


def start():
    State.boot |= State.pending
    source = State.boot[TARGET] if State.boot[ENABLED] != "Disabled" else "None"
    print("START", source, State.boot.get(MODE, "absent"), flush=True)
    State.pending = {}
    State.boot |= {ENABLED: "Disabled", TARGET: "None"}
    switch("on")


def system():
    action = {"target": RESET}
    if options.action_info:
        action["@Redfish.ActionInfo"] = INFO
    else:
        action["ResetType@Redfish.AllowableValues"] = RESET_TYPES
    settings = {"@Redfish.Settings": {"SettingsObject": {"@odata.id": SETTINGS}}}
    return {
        **(settings if options.settings else {}),
        "@odata.type": "#ComputerSystem.v1_5_0.ComputerSystem",
        "Id": "Node.1",
        "PowerState": power_state(),
        "Boot": {**State.boot, "BootSourceOverrideTarget@Redfish.AllowableValues": TARGETS},
        "Actions": {"#ComputerSystem.Reset": action},
    }


RESOURCES = {
    "/redfish": lambda: {"v1": ROOT},
    ROOT.rstrip("/"): lambda: {
        "@odata.type": "#ServiceRoot.v1_5_0.ServiceRoot",
        "RedfishVersion": "1.6.0",
        "Systems": {"@odata.id": SYSTEMS},
    },
    SYSTEMS: lambda: {
        "@odata.type": "#ComputerSystemCollection.ComputerSystemCollection",
        "Members@odata.count": options.systems,
        "Members": [{"@odata.id": f"{SYSTEMS}/Node.{n}"} for n in range(options.systems, 0, -1)],
    },
    SYSTEM: system,
    SETTINGS: lambda: {"Boot": State.boot | State.pending if options.settings == "boot" else {}},
    INFO: lambda: {
        "@odata.type": "#ActionInfo.v1_1_0.ActionInfo",
        "Parameters": [{"Name": "ResetType", "Required": True, "AllowableValues": RESET_TYPES}],
    },
}


class Handler(http.server.BaseHTTPRequestHandler):
    body = None

    def log_message(self, *_):
        pass

    def reply(self, status, resource=None, headers=()):
        print(self.command, self.path, json.dumps(self.body), status, flush=True)
        data = json.dumps(resource).encode() if resource else b""
        self.send_response(status)
        for name, value in (("OData-Version", "4.0"), ("Content-Length", len(data)), *headers):
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(data)

    def fail(self, status, name, text, headers=()):
        detail = {"MessageId": "Base.1.8." + name, "Message": text}
        error = {"code": "Base.1.8.GeneralError", "message": "See ExtendedInfo."}
        self.reply(status, {"error": {**error, "@Message.ExtendedInfo": [detail]}}, headers)

    def admit(self):
        length = int(self.headers.get("Content-Length", 0))
        self.body = json.loads(self.rfile.read(length)) if length else None
        login = "Basic " + base64.b64encode(options.login.encode()).decode()
        is_open = self.path.rstrip("/") in ("/redfish", ROOT.rstrip("/"))
        if not is_open and self.headers.get("Authorization") != login:
            self.fail(401, "NoValidSession", "No session.", [("WWW-Authenticate", "Basic")])
        elif length and not self.headers.get("Content-Type", "").startswith("application/json"):
            self.fail(415, "HeaderInvalid", "The body is not JSON.")
        else:
            return True
        return False

    def talk_for_ever(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if options.endless == "body" else b""))
        while True:
            self.wfile.write(b"More: and more\r\n" * 1000)

    def do_GET(self):
        path = self.path.rstrip("/")
        if options.endless:
            self.talk_for_ever()
        if not self.admit():
            return
        if options.redirect:
            self.reply(308, headers=[("Location", options.redirect + self.path)])
        elif path not in RESOURCES:
            self.fail(404, "ResourceMissingAtURI", "There is no such resource.")
        else:
            resource = {"@odata.id": self.path, "Name": "Test", **RESOURCES[path]()}
            self.reply(200, resource, [("ETag", "W/" * (options.etag != "strong") + self.etag())])

    def etag(self):
        return f'"{State.etag}{"-settings" * (self.path == SETTINGS)}"'

    def override(self, boot):
        if options.fixed_mode and MODE in boot:
            self.fail(options.fixed_mode, "PropertyNotWritable", f"{MODE} is read-only.")
        elif MODE in boot and MODE not in State.boot:
            self.fail(400, "PropertyUnknown", f"There is no {MODE}.")
        elif options.refuses_once and boot.get(ENABLED) == State.boot[ENABLED]:
            self.fail(400, "PropertyValueIncorrect", f"{ENABLED} has that value.")
        else:
            changed = State.pending if self.path == SETTINGS else State.boot
            if not options.ignores_override:
                changed |= ({MODE: "Legacy"} if options.resets_mode else {}) | boot
            State.etag += 1
            self.reply(204)

    def do_PATCH(self):
        if not self.admit():
            return
        State.etag += options.edits > 0
        options.edits -= 1
        writable = SETTINGS if options.settings == "boot" else SYSTEM
        condition = self.headers["If-Match"]
        if self.path not in (SYSTEM, SETTINGS):
            self.fail(405, "OperationNotAllowed", "This cannot be changed.")
        elif not condition and options.etag != "unmatched":
            self.fail(428, "PreconditionRequired", "If-Match is required.")
        elif condition and (condition != self.etag() or options.etag == "unmatched"):
            self.fail(412, "PreconditionFailed", "The resource has changed.")
        elif options.no_override or self.path != writable:
            self.fail(400, "PropertyNotWritable", "The boot source is read-only.")
        elif self.body["Boot"][TARGET] not in TARGETS:
            self.fail(400, "PropertyValueNotInList", "There is no such boot source.")
        else:
            self.override(self.body["Boot"])

    def do_POST(self):
        if not self.admit():
            return
        kind = self.body.get("ResetType")
        state = power_state()
        options.busy -= 1
        if self.path != RESET:
            self.fail(404, "ResourceMissingAtURI", "There is no such action.")
        elif options.busy >= 0:
            self.fail(503, "ServiceTemporarilyUnavailable", "Busy.", [("Retry-After", 1)])
        elif kind not in RESET_TYPES:
            self.fail(400, "ActionParameterValueNotInList", "There is no such reset.")
        elif state != ("Off" if kind.endswith("On") else "On"):
            self.fail(409, "ActionNotSupported", f"The system is {state}.")
        elif kind.endswith("On"):
            start()
            self.reply(204)
        else:
            State.going_off = True
            threading.Timer(options.slow_off, finish_off).start()
            self.reply(202, headers=[("Location", ROOT + "TaskService/TaskMonitors/1")])


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
if options.certificate:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
with open(options.port_file, "w", encoding="ascii") as file:
    print(server.server_port, file=file)
server.serve_forever()
