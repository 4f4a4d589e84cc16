# The scripts beside this file read it, after setting $out to a folder that keeps their finished measurements.
mkdir -p "$out"

# save FILE COMMAND... writes a command's whole output to FILE, unless an earlier run has.
# It runs in a subshell, so that COMMAND may call it too.
save() (
	file=$1
	shift
	[ -e "$file" ] && return
	"$@" >"$file.part"
	mv "$file.part" "$file"
)

# store NAME COMMAND... saves a command's JSON as a measurement.
store() {
	file=$out/$1.json
	shift
	save "$file" "$@"
}

# gather NAME joins all that was stored into one file for the templates.
gather() {
	python3 - "$out" >"bench/results/data/$1.json" <<-'END'
		import json, pathlib, sys
		parts = {path.stem: json.loads(path.read_text()) for path in sorted(pathlib.Path(sys.argv[1]).glob("*.json"))}
		json.dump(parts, sys.stdout, separators=(",", ":"))
	END
}
