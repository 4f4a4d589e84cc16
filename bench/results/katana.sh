#!/bin/sh
# Reruns the Katana paper's main table: seven models on one split, each trained for the same time.
# Run it from the repository's root after `make`, on an idle machine. The same command goes on after an interruption.
#
#   sh bench/results/katana.sh FOLDER [SECONDS]
#
# FOLDER holds pairs.jsonl.gz and unseen.jsonl.gz (docs/baselines.md). It gets the data sets, the runs and their ranks.
# TANTO_PYTHON names a Python that has pyarrow. With the default of 1,080 seconds a model, two cores take nearly three hours.
set -eu
[ $# -eq 1 ] || [ $# -eq 2 ] || { echo "usage: $0 FOLDER [SECONDS]" >&2; exit 2; }
folder=$1 out=$1/measured budget=${2:-1080} tanto=${TANTO:-bin/tanto} python=${TANTO_PYTHON:-python3}
. bench/results/store.sh

# The split depends on the pairs and the seed alone, so all contexts have the same one.
prepare() { "$tanto" prepare "$folder/pairs.jsonl.gz" -o "$folder/$1" --context "$1" --split random --overwrite --json; }
store data prepare dual
for context in single file; do
	[ -e "$folder/$context/train.arrow" ] || prepare $context
done
# This data set serves only to find the repeats among the pairs of the unseen repositories.
store data_unseen "$tanto" prepare --train "$folder/pairs.jsonl.gz" --test "$folder/unseen.jsonl.gz" -o "$folder/unseen" --changes-only --overwrite --json

save "$folder/random.jsonl" "$python" bench/results/sample_tests.py "$folder/dual/test.jsonl.gz" "$folder/dual/test.changes.arrow" 4000
save "$folder/unseen.jsonl" "$python" bench/results/sample_tests.py "$folder/unseen.jsonl.gz" "$folder/unseen/test.changes.arrow" 2000

# The rate falls over the last fifth of the steps, whose number depends on the model's speed. So four fifths
# of the time are spent at a constant rate, and the steps that they allowed decide how many follow.
train() { # RUN DATA MODEL
	if [ ! -e "$1.steps" ]; then
		"$tanto" train "$2" -o "$1" --overwrite --model "$3" --schedule wsd --cooldown 0.2 --steps 100000000 --time-limit $((budget * 4 / 5))s >&2
		save "$1.steps" "$python" -c 'import json, sys; print(json.loads(sys.stdin.readlines()[-1])["step"] * 5 // 4)' <"$1/metrics.jsonl"
	fi
	"$tanto" train -o "$1" --resume --steps "$(cat "$1.steps")" >&2
	"$python" - "$1/metrics.jsonl" <<-'END'
		import json, sys
		lines = [json.loads(line) for line in open(sys.argv[1])]
		validations = [[line["step"], line["valid_loss"]] for line in lines if "valid_loss" in line]
		print(json.dumps({**lines[-1], "seconds": lines[-1]["time"] - lines[0]["time"], "validations": validations}))
	END
}

score() { # NAME SET RUN FLAG...
	scored=$2_$1 pairs=$folder/$2.jsonl run=$folder/runs/$3
	shift 3
	store "$scored" "$tanto" eval "$pairs" --model "$run" --raw --ranks "$folder/$scored.ranks" --json "$@"
}

while read -r name model context; do
	store "run_$name" train "$folder/runs/$name" "$folder/$context" "$model" </dev/null
	score "$name" random "$name"
	score "$name" unseen "$name"
	[ "$model" != katana ] || score "${name}_anywhere" random "$name" --anywhere
done <<-END
	dual katana dual
	tufano tufano dual
	sequencer sequencer dual
	coconut coconut dual
	tanto tanto dual
	hoppity katana file
	single katana single
END

compare() { # SET NAME...
	tested=$1
	shift
	for name; do
		shift
		set -- "$@" --stored "$folder/${tested}_$name.ranks"
	done
	"$tanto" eval "$folder/$tested.jsonl" "$@" --json
}
store random compare random dual single hoppity tufano sequencer coconut tanto
store unseen compare unseen dual single hoppity tufano sequencer coconut tanto
store anywhere compare random dual_anywhere single_anywhere hoppity_anywhere
gather katana
