"""The checks on the sources fail on the faults that they are for."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import SOURCE


def run(script: str, *folders: Path) -> subprocess.CompletedProcess[str]:
    command = [Path(sys.executable), SOURCE / "scripts" / "internal" / script, *folders]
    return subprocess.run(command, capture_output=True, text=True)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("closing", ["layer/top.h", "layer/high/a.h"])
def test_a_cycle_between_folders_is_named(tmp_path: Path, closing: str) -> None:
    layer = tmp_path / "layer"
    write(
        layer,
        {
            "top.h": '#include "layer/high/a.h"\n',
            "high/a.h": '#include "layer/high/b.h"\n#include "layer/low/c.h"\n',
            "low/c.h": '#include "other/high/a.h"\n',
        },
    )
    assert run("folder_cycles.py", layer).returncode == 0

    write(layer, {"low/d.cpp": f'#include "{closing}"\n'})
    result = run("folder_cycles.py", layer)
    assert result.returncode == 1
    assert f"layer/low/d.cpp includes {closing}" in result.stderr
    assert "layer/high/a.h includes layer/low/c.h" in result.stderr


def test_a_source_that_leans_on_its_batch_is_named(tmp_path: Path) -> None:
    batch = tmp_path / "Unity" / "batch.cxx"
    includes = f'#include "{tmp_path}/first.cpp"\n#include "{tmp_path}/second.cpp"\n'
    entry = {"directory": str(tmp_path), "command": f"c++ -o b.o -c {batch}", "file": str(batch)}
    write(
        tmp_path,
        {
            "first.cpp": "#include <cstddef>\nstd::size_t first;\n",
            "second.cpp": "std::size_t second;\n",
            "Unity/batch.cxx": includes,
            "compile_commands.json": json.dumps([entry]),
        },
    )
    result = run("compile_alone.py", tmp_path, tmp_path)
    assert result.returncode == 1
    assert "second.cpp does not compile alone" in result.stderr
    assert "first.cpp" not in result.stderr
