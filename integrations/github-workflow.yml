# Copy to .github/workflows/. Name your copy of Owlery's repository in `uses`.
name: Protocol
on: [push, pull_request]

permissions:
  actions: read # In a private repository, upload-sarif must read the run that it belongs to.
  contents: read
  security-events: write

jobs:
  prove:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: your-organisation/owlery/integrations/github-action@main
        with:
          server: ${{ vars.OWLERY_SERVER }}
          token: ${{ secrets.OWLERY_TOKEN }}
          path: protocol
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: owlery-out/owlery.sarif
      - uses: actions/upload-artifact@v4
        with:
          name: crate
          path: owlery-out
