# Copy this to .github/workflows/. It stores the runs that pull requests are compared with.
name: Evaluation baseline

on:
  push:
    branches: [main]
  # GitHub deletes an artifact after 90 days at most.
  schedule:
    - cron: "0 3 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  baseline:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # Replace `python evaluate.py` with whatever writes your per-example results.
      # One run is enough if they never vary.
      - name: Run the evaluation five times
        run: |
          mkdir baseline
          for run in 1 2 3 4 5; do
            python evaluate.py --output "baseline/run$run.csv"
          done

      - uses: actions/upload-artifact@v4
        with:
          name: baseline
          path: baseline
          if-no-files-found: error
