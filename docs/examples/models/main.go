// Command models is tanto with three more models: gcn, gatv2 and gin. It is a module of its own, and
// uses only Tanto's public packages. docs/adding-a-model.md explains it.
//
// The weights have the names that PyTorch Geometric's layers give them, and the tests compare the two.
package main

import "github.com/tanto-repair/tanto/cmd/tanto/cli"

func main() { cli.Main() }
