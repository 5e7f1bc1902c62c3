import os
import re
from collections.abc import Generator, Iterator
from typing import TypeVar

import pytest

Report = TypeVar("Report", pytest.CollectReport, pytest.TestReport)


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CATENC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CATENC_VERIFY", "1")
        yield


def with_frameworks_needed(report: Report) -> Report:
    """Where PyTorch and JAX should be installed, a test fails that is skipped for want of them."""
    if "CATENC_NEEDS_FRAMEWORKS" in os.environ and isinstance(report.longrepr, tuple):
        reason = report.longrepr[2]
        if re.search(r"(could not import '|needs )(catenc\.)?(torch|jax)", reason):
            report.outcome, report.longrepr = "failed", f"CATENC_NEEDS_FRAMEWORKS is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return with_frameworks_needed((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return with_frameworks_needed((yield))
