//! Operators, judges and searches of one's own.

use mofn::aq::{Found, RuleSearch, Task};
use mofn::operators::Unused;
use mofn::{
    Definition, Description, Error, Folds, Hypothesis, Judge, Learner, Model, Operation, Operator,
    Options, Proposal, Selector, Sizes, Test,
};

use crate::concepts::*;

/// Proposes `(x1 + x2) * x3`, and retires the sum that it is built from.
struct Volume;

impl Operator for Volume {
    fn name(&self) -> &str {
        "volume"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let [a, b, c] =
            ["x1", "x2", "x3"].map(|name| hypothesis.space.schema().find(name).unwrap());
        let mut proposal = hypothesis.proposal();
        let sum = proposal.add("sum", Definition::Arithmetic(a, Operation::Add, b));
        proposal.add("volume", Definition::Arithmetic(sum, Operation::Multiply, c));
        proposal.retire(sum);
        proposal
    }
}

fn volumes() -> Rows {
    Rows::drawn(1, 600, 4, Draw::Numbers, |x| yes((x[0] + x[1]) * x[2] > 5000.0))
}

#[test]
fn an_operator_of_ones_own_works_under_each_method() {
    let rows = volumes();
    let from =
        Model::from_rules_over("class = yes if [x3 > 50]\notherwise no", &rows.examples()).ok();
    let methods = [
        Options::default(),
        Options { exact: true, ..Options::default() },
        Options { checklist: true, ..Options::default() },
        Options { from, ..Options::default() },
    ];
    for options in methods {
        let learned =
            Learner::new(options).unwrap().with_operator(Volume).learn(&rows.examples()).unwrap();
        assert!(text(&learned.model).contains("[volume "), "{}", learned.trace);
        assert!(rows.accuracy(&learned.model) > 0.99, "{}", learned.model);
    }
}

#[test]
fn an_attribute_can_be_retired_by_the_proposal_that_adds_it() {
    let learner = Learner::new(Options::default()).unwrap().with_operator(Volume);
    let trace = learner.learn(&volumes().examples()).unwrap().trace.to_string();
    assert!(trace.contains("retired sum\n"), "{trace}");
}

#[test]
fn unused_spares_what_has_not_been_tried() {
    let mut learner = Learner::new(Options::default()).unwrap();
    learner.driver_mut().stages = vec![vec![Box::new(Volume), Box::new(Unused)]];
    let model = learner.learn(&volumes().examples()).unwrap().model;
    assert!(text(&model).contains("[volume "), "{model}");
}

#[test]
fn sizes_keep_an_operator_of_ones_own() {
    let rows =
        Rows::drawn(
            1,
            600,
            4,
            Draw::Numbers,
            |x| yes((x[0] + x[1]) * x[2] > 5000.0 || x[3] > 95.0),
        );
    let examples = rows.examples();
    let options = Options { operators: Some(Vec::new()), ..Options::default() };
    let learner = Learner::new(options).unwrap().with_operator(Volume);
    let sizes =
        Sizes::new(&learner, &Folds::new(&examples, Some(2), None, 0).unwrap(), &()).unwrap();
    let three = sizes.sizes.iter().find(|size| size.max_conditions == Some(3)).unwrap();
    assert!(three.accuracy > 0.95, "{sizes}");
}

#[test]
fn a_judge_of_ones_own_chooses_the_round() {
    struct NothingConstructed;
    impl Judge for NothingConstructed {
        fn prefers(&self, candidate: &Description, other: &Description) -> bool {
            let (schema, list) = (candidate.space.schema(), &candidate.list);
            list.selectors().all(|selector| schema.definition(selector.attribute).is_none())
                && candidate.length.bits() < other.length.bits()
        }
    }
    let mut learner = Learner::new(Options::default()).unwrap().with_operator(Volume);
    learner.driver_mut().judge = Box::new(NothingConstructed);
    let learned = learner.learn(&volumes().examples()).unwrap();
    assert!(learned.trace.rounds.len() > 1, "{}", learned.trace);
    assert_eq!(learned.model.schema().definitions().count(), 0, "{}", learned.model);
}

#[test]
fn a_search_of_ones_own_finds_the_rules() {
    /// Finds a rule of one selector that takes in only what is above every negative.
    struct AboveAll;
    impl RuleSearch for AboveAll {
        fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
            let space = task.problem.space;
            let above = space.attributes().map(|id| {
                let negatives = task.sides.negative.iter().map(|position| space.cell(id, position));
                Selector::new(id, Test::above(negatives.fold(0.0, f64::max)))
            });
            let best = above
                .max_by_key(|selector| (space.rows(selector) & &task.uncovered.positive).count());
            Ok(best.map(|selector| Found { selectors: vec![selector], pays: true, work: 0 }))
        }
    }
    let options = Options { operators: Some(Vec::new()), ..Options::default() };
    let mut learner = Learner::new(options).unwrap().with_operator(Volume);
    learner.driver_mut().search = Box::new(AboveAll);
    let model = learner.learn(&volumes().examples()).unwrap().model;
    assert!(text(&model).starts_with("class = yes  if [volume > 5000]\notherwise no"), "{model}");
}
