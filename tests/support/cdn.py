"""A made-up npm registry, and a CDN on loopback."""

import base64
import hashlib
import io
import json
import ssl
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwitness.evidence.libraries import Library
from playwitness_contracts.base import sha256
from playwitness_contracts.pins import Pin

CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
)


def library(url, body, **fields):
    """A body of None is a URL that does not exist."""
    digest = None if body is None else sha256(body)
    return Library(Pin(url=url, sha256=digest, source=url, **fields), body or b"")


def integrity(body, algorithm="sha512"):
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, body).digest()).decode()}"


def published(origin, packages):
    """The registry's bodies by path, given files by version by name. The last is `latest`."""
    bodies = {}
    for name, versions in packages.items():
        listed = {}
        for version, files in versions.items():
            path = f"/{name}/-/{version}.tgz"
            bodies[path] = _tarball({"package.json": {}, **files})
            dist = {"tarball": origin + path, "integrity": integrity(bodies[path])}
            listed[version] = {"dist": dist}
        listing = {"versions": listed, "dist-tags": {"latest": version}}
        bodies["/" + name.replace("/", "%2F")] = json.dumps(listing).encode()
    return bodies


def _tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, 404)
        body = answer if isinstance(answer, bytes) else b""
        self.send_response({bytes: 200, str: 302}.get(type(answer), answer))
        if isinstance(answer, str):
            self.send_header("location", answer)
        self.send_header("content-type", "text/javascript")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """HTTPS. In `answers`, bytes are a body, text is a redirect and a number is a status."""
    folder.mkdir(exist_ok=True)
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.answers, server.asked, server.certificate = {}, [], str(folder / "cert.pem")
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"https://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
