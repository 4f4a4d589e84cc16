#!/bin/sh
# Measures the built-in model for docs/results.md. Run it from the repository's root after `make`, and then `go run ./bench/results`.
#
#   sh bench/results/builtin.sh SETS FIXJS
#
# SETS holds test-js.jsonl and test-ts.jsonl (docs/mining.md), and keeps the ranks of the released model.
# FIXJS holds test.jsonl.gz. bench/harm needs TypeScript on NODE_PATH.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 SETS FIXJS" >&2; exit 2; }
sets=$1 fixjs=$2 tanto=${TANTO:-bin/tanto}

store() { # NAME COMMAND...
	file=bench/results/data/$1.json
	shift
	"$@" >"$file.part"
	mv "$file.part" "$file"
}

compare() { # NAME PAIRS
	[ -e "$sets/$1.ranks" ] || "$tanto" eval "$2" --model "$sets/release.safetensors" --ranks "$sets/$1.ranks" >/dev/null
	store "$1" "$tanto" eval "$2" --stored "$sets/$1.ranks" --model builtin --json
}

git show 4c888ba:engine/internal/builtin/tanto.safetensors >"$sets/release.safetensors"
go run ./bench/slips test >"$sets/test-slips.jsonl"
compare javascript "$sets/test-js.jsonl"
compare typescript "$sets/test-ts.jsonl"
compare slips "$sets/test-slips.jsonl"
compare fixjs "$fixjs/test.jsonl.gz"

store scan_slips go run ./bench/scanning "$sets/test-slips.jsonl"
store scan_fixes go run ./bench/scanning -n 150 "$sets/test-js.jsonl"
store harm_fixes go run ./bench/harm -n 300 "$sets/test-js.jsonl"
store harm_slips go run ./bench/harm "$sets/test-slips.jsonl"
store harm_slips_raw go run ./bench/harm -raw "$sets/test-slips.jsonl"
store refused_fixes go run ./bench/harm -fixes -n 2000 "$sets/test-js.jsonl"
store refused_fixjs go run ./bench/harm -fixes -n 2000 "$fixjs/test.jsonl.gz"
