# Copy to .github/workflows/qa.yml in a repository that has qa-fanout as a dev dependency.
name: QA

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * 1-5'
  workflow_dispatch:

permissions:
  contents: read

# Runs share one staging app, and one that is cancelled halfway may leave its test data behind.
concurrency:
  group: qa-${{ github.event.pull_request.number || 'staging' }}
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

  preview:
    # A fork's tickets and preview are a stranger's code, and must not get the test accounts.
    if: >-
      github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read
      pull-requests: write
    env:
      PR: ${{ github.event.pull_request.number }}
      QA_COMMIT: ${{ github.event.pull_request.head.sha }}
      # Change these two to your preview's addresses.
      QA_BASE_URL: https://pr-${{ github.event.pull_request.number }}.preview.example.com
      QA_ORIGINS: https://api-pr-${{ github.event.pull_request.number }}.preview.example.com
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
      # An earlier commit's preview answers too. If a job of yours deploys it, name that job under `needs`.
      - name: Wait for the preview
        run: curl --silent --show-error --fail --output /dev/null --retry 30 --retry-delay 10 --retry-all-errors "$QA_BASE_URL"
      - name: Test the preview
        run: npx --no qa fanout --max-tokens 1000000
        env:
          OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP_SERVICE_ACCOUNT_TOKEN }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
      - name: Keep the report
        id: report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qa-report
          path: .qa/runs
          include-hidden-files: true
          overwrite: true
          retention-days: 14
      - name: Comment on the pull request
        if: ${{ !cancelled() && steps.report.outputs.artifact-url }}
        run: |
          compare=()
          last=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_BASE_REF" --event push --status completed --limit 1 --json databaseId --jq '.[].databaseId')
          if [ -n "$last" ] && gh run download "$last" --name qa-report --dir "$RUNNER_TEMP/base"; then
            compare=(--base "$(find "$RUNNER_TEMP/base" -name run.json -print -quit)")
          fi
          npx --no qa publish --pr "$PR" --artifact-url "$ARTIFACT_URL" "${compare[@]}"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ARTIFACT_URL: ${{ steps.report.outputs.artifact-url }}

  fanout:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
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
    if: always() && needs.fanout.result != 'skipped'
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
