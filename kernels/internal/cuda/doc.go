// Package cuda runs the kernels of ../../cuda on one GPU, through gorgonia.org/cu.
//
// It is built only with the tag `cuda`, which make sets when it finds a toolkit.
package cuda
