# Copy this to .github/workflows/, beside github-baseline.yml.
# It uses no secret and no repository variable, so it also works on pull requests from forks.
name: Evaluation gate

on: pull_request

permissions:
  contents: read
  actions: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # The wheel is kept in your repository, which also pins its version. To build it, run this in
      # a clone of evalaudit: pip wheel --no-deps --wheel-dir path/to/your/repository/.github .
      - name: Install evalaudit
        run: pip install .github/evalaudit_cli-*.whl

      - name: Fetch the stored baseline
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh run list --workflow "Evaluation baseline" --branch "$GITHUB_BASE_REF" \
            --status success --json databaseId,event \
            --jq 'map(select(.event != "pull_request"))[0].databaseId // empty')
          if [ -z "$run" ]; then
            echo "There is no baseline yet. Run the workflow 'Evaluation baseline' first."
            exit 1
          fi
          gh run download "$run" --name baseline --dir "$RUNNER_TEMP/baseline"

      # Replace `python evaluate.py` with whatever writes your per-example results.
      - name: Run the evaluation once
        run: python evaluate.py --output "$RUNNER_TEMP/candidate.csv"

      - name: Gate the merge
        run: |
          evalaudit compare "$RUNNER_TEMP/baseline" "$RUNNER_TEMP/candidate.csv" \
            --config evalaudit.toml

      - name: Show the report
        if: always()
        run: if [ -f gate.md ]; then cat gate.md >> "$GITHUB_STEP_SUMMARY"; fi
