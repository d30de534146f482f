#!/usr/bin/env bash
# Installs programs that some tests use, each into its own folder of $QA_TOOLS. One that is there already is left alone.
set -euo pipefail

# Gitea refuses to run as root, so the folder must be one that another user can read.
tools=${QA_TOOLS:-/var/tmp/qa-fanout-tools}
umask 022

fail() {
  echo "install-apps: $1" >&2
  exit 1
}

from_conda() {
  command -v micromamba >/dev/null || fail "$name comes from conda-forge: put micromamba on the PATH."
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@"
}

install_gitea() { from_conda 'gitea=1.25'; }

install_mailpit() { from_conda mailpit; }

install_actionlint() { from_conda actionlint; }

install_node-red() {
  from_conda 'nodejs=22'
  PATH="$folder/bin:$PATH" npm install --global --prefix "$folder" --no-audit --no-fund --loglevel error node-red@5.0.7
}

install_dokuwiki() {
  command -v apt-get >/dev/null && [ "$(id -u)" = 0 ] || fail 'dokuwiki comes from Debian: run this as root there.'
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq
  # Naming php-cgi keeps apt from installing Apache to satisfy "php".
  apt-get install -qq --no-install-recommends dokuwiki php-cli php-cgi >/dev/null
  mkdir -p "$folder"
}

install_redmine() {
  command -v apt-get >/dev/null && [ "$(id -u)" = 0 ] || fail 'redmine comes from Debian: run this as root there.'
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq
  apt-get install -qq --no-install-recommends redmine-sqlite redmine >/dev/null
  mkdir -p "$folder"
}

[ $# -gt 0 ] || fail 'name one or more of gitea, node-red, dokuwiki, redmine and actionlint.'
for name in "$@"; do
  declare -F "install_$name" >/dev/null || fail "\"$name\" is not one of gitea, node-red, dokuwiki, redmine and actionlint."
  folder=$tools/$name
  if [ ! -e "$folder/.installed" ]; then
    rm -rf "$folder"
    mkdir -p "$tools"
    "install_$name"
    touch "$folder/.installed"
  fi
  echo "$name is in $folder"
done
