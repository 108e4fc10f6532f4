name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Ubuntu's default keeps bubblewrap from making namespaces.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # test:forge needs a current gh, which this image has.
      - run: mkdir -p .cache/gh/current/bin && cp "$(command -v gh)" .cache/gh/current/bin
      - run: CI_SECONDS=3400 .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci --no-audit --no-fund --ignore-scripts
      - run: npm test && npm run test:extras

  # The other tests script their agents in a POSIX shell.
  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci --no-audit --no-fund --ignore-scripts
      - run: npm run build
      - run: npm run jest -- --runInBand test/windows test/loop test/workflows test/client/powershell
        shell: bash
