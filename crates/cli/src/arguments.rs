//! What the command is asked to do.

use descent_lab_files::TransformFormat;
use descent_lab_imaging::Interpolation;
use descent_lab_imaging::align::ModelChoice;
use descent_lab_settings::Choice;
use lexopt::Arg::{Long, Short, Value};
use lexopt::ValueExt;
use std::collections::BTreeMap;

pub const USAGE: &str = "Usage:
  descent-lab align FIXED MOVING... --out DIR
  descent-lab align STACK --out DIR
  descent-lab label MODEL IMAGES... --out DIR";

const FLAGS: [&str; 7] = ["overwrite", "json", "help", "version", "expand", "refine", "mean"];
const WITH_VALUES: [&str; 9] =
    ["out", "model", "interpolation", "mask", "transform", "landmarks", "reference", "channel", "axes"];
const ONLY_FOR_PAIRS: [&str; 5] = ["mask", "expand", "transform", "landmarks", "refine"];
const ONLY_FOR_STACKS: [&str; 4] = ["reference", "channel", "axes", "mean"];
const FOR_ALL: [&str; 3] = ["out", "overwrite", "json"];

pub struct Options {
    pub out: String,
    pub overwrite: bool,
    pub json: bool,
    pub model: ModelChoice,
    pub interpolation: Option<Interpolation>,
    pub mask: Option<String>,
    pub expand: bool,
    pub transform: TransformFormat,
    pub reference: usize,
    pub channel: usize,
    pub landmarks: Option<String>,
    pub refine: bool,
    pub axes: Option<String>,
    pub mean: bool,
}

pub enum Command {
    Align,
    Label,
}

pub enum Request {
    Print(String),
    Run { command: Command, paths: Vec<String>, options: Options },
}

/// The value of each option that was given. That of a flag is empty.
type Given = BTreeMap<&'static str, String>;

/// Fails with what is wrong with the command.
pub fn read(arguments: &[String]) -> Result<Request, String> {
    let (given, mut paths) = parse(arguments).map_err(|error| match error {
        lexopt::Error::UnexpectedOption(option) => format!("Unknown option '{option}'."),
        lexopt::Error::MissingValue { option } => format!("{} needs a value.", option.unwrap_or_default()),
        lexopt::Error::UnexpectedValue { option, .. } => format!("{option} takes no value."),
        other => other.to_string(),
    })?;
    let has = |name: &str| given.contains_key(name);
    if has("help") || arguments.is_empty() {
        return Ok(Request::Print(help()));
    }
    if has("version") {
        return Ok(Request::Print(env!("CARGO_PKG_VERSION").into()));
    }
    let command = match paths.first().map(String::as_str) {
        Some("align") if paths.len() < 2 => return Err("Name the images to align.".into()),
        Some("label") if paths.len() < 3 => {
            return Err("Name a saved model, and then the images to label.".into());
        }
        Some("align") => Command::Align,
        Some("label") => Command::Label,
        _ => return Err("The commands are \"align\" and \"label\".".into()),
    };
    paths.remove(0);
    if let (Command::Label, Some(name)) = (&command, given.keys().find(|name| !FOR_ALL.contains(name))) {
        return Err(format!("--{name} is only for align."));
    }
    let out =
        given.get("out").filter(|out| !out.is_empty()).ok_or("Name a folder for the results, with --out.")?;
    let is_stack = paths.len() == 1;
    let (misplaced, place) = if is_stack {
        (&ONLY_FOR_PAIRS[..], "FIXED and MOVING images")
    } else {
        (&ONLY_FOR_STACKS[..], "a STACK")
    };
    if let Some(name) = misplaced.iter().find(|name| has(name)) {
        return Err(format!("--{name} is only for {place}."));
    }
    if has("refine") && !has("landmarks") {
        return Err("--refine needs --landmarks.".into());
    }
    let options = Options {
        out: out.clone(),
        overwrite: has("overwrite"),
        json: has("json"),
        model: one_of(&given, "model", &choices())?,
        interpolation: one_of(&given, "interpolation", &choices())?,
        mask: given.get("mask").cloned(),
        expand: has("expand"),
        transform: one_of(&given, "transform", &choices())?,
        reference: index(&given, "reference")?,
        channel: index(&given, "channel")?,
        landmarks: given.get("landmarks").cloned(),
        refine: has("refine"),
        axes: given.get("axes").cloned(),
        mean: has("mean"),
    };
    Ok(Request::Run { command, paths, options })
}

fn parse(arguments: &[String]) -> Result<(Given, Vec<String>), lexopt::Error> {
    let (mut parser, mut given, mut paths) = (lexopt::Parser::from_args(arguments), Given::new(), Vec::new());
    while let Some(argument) = parser.next()? {
        let name = match argument {
            Value(path) => {
                paths.push(path.string()?);
                continue;
            }
            Short('o') => Some("out"),
            Short('h') => Some("help"),
            Short(_) => None,
            Long(name) => FLAGS.into_iter().chain(WITH_VALUES).find(|&known| known == name),
        };
        let name = name.ok_or_else(|| argument.unexpected())?;
        // In "--out --json" the folder was forgotten. A name that does start with a dash follows an equals sign.
        let value = if FLAGS.contains(&name) { None } else { parser.values()?.next() };
        given.insert(name, value.unwrap_or_default().string()?);
    }
    Ok((given, paths))
}

/// Each value and its key. The first is the default.
fn choices<T: Choice>() -> Vec<(T, &'static str)> {
    T::ALL.iter().map(|&(value, key, _)| (value, key)).collect()
}

fn one_of<T: Copy>(given: &Given, name: &str, choices: &[(T, &str)]) -> Result<T, String> {
    let value = given.get(name).map_or(choices[0].1, String::as_str);
    let keys = || Vec::from_iter(choices.iter().map(|choice| choice.1)).join(", ");
    let found = choices.iter().find(|choice| choice.1 == value);
    found
        .map(|choice| choice.0)
        .ok_or_else(|| format!("--{name} is \"{value}\", but must be one of {}.", keys()))
}

fn index(given: &Given, name: &str) -> Result<usize, String> {
    given.get(name).map_or(Ok(0), |value| {
        value.parse().or(Err(format!("--{name} is \"{value}\", but must be a whole number, 0 or more.")))
    })
}

fn listed<T>(choices: &[(T, &str)]) -> String {
    let keys: Vec<&str> = choices.iter().map(|choice| choice.1).collect();
    format!("{} (the default), {} or {}", keys[0], keys[1..keys.len() - 1].join(", "), keys[keys.len() - 1])
}

fn help() -> String {
    let (models, interpolations) =
        (listed(&choices::<ModelChoice>()), listed(&choices::<Option<Interpolation>>()));
    format!(
        "{USAGE}

The first form moves each MOVING image, or each image in a MOVING folder, onto FIXED.
The second aligns the pages of a TIFF, or the images in a folder, to one another.
The third labels each image, or each image in a folder, with a MODEL saved from the page, npm or Python.
It writes a mask for each, and areas.csv.
It reads PNG, TIFF, JPEG, WebP, GIF and BMP. A TIFF is saved as a TIFF, and the others as PNG.

Options:
  -o, --out DIR          The folder to write to. It is made if it is missing.
  --overwrite            Replace files that are in DIR already. An input is never replaced.
  --model NAME           {models}.
                         With FIXED, auto also bends where no matrix will do.
  --interpolation NAME   {interpolations}.
                         The default is nearest for masks, and else cubic.
  --json                 Print the results as JSON.
  -h, --help             Print this.
  --version              Print the version.

With FIXED:
  --mask FILE            Match only where this image, of FIXED's size, is not 0.
  --expand               Enlarge each canvas to hold both images.
  --transform FORMAT     Save each motion as json (the default), itk, or a map for OpenCV's remap.
  --landmarks FILE       Fit the motion to a CSV of points, with columns xFixed, yFixed, xMoving and yMoving.
  --refine               Then refine that motion on the images.

With STACK:
  --reference N          The frame that stays fixed, counted from 0 (the default).
  --channel N            The channel that the motion is found on, counted from 0 (the default).
  --axes AXES            The order of the pages, slowest first, such as T,Z=12,C=2. One length may be left out.
  --mean                 Also save the mean of the aligned frames.

The exit status is 0 if all was done, 1 if any file or frame was not, and 2 for a wrong command."
    )
}
