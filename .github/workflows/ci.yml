name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The scripts install Debian 12's packages. The command's sandbox and the minimal root both make namespaces.
    container:
      image: debian:12
      options: --privileged
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - scripts/check-packages
          - scripts/check-platforms gcc12 gcc12_cxx23 gcc16 gcc16_cxx23
          - scripts/check-platforms clang19 clang19_cxx23 headers
          - scripts/check-platforms x86 aarch64 windows
          - scripts/check-platforms asio newest_asio boost_asio newest_postgres
          - scripts/check-platforms minimal_debian
    steps:
      - name: Install what the next steps need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - name: Trust the checkout, which belongs to another user
        run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ${{ matrix.command }}
