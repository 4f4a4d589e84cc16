// Tanto learns to repair JavaScript bugs from past fixes, and proposes patches.
package main

import "github.com/tanto-repair/tanto/cmd/tanto/cli"

func main() { cli.Main() }
