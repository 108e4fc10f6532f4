import { priceOf } from '@shop/prices/price.js';

export const total = (items) => items.reduce((sum, item) => sum + priceOf(item), 0);
