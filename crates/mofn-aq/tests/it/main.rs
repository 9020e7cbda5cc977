//! Tests of the public API.

use std::assert_matches;

use fastrand::Rng;
use mofn_aq::{
    Attribute, Column, Domain, Error, Examples, Growth, Lef, Limits, Model, Observer, Problem,
    RuleSearch, Space, Star, Table, Trim, class_covers, learn,
};

/// Random cells of every type, some missing, and random classes.
fn jumble(seed: u64) -> Examples {
    let mut rng = Rng::with_seed(seed);
    let rows = rng.usize(1..60);
    let mut cells = |values: usize| -> Vec<f64> {
        let cell = |_| if rng.u8(..10) == 0 { f64::NAN } else { rng.usize(..values) as f64 };
        (0..rows).map(cell).collect()
    };
    let labels = |n: usize| (0..n).map(|i| format!("v{i}")).collect::<Vec<_>>();
    let mut table = Table::default();
    table.push(Attribute::nominal("colour", labels(4)), Column::plain(cells(4))).unwrap();
    table
        .push(Attribute::new("size", Domain::Ordinal(labels(4))), Column::plain(cells(4)))
        .unwrap();
    table
        .push(
            Attribute::numeric("weight"),
            Column::plain(cells(if seed.is_multiple_of(2) { 3 } else { 500 })).map(|w| w / 7.0),
        )
        .unwrap();
    let classes: Vec<_> = (0..rows).map(|_| ["a", "b", "c"][rng.usize(..3)]).collect();
    Examples::new(table.with_nominal("class", classes).unwrap(), "class").unwrap()
}

fn text(model: &Model) -> String {
    model.schema().rules_text(model.target(), model.list())
}

fn stars() -> impl Iterator<Item = Star> {
    let settings = [
        (10, "new,selectors", Trim::Minimal),
        (1, "negatives:0.5,total", Trim::General),
        (3, "selectors:1,new", Trim::Specific),
    ];
    settings.into_iter().map(|(maxstar, lef, trim)| Star {
        maxstar,
        lef: lef.parse().unwrap(),
        trim,
        truncate: 0.0,
    })
}

#[test]
fn an_exact_model_errs_only_on_outvoted_rows() {
    for (seed, star) in (0..100).flat_map(|seed| stars().map(move |star| (seed, star))) {
        let examples = jumble(seed);
        let model = learn(&star, &examples).unwrap();
        let cells = |row| {
            examples.table().iter().map(|(_, column)| column.get(row).to_bits()).collect::<Vec<_>>()
        };
        for (row, predicted) in model.predict(examples.table()).unwrap().into_iter().enumerate() {
            let votes = |class| {
                (0..examples.len())
                    .filter(|&r| examples.class(r) == class && cells(r) == cells(row))
                    .count()
            };
            let most = examples.target().ids().map(votes).max().unwrap();
            assert_eq!(votes(predicted), most, "seed {seed}, row {row}, {star:?}\n{model}");
        }
    }
}

#[test]
fn each_class_cover_is_complete_and_consistent_and_weighed() {
    for seed in 0..50 {
        let examples = jumble(seed);
        let space = Space::new(&examples).unwrap();
        let heeded = space.all() - &space.outvoted(&space.signatures());
        for cover in class_covers(&Star::default(), &examples).unwrap() {
            let own = space.class_rows(space.target().class(&cover.class).unwrap());
            let covered: Vec<_> =
                cover.rules.iter().map(|r| space.rows_of_all(&r.rule.selectors)).collect();
            if own & &heeded != heeded {
                let all = covered.iter().fold(space.none(), |all, rows| all | rows);
                assert_eq!(all & &heeded, own & &heeded, "seed {seed}");
            }
            for (rule, rows) in cover.rules.iter().zip(&covered) {
                let rows = rows & own;
                let alone = rows
                    .iter()
                    .filter(|&p| covered.iter().filter(|other| other.contains(p)).count() == 1);
                assert_eq!((rule.total, rule.unique), (rows.count() as f64, alone.count() as f64));
            }
        }
    }
}

#[test]
fn class_covers_heed_truncation_and_limits() {
    let rules = |search: &dyn RuleSearch, examples: &Examples| {
        Vec::from_iter(
            class_covers(search, examples).unwrap().iter().map(|cover| cover.rules.len()),
        )
    };
    let truncated = |truncate| rules(&Star { truncate, ..Star::default() }, &outings())[1];
    assert_eq!([0.0, 2.0, 4.0].map(truncated), [2, 1, 0]);

    let x = || (0..600).map(|row| row / 10);
    let table = Table::default().with_numeric("x", x().map(f64::from)).unwrap();
    let table =
        table.with_nominal("band", x().map(|x| ["a", "b", "c"][x as usize / 10 % 3])).unwrap();
    let bands = Examples::new(table, "band").unwrap();
    let limited =
        |most| rules(&Growth { limits: Limits { rules: most, ..Limits::default() } }, &bands);
    assert_eq!([None, Some(1)].map(limited), [[2, 2, 2], [1, 1, 1]]);
}

fn outings() -> Examples {
    let table = Table::default()
        .with_nominal("sky", ["sun", "sun", "sun", "fog", "rain", "sun", "cloud", "rain", "fog"])
        .unwrap();
    let table =
        table.with_numeric("wind", [10.0, 12.0, 17.0, 95.0, 11.0, 60.0, 70.0, 80.0, 13.0]).unwrap();
    let table = table
        .with_nominal("crew", ["two", "two", "two", "one", "two", "two", "one", "one", "one"])
        .unwrap();
    Examples::new(
        table.with_nominal("go", ["y", "y", "y", "y", "n", "n", "n", "n", "n"]).unwrap(),
        "go",
    )
    .unwrap()
}

#[test]
fn trimming_decides_how_far_rules_reach() {
    let learned = |trim| text(&learn(&Star { trim, ..Star::default() }, &outings()).unwrap());
    insta::assert_snapshot!([Trim::General, Trim::Minimal, Trim::Specific].map(learned).join("\n"));
}

#[test]
fn truncation_drops_light_rules() {
    let rules = |truncate| {
        let space = Space::new(&outings()).unwrap();
        let concept = space.target().class("y").ok();
        Star { truncate, ..Star::default() }
            .induce(Problem { concept, ..Problem::new(&space) })
            .unwrap()
            .rules
            .len()
    };
    assert_eq!([0.0, 2.0, 4.0].map(rules), [2, 1, 0]);
}

#[test]
fn a_lef_is_read_or_refused() {
    assert_eq!("new, selectors:0".parse::<Lef>().unwrap(), Lef::default());
    assert!("best".parse::<Lef>().unwrap_err().contains("not one of"));
    assert!("new:2".parse::<Lef>().unwrap_err().contains("from 0 to 1"));
}

#[test]
fn growth_sees_through_noise() {
    let mut rng = Rng::with_seed(1);
    let rows: Vec<[f64; 3]> =
        (0..1000).map(|_| [(); 3].map(|()| f64::from(rng.u8(..20)))).collect();
    let classes: Vec<_> = rows
        .iter()
        .map(|x| if (x[0] > 11.0 && x[1] < 9.0) != (rng.u8(..10) == 0) { "y" } else { "n" })
        .collect();
    let table = (0..3).fold(Table::default(), |t, i| {
        t.with_numeric(["a", "b", "c"][i], rows.iter().map(|x| x[i])).unwrap()
    });
    let examples = Examples::new(table.with_nominal("class", classes).unwrap(), "class").unwrap();
    insta::assert_snapshot!(text(&learn(&Growth::default(), &examples).unwrap()));
}

#[test]
fn covering_can_be_cancelled() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let space = Space::new(&outings()).unwrap();
    let covers = Star::default().induce(Problem { observer: &Impatient, ..Problem::new(&space) });
    assert_matches!(covers, Err(Error::Cancelled));
}
