#!/bin/sh
# Reruns the Katana paper's main table: seven models on one split, each trained for the same time.
# Run it from the repository's root after `make`, on an idle machine. The same command goes on after an interruption.
#
#   sh bench/results/katana.sh FOLDER [SECONDS]
#
# FOLDER holds train.jsonl.gz, valid.jsonl.gz and test.jsonl.gz (docs/baselines.md). It gets the data sets, runs/NAME,
# each model's scores as NAME.json, and their comparison as katana_table.json.
set -eu
[ $# -eq 1 ] || [ $# -eq 2 ] || { echo "usage: $0 FOLDER [SECONDS]" >&2; exit 2; }
out=$1 budget=${2:-1200} tanto=${TANTO:-bin/tanto}

for context in file single dual; do
	[ -e "$out/$context/train.arrow" ] ||
		"$tanto" prepare --train "$out/train.jsonl.gz" --valid "$out/valid.jsonl.gz" -o "$out/$context" --context $context --overwrite
done

# The rate falls over the last fifth of the steps, whose number depends on the model's speed. So four fifths
# of the time are spent at a constant rate, and the steps that they allowed decide how many follow.
train() { # RUN DATA MODEL
	if [ ! -e "$1.steps" ]; then
		"$tanto" train "$2" -o "$1" --overwrite --model "$3" --schedule wsd --cooldown 0.2 --steps 100000000 --time-limit $((budget * 4 / 5))s
		python3 -c 'import json, sys; print(json.loads(sys.stdin.readlines()[-1])["step"] * 5 // 4)' <"$1/metrics.jsonl" >"$1.part"
		mv "$1.part" "$1.steps"
	fi
	"$tanto" train -o "$1" --resume --steps "$(cat "$1.steps")"
}

set --
while read -r name model context; do
	if [ ! -e "$out/$name.json" ]; then
		train "$out/runs/$name" "$out/$context" "$model" </dev/null
		"$tanto" eval "$out/test.jsonl.gz" --model "$out/runs/$name" --raw --ranks "$out/$name.ranks" --json >"$out/$name.part"
		mv "$out/$name.part" "$out/$name.json"
	fi
	set -- "$@" --stored "$out/$name.ranks"
done <<-END
	dual katana dual
	single katana single
	hoppity katana file
	tufano tufano dual
	sequencer sequencer dual
	coconut coconut dual
	tanto tanto dual
END
"$tanto" eval "$out/test.jsonl.gz" "$@" --json >"$out/katana_table.json"
