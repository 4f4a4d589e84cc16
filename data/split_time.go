package data

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// dateLayouts are RFC 3339, and the forms that `git log --date=iso` and `--date=short` print.
var dateLayouts = []string{time.RFC3339, "2006-01-02 15:04:05 -0700", time.DateOnly}

// timeGroup is the pair's group in a split by time: its second, counted from before any date, so that later groups are larger.
func (p *Pair) timeGroup() (uint64, error) {
	if p.Date == "" {
		return 0, fmt.Errorf(`pair %s has no "date", which a split by time needs; 'tanto mine' writes one`, p.ID)
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, p.Date); err == nil {
			return uint64(date.Unix() - time.Date(-1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()), nil
		}
	}
	return 0, fmt.Errorf(`pair %s has the "date" %.40q; it must be like 2024-05-31 or 2024-05-31T14:30:00Z`, p.ID, p.Date)
}

// holdOutNewest gives the newest groups to testing and the next to validation, each as near to a tenth
// of the pairs as whole groups allow. Every split gets at least one group.
func holdOutNewest(sizes map[uint64]int, total int) map[uint64]split {
	heldOut := map[uint64]split{}
	if len(sizes) < len(splitNames) {
		return heldOut
	}
	groups := slices.Sorted(maps.Keys(sizes))
	for _, s := range []split{testSplit, validSplit} {
		olderSplits := int(s)
		for taken := 0; len(groups) > olderSplits; groups = groups[:len(groups)-1] {
			newest := groups[len(groups)-1]
			if taken > 0 && !bringsNearerToATenth(taken, sizes[newest], total) {
				break
			}
			heldOut[newest] = s
			taken += sizes[newest]
		}
	}
	return heldOut
}
