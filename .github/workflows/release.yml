name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup update stable
      - run: bash .ci/run
      - run: npm pack
      - run: gh release create "$GITHUB_REF_NAME" cardstock-*.tgz --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
