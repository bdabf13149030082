//! ImageJ's description, which is lines of `key=value`.

use super::Description;
use crate::series::{CHANNEL, SLICE, TIME};
use crate::{Axes, Calibration, Series};
use std::collections::BTreeMap;

/// ImageJ's axes, slowest first, with its name for each.
const AXES: [(char, &str); 3] = [(TIME, "frames"), (SLICE, "slices"), (CHANNEL, "channels")];

pub fn read(text: &str) -> Option<Description> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let mut properties: BTreeMap<String, String> =
        pairs.map(|(key, value)| (key.into(), value.into())).collect();
    properties.remove("ImageJ")?;
    properties.remove("hyperstack");
    let mut take_count = |key: &str| properties.remove(key)?.trim().parse::<usize>().ok();
    let (page_count, axes) =
        (take_count("images"), Axes::new(AXES.map(|(axis, key)| (axis, take_count(key).unwrap_or(1)))));
    let calibration = properties
        .remove("unit")
        .map(|unit| Calibration { unit: Some(unescaped(&unit)), ..Calibration::default() });
    let [slice_spacing, frame_interval] =
        ["spacing", "finterval"].map(|key| properties.get(key)?.parse().ok());
    let series = vec![Series { axes, calibration, slice_spacing, frame_interval, ..Series::default() }];
    Some(Description { series, page_count, is_image_j: true, image_j: properties, ..Description::default() })
}

/// There is none if ImageJ cannot state this order.
pub fn write(axes: &Axes, unit: Option<&str>, properties: &BTreeMap<String, String>) -> Option<String> {
    if Axes::new(AXES.map(|(axis, _)| (axis, axes.length(axis)))) != *axes {
        return None;
    }
    // tifffile writes this version too. ImageJ only checks that there is one.
    let mut lines = vec!["ImageJ=1.11a".into(), format!("images={}", axes.page_count())];
    lines.extend(
        AXES.iter()
            .rev()
            .filter(|(axis, _)| axes.length(*axis) > 1)
            .map(|(axis, key)| format!("{key}={}", axes.length(*axis))),
    );
    lines.extend((axes.0.len() > 1).then(|| "hyperstack=true".into()));
    lines.extend(unit.map(|unit| format!("unit={}", escaped(unit))));
    lines.extend(properties.iter().map(|(key, value)| format!("{key}={value}")));
    Some(lines.iter().map(|line| line.replace('\n', " ") + "\n").collect())
}

/// ImageJ writes the µ of a unit as Java does: `\u00B5`.
fn escaped(unit: &str) -> String {
    unit.chars()
        .map(|one| if one.is_ascii() { one.into() } else { format!("\\u{:04X}", u32::from(one)) })
        .collect()
}

fn unescaped(unit: &str) -> String {
    serde_json::from_str(&format!("\"{unit}\"")).unwrap_or_else(|_| unit.into())
}
