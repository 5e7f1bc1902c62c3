"""Runs what the manual shows, a section at a time, in a folder that stands for a checkout.

| block     | is                                                                                 |
| `console` | run; each command must print the lines below it, where `...` is any text           |
| `python`  | with an import, or below one, Python; otherwise a program in the language, which a |
|           | `console` block right after it runs as the `.ctn` file that it names               |
| `cpp`     | compiled and run, if it has a `main`                                               |
| `text`    | what the Python or C++ right before it prints                                      |
| `sh`      | not run, since it installs, builds or takes minutes                                |
"""

import importlib.util
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import SOURCE, built, output_of

PAGES = [*sorted(SOURCE.glob("*.md")), *sorted(SOURCE.glob("docs/*.md"))]
FENCED = re.compile(r"^```(?P<kind>\w*)\n(?P<text>(?s:.*?))^```$", re.MULTILINE)
PARTS = re.compile(rf"{FENCED.pattern}|^#+ (?P<title>.*)", re.MULTILINE)
IMPORT = re.compile(r"^(?:import|from) (?:catenc\.)?(?!catenc)(\w+)", re.MULTILINE)


class Block(NamedTuple):
    kind: str
    text: str


class Section(NamedTuple):
    blocks: list[Block]
    prelude: str  # the Python of the sections above


def headings(page: Path) -> list[str]:
    titles = [match["title"] for match in PARTS.finditer(page.read_text()) if match["title"]]
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def lacking(text: str) -> str | None:
    """What a block needs that this machine does not have."""
    for module in IMPORT.findall(text):
        if importlib.util.find_spec(module) is None:
            return str(module)
    if re.search(r"\bmpi(run|exec)\b", text) and not built("catenc-mpi").exists():
        return "MPI"
    if re.search(r"""backend[ ="]+cuda|Backend::Cuda""", text) and not shutil.which("nvidia-smi"):
        return "a GPU"
    return None


def sections() -> dict[str, Section]:
    """The sections that have something to run, by page and heading."""
    found = {}
    for page in PAGES:
        prelude, is_python = "", False
        for match in PARTS.finditer(page.read_text()):
            if match["title"]:
                name, section = f"{page.stem}: {match['title']}", Section([], prelude)
                continue
            kind, text = match["kind"], match["text"]
            is_python |= kind == "python" and "import " in text
            if kind == "python" and not is_python:
                kind = "ctn"
            elif kind == "python" and set(IMPORT.findall(text)) <= {"numpy"}:
                prelude += text
            section.blocks.append(Block(kind, text))
            if kind in ("console", "ctn", "python") or "int main(" in text:
                found[name] = section
    return found


def shell(command: str) -> str:
    """Its stdout and stderr together. It may fail only if it says that there is an error."""
    words = ["bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}"]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, timeout=300)
    assert (done.returncode != 0) == ("error: " in done.stdout.partition("\n")[0]), done.stdout
    return done.stdout


def assert_shows(printed: str, shown: str) -> None:
    pattern = ".*".join(map(re.escape, shown.split("...")))
    assert re.fullmatch(pattern, printed, re.DOTALL), f"the page has\n{shown}but got\n{printed}"


def run_console(text: str) -> None:
    for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        assert_shows(shell(command), shown)


def run_cpp(text: str) -> str:
    Path("main.cpp").write_text(text)
    link = ["build/libcatenc.so", f"-Wl,-rpath,{built('')}"]
    output_of("c++", "-std=c++20", "-Wall", "-Werror", f"-I{SOURCE}/include", "main.cpp", *link)
    return output_of("./a.out")


def run_python(prelude: str, text: str) -> str:
    Path("main.py").write_text(f"{prelude}print(end='\\f')\n{text}")
    return output_of(sys.executable, "main.py").rpartition("\f")[2]


@pytest.fixture
def checkout(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "build").symlink_to(built(""))
    (tmp_path / "examples").symlink_to(SOURCE / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(built("")), prepend=os.pathsep)
    monkeypatch.delenv("JIT_DEBUG", raising=False)


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("name", sections())
def test_a_section_does_what_it_shows(name: str) -> None:
    blocks, prelude = sections()[name]
    for (kind, text), after in zip(blocks, [*blocks[1:], Block("", "")], strict=True):
        if kind != "sh" and (need := lacking(text)):
            pytest.skip(f"the rest of '{name}' needs {need}")
        if kind == "console":
            run_console(text)
        elif kind == "ctn":
            file = re.search(r" (\w+\.ctn)", after.text) if after.kind == "console" else None
            Path(file[1] if file else "main.ctn").write_text(text)
            if not file:
                output_of("catenc", "main.ctn")
        elif kind == "python" or "int main(" in text:
            printed = run_python(prelude, text) if kind == "python" else run_cpp(text)
            if after.kind == "text":
                assert_shows(printed, after.text)


@pytest.mark.usefixtures("checkout")
def test_the_readmes_function_is_plain_numpy_without_its_decorator() -> None:
    example = next(b.text for b in sections()["README: catenc"].blocks if b.kind == "python")
    plain = re.sub(r"^(@ct\.script|import catenc as ct)\n", "", example, flags=re.MULTILINE)
    assert "ct" not in re.findall(r"\w+", plain)
    for text in (example, plain):
        assert float(run_python("", text)) == pytest.approx(math.pi, abs=3e-3)  # six errors


@pytest.mark.usefixtures("checkout")
def test_the_packages_description_stands_alone() -> None:
    """PyPI shows it away from the checkout, where a relative link leads nowhere."""
    text = (SOURCE / "python" / "README.md").read_text()
    links = re.findall(r"\]\(([^)]*)\)", FENCED.sub("", text))
    assert {link.partition("://")[0] for link in links} == {"https"}
    example, output = (match["text"] for match in FENCED.finditer(text))
    assert run_python("", example) == output


def test_the_readme_lists_every_page() -> None:
    table = (SOURCE / "README.md").read_text().partition("## Manual")[2]
    listed = {SOURCE / path for path in re.findall(r"\]\(([^)#]*\.md)\)", table)}
    assert listed == set(PAGES) - {SOURCE / "README.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_lead_somewhere(page: Path) -> None:
    text = page.read_text()
    for path, anchor in re.findall(r"\]\(([^):# ]*)#?([\w-]*)\)", FENCED.sub("", text)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in headings(target)
    folders = "|".join(each.name for each in SOURCE.iterdir() if each.name not in ("build", ".git"))
    for path in re.findall(rf"(?:`|^| )((?:{folders})/[\w./-]*[\w/])", text, re.MULTILINE):
        assert (SOURCE / path).exists()
