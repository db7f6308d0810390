name: newest releases

on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  facts:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - run: python scripts/prepare.py .venv facts
      - run: >-
          PATH="$PWD/.venv/bin:$PATH" tuilab run --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --agent codex@latest --agent claude@latest --agent opencode@latest --agent gemini@latest
          --agent copilot@latest --agent kimi@latest --agent qwen@latest
          --agent cline@latest --agent pi@latest --agent vibe@latest
          --out "$RUNNER_TEMP/run" --junit "$RUNNER_TEMP/run/junit.xml" --summary "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: run-${{ matrix.shard }}
          path: ${{ runner.temp }}/run
