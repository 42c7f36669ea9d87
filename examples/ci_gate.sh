#!/bin/sh
# Blocks a merge unless the candidate is shown to be no worse, or changed no prediction.
# Usage: ci_gate.sh BASELINE CANDIDATE [MARGIN]
set -u

report=$(mktemp -d)
trap 'rm -rf "$report"' EXIT

status=0
evalaudit compare "$1" "$2" --gate no-worse --margin "${3:-1%}" \
    --output "$report/gate.json" --output "$report/gate.md" || status=$?

if [ -f "$report/gate.md" ] && [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then
    cat "$report/gate.md" >> "$GITHUB_STEP_SUMMARY"
fi

unchanged() {
    python3 -c 'import json, sys; sys.exit(not json.load(sys.stdin)["gate"]["unchanged"])' \
        < "$report/gate.json"
}

case $status in
    0) echo "Merge allowed: the candidate is no worse." ;;
    3) echo "Merge blocked: the candidate is worse." ;;
    4)
        if unchanged; then
            echo "Merge allowed: no example changed."
            exit 0
        fi
        echo "Merge blocked: this test set cannot tell. Add examples, or widen the margin."
        ;;
    *) echo "Merge blocked: the comparison could not run." ;;
esac
exit $status
