package noise

import (
	"strings"
	"testing"
)

func TestNoiseByPath(t *testing.T) {
	for want, paths := range map[string]string{
		"": "a.js test/a.test.js src/build/a.js build.js src/bundle.js admin.js distance/a.js lib/deps/a.js src/a-min-b.js " +
			"read-chunk.ts read-chunk.js icon-pack.tsx find-min.js is-generated.js build-umd.mjs user.bundle.ts upgrade-1.2.3.ts add.20240101.ts",
		Vendored:  "node_modules/a/b.js public/Vendor/a.js deps/v8/a.js js/jquery-1.9.1.js",
		Generated: "dist/a.js packages/a/build/b.js public/bundle.js app.bundle.js main.0a1b2c3d.js a.generated.ts",
		Minified:  "a.min.js src/a.min.mjs",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := OfPath(path); got != want {
				t.Errorf("%s is %q, want %q", path, got, want)
			}
		}
	}
}
