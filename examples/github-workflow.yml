# Copy this to .github/workflows/, and ci_gate.sh to .github/.
# Set the repository variable EVALAUDIT_GIT_URL to where evalaudit can be cloned from.
name: Evaluation gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install evalaudit
        env:
          URL: ${{ vars.EVALAUDIT_GIT_URL }}
        run: pip install "git+$URL"

      # Replace `python evaluate.py` with whatever writes your per-example predictions.
      - name: Predict with the base branch and with this change
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git worktree add "$RUNNER_TEMP/base" "$BASE"
          (cd "$RUNNER_TEMP/base" && python evaluate.py --output "$RUNNER_TEMP/baseline.csv")
          python evaluate.py --output "$RUNNER_TEMP/candidate.csv"

      # Passes if the change is no worse or alters no prediction. Blocks if it is worse, if the
      # test set cannot tell, or if the input is bad. The report goes to the job summary.
      - name: Gate the merge
        run: sh .github/ci_gate.sh "$RUNNER_TEMP/baseline.csv" "$RUNNER_TEMP/candidate.csv" 1%
