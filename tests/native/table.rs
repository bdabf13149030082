//! Reading tables. Each expected table is the one that its text was written from.

use descent_lab::Value;
use descent_lab::table::{self, Cell, Options, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

fn options(json: &str) -> Options {
    Options::read(&Value::from_json(json).unwrap()).unwrap()
}

/// The header and the rows, as `a|b / 1|2`. Text is quoted, a missing cell is `_`, and the skipped lines come last.
fn shown(table: &Table) -> String {
    let cell = |row, column| match table.cell(row, column) {
        Cell::Number(number) => number.to_string(),
        Cell::Text(text) => format!("'{text}'"),
        Cell::Missing => "_".into(),
    };
    let row = |row| Vec::from_iter((0..table.columns().len()).map(|column| cell(row, column))).join("|");
    let rows = [table.columns().join("|").replace("Column ", "C")]
        .into_iter()
        .chain((0..table.row_count()).map(row));
    let skipped = table.understood().skipped.iter().map(|skipped| format!("-{}", skipped.row));
    Vec::from_iter(rows.chain(skipped)).join(" / ")
}

fn outcome(text: impl AsRef<[u8]>, json: &str) -> String {
    table::read(text.as_ref(), &options(json)).map_or_else(|error| error.to_string(), |table| shown(&table))
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    let outcomes = cases.iter().map(|(text, expected)| (text, expected, outcome(text, "{}")));
    let wrong = outcomes.filter(|(_, expected, found)| found != *expected).map(|case| format!("{case:?}"));
    let wrong = Vec::from_iter(wrong).join("\n");
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_separator_is_the_one_that_fits_every_row() {
    assert_reads(&[
        (
            "dose,notes,effect\n1,\"dry; cold\",3.5\n2,\"wet; cold\",4.1",
            "dose|notes|effect / 1|'dry; cold'|3.5 / 2|'wet; cold'|4.1",
        ),
        (
            "year,genres\n1995,Action|Crime\n1996,Drama|War",
            "year|genres / 1995|'Action|Crime' / 1996|'Drama|War'",
        ),
        (
            "1995,Action|Crime,3.5\n1996,Drama|War,4",
            "C1|C2|C3 / 1995|'Action|Crime'|3.5 / 1996|'Drama|War'|4",
        ),
        ("name,tags\nA,1|2|3\nB,4|5|6", "name|tags / 'A'|'1|2|3' / 'B'|'4|5|6'"),
        ("1,5;2,25\n3,5;4,75", "C1|C2 / 1.5|2.25 / 3.5|4.75"),
        ("Results, May\n1,5;2\n3,5;4\n4,5;7", "C1|C2 / 1.5|2 / 3.5|4 / 4.5|7 / -1"),
        ("name;age\nDoe, Jo;31\nRoe, Al;45", "name|age / 'Doe, Jo'|31 / 'Roe, Al'|45"),
        ("1.0e+00 2.5e+00\n-3.0e+00 4.0e-01\n", "C1|C2 / 1|2.5 / -3|0.4"),
        ("# x y\n1.0 2.5\n3.0 4.5\n", "x|y / 1|2.5 / 3|4.5"),
        ("# made on Monday\n  t   v\n  1  10,5\n 20   3,5\n", "t|v / 1|10.5 / 20|3.5 / -1"),
        ("My own data\n1, 2, 5\n3, 1, 6\n", "C1|C2|C3 / 1|2|5 / 3|1|6 / -1"),
        ("\"x\" \"kind\"\n\"1\" 2.5 \"a b\"\n\"2\" 3 \"c\"\n", "C1|x|kind / 1|2.5|'a b' / 2|3|'c'"),
        ("x\ty\nMazda\t2\t7\nFiat\t3\t1\n", "C1|x|y / 'Mazda'|2|7 / 'Fiat'|3|1"),
        ("| x | y |\n|---|--:|\n| 1 | 2 |\n| 5 | 3 |", "x|y / 1|2 / 5|3 / -2"),
        (
            "Report 2024\nBy: Jo\nOn: Monday\nNotes: none\nx,y\n1,2\n3,4",
            "x|y / 1|2 / 3|4 / -1 / -2 / -3 / -4",
        ),
        ("a b\nr1 5 7\nr2 6 1", "C1|a|b / 'r1'|5|7 / 'r2'|6|1"),
        ("```\nx,y\n-,-\n1,2\n5,3\n```", "x|y / 1|2 / 5|3 / -1 / -3 / -6"),
        ("height\n1,5\n2,25", "height / 1.5 / 2.25"),
        ("town\nNew York\nSan Jose", "town / 'New York' / 'San Jose'"),
    ]);
}

#[test]
fn the_header_is_found_and_no_row_is_lost() {
    assert_reads(&[
        ("country,2019,2020\nA,1,3\nB,2,6", "country|2019|2020 / 'A'|1|3 / 'B'|2|6"),
        (
            "country,1990,2000,2010\nA,3.1,3.4,3.9\nB,1.2,1.9,2.2",
            "country|1990|2000|2010 / 'A'|3.1|3.4|3.9 / 'B'|1.2|1.9|2.2",
        ),
        (",0,1\n0,1.5,2\n1,2.5,7", "C1|0|1 / 0|1.5|2 / 1|2.5|7"),
        ("0,1,2\n4,9,2\n7,1,1", "0|1|2 / 4|9|2 / 7|1|1"),
        ("id,400,450\n1,0.5,0.7\n2,0.1,0.2", "id|400|450 / 1|0.5|0.7 / 2|0.1|0.2"),
        ("1,2\n2,4\n3,6", "C1|C2 / 1|2 / 2|4 / 3|6"),
        ("2019,5\n2020,7\n2021,8", "C1|C2 / 2019|5 / 2020|7 / 2021|8"),
        ("sample,level\nA,<0.1\nB,0.5\nC,0.7", "sample|level / 'A'|'<0.1' / 'B'|0.5 / 'C'|0.7"),
        ("A,<0.1\nB,0.5\nC,0.7", "C1|C2 / 'A'|'<0.1' / 'B'|0.5 / 'C'|0.7"),
        ("time,voltage\ns,V\n0,1.5\n1,2.5", "time|voltage / 0|1.5 / 1|2.5 / -2"),
        ("name,speed\n,km/h\nA,1.5\nB,2.5", "name|speed / 'A'|1.5 / 'B'|2.5 / -2"),
        ("# of rooms,price\n2,100\n3,150", "# of rooms|price / 2|100 / 3|150"),
        ("# by Jo, in May\nx,y\n2,100\n# paused\n3,150", "x|y / 2|100 / 3|150 / -1 / -4"),
        ("Device,Scope\nRate,100\n\nt,u\n0,1.5\n1,2.5", "t|u / 0|1.5 / 1|2.5 / -1 / -2"),
        ("Na,K\n1,5\n2,7", "Na|K / 1|5 / 2|7"),
        ("x,y\n1,5\nx,y\n2,7", "x|y / 1|5 / 2|7 / -3"),
        (
            "sunny,no\nrain,yes\nsunny,yes\nrain,no",
            "C1|C2 / 'sunny'|'no' / 'rain'|'yes' / 'sunny'|'yes' / 'rain'|'no'",
        ),
    ]);
}

#[test]
fn numbers_and_missing_cells_are_read_by_their_column() {
    assert_reads(&[
        ("size\tprice\n1\t$150,000\n2\t$95,500", "size|price / 1|150000 / 2|95500"),
        ("size,price\n1,\"1,200\"\n2,950", "size|price / 1|1200 / 2|950"),
        ("size;price\n1,5;1.200 €\n2;950 €", "size|price / 1.5|1200 / 2|950"),
        ("x,y\n1,3.142\n2,2.718", "x|y / 1|3.142 / 2|2.718"),
        ("x;y\n1;3,142\n2;2,718", "x|y / 1|3.142 / 2|2.718"),
        ("x\ty\n12.5%\t(1'200.5)\n１２\t₹1,50,000\n3-\t−1E−2", "x|y / 0.125|-1200.5 / 12|150000 / -3|-0.01"),
        ("x,y\n1,2\n1-2,1.2.3\n3,1e999\n4,5\n6,7", "x|y / 1|2 / '1-2'|'1.2.3' / 3|'1e999' / 4|5 / 6|7"),
        ("x;y\n1;$1,200\n2;$950", "x|y / 1|1200 / 2|950"),
        ("Region,x\nNA,1\nEurope,2", "Region|x / 'NA'|1 / 'Europe'|2"),
        ("x,class\n1,+\n-,-\n3,+", "x|class / 1|'+' / _|'-' / 3|'+'"),
        ("region,x\nEU,1\n\"NA\",NA\nNa,3", "region|x / 'EU'|1 / 'NA'|_ / 'Na'|3"),
        ("sex,aid,x\nF,None,1\nNA,some,None\nM,?,3", "sex|aid|x / 'F'|'None'|1 / _|'some'|_ / 'M'|_|3"),
    ]);
}

#[test]
fn summaries_and_notes_at_the_end_are_skipped_and_categories_are_not() {
    assert_reads(&[
        (
            "assay,dose\nfree,1\nfree,2\ntotal,1\ntotal,2",
            "assay|dose / 'free'|1 / 'free'|2 / 'total'|1 / 'total'|2",
        ),
        ("name,x\nA,1\nB,4\nAverage,2.5", "name|x / 'A'|1 / 'B'|4 / -4"),
        ("name,x\nA,1\nB,4\nTotal,5\nMean,2.5\n\nSource: us,", "name|x / 'A'|1 / 'B'|4 / -4 / -5 / -7"),
        ("x,y\n1,1\n2,4\n3,4\nMean,3\nSD,1.7", "x|y / 1|1 / 2|4 / 3|4 / -5 / -6"),
        ("name,x\nAda,1\nBo,4\nMax,4", "name|x / 'Ada'|1 / 'Bo'|4 / 'Max'|4"),
        ("name,x\nA,1\nB,4\nC,", "name|x / 'A'|1 / 'B'|4 / 'C'|_"),
        ("film,x\nJaws,1\nAlien,4\nTotal Recall,9", "film|x / 'Jaws'|1 / 'Alien'|4 / 'Total Recall'|9"),
    ]);
}

#[test]
fn what_has_two_readings_is_refused_and_either_answer_settles_it() {
    for (text, option, readings) in [
        ("0,1\n1.5,4.5\n2.5,7.5", "header", ["0|1 / 1.5|4.5 / 2.5|7.5", "C1|C2 / 0|1 / 1.5|4.5 / 2.5|7.5"]),
        ("0,1\n2,6\n3,9", "header", ["C1|C2 / 0|1 / 2|6 / 3|9", "0|1 / 2|6 / 3|9"]),
        (
            "well,10,20\nA,0.5,0.7\nB,0.4,0.9",
            "header",
            ["well|10|20 / 'A'|0.5|0.7 / 'B'|0.4|0.9", "C1|C2|C3 / 'well'|10|20 / 'A'|0.5|0.7 / 'B'|0.4|0.9"],
        ),
        ("x,y\n1,1.200 €\n2,950 €", "decimal", ["x|y / 1|1.2 / 2|950", "x|y / 1|1200 / 2|950"]),
        ("x;y\n1;1,200\n2;950", "decimal", ["x|y / 1|1.2 / 2|950", "x|y / 1|1200 / 2|950"]),
        ("x\ty\n1,234\t2", "decimal", ["x|y / 1234|2", "x|y / 1.234|2"]),
        ("a;b,c\nd;e,f", "separator", ["a|b,c / 'd'|'e,f'", "a;b|c / 'd;e'|'f'"]),
        (
            "Sales\nname,x\nA,1\nB,4\nTotal,9",
            "skip",
            ["name|x / 'A'|1 / 'B'|4 / -1 / -5", "name|x / 'A'|1 / 'B'|4 / 'Total'|9 / -1"],
        ),
        (
            "k,x\nA,1\nB,4\nC,2\nD,1\n,8",
            "skip",
            ["k|x / 'A'|1 / 'B'|4 / 'C'|2 / 'D'|1 / -6", "k|x / 'A'|1 / 'B'|4 / 'C'|2 / 'D'|1 / _|8"],
        ),
        (
            "Trial,Monday\nload,gain\n1,5\n2,7",
            "skip",
            ["Trial|Monday / 1|5 / 2|7 / -2", "load|gain / 1|5 / 2|7 / -1"],
        ),
    ] {
        let refusal = outcome(text, "{}");
        assert!(refusal.contains(&format!("Give the option {option} as")), "{text:?}: {refusal}");
        let table = table::read_with_doubts(text.as_bytes(), &Options::default()).unwrap();
        assert_eq!(shown(&table), readings[0]);
        for (answer, reading) in table.doubts()[0].answers.iter().zip(readings) {
            let options = Options::read(&Value::object([(option, answer.value.clone())])).unwrap();
            assert_eq!(shown(&table::read(text.as_bytes(), &options).unwrap()), reading, "{text:?}");
        }
    }
}

#[test]
fn each_option_overrules_the_reader() {
    for (text, json, expected) in [
        (&b"a:b\n1:2"[..], r#"{ "separator": ":" }"#, "a|b / 1|2"),
        (b"x,y\n1,2", r#"{ "header": false }"#, "C1|C2 / 'x'|'y' / 1|2"),
        (b"x,y\n-999,NA\n1,2", r#"{ "missing": ["-999"] }"#, "x|y / _|'NA' / 1|2"),
        (b"x,y\n1,2\n\n3,4\nTotal,6", r#"{ "skip": [4] }"#, "x|y / 1|2 / 'Total'|6 / -4"),
        (b"\xe2\xe5\xf1,y\n1,2", r#"{ "encoding": "windows-1251" }"#, "вес|y / 1|2"),
        (b"\x80,y\n1,2", "{}", "€|y / 1|2"),
    ] {
        assert_eq!(outcome(text, json), expected);
    }
}

#[test]
fn damage_and_sizes_past_a_limit_are_refused_by_their_cause() {
    let wide = |columns: usize| vec!["1"; columns].join(",") + "\n";
    for (text, words) in [
        ("x,y\n1,\"2\n3,4".into(), "row 2 has a quotation mark"),
        ("x,y\n1,\"2\n3,4\n5,\"6\n7,8".into(), "row 2 has a quotation mark"),
        ("x,y\r\n\r\n1,2\r\n3,4,5\r\n6,7".into(), "row 4 has 3 cells"),
        ("name,price\nA,$150,000\nB,$95,000".into(), "row 2 has 3 cells"),
        ("x y z\n1 2 3\n4 5\n7 8 9".into(), "row 3 has 2 cells"),
        ("x,y\n".into(), "no rows"),
        (" \n".into(), "empty"),
        ("PK\x03\x04\0".into(), "save it as CSV"),
        (wide(2).repeat(200_001), "200000 rows"),
        (wide(1002), "1000 features"),
        (wide(1000).repeat(22_000), "20000000 cells"),
    ] {
        let refusal = outcome(text, "{}");
        assert!(refusal.contains(words), "{words}: {refusal:.200}");
    }
}

#[test]
fn a_random_table_in_a_random_dialect_comes_back_or_is_refused() {
    const COUNT: u64 = 1500;
    let mut refused = 0;
    for seed in 0..COUNT {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let &(separator, mark) = [(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", "."), ("  ", ".")]
            .choose(random)
            .unwrap();
        let (width, height, has_header) =
            (random.random_range(2..6), random.random_range(3..12), random.random_bool(0.8));
        let text_column = random.random_range(0..2 * width);
        let mut cell = |column: usize| match random.random_range(0..12) {
            _ if column == text_column => {
                let text = *["red", "a, b", "c; d", "e|f", "5\" disc", "two\nlines"].choose(random).unwrap();
                (format!("\"{}\"", text.replace('"', "\"\"")), format!("'{text}'"))
            }
            0 if column > 0 && has_header => ("NA".into(), "_".into()),
            _ => {
                let number = f64::from(random.random_range(-9999..9999)) / [1.0, 100.0, 1000.0][column % 3];
                (number.to_string().replace('.', mark), number.to_string())
            }
        };
        let rows: Vec<(Vec<String>, Vec<String>)> =
            (0..height).map(|_| (0..width).map(&mut cell).unzip()).collect();
        let names: Vec<_> =
            (1..=width).map(|column| format!("{}{column}", if has_header { "v" } else { "C" })).collect();
        let title = random.random_bool(0.3).then(|| "Measurements".to_owned());
        let header = has_header.then(|| names.join(separator));
        let lines = title.iter().cloned().chain(header).chain(rows.iter().map(|row| row.0.join(separator)));
        let text = Vec::from_iter(lines).join(["\n", "\r\n", "\n\n"].choose(random).unwrap());
        let expected = [names.join("|")]
            .into_iter()
            .chain(rows.iter().map(|row| row.1.join("|")))
            .chain(title.map(|_| "-1".into()));
        match table::read(text.as_bytes(), &Options::default()) {
            Ok(table) => assert_eq!(shown(&table), Vec::from_iter(expected).join(" / "), "{text:?}"),
            Err(error) => {
                assert!(error.to_string().contains("Give the option"), "{error}: {text:?}");
                refused += 1;
            }
        }
    }
    assert!(refused < COUNT / 20, "{refused} were refused");
}

#[test]
fn no_bytes_make_the_reader_panic_or_drop_a_line_unseen() {
    let pieces: Vec<&[u8]> =
        ",~,~;~\t~ ~|~\n~\n~\n~\r~\"~1~2020~0~.~-~e~x~NA~Total~# ~(s)~€~%~sep=~---~\u{feff}"
            .split('~')
            .map(str::as_bytes)
            .chain([&b"\xff\xfe"[..], b"\xe9"])
            .collect();
    let mut accepted = 0;
    for seed in 0..30_000 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let bytes: Vec<u8> =
            (0..random.random_range(1..30)).flat_map(|_| pieces.choose(random).unwrap().to_vec()).collect();
        let Ok(table) = table::read_with_doubts(&bytes, &Options::default()) else { continue };
        shown(&table);
        let (text, understood) = (String::from_utf8_lossy(&bytes), table.understood());
        if !text.contains(['"', '=', '\u{fffd}']) {
            let is_filled = |line: &&str| {
                line.contains(|c: char| !c.is_whitespace() && c != understood.separator && c != '\u{feff}')
            };
            let seen = table.row_count() + usize::from(understood.header) + understood.skipped.len();
            assert_eq!(seen, text.split(['\n', '\r']).filter(is_filled).count(), "{text:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}
