//go:build !linux

package sandbox

import (
	"context"
	"os"
)

// Only Linux has overlays and /proc, and lets a process adopt orphans.

func newOverlay(context.Context, *Project, string) view { return nil }
func isolate([]mount) error                             { return nil }
func residentBytes(string) int64                        { return 0 }
func killOrphans()                                      {}
func executable() (string, error)                       { return os.Executable() }
