/** Fibonacci hashing: the high bits of the result depend on every bit of the value, so they can pick a table's place. */
export const scattered = (value: number): number => Math.imul(value, 0x9e3779b1);
