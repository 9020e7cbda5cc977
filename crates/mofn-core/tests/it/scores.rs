//! Scores with points: written, printed, decided and explained.

use fastrand::Rng;
use insta::assert_snapshot;
use mofn_core::*;

use crate::generate::{self, pick};

const STROKE: &str = "
stroke = high if [cha2ds2_vasc >= 2]
otherwise low
cha2ds2_vasc = the points for these:
  1 [heart_failure = yes]
  1 point for [hypertension = yes]
  +2 points if [age >= 75] (fixed)
  +2 [stroke_before = yes]
  +1 [65 <= age < 75]
  +1 [sex = female]
stroke: target (high, low)
age: numeric
heart_failure, hypertension, stroke_before, sex: nominal";

const STAIRS: &str = "
y = a if [score >= 5]
otherwise b
score = points:
  -2 at the start
  +1 for every 5 of [age] above 45, up to +6
  −1 [income > 17] and [size = large]
  +2 for every 0.1 of [dose], up to 3 times
  -1 for every step of [size] below large, up to -2
  +1 for every 2 weeks of [seen] before 2024-03-01, up to +4
  +3 [age = missing]
y: target
age, dose, income: numeric
seen: date
size: ordinal (small < medium < large)";

const SPECIES: &str = r#"
species = odd if [length > 50]
otherwise the class with the most points:
                                        setosa  "blue flag"  virginica
  at the start                              +3            .         -2
  every 1 of [length] above 2, up to 4 times -2           0         +1
  [width > 1]: +2 blue flag,
               +2 virginica
species: target
length, width: numeric"#;

fn numbers(columns: &[(&str, &[f64])]) -> Table {
    let add =
        |table: Table, (name, cells): &(&str, &[f64])| table.with_numeric(name, cells.to_vec());
    columns.iter().try_fold(Table::default(), add).unwrap()
}

fn explained(rules: &str, table: &Table) -> String {
    let reasons = Explainer::new(&Model::from_rules(rules).unwrap()).explain(table).unwrap();
    Vec::from_iter(reasons.texts()).join("\n")
}

/// Patients whose risk of a stroke rises with their score.
fn patients(rows: usize) -> Examples {
    let rng = &mut Rng::with_seed(3);
    let mut table = Table::default().with_numeric("age", (0..rows).map(|_| rng.i32(40..90).into()));
    for name in ["heart_failure", "hypertension", "stroke_before"] {
        table = table
            .unwrap()
            .with_nominal(name, (0..rows).map(|_| pick(rng, &["yes", "no", "no", "no"])));
    }
    let table =
        table.unwrap().with_nominal("sex", (0..rows).map(|_| pick(rng, &["female", "male"])));
    let (table, model) = (table.unwrap(), Model::from_rules(STROKE).unwrap());
    let scores = Evaluator::new(model.schema(), &table).unwrap().column(model.scores()[0]);
    let class = |score: f64| {
        if rng.f64() < 1.0 / (1.0 + (4.0 - 0.6 * score).exp()) { "high" } else { "low" }
    };
    Examples::new(table.with_nominal("stroke", scores.iter().map(class)).unwrap(), "stroke")
        .unwrap()
}

#[test]
fn a_guideline_prints_as_a_card() {
    let card = |rules: &str| Model::from_rules(rules).unwrap().recounted(&patients(3000)).unwrap();
    let (usual, beyond) = (card(STROKE), card(&STROKE.replace(">= 2]", ">= 12]")));
    assert_eq!(usual.odds(0), beyond.odds(1), "the cut moves no probability");
    assert_snapshot!(format!("{usual}\n{beyond}"));
}

#[test]
fn staircases_and_tables_of_points_print_as_they_are_read() {
    let [stairs, species] = [STAIRS, SPECIES].map(|rules| Model::from_rules(rules).unwrap());
    assert_snapshot!(format!("{stairs}\n{species}"));
}

#[test]
fn a_staircase_steps_at_decimal_thresholds() {
    let rules = "y = a if [s >= 1]\notherwise b\ny: target\nx: numeric
        s = points: +1 for every 0.1 of [x], up to +7, -10 for every 0.1 of [x] below 0.3, up to -20";
    let model = Model::from_rules(rules).unwrap();
    let table = numbers(&[("x", &[0.3, 0.6, 0.7, 0.699_999, 9.0, 0.2, 0.1, -5.0, f64::NAN])]);
    let scores = Evaluator::new(model.schema(), &table).unwrap().column(model.scores()[0]);
    assert_eq!(Vec::from_iter(scores.iter()), [3.0, 6.0, 7.0, 6.0, 7.0, -8.0, -19.0, -20.0, 0.0]);
}

#[test]
fn any_score_is_the_sum_of_its_conjunctions() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::model(rng);
        let evaluator = Evaluator::new(model.schema(), &generate::table(rng, &model, 150)).unwrap();
        for (id, definition) in model.schema().definitions() {
            let Some(addends) = definition.addends() else { continue };
            let mut sums = vec![0.0; 150];
            for (points, selectors) in addends {
                evaluator.rows(&selectors).iter().for_each(|row| sums[row] += f64::from(points));
            }
            assert!(evaluator.column(id).iter().eq(sums), "seed {seed}");
        }
    }
}

#[test]
fn the_most_points_win_and_the_earlier_class_on_a_tie() {
    let model = Model::from_rules(SPECIES).unwrap();
    let table =
        numbers(&[("length", &[60.0, 1.0, 4.0, 4.0, 6.0]), ("width", &[0.0, 2.0, 0.0, 2.0, 0.0])]);
    let labels =
        model.predict(&table).unwrap().into_iter().map(|class| model.target().label(class));
    assert_eq!(Vec::from_iter(labels), ["odd", "setosa", "blue flag", "blue flag", "virginica"]);
    assert_snapshot!(explained(SPECIES, &table));
}

#[test]
fn many_classes_are_listed_by_item_and_read_back() {
    let (rng, mut schema) = (&mut Rng::with_seed(1), Schema::default());
    let x = schema.add_input(Attribute::numeric("mean_edge_count")).unwrap();
    let target = Target::new("letter", ('A'..='Z').map(String::from));
    let mut item = |_| {
        let cut = Selector::new(x, Test::above(rng.i32(0..8).into()));
        Item::new(rng.i32(-3..=3), Term::All(vec![cut]))
    };
    let scores = target.ids().map(|class| (class, (0..3).map(&mut item).collect())).collect();
    let list = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };
    let model = Model::new(schema, target, list).unwrap().with_class_scores(scores).unwrap();
    let read = Model::from_rules(&model.to_string()).unwrap();
    assert_eq!(read.summary(), model.summary());
    assert_snapshot!(model);
}

#[test]
fn conditions_can_be_recounted_from_a_card() {
    for rules in [STROKE, STAIRS, SPECIES] {
        let model = Model::from_rules(rules).unwrap();
        let size = |line: &str| {
            let selectors = line.split('[').skip(1).map(|rest| rest.split(']').next().unwrap());
            let size: usize = selectors.map(|selector| selector.matches('<').count().max(1)).sum();
            let after = line.rsplit(']').next().unwrap().split(' ');
            let classes = after.filter(|word| word.starts_with(['+', '-'])).count();
            (size + usize::from(line.contains("every"))) * classes.max(1)
        };
        assert_eq!(
            model.to_string().lines().map(size).sum::<usize>(),
            model.conditions(),
            "{model}"
        );
    }
}

#[test]
fn faults_in_a_card_are_pointed_at() {
    let edits = [
        (STROKE, "1 [heart", "1.5 [heart"),
        (STROKE, "1 [heart", "[heart"),
        (STROKE, "+1 [sex = female]", "+1 [sex = female] [age > 3]"),
        (STROKE, "1 [heart", "9999999 [heart"),
        (STAIRS, ", up to +6", ""),
        (STAIRS, "up to 3 times", "up to +5"),
        (STAIRS, "up to +6", "up to +600"),
        (STAIRS, "every 5 of", "every 0 of"),
        (STAIRS, "2 weeks", "2 months"),
        (STAIRS, "up to -2", "up to -3"),
        (SPECIES, ".         -2", "-2"),
        (SPECIES, "\"blue flag\"", "setosa"),
    ];
    let fault =
        |(rules, old, new): (&str, _, _)| Model::from_rules(&rules.replace(old, new)).unwrap_err();
    assert_snapshot!(edits.map(|edit| fault(edit).to_string()).join("\n"));
}

#[test]
fn an_explanation_says_what_is_unknown_and_whether_it_matters() {
    let nan = f64::NAN;
    let sepsis = "sepsis = high if [lactate > 4]\nsepsis = high if [qsofa >= 2]\notherwise low
        qsofa = how many of these hold: [rr >= 22] [sbp <= 100] [gcs < 15]
        sepsis: target\nrr, sbp, gcs, lactate: numeric";
    let signs = numbers(&[
        ("rr", &[30.0, 30.0, 12.0, 30.0, 12.0]),
        ("sbp", &[nan, 120.0, 120.0, 90.0, 120.0]),
        ("gcs", &[nan, 15.0, nan, nan, 15.0]),
        ("lactate", &[1.0, 1.0, 1.0, nan, nan]),
    ]);
    // No age earns both items, so 2 points are the most that it can add.
    let bands = "y = a if [s >= 3]\notherwise b\ny: target\nage, x: numeric
        s = points: +1 [65 <= age < 75], +2 [age >= 75], +1 for every 2 of [x], up to +2";
    let ages = numbers(&[("age", &[nan, nan, 80.0]), ("x", &[0.0, 2.0, 5.0])]);
    assert_snapshot!([explained(sepsis, &signs), explained(bands, &ages)].join("\n"));
}

#[test]
fn filling_in_missing_cells_changes_only_the_rows_that_were_named() {
    let mut changed = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::model(rng);
        let definitions = model.schema().definitions().flat_map(|(_, d)| d.selectors());
        let tests: Vec<_> = model.list().selectors().chain(definitions).collect();
        let asks = |s: &&Selector| s.names_missing() || model.schema().code_in(s).is_some();
        // A column about whose missing cells the model has something to say is left as it is.
        let asked =
            model.schema().needed(tests.into_iter().filter(asks).flat_map(Selector::attributes));
        let (table, mut filled) = (generate::table(rng, &model, 200), Table::with_rows(200));
        for (attribute, column) in table.iter() {
            let kept = asked[model.schema().find(&attribute.name).unwrap().index()];
            let cell = |cell: f64| {
                if cell.is_nan() && !kept { column.get(rng.usize(..200)) } else { cell }
            };
            filled
                .push(attribute.clone(), Column::plain(column.iter().map(cell).collect()))
                .unwrap();
        }
        let named = Unknowns::new(&model).could_change(&table).unwrap();
        let [before, after] = [&table, &filled].map(|table| model.predict(table).unwrap());
        for row in (0..200).filter(|&row| before[row] != after[row]) {
            assert!(named.contains(row), "seed {seed}, row {row}\n{model}");
            changed += 1;
        }
    }
    assert!(changed > 1000, "only {changed} rows changed");
}

#[test]
fn a_long_list_of_labels_is_explained_by_the_rows_own() {
    let labels = Vec::from_iter((0..2000).map(|code| format!("z{code}"))).join(",");
    let rules = format!(
        "y = a if [zip = {labels}]\ny = c if [zip != {labels}]\notherwise b\ny: target\nzip: nominal"
    );
    let table = Table::default().with_nominal("zip", ["z7", "new"]).unwrap();
    let expected = "[zip = z7 (one of 2,000 labels)]\n[zip = new (none of 2,000 labels)]";
    assert_eq!(explained(&rules, &table), expected);
}
