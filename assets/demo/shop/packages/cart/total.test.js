import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from './total.js';

test('total', () => assert.equal(total([{ cents: 250, count: 4 }]), 1000));
