# Publishes a tagged version at /vX.Y.Z/, for good, and the newest version at the root.
# The gh-pages branch is the archive of every version. Set the repository's Pages source to "GitHub Actions".
name: Pages

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: write
  pages: write
  id-token: write

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: bash .ci/run
      - name: Add this version to the archive
        run: |
          if git fetch origin gh-pages; then
            git worktree add -B gh-pages site FETCH_HEAD
          else
            git worktree add --orphan -b gh-pages site
          fi
          node scripts/publish.js site "$GITHUB_REF_NAME"
          git -C site add --all
          git -C site -c user.name=github-actions -c user.email=github-actions@github.com \
            commit --allow-empty --message "Publish $GITHUB_REF_NAME"
          git push origin gh-pages
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
