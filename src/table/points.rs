//! A table of points, for [`move_points`](descent_lab_files::move_points).

use super::{Cell, Options, read_with_doubts};
use crate::{Error, Result};
use descent_lab_files::{PointCell, PointTable};

/// Reads a table whose header names its columns. Messages call it `name`.
///
/// Fails if it is damaged or past a limit, or if it could be read in two ways.
pub fn read_points(name: &str, bytes: &[u8]) -> Result<PointTable> {
    let refusal = |cause: String| Error::refused(format!("{name} cannot be read: {cause}."));
    let options = Options { header: Some(true), ..Options::default() };
    let table = read_with_doubts(bytes, &options).map_err(|cause| refusal(cause.to_string()))?;
    if let Some(doubt) = table.doubts().first() {
        return Err(refusal(format!(
            "{}. Save it as a plain CSV, with only its header and its points",
            doubt.question
        )));
    }
    let columns = 0..table.columns().len();
    let name_of =
        |column| if table.is_named(column) { table.columns()[column].clone() } else { String::new() };
    let cell = |row, column| {
        let number = if let Cell::Number(number) = table.cell(row, column) { Some(number) } else { None };
        PointCell { text: table.written(row, column).into(), number }
    };
    let rows =
        (0..table.row_count()).map(|row| columns.clone().map(|column| cell(row, column)).collect()).collect();
    Ok(PointTable { name: name.into(), columns: columns.map(name_of).collect(), rows })
}

#[cfg(test)]
mod tests {
    #[test]
    fn image_js_results_keep_their_three_decimals_and_their_column_with_no_name() {
        for text in [
            " ,X,Y,Slice\n1,19.500,19.500,1\n2,19.825,19.175,2\n",
            " \tX\tY\tSlice\n1\t19.500\t19.500\t1\n2\t19.825\t19.175\t2\n",
        ] {
            let table = super::read_points("Results.csv", text.as_bytes()).unwrap();
            assert_eq!(table.columns, ["", "X", "Y", "Slice"]);
            assert_eq!((table.rows[0][1].text.as_str(), table.rows[1][1].number), ("19.500", Some(19.825)));
        }
    }
}
