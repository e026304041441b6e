/** From a row for each token to one unit vector, as the server does it. */
export function pool(rows: Float32Array, width: number, pooling: string): Float32Array {
  const pooled = rows.slice(0, width);
  if (pooling !== "first_token") {
    // Normalising makes the sum and the mean the same vector.
    const combine = pooling === "max" ? Math.max : (a: number, b: number) => a + b;
    rows.subarray(width).forEach((number, index) => {
      const column = index % width;
      pooled[column] = combine(pooled[column] ?? 0, number);
    });
  }
  const length = Math.hypot(...pooled);
  return pooled.map((number) => number / length);
}
