import pytest


@pytest.fixture(params=["numpy", "torch"])
def on(request):
    """The name of each backend."""
    pytest.importorskip(request.param)
    return request.param
