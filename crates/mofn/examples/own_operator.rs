//! An operator of one's own: body mass index, from weight and height.
//!
//! `cargo run --example own_operator -- MODEL.json` saves a model that the stock `mofn` can use.

use mofn::{
    Definition, Examples, Hypothesis, Learner, Operation, Operator, Options, Proposal, Table,
};

struct BodyMassIndex;

impl Operator for BodyMassIndex {
    fn name(&self) -> &str {
        "body-mass-index"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (schema, mut proposal) = (hypothesis.space.schema(), hypothesis.proposal());
        if let (Some(weight), Some(height)) = (schema.find("weight"), schema.find("height")) {
            let square = proposal
                .add("height_squared", Definition::Arithmetic(height, Operation::Multiply, height));
            proposal.add("bmi", Definition::Arithmetic(weight, Operation::Divide, square));
        }
        proposal
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let people =
        (150..200).flat_map(|cm| (50..130).map(move |kg| (f64::from(cm) / 100.0, f64::from(kg))));
    let build = people.clone().map(|(m, kg)| if kg / (m * m) >= 30.0 { "obese" } else { "other" });
    let table = Table::default()
        .with_numeric("height", people.clone().map(|person| person.0))?
        .with_numeric("weight", people.map(|person| person.1))?
        .with_nominal("build", build)?;

    // With `Options::default()`, the stock operators would run after ours.
    let options = Options { operators: Some(Vec::new()), ..Options::default() };
    let learner = Learner::new(options)?.with_operator(BodyMassIndex);
    let model = learner.learn(&Examples::new(table, "build")?)?.model;
    print!("{model}");
    if let Some(path) = std::env::args().nth(1) {
        std::fs::write(path, model.to_json())?;
    }
    Ok(())
}
