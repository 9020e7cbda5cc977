//! AQ on its own: builds a table, learns, predicts, and gives each class its own cover.

use mofn_aq::{Error, Examples, Star, Table, class_covers, learn};

fn main() -> Result<(), Error> {
    let days = Table::default()
        .with_nominal("sky", ["sun", "sun", "cloud", "rain", "rain", "cloud", "sun", "rain"])?
        .with_numeric("wind", [12.0, 45.0, 18.0, 15.0, 50.0, 3.0, 2.0, 4.0])?
        .with_nominal("plan", ["sail", "read", "sail", "read", "read", "row", "row", "read"])?;
    let examples = Examples::new(days, "plan")?;

    let model = learn(&Star::default(), &examples)?;
    println!("{model}");

    let forecast = Table::default()
        .with_nominal("sky", ["sun", "rain"])?
        .with_numeric("wind", [14.0, 14.0])?;
    let plans: Vec<&str> =
        model.predict(&forecast)?.into_iter().map(|c| model.target().label(c)).collect();
    println!("forecast: {}\n", plans.join(", "));
    assert_eq!(plans, ["sail", "read"]);

    for cover in class_covers(&Star::default(), &examples)? {
        print!("{cover}");
    }
    Ok(())
}
