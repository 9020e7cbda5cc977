//! From statements to a checked model.

use indexmap::IndexMap;

use super::definition::Body;
use super::error::{Fault, Outcome, SyntaxError};
use super::literal::{self, parse_number};
use super::scope::{Named, Scope};
use super::syntax::{Declaration, Statements, Text, statements};
use crate::{
    Attribute, AttributeId, ClassId, Declarations, Definition, Derived, Domain, Error, Examples,
    Item, Model, Nearest, Rule, RuleList, Schema, Selector, Target, limits,
};

const KINDS: [&str; 12] = [
    "numeric",
    "nominal",
    "ordinal",
    "cyclic",
    "hierarchy",
    "hierarchy by prefix",
    "set",
    "date",
    "timeline",
    "time",
    "target",
    "weights",
];
/// The most labels that the declarations of one text may give, over all the columns that they name.
const DECLARED_LABELS: usize = 10_000_000;

impl Model {
    /// Reads the text that a model prints, or one that a person wrote.
    ///
    /// The model has no statistics, and does not need the columns and definitions that no rule uses.
    pub fn from_rules(text: &str) -> Result<Self, SyntaxError> {
        read(text, None).map_err(|fault| fault.locate(text))
    }

    /// As [`from_rules`](Self::from_rules), but the target and any column that the text does not
    /// declare are taken to be as they are in `examples`.
    pub fn from_rules_over(text: &str, examples: &Examples) -> Result<Self, SyntaxError> {
        read(text, Some(examples)).map_err(|fault| fault.locate(text))
    }
}

impl Declarations {
    /// Reads lines such as `age: numeric, increasing`, as they stand in a text of rules.
    pub fn from_text(text: &str) -> Result<Self, SyntaxError> {
        let read = || {
            let all = statements(text)?;
            let defined = all.definitions.iter().map(|(name, _)| name);
            if let Some(other) =
                all.targets.iter().chain(defined).chain(&all.otherwise).min_by_key(|t| t.at)
            {
                return Err(other
                    .fault("only the types of columns, and what is known of them, belong here"));
            }
            let (scope, target) = scope(&all, None)?;
            let columns = scope.entries.values().map(Named::finished).collect();
            Ok(Self { target: target.as_ref().map(Named::target), columns })
        };
        read().map_err(|fault| fault.locate(text))
    }
}

fn read(text: &str, examples: Option<&Examples>) -> Outcome<Model> {
    let all = statements(text)?;
    let end = text.trim_end().len();
    let no_end = || Fault::new(end, "the rules must end with a line such as `otherwise no`");
    let otherwise = all.otherwise.as_ref().ok_or_else(no_end)?;
    let (mut scope, target) = scope(&all, examples)?;
    let mut target = target.ok_or_else(|| {
        let name = all.targets.first().map_or("NAME".into(), |name| literal::name(&name.text));
        let at = all.targets.first().unwrap_or(otherwise).at;
        Fault::new(at, format!("the target is not declared; add the line `{name}: target`"))
    })?;
    let name = &target.attribute.name;
    if let Some(other) = all.targets.iter().find(|other| other.text != *name) {
        return Err(other.fault(format!("the target is {name:?}, not {:?}", other.text)));
    }

    // Derived attributes go first, since the others may need their values.
    let mut bodies = Vec::from_iter(&all.definitions);
    bodies.sort_by_key(|(_, body)| !matches!(body, Body::Derived(_)));
    let mut definitions = Vec::new();
    for (name, body) in bodies {
        let (id, definition) = (scope.find(name)?, scope.definition(body)?);
        if definition.derived().is_some() {
            scope.entries[id.index()] = Named::defined(&name.text, &definition, name.at);
        }
        definitions.push((id, definition));
    }
    let mut class = |label| target.cell(label).map(|cell| ClassId::new(cell as usize));
    let mut rules = Vec::new();
    for line in &all.rules {
        let (class, selectors) = (class(&line.class)?, scope.selectors(&line.conditions)?);
        rules.push(Rule { selectors, class, fixed: line.fixed });
    }
    let mut list = RuleList { rules, otherwise: class(otherwise)? };
    let mut scores = IndexMap::<ClassId, Vec<Item>>::new();
    for label in all.points.iter().flat_map(|table| &table.classes) {
        if scores.insert(class(label)?, Vec::new()).is_some() {
            return Err(label.fault("this class has a column already"));
        }
    }
    for (term, given) in all.points.iter().flat_map(|table| &table.rows) {
        let term = scope.term(term)?;
        for (label, points) in given {
            let item = (*points != 0).then(|| Item::new(*points, term.clone()));
            scores.entry(class(label)?).or_default().extend(item);
        }
    }
    let (scored, mut scores): (Vec<_>, Vec<_>) =
        scores.into_iter().map(|(class, items)| (class, Definition::Score(items))).unzip();
    let mut weights = Vec::new();
    for (label, weight) in &all.weights {
        let number = parse_number(&weight.text).ok_or_else(|| weight.fault("expected a number"))?;
        weights.push((class(label)?, number));
    }

    let columns: Vec<_> = scope
        .entries
        .values()
        .filter(|named| !named.attribute.knowledge.is_empty())
        .map(Named::finished)
        .collect();
    let schema = schema(scope, definitions, &mut list, &mut scores)?;
    for (selector, written) in list.selectors().zip(all.rules.iter().flat_map(|l| &l.conditions)) {
        schema.check_selector(selector).map_err(|problem| written.name.fault(problem))?;
    }
    let mut all_weights = vec![1.0; target.target().classes.len()];
    weights.into_iter().for_each(|(class, weight)| all_weights[class.index()] = weight);
    let weights_at = all.weights.first().map_or(0, |(label, _)| label.at);
    let open = all.declarations.iter().filter(|line| line.open && line.kind.text == "nominal");
    let names = open.flat_map(|line| &line.names).map(|name| name.text.clone());
    let unlisted = names.filter(|name| schema.find(name).is_some()).collect();
    let mut model =
        Model::new(schema, target.target(), list).map_err(|error| Fault::new(target.at, error))?;
    model.unlisted = unlisted;
    model = model.with_unused(&columns);
    if !scores.is_empty() {
        let scores = scored.into_iter().zip(scores.iter().flat_map(Definition::items)).collect();
        model = model.with_class_scores(scores).map_err(|error| otherwise.fault(error))?;
    }
    model.with_class_weights(all_weights).map_err(|error| Fault::new(weights_at, error))
}

/// Every attribute that is declared, defined or among `examples`, and the target.
fn scope(all: &Statements, examples: Option<&Examples>) -> Outcome<(Scope, Option<Named>)> {
    let (mut scope, mut target, mut labels) = (Scope::default(), None, 0);
    for declaration in &all.declarations {
        let Declaration { names, kind, open, reading, .. } = declaration;
        labels += names.len() * (declaration.labels.len() + reading.missing.len());
        Error::check_limit("declared labels", labels, DECLARED_LABELS)
            .map_err(|e| kind.fault(e))?;
        let domain = declared_domain(declaration)?;
        for name in names {
            let attribute = Attribute {
                reading: reading.clone(),
                ..Attribute::new(&name.text, domain.clone())
            };
            let mut named = Named::new(attribute, name.at, *open);
            named.declare(name, &declaration.phrases)?;
            named.usual = declaration.usual;
            if kind.text != "target" {
                scope.add(name, named)?;
            } else if !declaration.phrases.is_empty() {
                return Err(name.fault("the target has only its classes, and how they are spelt"));
            } else if target.replace(named).is_some() {
                return Err(name.fault("there is a second target"));
            }
        }
    }
    for (name, body) in &all.definitions {
        scope.add(name, Named::new(Attribute::new(&name.text, body.domain()), name.at, false))?;
    }
    if let Some(examples) = examples {
        for attribute in examples.table().attributes() {
            let named = || Named::new(attribute.clone(), 0, false);
            scope.entries.entry(attribute.name.clone()).or_insert_with(named);
        }
        let Target { name, classes, reading } = examples.target().clone();
        let attribute = Attribute { reading, ..Attribute::new(name, Domain::Nominal(classes)) };
        target.get_or_insert_with(|| Named::new(attribute, 0, false));
    }
    Ok((scope, target))
}

fn texts<'a>(labels: impl IntoIterator<Item = &'a Text>) -> Vec<String> {
    labels.into_iter().map(|label| label.text.clone()).collect()
}

fn declared_domain(Declaration { kind, labels, open, .. }: &Declaration) -> Outcome<Domain> {
    match kind.text.as_str() {
        "nominal" | "target" => Ok(Domain::Nominal(texts(labels))),
        "ordinal" if *open => Err(kind.fault("list every label in order: `ordinal (low < high)`")),
        "cyclic" if *open => Err(kind.fault("list every label in turn: `cyclic (N, E, S, W)`")),
        "ordinal" | "cyclic" => Ok(Domain::Ordinal(texts(labels))),
        "numeric" | "date" | "timeline" | "time" if !labels.is_empty() => Err(kind.fault("this type has no labels")),
        "numeric" => Ok(Domain::Numeric),
        "date" | "timeline" => Ok(Domain::Date),
        "time" => Ok(Domain::Time),
        other => Err(kind.fault(format!(
            "{other:?} is none of the types numeric, nominal, ordinal, cyclic, hierarchy, set, date, timeline, time and target{}",
            Nearest::among(other, KINDS)
        ))),
    }
}

/// The schema of what `list` and the `scores` of classes need, in the text's order where that can be
/// kept. Renumbers them.
fn schema(
    mut scope: Scope,
    written: Vec<(AttributeId, Definition)>,
    list: &mut RuleList,
    scores: &mut [Definition],
) -> Outcome<Schema> {
    let mut definitions = vec![None; scope.entries.len()];
    for (id, definition) in
        written.into_iter().chain(std::mem::take(&mut scope.implied).into_values())
    {
        definitions[id.index()] = Some(definition);
    }
    let mut needed = vec![false; definitions.len()];
    let mut waiting: Vec<_> = list.selectors().flat_map(Selector::attributes).collect();
    waiting.extend(scores.iter().flat_map(Definition::attributes));
    while let Some(id) = waiting.pop() {
        if !std::mem::replace(&mut needed[id.index()], true) {
            waiting.extend(definitions[id.index()].iter().flat_map(Definition::attributes));
        }
    }
    let ids = vec![None; needed.len()];
    let mut builder =
        Builder { scope, definitions, ids, path: Vec::new(), schema: Schema::default() };
    for place in (0..needed.len()).filter(|&place| needed[place]) {
        builder.add(place)?;
    }
    list.selectors_mut().for_each(|selector| selector.renumber(|id| builder.new_id(id)));
    scores.iter_mut().for_each(|score| score.renumber(|id| builder.new_id(id)));
    Ok(builder.schema)
}

/// Adds attributes to a schema, each after those that it is defined over.
struct Builder {
    scope: Scope,
    definitions: Vec<Option<Definition>>,
    ids: Vec<Option<AttributeId>>,
    /// The definitions that are waiting for their parts.
    path: Vec<usize>,
    schema: Schema,
}

impl Builder {
    fn new_id(&self, id: AttributeId) -> AttributeId {
        self.ids[id.index()].expect("every needed attribute is added before it is used")
    }

    fn add(&mut self, place: usize) -> Outcome<()> {
        if self.ids[place].is_some() {
            return Ok(());
        }
        let named = &self.scope.entries[place];
        let (attribute, at) = (named.finished(), named.at);
        if self.path.contains(&place) {
            return Err(Fault::new(at, format!("{:?} is defined over itself", attribute.name)));
        }
        let added = match self.definitions[place].take() {
            None => self.schema.add_input(attribute),
            Some(mut definition) => {
                if let Definition::Derived(Derived::Group(.., groups)) = &mut definition {
                    *groups = attribute.domain.labels().unwrap_or_default().to_vec();
                }
                self.path.push(place);
                limits::check_depth(self.path.len()).map_err(|error| Fault::new(at, error))?;
                definition.attributes().into_iter().try_for_each(|part| self.add(part.index()))?;
                self.path.pop();
                definition.renumber(|id| self.new_id(id));
                self.schema.define(&attribute.name, definition)
            }
        };
        self.ids[place] = Some(added.map_err(|error| Fault::new(at, error))?);
        Ok(())
    }
}
