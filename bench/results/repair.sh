#!/bin/sh
# Measures tanto repair for docs/results.md, in about an hour. Run it from the repository's root after `make`, on an idle
# machine, and then `go run ./bench/results`. The same command goes on after an interruption.
#
#   sh bench/results/repair.sh FOLDER CLONES
#
# docs/candidates.md describes CLONES.
set -eu
[ $# -eq 2 ] || { echo "usage: $0 FOLDER CLONES" >&2; exit 2; }
out=$1 clones=$2 tanto=$(realpath "${TANTO:-bin/tanto}")
. bench/results/store.sh

# rate MILLISECONDS COMMAND counts the candidates of a search in which the test computes for so long, and none can pass.
rate() (
	project=$(mktemp -d)
	trap 'rm -r "$project"' EXIT
	cp docs/examples/cart/cart.js docs/examples/cart/package.json "$project"
	cd "$project"
	cat >cart.test.js <<-END
		import test from 'node:test';
		import { shipping, subtotal } from './cart.js';
		test('fails', () => {
		  for (const end = performance.now() + $1; performance.now() < end; );
		  throw new Error(shipping(subtotal([{ price: 2, count: 3 }, { price: 4, count: 1 }])));
		});
	END
	start=$(date +%s.%N)
	"$tanto" repair cart.js --test "$2" --budget 10s --json >answer.json || [ $? -eq 1 ]
	python3 -c 'import json, sys, time; print(json.dumps({"tried": json.load(sys.stdin)["tried"], "seconds": time.time() - float(sys.argv[1])}))' "$start" <answer.json
)

store functions go run ./bench/repair -tanto "$tanto" -json -o "$out/functions.jsonl" functions
store bugs go run ./bench/repair -tanto "$tanto" -json -o "$out/bugs.jsonl" bugs "$clones"
store quick_test rate 0 'npm test'
store slow_test rate 50 'npm test'
store black_box rate 0 'sleep 0.05; false'
gather repair
