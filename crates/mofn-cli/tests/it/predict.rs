use mofn_core::{Attribute, ClassId, Model, Rule, RuleList, Schema, Selector, Target, Test};

use crate::harness::Sandbox;

/// A folder with `m.json`: `high` if `[age > 40] & [colour = red]`, otherwise `low`.
fn with_model() -> Sandbox {
    let mut schema = Schema::default();
    let age = schema.add_input(Attribute::numeric("age")).unwrap();
    let colour = schema.add_input(Attribute::nominal("colour", ["blue", "red"])).unwrap();
    let selectors = vec![Selector::new(age, Test::above(40.0)), Selector::equals(colour, 1)];
    let list =
        RuleList { rules: vec![Rule::new(selectors, ClassId::new(0))], otherwise: ClassId::new(1) };
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.json",
        Model::new(schema, Target::new("risk", ["high", "low"]), list).unwrap().to_json(),
    );
    sandbox
}

#[test]
fn every_record_gets_a_row_even_a_blank_one() {
    let sandbox = with_model();
    sandbox.write("d.csv", "colour,age\nred,41\n,\n\nred,40\n");
    assert_eq!(sandbox.run("predict m.json d.csv").ok(), "prediction\nhigh\nlow\nlow\n");
}
