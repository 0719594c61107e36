#!/bin/sh
# A bundle has this as run-all, test-gpu and bench-gpu. PYTHON names an interpreter that has PyTorch.
set -eu
root=$(dirname "$(readlink -f "$0")")
case ${0##*/} in
run-all) exec "${PYTHON:-python3}" -B "$root/tests/gpu/run_all.py" "$@" ;;
test-gpu) exec "${PYTHON:-python3}" -B "$root/tests/gpu/check.py" "$@" ;;
bench-gpu) exec "${PYTHON:-python3}" -B "$root/tests/gpu/bench.py" "$@" ;;
esac
echo "$0: run this as run-all, test-gpu or bench-gpu" >&2
exit 2
