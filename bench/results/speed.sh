#!/bin/sh
# Takes every CPU speed of docs/results.md in one run of about 25 minutes. Run it from the repository's root after `make`,
# on an idle machine, and then `go run ./bench/results`.
#
#   sh bench/results/speed.sh FOLDER FIXJS PAIRS PYTHON...
#
# FOLDER keeps what is finished, so the same command goes on after an interruption. FIXJS is a prepared folder.
# PAIRS has changes to whole files (docs/performance.md). Each PYTHON has a build of PyTorch, and the fastest counts.
set -eu
[ $# -ge 4 ] || { echo "usage: $0 FOLDER FIXJS PAIRS PYTHON..." >&2; exit 2; }
out=$1 fixjs=$2 pairs=$3 tanto=${TANTO:-bin/tanto}
shift 3
for python; do
	set -- "$@" -python "$python"
	shift
done
export CUDA_VISIBLE_DEVICES=
. bench/results/store.sh

compare() { # MODEL FLAGS...
	model=$1
	shift
	go run ./bench/compare -tanto "$tanto" -model "$model" -data "$fixjs" -precisions fp32 -modes eager,compile,packed -time 4s -out "$out/compare/$model" "$@" >&2
	cat "$out/compare/$model/results.json"
}

bench() { "$tanto" bench --time 4s --json "$@"; }

[ -e "$out/files/train.arrow" ] || "$tanto" prepare --train "$pairs" -o "$out/files" --overwrite

store katana compare katana -batches 10,64 "$@"
for model in tufano sequencer coconut edits tanto; do
	store $model compare $model "$@"
done
for batch in 10 64; do
	store one_thread_$batch bench --batch $batch --threads 1
	store two_threads_$batch bench --batch $batch --threads 2
done
store input_tanto_fixes bench --input-only --data "$out/files" --model tanto --mutants 0
for model in tanto katana seq2seq edits-context; do
	store input_$model bench --input-only --data "$out/files" --model $model
done
store serving go run ./bench/serving -tanto "$tanto" -requests 1500 -json "$pairs"
gather speed
cp "$out/compare/katana/results.svg" docs/speed.svg
