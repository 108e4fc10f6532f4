import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { shareOf } from '../../src/loop/share.js';

const usual = { free: 10, idleLanes: 4, largestCall: 0, callCap: Infinity, othersHaveShares: false };

test.each([
  ['an even part, with one to spare', {}, 2],
  ['twice the largest call', { largestCall: 3 }, 6],
  ['no more than a call may cost', { largestCall: 3, callCap: 1 }, 1],
  ['the rest, for the last call', { largestCall: 6 }, 10],
  ['nothing yet, while others may give some back', { largestCall: 6, othersHaveShares: true }, null],
  ['nothing once the cap is passed', { free: -1 }, 0],
  ['no limit without a cap', { free: Infinity }, Infinity],
])('a share is %s', (_, change, share) => {
  expect(shareOf({ ...usual, ...change })).toBe(share);
});

test('shares never add up to more than is left, and the first call always gets one', () => {
  const amount = fc.double({ min: 0.001, max: 1000, noNaN: true });
  const sharing = fc.record({
    left: amount,
    largestCall: amount,
    callCap: amount,
    lanes: fc.integer({ min: 1, max: 16 }),
  });
  const property = fc.property(sharing, ({ left, lanes, ...rest }) => {
    const shares: number[] = [];
    const held = () => shares.reduce((sum, share) => sum + share, 0);
    // Reviewers and testers take shares too.
    for (let call = 0; call < 3 * lanes; call++) {
      const share = shareOf({
        ...rest,
        free: left - held(),
        idleLanes: lanes - shares.length,
        othersHaveShares: shares.length > 0,
      });
      if (share !== null) shares.push(share);
    }
    expect(shares[0]).toBeGreaterThan(0);
    expect(held()).toBeLessThanOrEqual(left + 1e-9);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
