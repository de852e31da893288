/** How long to wait after this many failures in a row. The jitter keeps many tabs from returning at once. */
export const backoffMs = (failures: number): number => Math.min(5000, 250 * 2 ** failures) * (0.75 + Math.random() / 2);
