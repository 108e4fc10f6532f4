#!/usr/bin/env bash
# Puts what test/forge needs into .cache: Gitea, a current gh and Debian's, and the services' published schemas.
set -euo pipefail
cache=$(cd "$(dirname "$0")/.." && pwd)/.cache
mkdir -p "$cache/gh" "$cache/schemas"
cd "$cache"

from_conda_forge() {
  local program=$1 prefix=$2 package=$3
  [ ! -x "$prefix/bin/$program" ] || return 0
  command -v micromamba >/dev/null || { echo "This needs micromamba, or $program at $cache/$prefix/bin/$program." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$cache/$prefix" --channel conda-forge "$package"
}

from_conda_forge gh gh/current gh
from_conda_forge gitea gitea gitea=1.25.5

if [ ! -x gh/debian/bin/gh ]; then
  apt-get download -qq gh 2>/dev/null || { $([ "$(id -u)" = 0 ] || echo sudo) apt-get update -qq && apt-get download -qq gh; }
  dpkg --extract gh_*.deb package
  mv package/usr gh/debian
  rm -r gh_*.deb package
fi

# One file of a package that is too large to be a dependency. The path may be a pattern.
from_npm() {
  local name=$1 package=$2 path=$3 archive
  [ ! -s "schemas/$name" ] || return 0
  archive=$(npm pack --silent "$package")
  tar -xzOf "$archive" --wildcards "package/$path" >"schemas/$name.part"
  mv "schemas/$name.part" "schemas/$name"
  rm "$archive"
}

from_npm github.json @octokit/openapi@24.0.0 generated/api.github.com.json
from_npm linear.d.ts @linear/sdk@104.2.0 'dist/index-*.d.mts'
from_npm adf.json @atlaskit/adf-schema@57.7.22 json-schema/v1/full.json
