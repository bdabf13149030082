//! Reads a table, fits its last column to the others, and prints the weights in the table's units.
//!
//! ```sh
//! cargo run --example fit_table -- flats.csv
//! ```

use descent_lab::fit::FitColumns;
use descent_lab::race::{RaceSettings, Settings};
use descent_lab::table::{self, Options};

/// L-BFGS stops by itself long before this.
const MOST_ITERATIONS: u64 = 10_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a table")?;
    let table = table::read(&std::fs::read(path)?, &Options::default())?;
    for skipped in &table.understood().skipped {
        println!("Row {} is skipped: {}", skipped.row, skipped.text);
    }

    let columns = FitColumns::usual(&table)?;
    let mut race = RaceSettings::new(columns.settings(&table)?).racer(Settings::of("lbfgs")).build()?;
    race.step(MOST_ITERATIONS)?;

    let run = race.runs().remove(0);
    println!(
        "{} from {} rows: {:?}",
        table.columns()[columns.target],
        columns.complete_rows(&table),
        run.status
    );
    run.error.iter().for_each(|error| println!("{error}"));
    for (name, weight) in race.config().about.weights.iter().zip(run.weights.unwrap_or_default()) {
        println!("{name}: {weight}");
    }
    Ok(())
}
