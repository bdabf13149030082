//! Mutated files and tables. Each must give a result or an error, and never a panic. `FUZZ_SEED` picks other mutations.

use descent_lab_files::*;
use descent_lab_imaging::geometry::Matrix;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use std::panic::{AssertUnwindSafe, catch_unwind};

const NUMBERS: [&str; 9] = ["0", "1", "2", "7", "-1", "1e9", "99999", "4294967296", "18446744073709551615"];
const WORDS: [&str; 12] =
    ["", "\"", "<", "/>", "=", "\n", "é", "T", "C", "<TiffData/>", "<Channel/>", " SamplesPerPixel=\"3\""];

fn random() -> SmallRng {
    SmallRng::seed_from_u64(std::env::var("FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// The names and the bytes of the small fixtures with one of these endings.
fn fixtures(endings: &[&str]) -> Vec<(String, Vec<u8>)> {
    let folder = |name| {
        std::fs::read_dir(format!("{}/../../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let paths = ["files", "files-more", "kinds", "tiff"]
        .into_iter()
        .flat_map(folder)
        .map(|entry| entry.unwrap().path());
    let mut all: Vec<_> = paths.map(|path| (Input::path(&path).name, std::fs::read(path).unwrap())).collect();
    all.retain(|(name, bytes)| {
        endings.iter().any(|ending| name.ends_with(ending)) && (20..30_000).contains(&bytes.len())
    });
    all.sort();
    all
}

/// Reads a file, moves it, saves it, and reads that. Says whether the file could be read.
fn exercise(name: &str, bytes: &[u8]) -> bool {
    // A mutated header may state an image that would only slow the test.
    let allocator: Allocator =
        |bytes| if bytes > 1 << 20 { Err(Error::refused("too large")) } else { HEAP(bytes) };
    let work = || {
        let mut stack = Stack::open(vec![Input { allocator, ..Input::bytes(name, bytes) }])?;
        let first = stack.read(0)?;
        let plan =
            FramePlan::onto_fixed(Motion::onto_size(Matrix::translation([0.5, 1.0]).into(), [5, 4]), &first);
        let (plans, mut saved) = (vec![plan; stack.frames().all.len()], Vec::new());
        if stack.save(&plans, &[], &mut saved, &mut |_, _| Ok(())).is_ok() {
            let mut again = Stack::open(vec![Input::bytes("", saved)]).unwrap();
            assert_eq!(
                (again.frames().page_count(), again.read(0).unwrap().size()),
                (stack.frames().page_count(), [5, 4])
            );
        }
        first.into_grey()
    };
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| panic!("a mutation of {name} caused this"))
        .is_ok()
}

fn fuzz_bytes(endings: &[&str], rounds: usize) {
    let (files, mut random, mut readable) = (fixtures(endings), random(), 0);
    for (name, whole) in files.iter().cycle().take(rounds) {
        let mut bytes = whole.clone();
        for _ in 0..random.random_range(1..4) {
            // Headers and directories are at the ends.
            let near = random.random_range(0..bytes.len().min(300));
            let at = *[near, near, bytes.len() - 1 - near, random.random_range(0..bytes.len())]
                .choose(&mut random)
                .unwrap();
            bytes[at] =
                *[0, 1, 2, 3, 255, bytes[at].wrapping_add(1), random.random()].choose(&mut random).unwrap();
        }
        if random.random_bool(0.1) {
            bytes.truncate(random.random_range(0..bytes.len()));
        }
        readable += usize::from(exercise(name, &bytes));
    }
    assert!(readable > rounds / 20 && readable < rounds, "{readable} of {rounds} were read");
}

#[test]
fn tiff_directories_and_blocks() {
    fuzz_bytes(&[".tif", ".dng"], 8000);
}

#[test]
fn other_formats() {
    fuzz_bytes(&[".jpg", ".png", ".gif", ".webp", ".bmp"], 2000);
}

#[test]
fn descriptions() {
    let (mut random, mut mutated) = (random(), 0);
    for (name, whole) in fixtures(&[".tif"]) {
        let start_of = |text: &[u8]| whole.windows(text.len()).position(|bytes| bytes == text);
        let Some(start) = [&b"ImageJ="[..], b"{\"shape", b"<?xml", b"<OME"].into_iter().find_map(start_of)
        else {
            continue;
        };
        let text =
            String::from_utf8_lossy(whole[start..].split(|&byte| byte == 0).next().unwrap()).into_owned();
        let parts: Vec<&str> = text.split_inclusive(['"', '=', '\n', ' ', '[', ',']).collect();
        // The tag's count and offset, by which it is pointed at a new text at the end of the file.
        let Some(entry) = start_of(&[0x0e, 0x01, 2, 0]).filter(|_| whole.starts_with(b"II*")) else {
            continue;
        };
        for _ in 0..if text.contains("<OME") { 800 } else { 60 } {
            let mut parts: Vec<String> = parts.iter().map(|&part| part.into()).collect();
            for _ in 0..2 {
                let at = random.random_range(0..parts.len());
                let numbers = parts[at..]
                    .iter()
                    .position(|part| part.starts_with(|first: char| first.is_ascii_digit()));
                match numbers.map(|step| &mut parts[at + step]).filter(|_| random.random_bool(0.7)) {
                    Some(part) => {
                        *part = format!(
                            "{}{}",
                            NUMBERS.choose(&mut random).unwrap(),
                            part.trim_start_matches(char::is_numeric)
                        )
                    }
                    None => parts[at].insert_str(0, WORDS.choose(&mut random).unwrap()),
                }
            }
            let (text, mut bytes) = (parts.concat(), whole.clone());
            bytes[entry + 4..entry + 12].copy_from_slice(
                [text.len(), whole.len()].map(|one| (one as u32).to_le_bytes()).as_flattened(),
            );
            bytes.extend(text.bytes());
            assert!(
                exercise(&name, &bytes) || !exercise(&name, &whole),
                "this description lost the pixels of {name}: {text}"
            );
            mutated += 1;
        }
    }
    assert!(mutated > 2000);
}

#[test]
fn tables_of_points() {
    let (mut random, mut moved) = (random(), 0);
    let image = super::points::image(Some(2.0));
    let motions = vec![Some(Motion::onto_size(Matrix::IDENTITY.into(), [9, 9])); 6];
    for _ in 0..3000 {
        let names = Vec::from_iter(
            (0..3).map(|_| *["", "x", "X", "Frame", "frame", "Slice", "Area"].choose(&mut random).unwrap()),
        );
        let header = names.join(",") + if random.random() { ",x,y" } else { ",X,Y" };
        let row = Vec::from_iter(
            (0..5)
                .map(|_| {
                    *[NUMBERS.choose(&mut random).unwrap(), &"1", &"", &"NaN"].choose(&mut random).unwrap()
                })
                .copied(),
        );
        let table = super::points::table(&format!("{header}\n{}", row.join(",")));
        let result = move_points(&table, &motions, &Axes::new([(TIME, 3), (SLICE, 2)]), &image);
        moved += usize::from(result.inspect(|text| assert_eq!(text.lines().count(), 2)).is_ok());
    }
    assert!((300..3000).contains(&moved));
}
