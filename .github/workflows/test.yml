name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - run: .ci/run
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v6
        with:
          name: traces-${{ strategy.job-index }}
          path: .tuilab/pytest/traces
          include-hidden-files: true
          if-no-files-found: ignore

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - run: python scripts/prepare.py .venv run
      - run: >-
          .venv/bin/tuilab run --smoke
          --out "$RUNNER_TEMP/run" --junit "$RUNNER_TEMP/run/junit.xml" --summary "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: smoke-${{ matrix.os }}
          path: ${{ runner.temp }}/run
