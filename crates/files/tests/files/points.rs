//! Tables of points. Frame k has moved k pixels to the right and 2k down, so a point that follows the scene comes to rest.

use descent_lab_files::*;
use descent_lab_imaging::Layout;
use descent_lab_imaging::geometry::Matrix;

/// An image of 128 × 128 from ImageJ, with so many pixels in a micron.
pub fn image(resolution: Option<f64>) -> Image {
    let mut image =
        Image::new(Layout { width: 128, height: 128, channels: 1 }, [0_u8; 128 * 128][..].into()).unwrap();
    let calibration = |pixels| Calibration {
        resolution: Some([pixels; 2]),
        unit: Some("micron".into()),
        ..Default::default()
    };
    (image.metadata.format, image.metadata.calibration) = (Some(Format::Tiff), resolution.map(calibration));
    image
}

pub fn table(text: &str) -> PointTable {
    let mut lines = text.lines().map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
    let (columns, cell) =
        (lines.next().unwrap(), |text: String| PointCell { number: text.parse().ok(), text });
    PointTable {
        name: "points.csv".into(),
        columns,
        rows: lines.map(|line| line.into_iter().map(cell).collect()).collect(),
    }
}

/// The aligned places, or else the message.
fn moved(text: &str, axes: &[(char, usize)], resolution: Option<f64>) -> String {
    let (image, axes) = (image(resolution), Axes::new(axes.iter().copied()));
    let motion = |k: usize| {
        Some(Motion::between(&image, &image, Some(&Matrix::translation([k as f64, 2.0 * k as f64]).into())))
    };
    let motions: Vec<_> = (0..axes.without(CHANNEL).page_count()).map(motion).collect();
    let places = |csv: String| {
        Vec::from_iter(
            csv.lines()
                .skip(1)
                .map(|line| Vec::from_iter(line.split(',')).last_chunk::<2>().unwrap().join(" ")),
        )
        .join("; ")
    };
    move_points(&table(text), &motions, &axes, &image).map_or_else(|error| error.to_string(), places)
}

#[test]
fn our_frames_count_from_zero_and_image_js_from_one() {
    let movie = [(TIME, 6), (CHANNEL, 2)];
    for text in [
        "x,y,frame\n61,62,1\n63,66,3",
        "x,y,slice\n61,62,2\n63,66,4",
        " ,X,Y,Ch,Frame\n1,61,62,1,2\n2,63,66,2,4",
        " ,X,Y,Slice,Frame\n1,61,62,2,1\n2,63,66,4,1",
        "X,Y,Frame\n60,60,0\n63,66,3",
        "X,Y,Frame\n61,62,2\n65,70,6",
    ] {
        assert_eq!(moved(text, &movie, None), "60 60; 60 60", "{text}");
    }
    assert_eq!(moved(" ,X,Y,Slice,Frame\n1,65,70,2,3", &[(TIME, 3), (SLICE, 2)], None), "60 60");
    assert!(moved("X,Y,Frame\n61,62,2", &movie, None).contains("from 0 or from 1"));
    assert!(
        moved("x,y,frame\n61,62,6", &movie, None)
            .contains("frame is 6, but must be a whole number from 0 to 5")
    );
}

#[test]
fn image_js_points_are_in_the_unit_of_a_calibrated_image() {
    let in_movie = |text| moved(text, &[(TIME, 6)], Some(4.0));
    assert_eq!(in_movie(" ,X,Y,Slice\n1,15.250,15.500,2\n2,15.750,16.500,4"), "15 15; 15 15");
    // The image is 32 microns wide, so these can only be pixels. And whole numbers throughout are no lengths.
    assert_eq!(in_movie(" ,X,Y,Slice\n1,61.5,62,2"), "60.5 60");
    assert_eq!(in_movie(" ,X,Y,Slice\n1,21,22,2"), "20 20");
    assert_eq!(in_movie("x,y,frame\n15.25,15.5,1"), "14.25 13.5");
    assert!(in_movie("X,Y,frame\n15.25,15.5,1").contains("in pixels or in micron"));
}

#[test]
fn points_land_on_an_enlarged_canvas() {
    let image = image(None);
    let motion = Motion::between(&image, &image, Some(&Matrix::translation([10.0, -4.0]).into()));
    let (motion, origin) = motion.expanded(&image).unwrap();
    let text = move_points(&table("name,x,y\n=007,0,0"), &[Some(motion)], &Axes::default(), &image).unwrap();
    assert_eq!((origin, text.as_str()), ([-10.0, 0.0], "name,x,y,x_aligned,y_aligned\n'=007,0,0,0,4\n"));
}
