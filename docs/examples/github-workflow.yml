# Copy to .github/workflows/qa.yml in a repository that has qa-fanout as a dev dependency.
name: QA

on:
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * 1-5'
  workflow_dispatch:

permissions:
  contents: read

# Runs share one staging app, and one that is cancelled halfway may leave its test data behind.
concurrency:
  group: qa-staging
  cancel-in-progress: false

# Each secret is given only to the step that needs it. Never upload the whole of .qa: .qa/auth holds live logins.
jobs:
  replay:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: 1password/install-cli-action@v1
      - name: Replay the recordings, with no model
        run: npx --no qa replay
        env:
          OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP_SERVICE_ACCOUNT_TOKEN }}
      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qa-report
          path: .qa/runs
          include-hidden-files: true
          retention-days: 14

  fanout:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: 1password/install-cli-action@v1
      - name: Test this shard's tickets, with agents where no recording holds
        run: npx --no qa fanout --shard ${{ matrix.shard }}/${{ strategy.job-total }} --max-tokens 2000000
        env:
          OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP_SERVICE_ACCOUNT_TOKEN }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
      - name: Keep the shard's run
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qa-shard-${{ matrix.shard }}
          path: .qa/runs
          include-hidden-files: true
          overwrite: true
          retention-days: 3

  merge:
    needs: fanout
    if: always() && github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: qa-shard-*
          path: ${{ runner.temp }}/shards
      - name: Make one run of the shards
        run: npx --no qa merge "$RUNNER_TEMP/shards"
      - name: Keep the report, and the recordings to commit
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qa-report
          path: |
            .qa/runs
            .qa/recordings
          include-hidden-files: true
          overwrite: true
          retention-days: 14
