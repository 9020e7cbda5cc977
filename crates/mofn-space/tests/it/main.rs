//! The bit planes, kernels and caches of a space agree with naive counts over the evaluator.

use fastrand::Rng;
use mofn_core::{
    Attribute, AttributeId, Bits, ClassId, Column, Definition, Domain, Evaluator, Examples,
    Operation, Relation, Rule, RuleList, Selector, Table, Test, Weights,
};
use mofn_space::{Cost, DefinitionCosts, Mdl, Sides, Space};

/// Columns of every kind that the space bins differently, and a few constructed from them.
fn space(seed: u64) -> (Examples, Space) {
    let mut rng = Rng::with_seed(seed);
    let rows = [5, 200, 6000][seed as usize % 3];
    let gaps = seed.is_multiple_of(2);
    let mut table = Table::default();
    for (name, values) in [
        ("two", 2),
        ("five", 5),
        ("alike", 6),
        ("many", 700),
        ("order", 40),
        ("few", 9),
        ("fine", 100_000),
    ] {
        let labels = (0..values).map(|i| format!("v{i}"));
        let attribute = match name {
            "few" | "fine" => Attribute::numeric(name),
            "order" => Attribute::new(name, Domain::Ordinal(labels.collect())),
            _ => Attribute::nominal(name, labels),
        };
        let cells = (0..rows)
            .map(|_| if gaps && rng.u8(..8) == 0 { f64::NAN } else { rng.usize(..values) as f64 });
        table.push(attribute, Column::plain(cells.collect())).unwrap();
    }
    let table =
        table.with_nominal("class", (0..rows).map(|_| ["a", "b", "c"][rng.usize(..3)])).unwrap();
    let frequency = (seed % 4 == 1).then(|| (0..rows).map(|_| f64::from(rng.u8(1..40))).collect());
    // On this many rows the heaviest weight is common, so none is trimmed.
    let relative = (seed % 5 == 2 && rows > 5)
        .then(|| (0..rows).map(|_| f64::from(1 << rng.u8(..3))).collect());
    let examples = Examples::weighted(table, "class", Weights { frequency, relative }).unwrap();

    let mut space = Space::new(&examples).unwrap();
    let id = AttributeId::new;
    let ratio =
        space.construct("ratio", Definition::Arithmetic(id(6), Operation::Divide, id(5))).unwrap();
    let same = Selector::new(id(1), Test::Compare(Relation::Equal, id(2)));
    let less =
        Selector { missing: true, ..Selector::new(ratio, Test::Compare(Relation::Less, id(6))) };
    let items = vec![
        same.clone(),
        less,
        Selector::new(id(6), Test::above(33_333.3)),
        Selector::new(id(4), Test::at_most(7.0)),
    ];
    for definition in [
        Definition::Selector(same),
        Definition::Any(items.clone()),
        Definition::All(items.clone()),
        Definition::Count(items),
    ] {
        space.construct("made", definition).unwrap();
    }
    (examples, space)
}

/// The weight of each class where all of `selectors` hold, row by row.
fn naive(examples: &Examples, space: &Space, selectors: &[Selector]) -> Vec<f64> {
    let mut weights = vec![0.0; examples.target().classes.len()];
    let scale = space.total() / (0..examples.len()).map(|row| examples.weight(row)).sum::<f64>();
    for row in Evaluator::new(space.schema(), examples.table()).unwrap().rows(selectors).iter() {
        weights[examples.class(row).index()] += scale * examples.weight(row);
    }
    weights
}

fn close(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-4 * (1.0 + a.abs()))
}

fn any_selector(rng: &mut Rng, space: &Space) -> Selector {
    let id = AttributeId::new(rng.usize(..space.schema().len()));
    let positions: Vec<usize> = space.all().iter().collect();
    let mut cell =
        || Some(space.cell(id, positions[rng.usize(..positions.len())])).filter(|c| !c.is_nan());
    let ((a, b), ordered) = ((cell(), cell()), space.schema().domain(id).is_ordered());
    let test = match (a.zip(b).map(|(a, b)| (a.min(b), a.max(b))), rng.u8(..4)) {
        (Some((a, b)), 0) if ordered => Test::between(a, b),
        (Some((a, _)), 1) if ordered => Test::above(a),
        (Some((_, b)), _) if ordered => Test::below(b),
        (Some((a, b)), 0) if a < b => Test::In(vec![a as u32, b as u32]),
        (Some((a, _)), _) => Test::NotIn(vec![a as u32]),
        (None, _) => Test::NotIn(Vec::new()),
    };
    Selector { missing: rng.bool(), ..Selector::new(id, test) }
}

#[test]
fn selectors_hold_where_the_evaluator_says() {
    for seed in 0..20 {
        let ((examples, space), mut rng) = (space(seed), Rng::with_seed(seed));
        for _ in 0..30 {
            let selectors: Vec<_> =
                (0..rng.usize(1..4)).map(|_| any_selector(&mut rng, &space)).collect();
            let expected = naive(&examples, &space, &selectors);
            let found = space.class_weights(&space.rows_of_all(&selectors));
            assert!(
                close(&found, &expected),
                "seed {seed}: {selectors:?}: {found:?} is not {expected:?}"
            );
            assert_eq!(
                space.rows_of_all(&space.merged(selectors.clone())),
                space.rows_of_all(&selectors)
            );
            let short = Bits::from_words(space.all().words()[..3].to_vec());
            for selector in &selectors {
                let among = space.rows_among(selector, &short);
                assert!(among.iter().eq((&space.rows(selector) & &short).iter()), "{selector:?}");
                assert_eq!(
                    space.rows(&space.rounded(selector)),
                    space.rows(selector),
                    "{selector:?}"
                );
                if let Some(negated) = selector.negated() {
                    assert_eq!(space.rows(&negated), space.all() - &space.rows(selector));
                }
            }
        }
    }
}

#[test]
fn a_scan_weighs_each_selector_as_a_naive_count_does() {
    for seed in 0..20 {
        let ((examples, space), mut rng) = (space(seed), Rng::with_seed(seed));
        check_scans(&examples, &space, &mut rng);
        // With no attribute of very many labels, it is counted from a matrix and not in histograms.
        let mut narrow = space.clone();
        narrow.set_active(space.schema().find("many").unwrap(), false);
        check_scans(&examples, &narrow, &mut rng);
    }
}

fn check_scans(examples: &Examples, space: &Space, rng: &mut Rng) {
    // In histograms, wide contexts are counted from the planes and narrow ones position by position.
    let contexts =
        [0, 1, 4].map(|depth| Vec::from_iter((0..depth).map(|_| any_selector(rng, space))));
    let groups = contexts.each_ref().map(|context| {
        let rows: Bits = space.rows_of_all(context);
        Sides::of_class(space, ClassId::new(0), &rows)
    });
    let mut some: Vec<_> = space.attributes().filter(|_| rng.bool()).collect();
    rng.shuffle(&mut some);
    for scan in [space.scan(&groups), space.scan_among(&some, &groups)] {
        for _ in 0..scan.splits().min(10) {
            let (split, side) = (rng.usize(..scan.splits()), rng.usize(..2));
            let mut scores = [vec![0.0; scan.splits()], vec![0.0; scan.splits()]];
            scores[side][split] = 1.0;
            let selector = scan.best(&scores, |_| 0.0).unwrap().selector;
            let weights = |group| {
                let ((p, n), (all_p, all_n)) = (scan.inside(group), scan.totals(group));
                [[p[split], n[split]], [all_p - p[split], all_n - n[split]]][side]
            };
            let scored = [scan.scores(|p, _, _| p), scan.scores(|_, n, _| n)];
            assert_eq!(scored.map(|scores| scores[side][split]), weights(0));
            for (group, context) in contexts.iter().enumerate() {
                let naive =
                    naive(examples, space, &[context.clone(), vec![selector.clone()]].concat());
                let (found, expected) = (weights(group), [naive[0], naive[1..].iter().sum()]);
                assert!(
                    (0..2)
                        .all(|i| (f64::from(found[i]) - expected[i]).abs() <= 1e-5 * space.total()),
                    "{selector:?}: {found:?} is not {expected:?}"
                );
            }
        }
    }
}

#[test]
fn a_model_decides_the_examples_as_its_description_does() {
    for seed in 0..20 {
        let ((examples, space), mut rng) = (space(seed), Rng::with_seed(seed));
        let rules = (0..4).map(|_| {
            Rule::new(
                vec![any_selector(&mut rng, &space), any_selector(&mut rng, &space)],
                ClassId::new(0),
            )
        });
        let list = RuleList { rules: rules.collect(), otherwise: ClassId::new(0) };
        let expected =
            Evaluator::new(space.schema(), examples.table()).unwrap().decide(&list.rules);
        assert_eq!(
            space.model(&list, &Mdl).unwrap().decide(examples.table()).unwrap(),
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn a_shared_definition_is_charged_once_and_an_empty_set_weighs_nothing() {
    let (_, mut space) = space(1);
    let ratio = space.schema().find("ratio").unwrap();
    let square = Definition::Arithmetic(ratio, Operation::Multiply, ratio);
    let square = space.construct("square", square).unwrap();
    let selectors = [ratio, square, square].map(|id| Selector::new(id, Test::above(1.0)));
    let rules = selectors.map(|selector| Rule::new(vec![selector], ClassId::new(0))).to_vec();
    let rule_bits: f64 = rules.iter().map(|rule| Mdl.rule_bits(&space, &rule.selectors)).sum();
    let length = Mdl.length(&space, &RuleList { rules, otherwise: ClassId::new(1) });
    let (bits, size) = DefinitionCosts::new(&space, &Mdl).added([ratio, square, square], |_| false);
    assert!(close(&[bits], &[length.model_bits - rule_bits]) && size == 2, "{bits} {length:?}");
    assert_eq!(space.weight(&Bits::default()), 0.0);
}

#[test]
fn no_spread_of_relative_weights_makes_a_row_count_for_more_than_one() {
    let mut rng = Rng::with_seed(1);
    let table = Table::default().with_numeric("x", (0..500).map(f64::from)).unwrap();
    let table = table.with_nominal("y", (0..500).map(|row| ["a", "b"][row % 2])).unwrap();
    for spread in [0.0, 2.0, 10.0, 60.0] {
        let relative = Some((0..500).map(|_| 1e3 * (spread * rng.f64()).exp()).collect());
        let weights = Weights { frequency: None, relative };
        let space = Space::new(&Examples::weighted(table.clone(), "y", weights).unwrap()).unwrap();
        assert!(space.total() <= 500.0 + 1e-6, "{spread}: {}", space.total());
        for position in space.all().iter() {
            let mut row = space.none();
            row.insert(position);
            assert!(space.evidence(&row).iter().sum::<f64>() <= 1.0 + 1e-9, "{spread}");
        }
    }
}

#[test]
fn a_threshold_is_the_roundest_number_in_its_gap() {
    let rounded = |below: f64, above: f64| {
        let table = Table::default()
            .with_numeric("x", [below, above])
            .unwrap()
            .with_nominal("y", ["a", "b"])
            .unwrap();
        let space = Space::new(&Examples::new(table, "y").unwrap()).unwrap();
        space
            .schema()
            .selector_text(&space.rounded(&Selector::new(AttributeId::new(0), Test::above(below))))
    };
    let gaps = [
        (4.0, 5.0),
        (9.0, 10.0),
        (101.37, 102.9),
        (0.000_123_4, 0.000_131),
        (-3.2, 0.7),
        (-17.5, -11.0),
        (8_731.0, 12_004.0),
        // 32 bits hold 0.5 exactly, and not 0.3.
        (0.3, 0.4),
        (0.5, 0.6),
        (7.0, f64::MAX),
    ];
    insta::assert_snapshot!(
        gaps.map(|(below, above)| format!("{below:?} | {above:?}: {}", rounded(below, above)))
            .join("\n")
    );
}
