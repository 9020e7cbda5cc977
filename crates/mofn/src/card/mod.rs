//! From what the search for scores finds to a model that decides by them.

mod cut;
mod form;
mod outlook;
mod tie;

use mofn_core::{ClassId, Error, Item, Model, Rule, RuleList, Schema, Selector, Term, Test};
use mofn_score::{Card, ScoreSearch};
use mofn_space::Space;

pub(crate) use self::cut::Preference;
pub use self::form::Comparison;
pub(crate) use self::form::{has_decisive_count, is_crisp, may_be_overtaken};
use crate::LearnError;
use crate::job::Job;
use crate::knowledge::required::completed_card;
use crate::signs::AnyOf;
use crate::sought::sought;

impl<'a> Job<'a> {
    /// The class that a two-class score speaks for: the one asked for, or else the one that is sought.
    pub(crate) fn scored_class(&self) -> ClassId {
        let space = &self.start.space;
        let classes = space.target().ids().map(|id| (id, space.weight(space.class_rows(id))));
        let seen = classes.filter(|class| class.1 > 0.0);
        self.positive.or(self.start.concept).unwrap_or_else(|| sought(space.target(), seen, None))
    }

    /// A search for scores in `space`, within the limit on conditions, which is `offered` some rules.
    pub(crate) fn score_search(&self, space: &Space, offered: &'a RuleList) -> ScoreSearch<'a> {
        let mut search = ScoreSearch::new(space, self.scored_class());
        let cuts = usize::from(search.scores() == 1);
        search.max_conditions = self.limits.conditions.map(|most| most.saturating_sub(cuts));
        (search.observer, search.offered) = (self.observer, &offered.rules);
        search
    }

    /// The counted model of a card that was found in `space`, with its cut where the goal wants it.
    /// A single score is called `name`.
    pub(crate) fn card_model(
        &self,
        space: &Space,
        card: &Card,
        name: &str,
        preference: Preference,
    ) -> Result<Model, LearnError> {
        let card = &completed_card(space, card)?;
        let placed = |card: &Card| {
            let ((schema, items), name) = (self.detached(space, card)?, space.free_name(name));
            cut::Scores { schema, items, space, card, name, job: self, preference }.placed()
        };
        let mut model = placed(card)?;
        if let Some(wider) = self.widened(space, card, &model, preference) {
            let wider = placed(&completed_card(space, &wider)?)?;
            model = if self.goal.is_met_by(&wider) { wider } else { model };
        }
        self.goal.check(&model)?;
        Ok(model)
    }

    /// A learned checklist with a further item, if its `model` meets a recall only by flagging every
    /// row. No second rule can break a tie on a checklist.
    fn widened(
        &self,
        space: &Space,
        card: &Card,
        model: &Model,
        preference: Preference,
    ) -> Option<Card> {
        let (demand, own) = (self.goal.met_by_flagging_all(model)?, model.card()?);
        if own.has_points || own.class != demand.class || preference == Preference::Likelier {
            return None;
        }
        let signs = card.scores[0].items.iter().flat_map(|item| item.term.selectors());
        let signs = Vec::from_iter(signs.cloned());
        let besides = model.conditions().saturating_sub(signs.len());
        let most = self.limits.conditions.map_or(usize::MAX, |most| most.saturating_sub(besides));
        let any_of = AnyOf { space, demand, rows: space.all(), most };
        let signs = any_of.completed(signs).or_else(|| any_of.grown())?;
        let mut wider = card.clone();
        wider.scores[0].items =
            signs.into_iter().map(|sign| Item::new(1, Term::All(vec![sign]))).collect();
        Some(wider)
    }

    /// The attributes that a card needs, and each score's items in their terms.
    fn detached(&self, space: &Space, card: &Card) -> Result<(Schema, Vec<Vec<Item>>), Error> {
        // Items are written out and rounded as the rules of a list are.
        let as_rule = |item: &Item| {
            let selectors = match &item.term {
                Term::All(selectors) => selectors.clone(),
                Term::Steps(steps) => vec![Selector::new(steps.attribute, Test::NotIn(Vec::new()))],
            };
            Rule::new(selectors, ClassId::new(0))
        };
        let items = card.scores.iter().flat_map(|score| &score.items);
        let rules = items.filter(|item| !item.term.is_start()).map(as_rule).collect();
        let written =
            space.model(&RuleList { rules, otherwise: ClassId::new(0) }, &*self.start.cost)?;
        let mut items: Vec<Vec<Item>> = card.scores.iter().map(|s| s.items.clone()).collect();
        for (item, rule) in
            items.iter_mut().flatten().filter(|item| !item.term.is_start()).zip(written.rules())
        {
            match &mut item.term {
                Term::All(selectors) => selectors.clone_from(&rule.selectors),
                Term::Steps(steps) => steps.attribute = rule.selectors[0].attribute,
            }
        }
        Ok((written.schema().clone(), items))
    }
}
