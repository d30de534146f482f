#!/usr/bin/env bash
# Results must not depend on which browser is installed. Runs every guard and proof test in the headless shell and in
# full Chrome. With --core, runs the guard tests and a few proof tests in full Chrome alone: `npm test` uses the shell.
set -euo pipefail
cd "$(dirname "$0")/.."

first() {
  for name; do command -v "$name" && return; done
  echo "None of these is on the PATH: $*. On Debian: apt-get install chromium chromium-headless-shell" >&2
  return 1
}

full=$(first google-chrome-stable google-chrome chromium chromium-browser)
if [ "${1:-}" = --core ]; then
  QA_BROWSER=$full exec npx vitest run test/browser/{guard,defaults,credentials}.test.ts test/proof/{checks,replay}.test.ts
fi
shell=$(first chromium-headless-shell chrome-headless-shell)
for browser in "$shell" "$full"; do
  echo "In $browser"
  QA_BROWSER=$browser npx vitest run test/browser test/proof test/gateway
done
