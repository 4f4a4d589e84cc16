import assert from 'node:assert/strict';
import test from 'node:test';
import { shipping, subtotal } from './cart.js';

test('an empty cart costs nothing', () => {
  assert.equal(subtotal([]), 0);
});

test('the subtotal adds up every line', () => {
  assert.equal(subtotal([{ price: 7, count: 3 }]), 21);
  assert.equal(subtotal([{ price: 2, count: 3 }, { price: 4, count: 1 }]), 10);
});

test('shipping is free from 50', () => {
  assert.equal(shipping(49), 5);
  assert.equal(shipping(50), 0);
});
