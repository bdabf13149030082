//! What is done with a motion: resampling an image, and writing the motion as a file.

use super::align::to_transform;
use super::convert::{Js, member, object, to_js, to_value};
use super::host::{Sink, thrown};
use super::raster::{allocate, from_image, merged, plain, read, to_image, without_undefined};
use crate::Error;
use crate::align::MotionSummary;
use crate::imaging::LONGEST_SIDE;
use crate::registration::Matrix;
use crate::settings::{Form, Value};
use descent_lab_files::{self as files, ItkFrame, Motion, TransformFormat, WarpOptions};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;

/// Reads a matrix, or a result of `register`. A side that it does not give is that of `size`.
pub fn to_motion(key: &str, given: &JsValue, size: [usize; 2]) -> Js<Motion> {
    with_fixed(Motion::onto_size(to_transform(key, given)?, size), key, given)
}

/// The same for a result that may have no match, and then leaves an image where it is.
pub fn to_motion_or_none(result: &JsValue) -> Js<Motion> {
    if member(result, "matrix").is_null() {
        return with_fixed(Motion::onto_size(Matrix::IDENTITY.into(), [1, 1]), "result", result);
    }
    to_motion("result", result, [1, 1])
}

fn with_fixed(motion: Motion, key: &str, given: &JsValue) -> Js<Motion> {
    let side = |name, own| {
        member(given, name).as_f64().map_or(own, |length| (length as usize).clamp(1, LONGEST_SIDE))
    };
    let frames: Option<[Option<ItkFrame>; 2]> =
        read(&format!("{key}.itkFrames"), &member(given, "itkFrames"))?;
    Ok(Motion {
        size: [side("width", motion.size[0]), side("height", motion.size[1])],
        calibration: read(&format!("{key}.placement"), &member(given, "placement"))?,
        slice_shift: member(given, "shiftZ").as_f64().map_or(0, |slices| slices as isize),
        itk_frames: frames.unwrap_or_default().map(Option::unwrap_or_default),
        ..motion
    })
}

/// Notes on a result where the pixels of its two images lie, in the members that [`to_motion`] reads.
pub fn with_places(result: JsValue, motion: &Motion) -> Js {
    let frames = Some(motion.itk_frames).filter(|frames| *frames != [ItkFrame::default(); 2]);
    Reflect::set(&result, &"placement".into(), without_undefined(&plain(&motion.calibration)?))?;
    Reflect::set(&result, &"itkFrames".into(), &plain(&frames)?)?;
    Ok(without_undefined(&result).clone())
}

/// Resamples an image through a motion.
#[wasm_bindgen(js_name = warpImage)]
pub fn warp_image(moving: &JsValue, motion: &JsValue, options: &JsValue) -> Js<Object> {
    let mut image = to_image("moving", moving)?;
    // A bare matrix may lead onto a map that is not named here, so no place on Earth is claimed for the result.
    if let Some(calibration) =
        image.metadata.calibration.as_mut().filter(|_| member(motion, "matrix").is_undefined())
    {
        calibration.geo_tags.clear();
    }
    let mut motion = to_motion("matrix", motion, image.size())?;
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    for (key, length) in ["width", "height"].into_iter().zip(&mut motion.size) {
        *length = form.field(key, "", "").whole(1..=LONGEST_SIDE, *length)?;
    }
    let interpolation = form.field("interpolation", "", "").choice(None)?;
    let expands = form.field("expand", "", "").flag(false)?;
    let fill = match form.raw("fill", "") {
        Some(&Value::Number(fill)) => Some(fill),
        Some(other) => return Err(Error::invalid("options.fill", other, "a number").into()),
        None => None,
    };
    let keeps_type = form.field("keepType", "", "").flag(false)?;
    form.raw("onto", "");
    form.finish()?;

    let expanded = expands.then(|| motion.expanded(&image)).transpose().map_err(thrown)?;
    let (motion, origin) = expanded.map_or((motion, None), |(motion, origin)| (motion, Some(origin)));
    let result = from_image(
        &files::warp(&image, &motion, &WarpOptions { interpolation, fill, keeps_type }).map_err(thrown)?,
        moving,
    )?;
    if let Some(origin) = origin {
        Reflect::set(&result, &"origin".into(), &to_js(&origin)?)?;
    }
    Ok(result)
}

/// A result of `register` for a canvas that holds both images. It gains `origin`, as `warp`'s result does.
#[wasm_bindgen(js_name = expandedResult)]
pub fn expanded_result(result: &Object, moving: &JsValue) -> Js {
    let (motion, origin) =
        to_motion("result", result, [1, 1])?.expanded(&to_image("moving", moving)?).map_err(thrown)?;
    let changed = object([
        ("matrix", to_js(&motion.transform.matrix)?),
        ("bend", to_js(&motion.transform.bend)?),
        ("width", motion.size[0].into()),
        ("height", motion.size[1].into()),
        ("origin", to_js(&origin)?),
    ]);
    with_places(merged(&[result, &changed]).into(), &motion)
}

/// Writes a result of `register` as a file, and gives that a name from `stem`. `notes` is what a matrix file also tells.
#[wasm_bindgen(js_name = writeTransform, unchecked_return_type = "FileType & { name: string }")]
pub fn write_transform(result: &JsValue, options: &JsValue, notes: &JsValue, stem: &str, sink: &Sink) -> Js {
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    let format = form.field("format", "", "").choice(TransformFormat::Json)?;
    form.finish()?;
    let (motion, notes) = (to_motion("result", result, [1, 1])?, read("result", notes)?);
    sink.fill(|sink| files::write_transform(&motion, format, &notes, allocate, sink))?;
    let [extension, media_type] = format.extension_and_type();
    Ok(object([
        ("name", format.file_name(stem).into()),
        ("type", media_type.into()),
        ("extension", extension.into()),
    ]))
}

/// All that a result's motion does: as phrases that follow "the scene is", and as a sentence.
#[wasm_bindgen(js_name = motionInWords)]
pub fn motion_in_words(result: &JsValue) -> Js<Vec<String>> {
    let motion = to_motion("result", result, [1, 1])?;
    let summary = MotionSummary::of(&motion.transform, motion.size);
    Ok(vec![summary.phrases(), summary.in_words()])
}
