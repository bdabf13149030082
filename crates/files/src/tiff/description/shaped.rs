//! tifffile's own description, which is JSON with the shape of the array.

use super::Description;
use crate::{Axes, Calibration, Series, Shape};
use serde_json::{Value, json};

/// A page has `page_samples` numbers.
pub fn read(text: &str, page_samples: usize) -> Option<Description> {
    let stated: Value = serde_json::from_str(text).ok()?;
    let shape: Vec<usize> = stated["shape"]
        .as_array()?
        .iter()
        .map(|length| length.as_u64()?.try_into().ok())
        .collect::<Option<_>>()?;
    let samples = shape.iter().try_fold(1_u64, |product, &length| product.checked_mul(length as u64))?;
    // The axes from Y on, and that of the samples, are within a page.
    let named = stated["axes"].as_str().unwrap_or_default().chars().zip(shape);
    let axes = Axes::new(named.take_while(|&(axis, _)| axis != 'Y').filter(|&(axis, _)| axis != 'S'));
    let page_count = usize::try_from(samples / page_samples as u64).ok();
    let axes =
        if Some(axes.page_count()) == page_count { axes } else { axes.without(crate::series::CHANNEL) };
    let calibration =
        stated["unit"].as_str().map(|unit| Calibration { unit: Some(unit.into()), ..Calibration::default() });
    Some(Description {
        series: vec![Series { axes, calibration, ..Series::default() }],
        page_count,
        ..Description::default()
    })
}

pub fn write(axes: &Axes, shape: &Shape, unit: Option<&str>) -> String {
    let in_page = [('Y', shape.size[1]), ('X', shape.size[0])]
        .into_iter()
        .chain((shape.bands > 1).then_some(('S', shape.bands)));
    let (letters, lengths): (String, Vec<usize>) = axes.0.iter().copied().chain(in_page).unzip();
    let unit = unit.map(|unit| format!(", \"unit\": {}", json!(unit))).unwrap_or_default();
    // tifffile knows its description by this first key.
    format!("{{\"shape\": {lengths:?}, \"axes\": {}{unit}}}", json!(letters))
}
