// Package conformance holds the tests that every back end must pass: each op
// against float64 and finite differences, and whole training steps.
//
// They run on every CPU path of this processor, or with TANTO_TEST_DEVICE=cuda
// on the GPU or its emulator. They read no files, so that the compiled test
// binary runs on a host without Go.
package conformance
