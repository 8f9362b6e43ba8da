name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Lint and all tests (Debian 12, with Wine)
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --init --shm-size 1g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      # Git, and Wine, refuse folders that belong to another user.
      - run: chown -R root "$HOME" .
      - run: .ci/run

  native:
    name: Tests (${{ matrix.os }}, Python ${{ matrix.python }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-26]
        python: ["3.11", "3.13"]
        include:
          # These machines have no GPU of their own: Direct3D runs on WARP, and Metal on a virtual device.
          - os: windows-2025
            backends: cpu d3d11 d3d9 d3d12
          - os: macos-26
            backends: cpu metal
    env:
      YUVKIT_TEST_BACKENDS: ${{ matrix.backends }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[video]" hypothesis pytest pytest-timeout
      - run: yuvkit check
      - name: Back ends, none of which may be missing
        run: python -m pytest tests/backends/test_conformance.py tests/backends/test_overlay_conformance.py tests/windows
      - name: Frames, files and analysis, skipping what needs a program that is not here
        shell: bash
        run: CI='' python -m pytest tests/picture tests/scene tests/sources tests/analysis tests/test_render.py

  wheels:
    name: Wheels (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-26]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install "cibuildwheel>=3,<4"
      - run: python -m cibuildwheel
        env:
          CIBW_BUILD: cp311-* # the stable ABI: one wheel serves every later Python
          CIBW_SKIP: "*-musllinux_*" # wgpu has no wheel there
          CIBW_ARCHS: auto64
          CIBW_ARCHS_MACOS: arm64 x86_64
          CIBW_TEST_SKIP: "*-macosx_x86_64"
          CIBW_TEST_REQUIRES: pytest pytest-timeout
          CIBW_TEST_COMMAND: python -m pytest {project}/tests/backends/test_conformance.py
          CIBW_TEST_ENVIRONMENT: CI=true YUVKIT_TEST_BACKENDS=cpu
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    name: Source archive
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist/*.tar.gz
