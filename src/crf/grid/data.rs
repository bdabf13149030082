//! Reads the user's images, and checks a data set as a whole.

use super::image::{
    MOST_CHANNELS, MOST_IMAGE_PIXELS, MOST_IMAGES, check_image_size, check_total_size, checked_labels,
};
use super::{EdgeFeatures, Features, LabelledImage, NodeFeatures};
use crate::crf::{MOST_LABELS, UNLABELLED};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::borrow::Cow;

/// Reads `{ width, height, channels, observed, labels }`. Width and height may be lists, with an entry for each image.
pub fn read_images(path: &str, data: &Value) -> Result<Vec<LabelledImage>> {
    let mut form = Form::new(path, data)?;
    let [width, height, observed, labels] =
        ["width", "height", "observed", "labels"].map(|key| form.raw(key, ""));
    let channels = read_channels(&mut form)?;
    // The page keeps the colours of the masks here, to save new labels in them.
    form.raw("palette", "");
    form.finish()?;
    let observed =
        observed.and_then(Value::as_list).filter(|images| (1..=MOST_IMAGES).contains(&images.len()));
    let observed = observed.ok_or_else(|| {
        refusal(path, data, "observed", format!("a list of 1 to {MOST_IMAGES} images, each a list of pixels"))
    })?;
    let count = observed.len();
    let labels = labels.and_then(Value::as_list).filter(|images| images.len() == count).ok_or_else(|| {
        refusal(
            path,
            data,
            "labels",
            format!("a list of {count}, with a list of labels for each image of observed"),
        )
    })?;
    let sides = |key: &str, given: Option<&Value>| {
        let list = given
            .and_then(|given| given.as_number().map(|side| vec![side; count].into()).or(given.as_numbers()));
        let sides: Option<Vec<usize>> =
            list.and_then(|list| list.iter().map(|&number| side(number)).collect());
        sides.filter(|sides| sides.len() == count).ok_or_else(|| {
            refusal(path, data, key, format!("{}, or a list of {count} of them", allowed_side()))
        })
    };
    let (widths, heights) = (sides("width", width)?, sides("height", height)?);
    check_total_size(widths.iter().zip(&heights).map(|(&w, &h)| w as u64 * h as u64).sum())?;
    let image = |k: usize| {
        let names = [format!("{path}.observed[{k}]"), format!("{path}.labels[{k}]")];
        let (observed, labels) =
            (numbers(&names[0], Some(&observed[k]))?, numbers(&names[1], Some(&labels[k]))?);
        LabelledImage::new([widths[k], heights[k], channels], &observed, &labels, [&names[0], &names[1]])
    };
    (0..count).map(image).collect::<Result<_>>().map(read_two_valued)
}

/// Masks that hold only 0 and 255 mean the labels 0 and 1, as one label alone would leave nothing to learn.
fn read_two_valued(images: Vec<LabelledImage>) -> Vec<LabelledImage> {
    let labels = || images.iter().flat_map(|image| image.labels());
    if labels().any(|label| ![0, UNLABELLED].contains(label)) || labels().all(|&label| label == UNLABELLED) {
        return images;
    }
    let binary = |image: &LabelledImage| {
        let labels = image.labels().iter().map(|&label| label.min(1)).collect();
        LabelledImage::trusted(image.width(), image.observed().to_vec(), labels)
    };
    images.iter().map(binary).collect()
}

fn read_channels(form: &mut Form) -> Result<usize> {
    form.field("channels", "", "").whole(1..=MOST_CHANNELS, 1)
}

/// Reads `{ width, height, shape }`, and returns the width and the labels.
pub fn read_shape(path: &str, data: &Value) -> Result<(usize, Vec<u8>)> {
    let mut form = Form::new(path, data)?;
    let [.., shape] = ["width", "height", "shape"].map(|key| form.raw(key, ""));
    form.finish()?;
    let ([width, height], name) = (read_size(path, data)?, format!("{path}.shape"));
    Ok((width, checked_labels(width, height, &numbers(&name, shape)?, &name, false)?))
}

/// Reads `{ width, height, channels, data }`. Other members, such as the bit depth of a file, do not matter.
pub fn read_image(path: &str, image: &Value) -> Result<LabelledImage> {
    let ([width, height], name) = (read_size(path, image)?, format!("{path}.data"));
    let channels = read_channels(&mut Form::new(path, image)?)?;
    LabelledImage::unlabelled([width, height, channels], &numbers(&name, image.get("data"))?, &name)
}

fn read_size(path: &str, object: &Value) -> Result<[usize; 2]> {
    let read = |key| {
        object
            .get(key)
            .and_then(Value::as_number)
            .and_then(side)
            .ok_or_else(|| refusal(path, object, key, allowed_side()))
    };
    Ok([read("width")?, read("height")?])
}

fn side(number: f64) -> Option<usize> {
    (number.fract() == 0.0 && (1.0..=MOST_IMAGE_PIXELS as f64).contains(&number)).then_some(number as usize)
}

fn allowed_side() -> String {
    format!("a whole number from 1 to {MOST_IMAGE_PIXELS}")
}

/// A list of numbers. The error points at the first item that is something else.
pub fn numbers<'v>(name: &str, given: Option<&'v Value>) -> Result<Cow<'v, [f64]>> {
    let given = given.ok_or_else(|| Error::invalid(name, "missing", "a list of numbers"))?;
    given.as_numbers().ok_or_else(|| {
        let items = given.as_list().unwrap_or_default();
        match items.iter().position(|item| item.as_number().is_none()) {
            Some(at) => Error::invalid(format!("{name}[{at}]"), &items[at], "a number"),
            None => Error::invalid(name, given, "a list of numbers"),
        }
    })
}

fn refusal(path: &str, object: &Value, key: &str, allowed: String) -> Error {
    Error::invalid(
        format!("{path}.{key}"),
        object.get(key).map_or("missing".into(), Value::to_string),
        allowed,
    )
}

/// The fewest labels that hold these, and at least 2.
pub fn labels_needed<'a>(labels: impl IntoIterator<Item = &'a u8>) -> usize {
    labels
        .into_iter()
        .filter(|&&label| label != UNLABELLED)
        .max()
        .map_or(2, |&last| usize::from(last) + 1)
        .max(2)
}

/// Reads `labelCount`.
pub fn read_label_count(form: &mut Form, default: usize) -> Result<usize> {
    form.field("labelCount", "Labels", "How many labels a pixel can take.")
        .slider(2.0, MOST_LABELS as f64)
        .whole(2..=MOST_LABELS, default)
}

/// Reads `features` and `edgeFeatures`. Grey images have the demo's by default, and others those for photographs.
pub fn read_features(form: &mut Form, channels: usize) -> Result<Features> {
    let node = form
        .field(
            "features",
            "A pixel's score depends on",
            "What the model sees when it scores one pixel's labels.",
        )
        .choice(if channels == 1 { NodeFeatures::Pixel } else { NodeFeatures::Photo })?;
    let is_demo = (node, channels) == (NodeFeatures::Pixel, 1);
    let edge = form
        .field("edgeFeatures", "Coupling depends on", "What decides how strongly two neighbours agree.")
        .choice(if is_demo { EdgeFeatures::Intensities } else { EdgeFeatures::Gaussian })?;
    Ok(Features { node, edge })
}

/// Fails unless an image has as many channels as the training set.
pub fn check_channels(name: &str, image: &LabelledImage, channels: usize) -> Result<()> {
    match image.channels() == channels {
        true => Ok(()),
        false => {
            Err(Error::invalid(name, image.channels(), format!("{channels}, as in the training images")))
        }
    }
}

/// Fails unless some images are left to train on, all labels are in range, and the sizes are within limits.
pub fn check(images: &[LabelledImage], held_out: usize, label_count: usize) -> Result<()> {
    if !(2..=MOST_LABELS).contains(&label_count) {
        return Err(Error::invalid("labelCount", label_count, format!("from 2 to {MOST_LABELS}")));
    }
    if held_out >= images.len() {
        return Err(Error::invalid("heldOut", held_out, format!("less than the {} images", images.len())));
    }
    let (training, held_out) = images.split_at(images.len() - held_out);
    for (part, name) in [(training, "training"), (held_out, "held-out")] {
        if !part.is_empty() && super::labelled_count(part) == 0 {
            return Err(Error::refused(format!(
                "the {name} masks have no labelled pixel: every label is {UNLABELLED}, which means \"not labelled\""
            )));
        }
    }
    for (k, image) in images.iter().enumerate() {
        check_channels(&format!("the channel count of image {k}"), image, images[0].channels())?;
        check_image_size(image.width(), image.height(), label_count)?;
        if let Some(at) =
            image.labels().iter().position(|&label| label != UNLABELLED && usize::from(label) >= label_count)
        {
            let allowed = format!("from 0 to {}, since labelCount is {label_count}", label_count - 1);
            return Err(Error::invalid(format!("data.labels[{k}][{at}]"), image.labels()[at], allowed));
        }
    }
    check_total_size(images.iter().map(|image| image.pixel_count() as u64).sum())
}
