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

jobs:
  qa:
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

      # Each secret is given only to the step that needs it.
      - name: Replay the recordings, with no model
        if: github.event_name == 'push'
        run: npx --no qa replay
        env:
          OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP_SERVICE_ACCOUNT_TOKEN }}

      - name: Test every ticket, with agents where no recording holds
        if: github.event_name != 'push'
        run: npx --no qa fanout --max-tokens 5000000
        env:
          OP_SERVICE_ACCOUNT_TOKEN: ${{ secrets.OP_SERVICE_ACCOUNT_TOKEN }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}

      # Never upload the whole of .qa: .qa/auth holds live logins.
      - name: Keep the report, and the recordings to commit
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: qa-report
          path: |
            .qa/runs
            .qa/recordings
          include-hidden-files: true
          retention-days: 14
