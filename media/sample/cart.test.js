const assert = require("node:assert/strict");
const { test } = require("node:test");
const { cartTotal, formatPrice } = require("./cart");

test("an empty cart is free", () => {
  assert.equal(cartTotal([]), 0);
});

test("the total counts each item's quantity", () => {
  const tea = { cents: 450, quantity: 2 };
  const mug = { cents: 1200, quantity: 1 };
  assert.equal(cartTotal([tea, mug]), 2100);
});

test("a price shows dollars and cents", () => {
  assert.equal(formatPrice(2100), "$21.00");
});
