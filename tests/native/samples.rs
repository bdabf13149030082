//! Saved races read the sample images, so their pixels must never change.
//! The expected sums were taken in Python, from the pixels of version 0.2.0.

use descent_lab::imaging::samples;

/// A sum that depends on where each value stands.
fn checksum(values: &[f32]) -> u64 {
    (1..=251).cycle().zip(values).map(|(weight, &value)| weight * value as u64).sum()
}

#[test]
fn the_samples_keep_their_pixels() {
    for (sample, sums) in [
        (samples::landsat_bands(), [196_708_319, 233_810_969]),
        (samples::landsat_dates(), [67_789_002, 66_323_592]),
        (samples::brain(), [236_284_534, 153_673_058]),
        (samples::portrait(), [247_740_892, 247_740_892]),
    ] {
        assert_eq!([sample.first, sample.second].map(|image| checksum(image.data())), sums);
    }
    assert_eq!(checksum(&samples::coffee().samples), 3_639_060_690);
}
