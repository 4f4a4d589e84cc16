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
	Vue
	Svelte
	HTML
)

// IsMarkup reports whether a source in the dialect has its code in <script> blocks.
func (d Dialect) IsMarkup() bool { return d == Vue || d == Svelte || d == HTML }
