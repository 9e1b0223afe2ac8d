import httpx
import pytest

from playwitness.pinning.download import Unresolved
from playwitness.pinning.npm import from_npm
from playwitness.pinning.registry import PUBLIC_REGISTRY, Registry, registry_url
from tests.support.cdn import published
from tests.support.trees import write_tree

ORIGIN = "https://registry.test"
KIT = {
    "package.json": {
        "main": "./main",
        "unpkg": "dist/kit.js",
        "exports": {".": {"require": "./main.js", "import": "./es/kit.js"}, "./x/*": "./es/*.js"},
        "dependencies": {"@s/dep": "^1.0.0"},
    },
    "main.js": "module.exports = 1",
    "dist/kit.js": "kit",
    "es/kit.js": 'import "./part.js";\nimport a from "@s/dep/a";\nexport default a',
    "es/part.js": 'export * from "kit"',
}
PACKAGES = {
    "kit": {"1.0.0": {"dist/kit.js": "old"}, "1.1.0": KIT},
    "@s/dep": {"1.0.0": {"a.js": "export default 1"}},
    "three": {"0.128.0": {"build/three.min.js": "three"}},
    "jquery": {"3.6.0": {"dist/jquery.min.js": "jquery"}},
}
HOME = "https://esm.sh/kit@1.1.0/es"


def get(url, changes=None):
    bodies = published(ORIGIN, PACKAGES) | (changes or {})

    def answer(request):
        assert request.url.host == "registry.test"
        body = bodies.get(request.url.raw_path.decode())
        return httpx.Response(200 if body else 404, content=body)

    client = httpx.Client(transport=httpx.MockTransport(answer))
    return from_npm(f"https://{url}", Registry(f"{ORIGIN}/", client))


@pytest.mark.parametrize(
    ("url", "body", "stand_in"),
    [
        ("unpkg.com/kit@1.0.0/dist/kit.js", "old", False),
        ("cdn.jsdelivr.net/npm/@s/dep@1.0.0/a.js?v=2", "export default 1", False),
        ("unpkg.com/kit@%5E1.0.0/dist/kit.js", "kit", True),
        ("unpkg.com/kit", "kit", True),
        ("cdn.jsdelivr.net/npm/kit@1", "module.exports = 1", True),
        ("cdn.jsdelivr.net/npm/kit@1.1.0/dist/kit.min.js", "kit", True),
        ("cdnjs.cloudflare.com/ajax/libs/three.js/r128/three.min.js", "three", True),
        ("code.jquery.com/jquery-3.6.0.min.js", "jquery", True),
        ("esm.sh/kit@1/x/part", f'export * from "{HOME}/part.js";\n', True),
        ("esm.sh/kit@1.1.0/es/part.js", 'export * from "https://esm.sh/kit@1.1.0"', True),
    ],
)
def test_a_url_is_answered_from_its_package(url, body, stand_in):
    got = get(url)
    assert (got.body.decode(), got.pin.stand_in) == (body, stand_in)


@pytest.mark.parametrize("url", ["esm.sh/kit", "cdn.jsdelivr.net/npm/kit@1.1/+esm"])
def test_every_name_for_a_module_leads_to_one_instance(url):
    home = f'"{HOME}/kit.js"'
    assert get(url).body.decode() == f"export * from {home};\nexport {{ default }} from {home};\n"


def test_a_module_imports_its_dependencies_in_the_declared_range():
    body = get("esm.sh/kit@1.1.0/es/kit.js").body.decode()
    assert body.split('"')[1::2] == [f"{HOME}/part.js", "https://esm.sh/@s/dep@%5E1.0.0/a"]


@pytest.mark.parametrize(
    "url", ["unpkg.com/kit@1.1.0/dist/kit.min.js", "cdn.jsdelivr.net/npm/kit@1.1.0/no.min.js"]
)
def test_a_file_that_an_exact_version_lacks_is_absent(url):
    assert get(url).pin.sha256 is None


@pytest.mark.parametrize(
    "url",
    [
        "cdn.jsdelivr.net/npm/kit@1/no.js",
        "unpkg.com/kit@9.0.0/dist/kit.js",
        "unpkg.com/unknown@1.0.0/a.js",
        "unpkg.com/../a.js",
        "cdnjs.cloudflare.com/ajax/libs/three.js/r128/OrbitControls.js",
        "cdnjs.cloudflare.com/ajax/libs/kit/1.1.0/kit.js",
        "cdn.jsdelivr.net/gh/someone/kit@1.1.0/dist/kit.js",
        "cdn.tailwindcss.com/",
        "esm.sh/kit@1.1.0/main.js",
        "esm.sh/kit@1.1.0/no.js",
        "esm.sh/kit?external=a",
    ],
)
def test_what_is_not_certain_is_unresolved(url):
    with pytest.raises(Unresolved):
        get(url)


@pytest.mark.parametrize(
    ("path", "why"), [("/kit/-/1.1.0.tgz", "does not have the hash"), ("/kit", "not a package")]
)
def test_a_damaged_download_is_refused(path, why):
    with pytest.raises(Unresolved, match=why):
        get("unpkg.com/kit", {path: b"damaged"})


def test_the_registry_is_the_one_that_npm_would_use(tmp_path, monkeypatch):
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_USERCONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "user"))
    assert registry_url(tmp_path) == PUBLIC_REGISTRY
    write_tree(tmp_path, {"user": "; registry=no\nregistry = https://user.test"})
    write_tree(tmp_path, {".npmrc": 'registry="https://project.test/npm/"'})
    assert registry_url(None) == "https://user.test/"
    assert registry_url(tmp_path) == "https://project.test/npm/"
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", "https://variable.test")
    assert registry_url(tmp_path) == "https://variable.test/"
