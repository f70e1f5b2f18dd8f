import gc

import pytest

gc.set_threshold(50_000, 100)  # as in an audit's workers, where the provers usually run


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's cache."""
    monkeypatch.setenv("LEMMATA_CACHE", str(tmp_path_factory.mktemp("cache")))
