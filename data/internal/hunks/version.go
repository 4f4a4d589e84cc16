package hunks

import (
	"bytes"
	"regexp"
	"sync"
)

// compileOnUse keeps a large pattern out of every command's start-up.
func compileOnUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// stamp matches versions, hashes and times of day. It matches IP addresses too, so that they can be told apart.
	stamp = compileOnUse(`[0-9]+(\.[0-9]+){2,}(-?(alpha|beta|rc|pre|dev|next|canary|[0-9])[0-9a-z.]*)?|[0-9a-f]{20,}|sha[0-9]+-[\w+/=]+|[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+`)
	// versionSetting matches what comes before the value in VERSION = 3, but not in version == 3.
	versionSetting = compileOnUse(`(?i)((\b|_)version|(?-i:Version)|revision|\bbuild_?(number|date|time|id)?|\brelease_?(date)?)['"\]]*\s*[:=]\s*['"]?v?[0-9.]*$`)
	copyright      = compileOnUse(`(?i)copyright|©|&copy;`)
	numbers        = regexp.MustCompile(`[0-9]+([.,/:-] ?[0-9]+)*`)
	ipAddress      = regexp.MustCompile(`^[0-9]{1,3}(\.[0-9]{1,3}){3}$`)
)

// isVersionBump reports whether a trimmed change only renews a version, hash, time stamp or copyright year.
func (c tokenChange) isVersionBump() bool {
	old, new := c.old.spanText(), c.new.spanText()
	if !bytes.ContainsAny(old, "0123456789") || !bytes.ContainsAny(new, "0123456789") {
		return false
	}
	mask := func(match []byte) []byte {
		if ipAddress.Match(match) {
			return match
		}
		return []byte("0")
	}
	if bytes.Equal(stamp().ReplaceAllFunc(old, mask), stamp().ReplaceAllFunc(new, mask)) {
		return true
	}
	source, start := c.old.source, c.old.list[0].Start
	lineStart := bytes.LastIndexByte(source[:start], '\n') + 1
	return bytes.Equal(numbers.ReplaceAll(old, nil), numbers.ReplaceAll(new, nil)) &&
		(versionSetting().Match(source[max(lineStart, start-1024):start]) || copyright().Match(source[lineStart:start+len(old)]))
}
