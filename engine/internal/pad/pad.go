// Package pad fills a batch's lists up to the sizes that its program is run with.
package pad

// To appends the filler until there are at least `length` values.
func To[T any](values []T, length int, filler T) []T {
	for len(values) < length {
		values = append(values, filler)
	}
	return values
}
