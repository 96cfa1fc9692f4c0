// Summaries of lists of numbers. A peer's missing figure is NaN, and each of these passes it on.

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const geometricMean = (values) => Math.exp(mean(values.map(Math.log)));
export const lowest = (values) => Math.min(...values);
export const highest = (values) => Math.max(...values);

export function median(values) {
  if (values.some(Number.isNaN)) return NaN;
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
