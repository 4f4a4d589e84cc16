// Package dialect names the languages that the parsers tell apart.
package dialect

// Dialect is a slicer.Language, by the same number.
type Dialect uint8

// JavaScript includes JSX. TypeScript cannot, since there <T>x is a cast.
const (
	JavaScript Dialect = iota
	TypeScript
	TSX
	Java
)
