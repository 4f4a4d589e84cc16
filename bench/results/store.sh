# The scripts beside this file read it, after setting $out to a folder that keeps their finished measurements.
mkdir -p "$out"

# store NAME COMMAND... keeps a command's JSON, unless an earlier run has.
store() {
	file=$out/$1.json
	shift
	[ -e "$file" ] && return
	"$@" >"$file.part"
	mv "$file.part" "$file"
}

# gather NAME joins all that was stored into one file for the templates.
gather() {
	python3 - "$out" >"bench/results/data/$1.json" <<-'END'
		import json, pathlib, sys
		parts = {path.stem: json.loads(path.read_text()) for path in sorted(pathlib.Path(sys.argv[1]).glob("*.json"))}
		json.dump(parts, sys.stdout, separators=(",", ":"))
	END
}
