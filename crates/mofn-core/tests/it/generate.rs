//! Seeded models that use every form of selector and definition, and tables to try them on.

use fastrand::Rng;
use mofn_core::*;

/// Text that has to survive as a name and as a label. No two differ only in letter case.
#[rustfmt::skip]
pub const AWKWARD: [&str; 44] = [
    "age", "blood pressure", "two  spaces", "<script>", "it's", "'x'", "a\"b", "back\\slash", "end\\",
    "=1+1", "a,b", "a&b", "[x]", "(y)", "1st", "7", "2.5", "1..2", "x.", ".x", "+", "-", "a - b",
    "a/b", ">50K", "#1", "missing", "if", "or", "otherwise", "column", "column 3", "all of these",
    "target", "and", "é 雪", "a\nb", "a`b", "${x}", "50%", "select", "2024-01-31", "a:b; --", "...",
];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn distinct(rng: &mut Rng, count: usize) -> Vec<String> {
    let mut all = AWKWARD.map(String::from).to_vec();
    rng.shuffle(&mut all);
    all.truncate(count);
    all
}

/// A cell or threshold, from so few that they often meet.
fn number(rng: &mut Rng, attribute: &Attribute) -> f64 {
    match attribute.domain {
        Domain::Date => {
            let day = pick(rng, &[-365.0, 0.0, 19_000.0, 19_001.0]);
            86_400.0 * day + pick(rng, &[0.0, 0.0, 0.0, 3_600.0, 45_296.5])
        }
        // Short names are whole numbers, for a database to hold as integers.
        _ if attribute.name.len() < 4 => pick(rng, &[-3.0, 0.0, 1.0, 2.0, 3.0, 7.0, 2e9]),
        _ => pick(rng, &[-2.5, 0.0, 0.1, 0.2, 0.1 + 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 1e-9, 1e17]),
    }
}

fn input(rng: &mut Rng, name: String) -> Attribute {
    let labels = |labels: &[&str]| labels.iter().map(|&label| label.to_owned()).collect();
    let mut reading = Reading::default();
    let domain = match rng.usize(..11) {
        0..=2 => Domain::Numeric,
        3 => {
            reading.turn_on(pick(rng, &Reading::WORDS[2..]));
            Domain::Date
        }
        4 => Domain::Ordinal(labels(&["low", "so so", "x.", ".x", "it's"])),
        5 => {
            reading.any_case = true;
            Domain::Nominal(labels(pick(rng, &[&["No", "Yes"], &["false", "true"]])))
        }
        6 => {
            reading.whole_numbers = true;
            Domain::Nominal(labels(&["0", "1", "7"]))
        }
        7 => {
            reading.missing = labels(&["N/A", "not known"]);
            let codes = (100..100 + pick(rng, &[0, 40])).map(|code| code.to_string()).collect();
            Domain::Nominal([distinct(rng, 20), labels(&["?"]), codes].concat())
        }
        _ => Domain::Nominal(distinct(rng, 4)),
    };
    let mut attribute = Attribute { reading, ..Attribute::new(name, domain) };
    if attribute.domain == Domain::Numeric && rng.usize(..3) == 0 {
        attribute.knowledge = Knowledge {
            direction: pick(rng, &[None, Some(Direction::Decreasing)]),
            cuts: pick(rng, &[vec![], vec![0.5, 2.0]]),
            required: rng.bool(),
            cost: rng.bool().then_some(12.5),
            unit: rng.bool().then(|| "mg/dL".to_owned()),
            codes: pick(rng, &[vec![], vec![0.0], vec![1.0, 3.0]]),
            no_missing_tests: rng.bool(),
        };
    }
    attribute
}

fn selector(rng: &mut Rng, schema: &Schema) -> Selector {
    use Relation::*;
    loop {
        let id = AttributeId::new(rng.usize(..schema.len()));
        let (size, codes) = (schema.domain(id).size(), &schema.attribute(id).knowledge.codes);
        let bound = |rng: &mut Rng| {
            let discrete = size.map(|size| rng.usize(..size) as f64);
            let value = discrete.unwrap_or_else(|| number(rng, schema.attribute(id)));
            (rng.usize(..3) > 0).then(|| Bound { value, inclusive: rng.bool() })
        };
        let values = |rng: &mut Rng| (0..size.unwrap_or(0) as u32).filter(|_| rng.bool()).collect();
        let test = match rng.usize(..10) {
            0 | 1 if size.is_some() || rng.usize(..4) == 0 => Test::In(values(rng)),
            2 => Test::NotIn(values(rng)),
            3 if !codes.is_empty() => Test::between(codes[0], codes[0]),
            3..=6 => Test::Range { lower: bound(rng), upper: bound(rng) },
            _ => Test::Compare(
                pick(rng, &[Equal, NotEqual, Less, AtMost, Greater, AtLeast]),
                AttributeId::new(rng.usize(..schema.len())),
            ),
        };
        let selector = Selector { attribute: id, test, missing: rng.usize(..4) == 0 };
        if schema.check_selector(&selector).is_ok() {
            return selector;
        }
    }
}

fn selectors(rng: &mut Rng, schema: &Schema, most: usize) -> Vec<Selector> {
    (0..rng.usize(1..=most)).map(|_| selector(rng, schema)).collect()
}

fn items(rng: &mut Rng, schema: &Schema) -> Vec<Item> {
    let item = |_| {
        let attribute = AttributeId::new(rng.usize(..schema.len()));
        let (steps, rising) = (rng.u32(1..=4), rng.bool());
        let term = match schema.domain(attribute) {
            _ if rng.usize(..8) == 0 => Term::All(Vec::new()),
            Domain::Ordinal(_) => {
                let from = if rising { 0.0 } else { 4.0 };
                Term::Steps(Steps { attribute, from, width: 1.0, steps, rising })
            }
            domain @ (Domain::Numeric | Domain::Date) if rng.bool() => {
                let widths = if *domain == Domain::Date { [0.5, 86_400.0] } else { [0.1, 1.0] };
                let (from, width) = (number(rng, schema.attribute(attribute)), pick(rng, &widths));
                Term::Steps(Steps { attribute, from, width, steps, rising })
            }
            _ => Term::All(selectors(rng, schema, 2)),
        };
        Item { points: rng.i32(-3..=3), term, fixed: rng.usize(..8) == 0 }
    };
    (0..4).map(item).collect()
}

fn definition(rng: &mut Rng, schema: &Schema) -> Definition {
    use Operation::*;
    let numbers: Vec<_> = schema.ids().filter(|&id| schema.domain(id).is_number()).collect();
    match rng.usize(..10) {
        0 => Definition::Selector(selector(rng, schema)),
        1 => Definition::All(selectors(rng, schema, 3)),
        2 => Definition::Any(selectors(rng, schema, 3)),
        3 => {
            let case = |(selector, label)| Case { selector, label };
            let cases = selectors(rng, schema, 3).into_iter().zip(distinct(rng, 3));
            Definition::Mapping(cases.map(case).collect())
        }
        4 | 5 if !numbers.is_empty() => {
            let operation = pick(rng, &[Add, Subtract, Multiply, Divide]);
            Definition::Arithmetic(pick(rng, &numbers), operation, pick(rng, &numbers))
        }
        6 | 7 => Definition::Score(items(rng, schema)),
        _ => Definition::Count(selectors(rng, schema, 5)),
    }
}

pub fn model(rng: &mut Rng) -> Model {
    let mut names = distinct(rng, 12).into_iter();
    let mut name = || names.next().unwrap();
    let mut schema = Schema::default();
    for _ in 0..rng.usize(1..=6) {
        schema.add_input(input(rng, name())).unwrap();
    }
    for _ in 0..rng.usize(..=5) {
        schema.define(&name(), definition(rng, &schema)).unwrap();
    }
    let target = Target::new(name(), distinct(rng, 6));
    let rule = |place| Rule {
        selectors: selectors(rng, &schema, 2),
        class: ClassId::new(place),
        fixed: rng.usize(..5) == 0,
    };
    let list = RuleList { rules: (0..5).map(rule).collect(), otherwise: ClassId::new(5) };
    let weights = (0..6).map(|_| pick(rng, &[1.0, 1.0, 1.0, 1.0, 1.0, 2.5])).collect();
    let scored = [5, 0, 3, 2, 4, 1].into_iter().take(pick(rng, &[0, 0, 0, 0, 0, 2, 6]));
    let scores: Vec<_> = scored.map(|class| (ClassId::new(class), items(rng, &schema))).collect();
    let model = Model::new(schema, target, list).unwrap().with_class_weights(weights).unwrap();
    if scores.is_empty() { model } else { model.with_class_scores(scores).unwrap() }
}

/// A table for `model`, with missing cells and labels that it has not seen.
pub fn table(rng: &mut Rng, model: &Model, rows: usize) -> Table {
    let mut table = Table::with_rows(rows);
    for attribute in model.schema().inputs() {
        let mut attribute = attribute.clone();
        if let Some(labels) = attribute.domain.labels() {
            let unseen = ["9".to_owned(), "12".to_owned()];
            attribute.domain = Domain::Nominal([&unseen[..rng.usize(..=2)], labels].concat());
        }
        let cell = |_| match attribute.domain.size() {
            _ if rng.usize(..8) == 0 => f64::NAN,
            Some(size) => rng.usize(..size) as f64,
            None => number(rng, &attribute),
        };
        let column = Column::plain((0..rows).map(cell).collect());
        table.push(attribute, column).unwrap();
    }
    table
}
