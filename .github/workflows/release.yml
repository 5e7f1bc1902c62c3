# A tag such as v0.2.0 builds the wheels, tests them, and publishes them on PyPI. Run by hand, it stops
# before publishing. PyPI must list this workflow and the environment `pypi` as a trusted publisher.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -F "project(catenc VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/wheel
      - run: scripts/test-wheel build/dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: scripts/test-wheel build/dist
      - name: Keep one source archive
        if: runner.arch != 'X64'
        run: rm build/dist/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/dist/
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: wheels
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
