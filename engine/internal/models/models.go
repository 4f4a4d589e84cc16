// Package models registers the built-in architectures. Each is one folder, and one line here.
package models

import (
	_ "github.com/tanto-repair/tanto/engine/internal/models/coconut"
	_ "github.com/tanto-repair/tanto/engine/internal/models/katana"
	_ "github.com/tanto-repair/tanto/engine/internal/models/sequencer"
	_ "github.com/tanto-repair/tanto/engine/internal/models/tanto"
	_ "github.com/tanto-repair/tanto/engine/internal/models/translation"
	_ "github.com/tanto-repair/tanto/engine/internal/models/tufano"
)
