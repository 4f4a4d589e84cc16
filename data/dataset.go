package data

// Dataset holds the graphs of a prepared folder.
type Dataset struct {
	Context      Context
	Train, Valid []Graph
}
