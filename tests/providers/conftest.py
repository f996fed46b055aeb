import pytest


@pytest.fixture
def provider(request, owner, sorter):
    """The imitation that `on(...)` chose, standing between the sorter and the server."""
    with request.param(owner) as provider:
        sorter.configure(port=provider.port)
        yield provider
        assert provider.refused == []


@pytest.fixture
def trained(request, owner, sorter):
    """As elsewhere, but through the provider if the test has one."""
    provider = request.getfixturevalue("provider") if "provider" in request.fixturenames else None
    owner.put_history(junk=provider.junk if provider else "Junk")
    assert sorter.learns() == ["good by history"] * 42 + ["spam by history"] * 30
    return sorter
