//! A score for each class, of which the highest wins, in place of `otherwise CLASS`.

use crate::{AttributeId, ClassId, Definition, Error, Item, Model};

impl Model {
    /// The model in which a row that no rule matches goes to the class with the highest score, and to
    /// the earliest of them on a tie. It has no statistics until it is recounted.
    ///
    /// A class's items on the same term become one, and those with no points are dropped.
    pub fn with_class_scores(mut self, scores: Vec<(ClassId, Vec<Item>)>) -> Result<Self, Error> {
        let invalid = |problem| Error::invalid("the scores of the classes", problem);
        if !self.class_scores.is_empty() {
            return Err(invalid("the model has them already"));
        }
        self.list.otherwise = scores.first().ok_or_else(|| invalid("there are none"))?.0;
        for (class, items) in scores {
            if class.index() >= self.target.classes.len() {
                return Err(invalid("a class is not one of the target's"));
            }
            if self.class_scores.iter().any(|&(earlier, _)| earlier == class) {
                return Err(invalid("a class has two"));
            }
            let mut name = format!("points for {}", self.target.label(class));
            while self.schema.find(&name).is_some() || name == self.target.name {
                name.push('_');
            }
            let id = self.schema.define(&name, Definition::Score(merged(items)))?;
            self.class_scores.push((class, id));
        }
        Ok(Self { statistics: None, odds: Vec::new(), ..self })
    }

    /// The classes that have a score, each with the attribute that holds it; none if `otherwise` names
    /// a class.
    pub fn class_scores(&self) -> &[(ClassId, AttributeId)] {
        &self.class_scores
    }

    /// Whether `id` is one of the [`class_scores`](Self::class_scores), which come last in the schema.
    pub fn is_class_score(&self, id: AttributeId) -> bool {
        self.class_scores.first().is_some_and(|&(_, first)| id >= first)
    }
}

fn merged(items: Vec<Item>) -> Vec<Item> {
    let mut merged = indexmap::IndexMap::new();
    for Item { points, term, .. } in items {
        let item = merged.entry(format!("{term:?}")).or_insert(Item::new(0, term));
        item.points = item.points.saturating_add(points);
    }
    merged.into_values().filter(|item| item.points != 0).collect()
}
