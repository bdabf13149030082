//! Reads a decimal number.

/// The number nearest to `text`, which is digits with perhaps a point and an exponent.
pub fn parse(text: &str) -> Option<f64> {
    // JavaScript's reader gives the same number, and Rust's would add 13 kB to the download.
    #[cfg(target_arch = "wasm32")]
    return crate::wasm::parse_number(text);
    #[cfg(not(target_arch = "wasm32"))]
    text.parse().ok()
}
