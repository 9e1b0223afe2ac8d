"""Nothing here is played, so one small service serves them all."""

import socket
import stat
import struct
import zipfile

import psutil
import pytest

from tests.support.invoking import invoke
from tests.support.serving import TOKEN, Service, zipped

pytestmark = pytest.mark.xdist_group("service-refusals")

LIMITS = "[serve]\nupload_bytes = 50000\nunpacked_bytes = 100000\nfiles = 8\ndepth = 4\n"
PAGE = ("index.html", "<p>")
NO_JOB = f"/jobs/{'0' * 32}"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("refusing"), LIMITS).up() as service:
        yield service
    assert TOKEN not in service.log
    assert "Traceback" not in service.log


@pytest.fixture
def service(running):
    """A refusal leaves nothing behind."""
    before = set(running.folder.rglob("*"))
    yield running
    assert set(running.folder.rglob("*")) == before


def beside_a_page(*names):
    return zipped([PAGE, *((name, "x") for name in names)])


def special(kind):
    entry = zipfile.ZipInfo("odd")
    entry.external_attr = (kind | 0o777) << 16
    return zipped([PAGE, (entry, "index.html")])


def with_header(data, offset, value):
    """A field of the last entry, changed in the zip's directory."""
    at = data.rindex(b"PK\x01\x02") + offset
    return data[:at] + value + data[at + len(value) :]


BOMB = zipped([PAGE, ("zeros", bytes(10**6))])
ARCHIVES = {
    "escape": (beside_a_page("../out.js"), 422, "leads out"),
    "inner escape": (beside_a_page("a/../../out.js"), 422, "leads out"),
    "escape from litter": (beside_a_page("__MACOSX/../../out.js"), 422, "leads out"),
    "absolute": (beside_a_page("/no-such-folder/out.js"), 422, "leads out"),
    "backslash": (beside_a_page("..\\out.js"), 422, "backslash"),
    "drive": (beside_a_page("C:out.js"), 422, "colon"),
    "nul": (beside_a_page("a.js?.png").replace(b"a.js?", b"a.js\0"), 422, "NUL"),
    "long name": (beside_a_page("n" * 256), 422, "too long"),
    "link": (special(stat.S_IFLNK), 422, "is a link"),
    "pipe": (special(stat.S_IFIFO), 422, "special file"),
    "twice": (beside_a_page("index.html"), 422, "same name"),
    "case": (beside_a_page("INDEX.html"), 422, "same name"),
    "folder case": (beside_a_page("img/a", "IMG/b"), 422, "same name"),
    "unicode form": (beside_a_page("caf\u00e9", "cafe\u0301"), 422, "same name"),
    "file as folder": (beside_a_page("index.html/a"), 422, "same name"),
    "encrypted": (with_header(beside_a_page("a"), 8, b"\x01"), 422, "encrypted"),
    "bzip2": (zipped([PAGE], zipfile.ZIP_BZIP2), 422, "deflate"),
    "bomb": (BOMB, 413, "unpacked_bytes"),
    "bomb that claims little": (with_header(BOMB, 24, struct.pack("<I", 9)), 422, "sound zip"),
    "bomb in parts": (zipped([PAGE, *((n, bytes(40000)) for n in "abc")]), 413, "unpacked_bytes"),
    "many": (beside_a_page(*"abcdefgh"), 413, "raise files"),
    "much litter": (beside_a_page(*(f"__MACOSX/{n}" for n in range(40))), 413, "raise files"),
    "deep": (beside_a_page("a/b/c/d/e"), 413, "raise depth"),
    "large": (bytes(50001), 413, "upload_bytes"),
    "cut short": (beside_a_page("a")[:-9], 422, "sound zip"),
    "empty": (zipped({}), 422, "no game"),
    "two games": (zipped({"a/index.html": "", "b/index.html": ""}), 422, "2 games"),
}


@pytest.mark.parametrize("case", ARCHIVES)
def test_a_bad_archive_is_refused(service, case):
    data, status, words = ARCHIVES[case]
    answer = service.check("k", data)
    assert answer.status_code == status
    assert words in answer.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ("Host: localhost", 401),
        (f"Host: localhost\r\nAuthorization: Bearer {TOKEN}x", 401),
        (f"Host: localhost\r\nAuthorization: Basic {TOKEN}", 401),
        ("Host: localhost\r\nAuthorization: Bearer 宝石", 401),
        (f"Host: localhost.example\r\nAuthorization: Bearer {TOKEN}", 421),
        (f"Host: localhost\r\nAuthorization: Bearer {TOKEN}", 413),
    ],
)
def test_a_request_is_refused_before_its_body_is_sent(service, headers, status):
    head = f"POST /checks?token={TOKEN} HTTP/1.1\r\n{headers}\r\nContent-Length: 50001\r\n\r\n"
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        connection.sendall(head.encode())
        assert int(connection.recv(4096).split()[1]) == status


def test_a_body_that_announces_no_length_is_counted(service):
    start = b'--b\r\nContent-Disposition: form-data; name="game"; filename="a.html"\r\n\r\n'
    headers = {"Idempotency-Key": "k", "Content-Type": "multipart/form-data; boundary=b"}
    answer = service.http.post("/checks", headers=headers, content=iter([start, bytes(50001)]))
    assert answer.status_code == 413


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        *(
            ({name: "x"}, "not a known key")
            for name in ("judges", "out", "root", "config", "actor")
        ),
        ({"profile": "nonesuch"}, "nonesuch"),
        ({"seed": "-1"}, "seed"),
        ({"seed": ["1", "2"]}, "twice"),
        ({"task": ""}, "task"),
        ({"brief": "b" * 20001}, "brief"),
        ({"game_id": "costs.jsonl"}, "cannot be a game's id"),
    ],
)
def test_a_wrong_field_is_refused(service, fields, words):
    answer = service.check("k", **fields)
    assert answer.status_code == 422
    assert words in answer.json()["error"]


@pytest.mark.parametrize(
    ("path", "fields", "status", "words"),
    [
        ("gem/create", {"brief": "A game \ud83d"}, 501, "No writer"),
        ("gem/create", {"brief": "A game", "command": "true"}, 422, "command is not a known"),
        ("gem/create", {"brief": "A game", "task": "\ud83d"}, 422, "task"),
        ("gem/create", {"brief": "A game", "\ud83d": 1}, 422, "The request"),
        ("gem/create?profile=smoke", {"brief": "A game"}, 422, "The URL takes neither"),
        ("gem/modify", {"brief": " "}, 422, "say what to write"),
        ("gem/delete", {"brief": "A game"}, 422, "'create' or 'modify'"),
        ("%2E%2E/create", {"brief": "A game"}, 422, "A project's name"),
    ],
    ids=range(8),
)
def test_a_wrong_order_is_refused(service, path, fields, status, words):
    answer = service.order("k", path, **fields)
    assert answer.status_code == status
    assert words in answer.json()["error"]


def test_a_submission_needs_a_key(service):
    assert service.check("").status_code == 400


@pytest.mark.parametrize(
    "path", [NO_JOB, f"{NO_JOB}/events", "/jobs/%2E%2E", "/projects/gem/game.zip", "/docs"]
)
def test_what_is_not_there_is_not_found(service, path):
    assert service.http.get(path).status_code == 404


def test_it_listens_on_loopback_alone(service):
    sockets = psutil.Process(service.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


def test_a_second_service_on_the_folder_refuses(service, monkeypatch):
    monkeypatch.setenv("PLAYWITNESS_TOKEN", TOKEN)
    done = invoke("serve", "--port", 0, "--config", service.folder / "playwitness.toml")
    assert done.returncode == 2
    assert "Another service is using" in done.stderr
