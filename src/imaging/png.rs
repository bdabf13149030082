//! PNG's row filters, which predict each byte from its neighbours so that the rest compresses well.

/// PNG's number for the filter that predicts a byte by the mean of the one to its left and the one above it.
const AVERAGE: u8 = 3;
/// Its number for the filter that predicts by the byte above, which leaves only zeros in a flat region.
const UP: u8 = 2;

/// Filters the `rows` that follow the row `above`, each by whichever of two filters leaves less. Samples of `size`
/// bytes come little-endian, and go big-endian.
pub fn filter_rows(mut above: Vec<u8>, mut rows: Vec<u8>, channels: usize, size: usize) -> Vec<u8> {
    if size == 2 {
        above.chunks_exact_mut(2).chain(rows.chunks_exact_mut(2)).for_each(|sample| sample.swap(0, 1));
    }
    let (length, step) = (above.len(), channels * size);
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / length);
    let (mut by_up, mut by_average) = (vec![0; length], vec![0; length]);
    for (above, row) in
        [&above[..]].into_iter().chain(rows.chunks_exact(length)).zip(rows.chunks_exact(length))
    {
        for ((rest, byte), up) in by_up.iter_mut().zip(row).zip(above) {
            *rest = byte.wrapping_sub(*up);
        }
        for at in 0..step {
            by_average[at] = row[at].wrapping_sub(above[at] / 2);
        }
        for ((rest, byte), (left, up)) in
            by_average[step..].iter_mut().zip(&row[step..]).zip(row.iter().zip(&above[step..]))
        {
            *rest = byte.wrapping_sub(left.midpoint(*up));
        }
        let cost = |rest: &[u8]| rest.iter().map(|&byte| u32::from((byte as i8).unsigned_abs())).sum::<u32>();
        let (filter, rest) =
            if cost(&by_up) <= cost(&by_average) { (UP, &by_up) } else { (AVERAGE, &by_average) };
        filtered.push(filter);
        filtered.extend_from_slice(rest);
    }
    filtered
}
