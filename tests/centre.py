"""A real centre in a process of its own, a browser's requests to it, and a line that can fail."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.cookiejar import CookieJar
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]
PASSWORD = "seven green kites"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Centre:
    def __init__(self, home, **settings):
        self.home, self.port, self.process = home, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        given = {f"EYECAMP_CENTRAL_{name.upper()}": str(v) for name, v in settings.items()}
        self.env = os.environ | given | {"EYECAMP_CENTRAL_HOME": str(home), "PYTHONPATH": str(ROOT)}

    def run(self, *arguments, status=0, input=""):
        command = [sys.executable, "-m", "central_grading", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=self.env, input=input)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def python(self, code):
        """Run code inside the centre, and return what it prints, as JSON."""
        setup = "from central_grading.commands.start import start; start(); import json\n"
        code = setup + "from central_grading.models import *\n" + code
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=self.env)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout or "null")

    def start(self, *options, **popen):
        command = [sys.executable, "-m", "central_grading", "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(
            [*command, *map(str, options)],
            env=self.env,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **popen,
        )
        assert any(line.startswith("Serving") for line in self.process.stdout)
        return self

    def kill(self):
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
            self.process = None

    def token(self, name):
        return self.run("add-device", name).stdout.splitlines()[-1]

    def cases(self):
        return [json.loads(line) for line in self.run("cases", "--json").stdout.splitlines()]

    def rows(self, sql):
        with closing(sqlite3.connect(self.home / "centre.db", timeout=30)) as db, db:
            return db.execute(sql.replace("@", "central_grading_")).fetchall()

    def back_up(self, folder):
        self.kill()
        shutil.copytree(self.home, folder)
        self.start()

    def restore(self, folder):
        self.kill()
        shutil.rmtree(self.home)
        shutil.copytree(folder, self.home)
        self.start()

    def holds(self, text):
        return any(text.encode() in p.read_bytes() for p in self.home.rglob("*") if p.is_file())


class Visitor:
    """Someone at the centre's pages, without JavaScript."""

    def __init__(self, centre, name=None, password=PASSWORD):
        self.centre, self.jar = centre, CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.jar))
        self.get("/sign-in")
        if name:
            self.post("/sign-in", username=name, password=password)

    def get(self, path, data=None):
        try:
            response = self.opener.open(self.centre.url + path, data)
        except HTTPError as error:
            response = error
        with response:
            self.status, self.path = response.status, response.url.removeprefix(self.centre.url)
            self.page = response.read().decode(errors="replace")
        return self.page

    def post(self, path, **fields):
        token = next(cookie.value for cookie in self.jar if cookie.name == "csrftoken")
        return self.get(path, urlencode(fields | {"csrfmiddlewaretoken": token}, True).encode())

    def find(self, pattern):
        return re.findall(pattern, self.page)

    def take(self, case=""):
        self.post("/take", case=case)
        return self.path.split("/")[2] if self.path.endswith("/grade") else None

    def commit(self, right="0", left="0", **more):
        fields = {"right-dr": right, "left-dr": left, "round": self.find(r'round" value="(\d+)')}
        return self.post(self.path, **fields | {k.replace("_", "-", 1): v for k, v in more.items()})

    def grade(self, *grades, **more):
        assert self.take(), self.page
        return self.commit(*grades, **more)


@contextmanager
def faulty_line(centre, fault):
    """Yields a proxy's address. `fault(body)` says what befalls each request."""

    class Proxy(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            fate = fault(body)
            with suppress(OSError, http.client.HTTPException):
                if isinstance(fate, tuple):
                    return self.answer(*fate)
                sent = body[: len(body) // 2] if fate == "cut request" else body
                answers = [self.forward(sent) for _ in range(2 if fate == "replay" else 1)]
                if fate in (None, "replay"):
                    return self.answer(*answers[-1])
            self.close_connection = True
            return None

        def forward(self, body):
            with closing(http.client.HTTPConnection("127.0.0.1", centre.port, timeout=60)) as line:
                line.request("POST", self.path, body, dict(self.headers))
                if len(body) < int(self.headers["Content-Length"]):
                    return None
                response = line.getresponse()
                return response.status, response.read(), {}

        def answer(self, status, body, headers):
            self.send_response_only(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


SET_UP = f"""
from central_grading.programme import accounts
for name in ("gita", "hari", "meena"):
    accounts.set_user(name, {PASSWORD!r}, name == "meena")
print(json.dumps([str(accounts.add_device(name)) for name in ("Jeep 1", "Jeep 2")]))
"""
