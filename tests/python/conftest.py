from collections.abc import Iterator

import pytest


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CATENC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CATENC_VERIFY", "1")
        yield
