# What the scripts beside this one share. They run at the top of the repository.

# Makes $system a copy of the root folder $1, which is removed at the end.
copy_system() {
    system=$1.copy
    trap 'rm -rf --one-file-system "$system"' EXIT
    rm -rf --one-file-system "$system"
    cp -a --reflink=auto "$1" "$system"
}

enter() { "$(dirname "$0")/enter" "$system" "$1"; }

# Fails unless the JSON report on the standard input has one error, at line $1, and no doubt.
expect_error_at() {
    python3 -c '
import json, sys
report = json.load(sys.stdin)
lines = [found["line"] for found in report["findings"] if found["severity"] == "error"]
assert (lines, report["reasons"]) == ([int(sys.argv[1])], []), (lines, report["reasons"])
print("Found the bloat at line", *lines)' "$1"
}
