// Keeps the racers valid when the data change.

/**
 * The racers for data of another size. A batch may hold no more rows than there are, and a name that was given for
 * its old size would mislead, so each racer with a batch size of its own is named by it.
 * @param {import("#config").Optimizer[]} optimizers
 * @param {number} rows
 * @returns {import("#config").Optimizer[]}
 */
export function racersFor(optimizers, rows) {
  let usual = 0;
  return optimizers.map((racer) => {
    if (!("batchSize" in racer) || !racer.batchSize) return racer;
    const fits = racer.batchSize <= rows;
    const isNamedByBatch = optimizers.some(
      (other) => "batchSize" in other && other.batchSize !== racer.batchSize,
    );
    const label = fits ? `Batch of ${racer.batchSize}` : `Usual batch${++usual > 1 ? ` ${usual}` : ""}`;
    return { ...racer, batchSize: fits ? racer.batchSize : undefined, ...(isNamedByBatch && { label }) };
  });
}
