import pytest


@pytest.fixture(scope="session")
def user_cache(tmp_path_factory):
    """Stands for the user's cache folder, so that Verilator's builds are fresh and are left nowhere."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder
