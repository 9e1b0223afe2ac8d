import pytest


@pytest.fixture(params=["anthropic", "openai"])
def api(request):
    return request.param
