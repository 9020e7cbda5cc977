//! Demands where few rows are flagged: on new rows, and for a list of rules.

use std::assert_matches;

use fastrand::Rng;
use mofn::{Decider, Detection, Evaluation, Examples, Focus, Learner, Model, Note, Options, Table};

use crate::concepts::text;

/// A risk that rises smoothly, by `strength`, with five of eight columns.
fn patients(seed: u64, rows: usize, strength: f64) -> Examples {
    let mut rng = Rng::with_seed(seed);
    let mut column = || Vec::from_iter((0..rows).map(|_| 2.0 * (rng.f64() + rng.f64() - 1.0)));
    let columns = [(); 8].map(|()| column());
    let class = |row: usize| {
        let terms = columns.iter().zip([1.0, 0.8, 0.6, 0.4, 0.3]).map(|(cells, b)| b * cells[row]);
        let odds = (strength * terms.sum::<f64>() - 2.0).exp();
        if rng.f64() < odds / (1.0 + odds) { "yes" } else { "no" }
    };
    let mut table = Table::default().with_nominal("y", (0..rows).map(class)).unwrap();
    for (place, cells) in columns.into_iter().enumerate() {
        table = table.with_numeric(&format!("x{place}"), cells).unwrap();
    }
    Examples::new(table, "y").unwrap()
}

fn of(share: f64) -> Option<(String, f64)> {
    Some(("yes".to_owned(), share))
}

fn learn(rows: &Examples, options: Options) -> Result<Model, String> {
    Ok(Learner::new(options).unwrap().learn(rows).map_err(|error| error.to_string())?.model)
}

fn detection(model: &Model, rows: &Examples) -> Detection {
    let focus = Focus { positive: Some("yes"), ..Focus::default() };
    Evaluation::focused(model, rows, focus).unwrap().metrics.detection.unwrap()
}

/// The precision and the recall that the risks of `model` imply on `rows`.
fn implied(model: &Model, rows: &Examples) -> [f64; 2] {
    let yes = model.target().class("yes").unwrap();
    let [mut flagged, mut found, mut cases] = [0.0; 3];
    for verdict in Decider::new(model).verdicts(rows.table()).unwrap().iter() {
        let (flag, risk) = (f64::from(verdict.class == yes), verdict.probabilities[yes.index()]);
        (flagged, found, cases) = (flagged + flag, found + flag * risk, cases + risk);
    }
    [found / flagged, found / cases]
}

#[test]
fn a_cut_allows_for_the_luck_of_the_training_rows() {
    const TABLES: u64 = 12;
    let card = || Options { scorecard: Some(true), ..Options::default() };
    let (later, mut precision, mut recall) = (patients(TABLES, 30_000, 1.0), 0.0, 0.0);
    for rows in (0..TABLES).map(|seed| patients(seed, 2000, 1.0)) {
        let model = learn(&rows, Options { min_precision: of(0.6), ..card() }).unwrap();
        assert!(detection(&model, &rows).ppv >= Some(0.6), "{model}");
        assert!(implied(&model, &rows)[0] > 0.58, "{model}");
        precision += detection(&model, &later).ppv.unwrap() / TABLES as f64;
        let model = learn(&rows, Options { min_recall: of(0.6), ..card() }).unwrap();
        assert!(detection(&model, &rows).sensitivity >= Some(0.6), "{model}");
        assert!(implied(&model, &rows)[1] > 0.58, "{model}");
        recall += detection(&model, &later).sensitivity.unwrap() / TABLES as f64;
    }
    assert!((precision - 0.6).abs() < 0.02 && (recall - 0.6).abs() < 0.02, "{precision}, {recall}");
}

#[test]
fn a_precision_that_rests_on_few_rows_is_mentioned() {
    let rows = patients(0, 4000, 1.0);
    let mentioned = [0.4, 0.6, 0.75, 0.82].map(|share| {
        let options = Options { min_precision: of(share), ..Options::default() };
        let learned = Learner::new(options).unwrap().learn(&rows).unwrap();
        let [low, _] = detection(&learned.model, &rows).ppv_interval.unwrap();
        let few = match learned.notes[..] {
            [Note::Met(..)] => None,
            [Note::Met(..), Note::FewFlagged(_, low)] => Some(low),
            _ => panic!("{:?}", learned.notes),
        };
        assert_eq!(few.is_some(), low < share - 0.1, "{share}: {low}");
        assert!(few.is_none_or(|few| (few - low).abs() < 1e-9), "{few:?}, {low}");
        few.is_some()
    });
    assert_matches!(mentioned, [false, .., true]);
}

#[test]
fn rules_meet_a_demand_that_no_class_weight_does() {
    let rules = || Options { scorecard: Some(false), ..Options::default() };
    let rows = patients(0, 4000, 0.5);
    assert!(learn(&rows, rules()).unwrap().rules().is_empty());
    let reached = |options| detection(&learn(&rows, options).unwrap(), &rows);

    assert!(reached(Options { min_precision: of(0.3), ..rules() }).ppv >= Some(0.3));
    for share in [0.02, 0.1] {
        let flagged = reached(Options { flag: of(share), ..rules() }).flagged;
        assert!((0.8 * share..=share).contains(&flagged), "{flagged} for {share}");
    }
    let short = reached(Options { min_recall: of(0.9), max_conditions: Some(1), ..rules() });
    assert!(short.sensitivity >= Some(0.9) && short.specificity > Some(0.1), "{short:?}");
}

#[test]
fn rules_take_over_where_no_cut_of_the_card_is_precise_enough() {
    // Two signs add up, and age matters only for the few who are old and have both.
    let mut rng = Rng::with_seed(0);
    let mut column = |most: u8| Vec::from_iter((0..6000).map(|_| f64::from(rng.u8(..most))));
    let [a, b, age, luck] = [2, 2, 100, 100].map(&mut column);
    let risk = |row: usize| match (a[row] + b[row], age[row]) {
        (2.0, 90.0..) => 97.0,
        (2.0, _) => 70.0,
        (1.0, _) => 27.0,
        _ => 5.0,
    };
    let classes = (0..6000).map(|row| if luck[row] < risk(row) { "yes" } else { "no" });
    let mut table = Table::default().with_nominal("y", classes).unwrap();
    for (name, cells) in [("a", &a), ("b", &b), ("age", &age)] {
        table = table.with_numeric(name, cells.clone()).unwrap();
    }
    let rows = Examples::new(table, "y").unwrap();
    let options = |scorecard| Options {
        min_precision: of(0.9),
        max_conditions: Some(3),
        scorecard,
        ..Options::default()
    };
    assert!(learn(&rows, options(Some(true))).unwrap_err().contains("cannot be met"));
    assert!(detection(&learn(&rows, options(None)).unwrap(), &rows).ppv >= Some(0.9));
}

#[test]
fn no_rule_is_made_of_noise_to_meet_a_demand() {
    let rules = || Options { scorecard: Some(false), ..Options::default() };
    let rows = patients(0, 4000, 0.0);
    let refusal = learn(&rows, Options { min_precision: of(0.5), ..rules() }).unwrap_err();
    assert!(refusal.contains("cannot be met"), "{refusal}");
    assert!(learn(&rows, Options { flag: of(0.1), ..rules() }).unwrap().rules().is_empty());
    assert!(learn(&rows, Options { min_recall: of(0.97), ..rules() }).unwrap().rules().is_empty());
}

/// Four rare signs that matter much, and a common one that matters too little for a card.
fn injuries(seed: u64, rows: usize) -> Examples {
    let mut rng = Rng::with_seed(seed);
    let signs = [
        ("a", 0.06, 2.6),
        ("b", 0.06, 2.2),
        ("c", 0.08, 1.9),
        ("d", 0.1, 1.3),
        ("pain", 0.6, 0.2),
        ("idle", 0.5, 0.0),
    ];
    let (mut table, mut log_odds) = (Table::default(), vec![-4.0_f64; rows]);
    for (name, share, effect) in signs {
        let cells = Vec::from_iter((0..rows).map(|_| f64::from(rng.f64() < share)));
        log_odds.iter_mut().zip(&cells).for_each(|(sum, cell)| *sum += effect * cell);
        table = table.with_numeric(name, cells).unwrap();
    }
    let class = |odds: &f64| if rng.f64() < 1.0 / (1.0 + (-odds).exp()) { "yes" } else { "no" };
    Examples::new(table.with_nominal("y", log_odds.iter().map(class)).unwrap(), "y").unwrap()
}

#[test]
fn a_recall_that_the_lowest_score_spoils_is_met_without_flagging_everyone() {
    let (rows, later) = (injuries(0, 8000), injuries(1, 40_000));
    let card = learn(&rows, Options::default()).unwrap();
    assert!(!card.to_string().contains("pain"), "{card}");
    let demand = || Options { min_recall: of(0.85), ..Options::default() };
    let forms = [
        demand(),
        Options { max_conditions: Some(5), ..demand() },
        Options { checklist: true, max_conditions: Some(5), ..demand() },
        Options { scorecard: Some(false), ..demand() },
    ];
    let models = forms.map(|options| learn(&rows, options).unwrap());
    for model in &models {
        let Detection { sensitivity, specificity, .. } = detection(model, &later);
        assert!(detection(model, &rows).sensitivity >= Some(0.85), "{model}");
        assert!(sensitivity > Some(0.82) && specificity > Some(0.3), "{model}");
    }
    assert!(models[1..3].iter().all(|model| model.conditions() <= 5));
    let risks = |model: &Model| {
        let verdicts = Decider::new(model).verdicts(later.table()).unwrap();
        Vec::from_iter(verdicts.iter().map(|verdict| verdict.probabilities.clone()))
    };
    assert!(risks(&models[0]) == risks(&card), "{}", models[0]);
    insta::assert_snapshot!(models.each_ref().map(text).join("\n\n"));
}
