export const priceOf = ({ cents, count }) => cents * count;
