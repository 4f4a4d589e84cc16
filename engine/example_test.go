package engine_test

import (
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

const source = `function first(items) {
  if (items.lenght === 0) return null;
  return itmes[0];
}
`

func Example() {
	model, err := engine.Open(engine.BuiltIn)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	patches, err := model.Fix(slicer.JavaScript, []byte(source), 2, engine.Search{Top: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", patches[0].Apply([]byte(source)))
	// Output:
	// function first(items) {
	//   if (items.length === 0) return null;
	//   return itmes[0];
	// }
}

// One model serves any number of goroutines.
func ExampleModel_Fix_concurrent() {
	model, err := engine.Open(engine.BuiltIn)
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	var group sync.WaitGroup
	for _, line := range []int{2, 3, 99} {
		group.Go(func() {
			switch patches, err := model.Fix(slicer.JavaScript, []byte(source), line, engine.Search{}); {
			case errors.Is(err, engine.ErrInput):
				fmt.Println(line, "cannot be fixed")
			case err != nil:
				log.Fatal(err)
			default:
				fmt.Println(line, patches[0].Text)
			}
		})
	}
	group.Wait()
	// Unordered output:
	// 2 length
	// 3 items
	// 99 cannot be fixed
}
