//! The sample images are compressed in the crate. The expected pixels are the bytes of the files in `assets`.

use descent_lab::imaging::samples;

#[test]
fn each_sample_has_the_pixels_of_its_files() {
    for (sample, names) in [
        (samples::landsat_bands(), ["landsat7-band5", "landsat7-band7"]),
        (samples::landsat_dates(), ["landsat5-2000", "landsat5-2010"]),
        (samples::brain(), ["brain-t1", "brain-pd"]),
        (samples::portrait(), ["portrait", "portrait"]),
    ] {
        for (image, name) in [sample.first, sample.second].iter().zip(names) {
            let file = std::fs::read(format!("assets/{name}.pgm")).unwrap();
            let (header, greys) = file.split_at(file.len() - image.data().len());
            assert!(
                header.starts_with(format!("P5\n{} {}\n", image.width(), image.height()).as_bytes()),
                "{name}"
            );
            assert!(greys.iter().map(|&grey| f32::from(grey)).eq(image.data().iter().copied()), "{name}");
        }
    }
}
