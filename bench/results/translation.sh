#!/bin/sh
# Trains and scores the four models of Patching as Translation, on one thread each. Run it from the repository's root
# after `make`, and then `go run ./bench/results`. The same command goes on after an interruption.
#
#   sh bench/results/translation.sh DATA FOLDER
set -eu
[ $# -eq 2 ] || { echo "usage: $0 DATA FOLDER" >&2; exit 2; }
data=$1 out=$2 tanto=${TANTO:-bin/tanto}
. bench/results/store.sh
export GOMAXPROCS=1

# Each of 25 patches is checked by parsing its file, so large files would take most of the time.
small_tests() { gzip -dc "$data/test.jsonl.gz" | LC_ALL=C awk 'length <= 16000 && ++small % 3 == 0'; }
save "$out/test.jsonl" small_tests

measure() { # MODEL DROPOUT
	"$tanto" train "$data" -o "$out/runs/$1" --resume --model "$1" --steps 4000 --validate-every 800 --dropout "$2" >&2
	"$tanto" eval "$out/test.jsonl" --model "$out/runs/$1" --raw --top 25 --json
}

# Only the models without context see each change several times, so only they get the paper's dropout.
for model in seq2seq edits; do
	store $model measure $model 0.1
	store $model-context measure $model-context 0
done
gather translation
