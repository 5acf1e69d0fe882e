# Copy to .github/workflows/browser-tests.yml. The job needs no model key.
name: Browser tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Your own requirements, with pytest-pageai among them.
      - run: pip install -r requirements.txt
      - run: playwright install --with-deps chromium
      # GitHub sets CI, so the mode is replay: no model is asked, and a call without a recording fails.
      - run: pytest --pageai-report=test-results/pageai.html
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results
          path: test-results/
