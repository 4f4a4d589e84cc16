package data

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

// paperSized has 40 lines, the mean of the Katana paper's files.
const paperSized = `import { formatPrice } from './money';
import { TAX_RATE, FREE_FROM } from './config';

export class Cart {
  constructor(owner, storage) {
    this.owner = owner;
    this.storage = storage;
    this.lines = storage.load(owner.id) || [];
  }

  add(product, quantity = 1) {
    const line = this.lines.find((l) => l.id === product.id);
    if (line) {
      line.quantity += quantity;
    } else {
      this.lines.push({ id: product.id, price: product.price, quantity });
    }
    this.storage.save(this.owner.id, this.lines);
  }

  remove(id) {
    this.lines = this.lines.filter((line) => line.id !== id);
    this.storage.save(this.owner.id, this.lines);
  }

  subtotal() {
    let sum = 0;
    for (const line of this.lines) {
      sum += line.price * line.quantity;
    }
    return sum;
  }

  summary() {
    const subtotal = this.subtotal();
    const shipping = subtotal >= FREE_FROM ? 0 : 4.95;
    const total = subtotal * (1 + TAX_RATE) + shipping;
    return { items: this.lines.length, total: formatPrice(total) };
  }
}
`

// BenchmarkSite parses, slices and builds a graph.
func BenchmarkSite(b *testing.B) {
	source, line := []byte(paperSized), strings.Count(paperSized, "\n")-2
	b.ReportAllocs()
	for b.Loop() {
		if _, err := NewSite(slicer.JavaScript, source, line, Single); err != nil {
			b.Fatal(err)
		}
	}
}
