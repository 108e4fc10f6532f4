// The scripted agent of the guides that use the shop: overnight, issues and pools.
import { ask, build, prompt, title, wasRejected } from './player.mjs';

function moduleWithTest(path, name, source, claims) {
  const test = `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from './${path.split('/').at(-1)}.js';

test('${name}', () => {
${claims.map((claim) => `  assert.equal(${claim});\n`).join('')}});
`;
  return { [`packages/${path}.js`]: `${source}\n`, [`packages/${path}.test.js`]: test };
}

const WORK = {
  'Work out discounts': moduleWithTest(
    'prices/discount',
    'discount',
    'export const discount = (cents, percent) => Math.round(cents - (cents * percent) / 100);',
    ['discount(2000, 10), 1800', 'discount(999, 50), 500'],
  ),
  'Take coupons in the cart': moduleWithTest(
    'cart/coupon',
    'withCoupon',
    `import { discount } from '@shop/prices/discount.js';
import { total } from './total.js';

export const withCoupon = (items, code) => discount(total(items), code === 'TEN' ? 10 : 0);`,
    ["withCoupon([{ cents: 500, count: 2 }], 'TEN'), 900", "withCoupon([{ cents: 500, count: 2 }], 'OLD'), 1000"],
  ),
  // The first try drops the zeros after the point, and still says that the tests pass.
  'Show prices in euros': moduleWithTest(
    'prices/euros',
    'euros',
    `export const euros = (cents) => '€' + (cents / 100)${wasRejected ? '.toFixed(2)' : ''};`,
    ["euros(1250), '€12.50'"],
  ),
  'Charge for shipping': moduleWithTest(
    'cart/shipping',
    'shipping',
    'export const shipping = (cents) => (cents >= 5000 ? 0 : 490);',
    ['shipping(4999), 490', 'shipping(5000), 0'],
  ),
  'Charge for gift wrap': moduleWithTest(
    'cart/gift-wrap',
    'giftWrap',
    'export const giftWrap = (items) => items.filter(({ isGift }) => isGift).length * 200;',
    ['giftWrap([{ isGift: true }, { isGift: false }]), 200', 'giftWrap([]), 0'],
  ),
};

if (title === 'Charge for shipping' && !prompt.includes('They answered')) ask('From which total is shipping free?');
else await build(WORK);
