import ssl

import httpx
import pytest

from playwitness.pinning import download
from playwitness.pinning.download import Unresolved, from_cdn
from playwitness_contracts.base import sha256
from tests.support.cdn import serving


@pytest.fixture
def cdn(tmp_path):
    with serving(tmp_path / "cdn") as server:
        yield server


def get(cdn, path="/a.js"):
    with httpx.Client(verify=ssl.create_default_context(cafile=cdn.certificate)) as client:
        return from_cdn(cdn.url + path, client, [cdn.host])


def test_a_url_is_pinned_with_its_bytes_and_type(cdn):
    cdn.answers["/a.js"] = b'import "./b.js"'
    got = get(cdn)
    assert (got.body, got.pin.sha256) == (b'import "./b.js"', sha256(b'import "./b.js"'))
    assert (got.pin.content_type, got.pin.stand_in) == ("text/javascript", False)


def test_imports_still_lead_where_they_did_after_a_redirect(cdn):
    cdn.answers |= {"/a.js": "/v2/a.js", "/v2/a.js": b'import "./b.js"; import "c"'}
    got = get(cdn)
    assert got.body == f'import "{cdn.url}/v2/b.js"; import "c"'.encode()
    assert (got.pin.source, got.pin.stand_in) == (f"{cdn.url}/v2/a.js", True)


@pytest.mark.parametrize("status", [404, 410])
def test_a_url_that_is_gone_is_absent(cdn, status):
    cdn.answers["/a.js"] = status
    assert get(cdn).pin.sha256 is None


@pytest.mark.parametrize("answer", [403, 429, 503, "/a.js"])
def test_any_other_answer_says_nothing_of_the_url(cdn, answer):
    cdn.answers["/a.js"] = answer
    with pytest.raises(Unresolved, match=r"answered|redirects more"):
        get(cdn)


@pytest.mark.parametrize(
    "target", ["https://{other}/a.js", "https://{cdn}@{other}/a.js", "http://{cdn}/b.js"]
)
def test_a_redirect_may_not_leave_the_listed_hosts_or_https(cdn, tmp_path, target):
    with serving(tmp_path / "other") as other:
        cdn.answers["/a.js"] = target.format(cdn=cdn.host, other=other.host)
        with pytest.raises(Unresolved, match="not HTTPS on a host in cdn_hosts"):
            get(cdn)
        assert (cdn.asked, other.asked) == (["/a.js"], [])


def test_an_untrusted_certificate_is_refused(cdn):
    with download.new_client() as client, pytest.raises(Unresolved, match="CERTIFICATE"):
        from_cdn(f"{cdn.url}/a.js", client, [cdn.host])


def test_a_download_is_bounded(cdn, monkeypatch):
    monkeypatch.setattr(download, "MAX_LIBRARY_BYTES", 2**20)
    cdn.answers["/a.js"] = bytes(2**20 + 1)
    with pytest.raises(Unresolved, match="over 1 MiB"):
        get(cdn)
