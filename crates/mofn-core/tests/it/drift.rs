//! A model notes rows that are unlike those it was counted on, and no others.

use fastrand::Rng;
use mofn_core::{Drift, Examples, Model, Table};

/// Glucose in mg/dL and a skewed income that is often 0, each put through `change`.
fn table(rng: &mut Rng, rows: usize, change: fn([f64; 2]) -> [f64; 2]) -> Table {
    let mut row = || {
        let glucose = (70.0 + 60.0 * (rng.f64() + rng.f64() * rng.f64())).round();
        change([glucose, (1e4 * (-rng.f64().ln() - 0.2).max(0.0)).round()])
    };
    let cells = Vec::from_iter((0..rows).map(|_| row()));
    let table = Table::default().with_numeric("glucose", cells.iter().map(|row| row[0])).unwrap();
    table.with_numeric("income", cells.iter().map(|row| row[1])).unwrap()
}

fn model(rng: &mut Rng, rows: usize) -> Model {
    let table =
        table(rng, rows, |row| row).with_nominal("y", (0..rows).map(|row| ["a", "b"][row % 2]));
    let examples = Examples::new(table.unwrap(), "y").unwrap();
    let rules = "y = a if [glucose > 140]\ny = a if [income < 2000] & [glucose > 90]\notherwise b";
    let model = Model::from_rules_over(rules, &examples).unwrap().recounted(&examples).unwrap();
    Model::from_json(&model.to_json()).unwrap()
}

fn notes(model: &Model, table: &Table) -> Vec<String> {
    Drift::new(model, table, &model.decide(table).unwrap()).unwrap().notes(model)
}

#[test]
fn ordinary_rows_get_no_note() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let model = model(rng, [20, 100, 1000][seed as usize % 3]);
        for rows in [0, 1, 3, 30, 2000] {
            assert_eq!(notes(&model, &table(rng, rows, |row| row)), [""; 0], "seed {seed}");
        }
    }
}

#[test]
fn another_unit_and_missing_cells_are_noted() {
    let rng = &mut Rng::with_seed(0);
    let model = model(rng, 1000);
    let changes: [fn([f64; 2]) -> [f64; 2]; 3] = [
        |[glucose, income]| [glucose / 18.0, income],
        |[glucose, income]| [glucose, income / 1000.0],
        |[glucose, income]| [glucose, if glucose % 2.0 == 0.0 { f64::NAN } else { income }],
    ];
    let told = changes.map(|change| notes(&model, &table(rng, 200, change)).join("\n"));
    insta::assert_snapshot!(told.join("\n\n"));
}
