import pytest


@pytest.fixture
def provider(request, owner, sorter):
    """The imitation that `on(...)` chose, standing between the sorter and the server."""
    with request.param(owner) as provider:
        sorter.configure(port=provider.port)
        yield provider
        assert provider.refused == []
