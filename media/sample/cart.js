/** The price of everything in a cart, in cents. */
function cartTotal(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

function formatPrice(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}

module.exports = { cartTotal, formatPrice };
