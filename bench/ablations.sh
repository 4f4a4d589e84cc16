#!/bin/sh
# Trains and scores the comparisons of docs/results.md, and prints their table.
# The same command goes on with an interrupted run. Flags after the folder go to train and eval.
#
#   sh bench/ablations.sh corpus.jsonl.gz build/ablations --threads 1
set -eu
[ $# -ge 2 ] || { echo "usage: $0 MINED.jsonl.gz FOLDER [FLAGS]" >&2; exit 2; }
mined=$1 out=$2 tanto=${TANTO:-bin/tanto}
shift 2
flags=$*
mkdir -p "$out"

# The fixes that meet the paper's filter, in files of up to about 2 KB.
if [ ! -e "$out/subset.jsonl" ]; then
	gzip -dc "$mined" | grep -F '"filter":"paper"' | LC_ALL=C awk 'length < 5000' >"$out/subset.part"
	mv "$out/subset.part" "$out/subset.jsonl"
fi
for context in dual single dual-union file; do
	[ -e "$out/$context/train.arrow" ] || "$tanto" prepare "$out/subset.jsonl" -o "$out/$context" --context $context >&2
done

score() { # NAME RUN FLAGS...
	name=$1 run=$2
	shift 2
	if [ ! -e "$out/$name.json" ]; then
		"$tanto" eval "$out/dual/test.jsonl.gz" --model "$out/runs/$run" --raw --json $flags "$@" >"$out/$name.part"
		mv "$out/$name.part" "$out/$name.json"
	fi
	python3 - "$name" "$out/$name.json" <<-'END'
		import json, sys
		scores = json.load(open(sys.argv[2]))
		def strict(s, top):
		    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * s[key][top] for key in ("strict", "strict_low", "strict_high")))
		cells = [strict(s, top) for s in (scores, scores["no_line_removed"]) for top in ("top1", "top5")]
		print("|", " | ".join([sys.argv[1], *cells, "{:.1f}, {:.1f}".format(*(100 * scores["lenient"][top] for top in ("top1", "top5")))]), "|")
	END
}

compare() { # NAME CONTEXT FLAGS...
	name=$1 context=$2
	shift 2
	[ -e "$out/$name.json" ] || "$tanto" train "$out/$context" -o "$out/runs/$name" --resume $flags "$@" >&2
	score "$name" "$name"
}

tanto_flags="--spans 0 --rows 72 --mutants 0.25 --epochs 2" # the design without spans
compare tanto dual $tanto_flags --pretrain 200
score baseline tanto --baseline
compare without-mutants dual $tanto_flags --mutants 0
for part in line subwords copy spelling attention bias; do
	compare without-$part dual $tanto_flags --pretrain 200 --without $part
done
for context in single dual dual-union file; do
	compare katana-$context $context --model katana --epochs 2
done
