//! Printing, reading and explaining rules.

use fastrand::Rng;
use insta::assert_snapshot;
use mofn_core::{Definition, Evaluator, Examples, Explainer, Model, Selector, Table};

use crate::generate::{self, pick};

const CLINIC: &str = "
diagnosis = sick if [age > 40] & [signs >= 2]
diagnosis = sick if [biopsy = positive] (fixed)
otherwise well
signs = how many of these hold: [waist > 102] [smoker = yes] [activity = none..low or missing]
diagnosis: target (sick, well)
age, waist: numeric
smoker: nominal (no, yes), any-case
biopsy: nominal
activity: ordinal (none < low < high)";

fn patients() -> Examples {
    let mut rng = Rng::with_seed(1);
    let mut labels =
        |of: &[&'static str]| (0..1200).map(|_| pick(&mut rng, of)).collect::<Vec<_>>();
    let table = (Table::default().with_numeric("age", (0..1200).map(|row| f64::from(row % 70))))
        .and_then(|t| t.with_numeric("waist", (0..1200).map(|row| f64::from(80 + row % 41))))
        .and_then(|t| t.with_nominal("smoker", labels(&["yes", "no"])))
        .and_then(|t| t.with_nominal("biopsy", labels(&["positive", "clear", "", "", "", ""])))
        .and_then(|t| t.with_nominal("activity", labels(&["none", "low", "high", "high"])))
        .unwrap();
    let model = Model::from_rules(CLINIC).unwrap();
    let noisy = |(row, class): (usize, mofn_core::ClassId)| {
        ["sick", "well"][class.index() ^ usize::from(row % 23 == 0)]
    };
    let classes = model.predict(&table).unwrap().into_iter().enumerate().map(noisy);
    Examples::new(table.with_nominal("diagnosis", classes).unwrap(), "diagnosis").unwrap()
}

#[test]
fn a_counted_model_reads_well() {
    assert_snapshot!(Model::from_rules(CLINIC).unwrap().recounted(&patients()).unwrap());
}

#[test]
fn every_form_is_read_as_people_type_it() {
    let text = "\u{feff}# A comment\r\n\
        y: Target\r\n\
        y: weights (<A> = 3)\n"
        .replace("<A>", "'>50K'")
        + "a, b, Body Mass: numeric, decimal-comma, missing (n/a)
        seen: date, day-first
        c, d: nominal
        unused: numeric
        y = “>50K” IF [a ≥ 1e3][40 >= b > 30] and [c == x or y]   # trailing
            & [d <> missing] fixed
        y = no
            if [c = d] && [d = \"c\", missing] & [seen = 2024-01-31..2024-02-01 08:30]
        y = no if [n = 0, 2..3] & [both] & [band != low] & [ratio < a or missing]
        otherwise: y = no
        n = how many of these 9 hold [either = false], [Body Mass = 25], [test = true]
        both = [a < 0] & [b < 0]
        either = any of:
            [a = missing]
            [c != x, y]
        test = [a > column b]
        ratio = Body Mass / a
        band = the first of these: low if [a < 1], high if [a >= 1]";
    assert_snapshot!(Model::from_rules(&text).unwrap());
}

#[test]
fn faults_are_pointed_at() {
    let edits = [
        ("[age > 40]", "[agee > 40]"),
        ("[age > 40]", "[weight > 40]"),
        ("[age > 40]", "[age > 40"),
        ("[age > 40]", "age > 40"),
        ("[age > 40]", "[age > forty]"),
        ("[age > 40]", "[age > wiast]"),
        ("[age > 40]", "[age > 40,5]"),
        ("[age > 40]", "[age != 40]"),
        ("[age > 40]", "[30 < age > 40]"),
        ("] & [signs", "] or [signs"),
        ("[signs >= 2]", "[signs = 4]"),
        ("[smoker = yes]", "[smoker = yess]"),
        ("[smoker = yes]", "[smoker = \"yes]"),
        ("[smoker = yes]", "[signs = 1]"),
        ("[biopsy = positive]", "[biopsy > positive]"),
        ("sick if [age", "sik if [age"),
        ("sick if [age", ">50K if [age"),
        ("diagnosis = sick if [age", "outcome = sick if [age"),
        ("diagnosis = sick if [age", "if [age"),
        ("otherwise well", ""),
        ("otherwise well", "otherwise well\ndiagnosis = sick if [age > 1]"),
        ("how many of", "at least 2 of"),
        ("diagnosis: target (sick, well)", ""),
        ("waist: numeric", "waist: number"),
        ("biopsy: nominal", "biopsy, age: nominal"),
        ("(none < low < high)", ""),
    ];
    let fault = |(old, new)| Model::from_rules(&CLINIC.replace(old, new)).unwrap_err().to_string();
    assert_snapshot!(edits.map(fault).join("\n"));
}

#[test]
fn plain_words_and_codes_match_however_they_are_spelt() {
    let rules =
        "y = a if [smoker = yes] & [stage = 2]\notherwise b\ny: target\nsmoker, stage: nominal";
    let table = Table::default().with_nominal("smoker", ["YES"]).unwrap();
    let table = table.with_nominal("stage", ["2.0"]).unwrap();
    let decide = |rules: &str| Model::from_rules(rules).unwrap().decide(&table).unwrap();
    assert_eq!((decide(rules), decide(&format!("{rules}, exact"))), (vec![0], vec![1]));
}

#[test]
fn a_truth_value_or_a_number_is_one_label_however_it_is_written() {
    let matches = |labels: &str, cells: [&str; 3]| {
        let first = labels.split(',').next().unwrap();
        let rules =
            format!("y = a if [x = {first}]\notherwise b\ny: target\nx: nominal ({labels})");
        let table = Table::default().with_nominal("x", cells).unwrap();
        Model::from_rules(&rules)
            .unwrap()
            .decide(&table)
            .unwrap()
            .into_iter()
            .map(|place| place == 0)
            .collect::<Vec<_>>()
    };
    assert_eq!(matches("1, 0", ["True", "1.0", "false"]), [true, true, false]);
    assert_eq!(matches("True, False", ["1", "1.0", "0"]), [true, true, false]);
    assert_eq!(matches("yes, no", ["TRUE", "YES", "1"]), [true, true, false]);
    assert_eq!(matches("1.0, 0.5, 1.5", ["1", "1.0", "1.5"]), [true, true, false]);
    assert_eq!(matches("1, true", ["1", "true", "TRUE"]), [true, false, false]);
}

#[test]
fn data_can_stand_in_for_declarations() {
    let (examples, rules) = (patients(), "diagnosis = sick if [biopsy = positive]\notherwise well");
    let model = Model::from_rules_over(rules, &examples).unwrap();
    assert_eq!(model.schema().inputs().map(|input| &input.name).collect::<Vec<_>>(), ["biopsy"]);
    let error = Model::from_rules_over(&rules.replace("positive", "postive"), &examples);
    assert!(error.unwrap_err().problem.ends_with("did you mean \"positive\"?"));
}

#[test]
fn printed_models_read_back_and_decide_alike() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let model = generate::model(rng);
        let table = generate::table(rng, &model, 100);
        let classes = (0..100).map(|_| pick(rng, &model.target().classes));
        let labelled = table.clone().with_nominal(&model.target().name, classes).unwrap();
        let examples = Examples::new(labelled, &model.target().name).unwrap();
        let text = model.clone().recounted(&examples).unwrap().to_string();

        let read = Model::from_rules(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(read.decide(&table).unwrap(), model.decide(&table).unwrap(), "{text}");
        assert_eq!((read.target(), read.class_weights()), (model.target(), model.class_weights()));
        assert_eq!(read.conditions(), model.conditions());
        for (read, rule) in read.rules().iter().zip(model.rules()) {
            assert_eq!((read.class, read.fixed), (rule.class, rule.fixed));
        }
        for read in read.schema().inputs() {
            let given = model.schema().attribute(model.schema().find(&read.name).unwrap());
            assert_eq!((&read.reading, &read.knowledge), (&given.reading, &given.knowledge));
            let question = |labels: &[String]| labels.iter().any(|label| label == "?");
            assert_eq!(read.domain.labels().map(question), given.domain.labels().map(question));
        }
    }
}

#[test]
fn conditions_can_be_recounted_from_the_text() {
    let text = "y = a if [n = 1, 2] & [30 < x <= 40] & [r > 2]
        y = a if [n = 1..2] & [x > z] & [c = p, q]
        otherwise b
        n = how many of these hold: [1 <= z < 2] [c != p] [x = 3]
        r = x / z
        y: target
        x, z: numeric
        c: nominal";
    for model in [text, CLINIC].map(|text| Model::from_rules(text).unwrap()) {
        let printed = model.to_string();
        let selectors = printed.split('[').skip(1).map(|rest| rest.split(']').next().unwrap());
        let signs = selectors.map(|selector| selector.matches('<').count().max(1));
        assert_eq!(signs.sum::<usize>() + printed.matches(" / ").count(), model.conditions());
    }
}

#[test]
fn a_column_with_thousands_of_labels_prints_only_those_in_use() {
    let labels: Vec<_> = (0..5000).map(|code| format!("z{code}")).collect();
    let text = format!(
        "y = a if [zip != z7]\notherwise b\ny: target\nzip: nominal ({})",
        labels.join(",")
    );
    let printed = Model::from_rules(&text).unwrap().to_string();
    assert!(printed.ends_with("\nzip: nominal\n"), "{printed}");
}

#[test]
fn mutated_and_arbitrary_text_never_panics() {
    let mut accepted = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let mut bytes = generate::model(rng).to_string().into_bytes();
        if seed % 10 == 0 {
            rng.fill(&mut bytes);
        }
        for _ in 0..rng.usize(1..4) {
            let (at, from) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            let piece = bytes[from..].iter().take(rng.usize(..12)).copied().collect::<Vec<_>>();
            bytes.splice(at..(at + rng.usize(..4)).min(bytes.len()), piece);
        }
        match Model::from_rules(&String::from_utf8_lossy(&bytes)) {
            Ok(model) => accepted += usize::from(Model::from_rules(&model.to_string()).is_ok()),
            Err(error) => assert!(error.line >= 1 && error.column >= 1),
        }
    }
    assert!(accepted > 100, "the mutations should leave some texts sound, not {accepted}");
}

#[test]
fn a_long_chain_of_definitions_is_refused() {
    let chain: String = (0..50_000).map(|n| format!("d{n} = [d{} = true]\n", n + 1)).collect();
    let text = format!("y = a if [d0]\notherwise b\ny: target\n{chain}d50000: nominal");
    assert!(Model::from_rules(&text).unwrap_err().problem.ends_with("the limit is 32"));
}

#[test]
fn explanations_name_the_rule_and_the_items_that_hold() {
    let (model, examples) = (Model::from_rules(CLINIC).unwrap(), patients());
    let explained = Explainer::new(&model).explain(examples.table()).unwrap();
    assert_eq!(explained.places(), model.decide(examples.table()).unwrap());

    let schema = model.schema();
    let Some((_, Definition::Count(items))) = schema.definitions().next() else { panic!() };
    let evaluator = Evaluator::new(schema, examples.table()).unwrap();
    let rows = |item: &Selector| evaluator.rows(std::slice::from_ref(item));
    let items: Vec<_> = items.iter().map(|item| (rows(item), schema.selector_text(item))).collect();
    for (row, text) in explained.texts().enumerate() {
        let held = items.iter().filter(|(rows, _)| rows.contains(row));
        let held: Vec<_> = held.map(|(_, item)| item.trim_matches(['[', ']'])).collect();
        let count = format!("signs is {} of 3: {}", held.len(), held.join(", "));
        let count = count.trim_end_matches(": ");
        let expected = match explained.places()[row] {
            0 => format!("[age > 40] & [signs >= 2]; {count}"),
            1 => "[biopsy = positive]".to_owned(),
            _ => format!("no rule matches; {count}"),
        };
        assert_eq!(text.split("; unknown").next(), Some(&*expected));
    }
}
