export function subtotal(lines) {
  let sum = 0;
  for (let i = 1; i < lines.length; i++) {
    sum += lines[i].price * lines[i].count;
  }
  return sum;
}

export function shipping(amount) {
  return amount >= 50 ? 0 : 5;
}
