//! BIF and UAI, against tables written out by hand.

use descent_lab_graphs::Graph;
use std::io::Write;

const BIF: &str = "network lawn { property author = \"a; b }\"; }
variable rain { type discrete [ 2 ] { no, yes }; }
variable wind { type discrete[3] {<5, 5-12, very strong}; property position = (1, 2); }
// The rows come in any order.
variable wet { type discrete [ 2 ] { dry, wet }; }
probability ( rain ) { table 0.8, 0.2; }
probability ( wind | rain ) { (yes) 0.1, 0.2, 0.7; (no) 0.5 0.3 0.2; }
probability ( wet | wind, rain ) { default 0.9, 0.1; /* but */ (very strong, yes) 2.5e-1, .75; }
";

fn tables(text: impl AsRef<[u8]>) -> Vec<(Vec<usize>, Vec<f64>)> {
    Graph::from_file(text.as_ref())
        .unwrap()
        .factors()
        .iter()
        .map(|factor| (factor.nodes.clone(), factor.table.clone()))
        .collect()
}

#[test]
fn bif_is_read_however_it_was_saved() {
    let wet = [[0.9, 0.1].repeat(5), vec![0.25, 0.75]].concat();
    let expected =
        [(vec![0], vec![0.8, 0.2]), (vec![0, 1], vec![0.5, 0.3, 0.2, 0.1, 0.2, 0.7]), (vec![1, 0, 2], wet)];
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(BIF.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{BIF}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        BIF.into(),
        format!("\u{feff}{}", BIF.replace('\n', "\r\n")).into_bytes(),
        gzip.finish().unwrap(),
        utf16,
    ] {
        assert_eq!(tables(bytes), expected);
    }
}

#[test]
fn a_whole_table_has_the_child_slowest() {
    let text = r#"network "n" {} variable "a" { type discrete[2] { "t" "f" }; } variable "b" { type discrete[2] { "t" "f" }; }
        probability ("b" "a") { table 0.6 0.05 0.4 0.95; } probability ("a") { table 0.15 0.85; }"#;
    assert_eq!(tables(text)[0], (vec![0, 1], vec![0.6, 0.4, 0.05, 0.95]));
}

#[test]
fn uai_is_read_with_or_without_arrows() {
    let body = "2\n2 3\n2\n1 0\n2 0 1 # a comment\n\n2\n0.4 0.6\n6\n0.1 0.2 0.7\n1 0 0\n";
    for (kind, is_directed) in [("MARKOV", false), ("BAYES", true)] {
        let text = format!("{kind}\n{body}");
        assert_eq!(tables(&text)[1], (vec![0, 1], vec![0.1, 0.2, 0.7, 1.0, 0.0, 0.0]));
        assert_eq!(Graph::from_file(text.as_bytes()).unwrap().is_directed(), is_directed);
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (text, message) in [
        (BIF.replace("0.8, 0.2", "0.8"), r#"line 6: the table of "rain" has 1 entries"#),
        (BIF.replace("0.1, 0.2, 0.7", "0.1, -0.2, 0.7"), "line 7: a table has -0.2"),
        (BIF.replace("(yes) 0.1", "(maybe) 0.1"), r#"line 7 gives "rain" the state "maybe""#),
        (BIF.replace("(no) 0.5 0.3 0.2;", ""), r#"line 7: the table of "wind" has no row for "no""#),
        (BIF.replace("wind | rain", "wind | snow"), r#"line 7 names "snow""#),
        ("MARKOV 1 2 1 1 0\n3 1 1 1".into(), "line 2: the table over the nodes [0] has 3 entries"),
        ("a,b\n1,2".into(), "as a BIF file begins"),
    ] {
        let error = Graph::from_file(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    for end in 0..BIF.trim_end().len() {
        assert!(Graph::from_file(&BIF.as_bytes()[..end]).is_err());
    }
}
