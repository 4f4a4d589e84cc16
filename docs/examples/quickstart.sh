#!/bin/sh
# Trains on the built-in sample of injected bugs, then repairs a file that training never saw.
# With Node.js, it ends by repairing the project in cart/ from its failing test.
# Usage: quickstart.sh TANTO FOLDER
set -eu
tanto=$1 folder=$2

run() {
	printf '\n$ tanto %s\n' "$*"
	"$tanto" "$@"
}

run sample -o "$folder"
run prepare --train "$folder/train.jsonl" --valid "$folder/valid.jsonl" -o "$folder/graphs" --overwrite
run train "$folder/graphs" -o "$folder/run" --model katana --epochs 6 --schedule cosine --overwrite
run eval "$folder/test.jsonl" --model "$folder/run"

line=$("$tanto" diff "$folder/example.js" "$folder/example.fixed.js" --json | sed 's/.*"line":\([0-9]*\).*/\1/')
run fix "$folder/example.js" --line "$line" --model "$folder/run" --top 3

cp "$folder/example.js" "$folder/repaired.js"
"$tanto" fix "$folder/repaired.js" --line "$line" --model "$folder/run" --write >/dev/null
if ! cmp -s "$folder/repaired.js" "$folder/example.fixed.js"; then
	echo "The first patch is not the known fix, $folder/example.fixed.js." >&2
	exit 1
fi
echo "It is the known fix. These bugs were injected, and are far easier than real ones."

if ! node --test --help >/dev/null 2>&1; then
	echo "With Node.js 20 or later, the last step would repair a project from its failing test."
	exit
fi
tanto=$(cd "$(dirname "$tanto")" && pwd)/$(basename "$tanto")
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp "$(dirname "$0")"/cart/* "$project"
cd "$project"
run repair --test 'node --test'
