// Package builtin holds the model that comes with Tanto. docs/model-card.md says how it was made.
package builtin

import _ "embed"

// Weights is a safetensors file.
//
//go:embed tanto.safetensors
var Weights []byte
