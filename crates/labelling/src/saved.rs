//! The file of a model: JSON with its numbers, a version and a checksum. `docs/labelling.md` describes it.

use crate::bands::MOST_CHANNELS;
use crate::shades::Shades;
use crate::{Bands, Error, Features, Field, MOST_LABELS, Network, Result, Segmenter};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "descent-lab-segmenter";
/// Raise it with any change to what the numbers mean, which includes the features.
const VERSION: u64 = 1;
/// Bounds on a network, far above what training makes, so that no file can ask for much memory or time.
const MOST_LAYERS: usize = 4;
const MOST_UNITS: usize = 512;

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Saved<Model> {
    format: String,
    version: u64,
    checksum: u32,
    model: Model,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::refused(format!("the model is damaged: {cause}"))
}

impl Segmenter {
    /// A file of more bytes is no model. The largest, for 1,024 bands, has about 400 kB.
    pub const MOST_BYTES: usize = 1 << 24;

    /// The bytes of its file.
    pub fn save(&self) -> Vec<u8> {
        let saved = Saved { format: FORMAT.into(), version: VERSION, checksum: self.checksum(), model: self };
        serde_json::to_vec(&saved).expect("numbers and text can always be written")
    }

    /// Reads what [`Self::save`] gave. Fails, with the cause, if it is no model, of a later version, or damaged.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        let foreign = || Error::refused("this is not a saved labelling model");
        if bytes.len() > Self::MOST_BYTES {
            return Err(foreign());
        }
        // Some editors put a byte order mark before the text.
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_named = || bytes.windows(FORMAT.len()).any(|window| window == FORMAT.as_bytes());
        let heading: Heading =
            serde_json::from_slice(bytes).map_err(|cause| match (is_named(), cause.is_eof()) {
                (true, true) => damaged("its file is cut short"),
                (true, false) => damaged(cause),
                (false, _) => foreign(),
            })?;
        if heading.format != FORMAT {
            return Err(foreign());
        }
        if heading.version != VERSION {
            return Err(Error::refused(format!(
                "the model has format version {}, but this release reads version {VERSION}. Open it with a later release",
                heading.version
            )));
        }
        let Saved::<Self> { checksum, model, .. } = serde_json::from_slice(bytes).map_err(damaged)?;
        if checksum != model.checksum() {
            return Err(damaged("its numbers do not match its checksum"));
        }
        if !model.is_consistent() {
            return Err(damaged("its parts do not fit together"));
        }
        Ok(model)
    }

    /// All but the networks' sizes, in the order of the file.
    fn numbers(&self) -> impl Iterator<Item = f32> {
        let Bands { exposure, components, shades, background } = &self.bands;
        let bands = components.iter().chain(&shades.0).chain([background]);
        let networks = self.context.iter().chain([&self.network]).map(|network| &network.parameters);
        let field =
            self.field.iter().flat_map(|Field { own_weight, biases, couplings, usual_difference }| {
                [own_weight].into_iter().chain(biases).chain(couplings).chain([usual_difference])
            });
        let numbers = exposure.0.iter().flatten().chain(bands.chain(networks).flatten()).chain(field);
        self.labels.iter().map(|&label| f32::from(label)).chain(numbers.copied())
    }

    /// It leaves out the names and the layout of the text, which a user may edit. JavaScript writes −0 as 0, so
    /// adding 0 makes them one.
    fn checksum(&self) -> u32 {
        crc32fast::hash(&Vec::from_iter(self.numbers().flat_map(|number| (number + 0.0).to_le_bytes())))
    }

    fn is_consistent(&self) -> bool {
        let (bands, labels) = (&self.bands, &self.labels);
        let has_labels =
            labels.len() >= 2 && labels.is_sorted_by(|a, b| a < b) && self.label_count() <= MOST_LABELS;
        let has_bands = bands.count() > 0
            && bands.components.len() == bands.count().min(MOST_CHANNELS)
            && bands.components.iter().chain([&bands.background]).all(|list| list.len() == bands.count())
            && bands.exposure.0.iter().all(|&[_, deviation]| deviation > 0.0)
            && bands.shades.0.len() == labels.len()
            && bands.shades.0.iter().all(|list| list.len() == Shades::length(bands.count()));
        let has_field =
            self.field.iter().all(|field| field.usual_difference > 0.0 && field.biases.len() == labels.len());
        if !(has_labels && has_bands && self.numbers().all(f32::is_finite) && has_field) {
            return false;
        }
        let fits = |Network { sizes, parameters }: &Network, features: &Features| {
            (2..=MOST_LAYERS + 1).contains(&sizes.len())
                && sizes.iter().all(|size| (1..=MOST_UNITS).contains(size))
                && [sizes[0], sizes[sizes.len() - 1]] == [features.kinds().len(), labels.len()]
                && parameters.len() == sizes.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum::<usize>()
        };
        let mut of_one_pixel = Features::new(vec![vec![0.0]; bands.components.len()], 1);
        if let Some(context) = &self.context {
            if !fits(context, &of_one_pixel) {
                return false;
            }
            context.add_context_to(&mut of_one_pixel);
        }
        fits(&self.network, &of_one_pixel)
    }
}
