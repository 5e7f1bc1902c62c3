"""What scripts/compare-release and the tests of the release share.

Nothing here imports catenc at the top: a process loads either the release or today's build.
"""

from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
RECORDED = SOURCE / "tests/release"
