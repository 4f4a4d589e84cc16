#!/bin/sh
# Trains and scores the runs of docs/translation.md on one thread each: all of them, or those named.
# The same command goes on with an interrupted run. bench/translation_tables.py prints the results.
#
#   sh bench/translation.sh corpus build/translation [RUN...]
set -eu
[ $# -ge 2 ] || { echo "usage: $0 DATA FOLDER [RUN...]" >&2; exit 2; }
data=$1 out=$2 tanto=${TANTO:-bin/tanto}
shift 2
[ $# -gt 0 ] || set -- seq2seq edits seq2seq-context edits-context seq2seq-slice edits-slice katana tanto
export GOMAXPROCS=1
mkdir -p "$out"

if [ ! -e "$out/test.jsonl" ]; then
	# Each of 25 patches is checked by parsing its file, so large files would take most of the time.
	gzip -dc "$data/test.jsonl.gz" | LC_ALL=C awk 'length <= 16000 && ++small % 3 == 0' >"$out/test.$$"
	mv "$out/test.$$" "$out/test.jsonl"
fi

score() { # NAME FLAGS...
	name=$1
	shift
	[ ! -e "$out/$name.json" ] || return 0
	"$tanto" eval "$out/test.jsonl" --model "$out/runs/$run" --raw --top 25 --ranks "$out/$name.ranks" --json "$@" >"$out/$name.part"
	mv "$out/$name.part" "$out/$name.json"
}

for run; do
	case $run in
	# These two see each change several times, so they get the paper's dropout.
	seq2seq | edits) flags="--model $run --steps 4000 --validate-every 800 --dropout 0.1" ;;
	*-context) flags="--model $run --steps 4000 --validate-every 800" ;;
	*-slice) flags="--model ${run%-slice}-context --steps 4000 --slice" ;;
	katana) flags="--model katana --steps 2000" ;;
	tanto) flags="--model tanto --spans 0 --rows 72 --mutants 0.25 --epochs 1" ;;
	*) echo "$0: there is no run $run" >&2; exit 2 ;;
	esac
	[ -e "$out/$run.json" ] || "$tanto" train "$data" -o "$out/runs/$run" --resume $flags
	score "$run"
	[ "$run" != edits ] || score edits-spread --per-span 5
done
