#!/usr/bin/env bash
# Puts the two gh programs that test/forge drives into .cache/gh: conda-forge's, which is current, and Debian's.
set -euo pipefail
cache=$(cd "$(dirname "$0")/.." && pwd)/.cache/gh
mkdir -p "$cache"
cd "$cache"

if [ ! -x current/bin/gh ]; then
  command -v micromamba >/dev/null || { echo "This needs micromamba, or a current gh at $cache/current/bin/gh." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$cache/current" --channel conda-forge gh
fi

if [ ! -x debian/bin/gh ]; then
  apt-get download -qq gh 2>/dev/null || { $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq && apt-get download -qq gh; }
  dpkg --extract gh_*.deb package
  mv package/usr debian
  rm -r gh_*.deb package
fi
