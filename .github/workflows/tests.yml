name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: bash .ci/run

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - name: Keep line ends as they are, in the tests' own repositories too
        if: runner.os == 'Windows'
        run: git config --system core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - id: build
        run: npm run build
      - name: Test the command
        run: npx vitest run apps/cli/src packages/client/src
      - name: Run up and down
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: node .ci/desk.js
