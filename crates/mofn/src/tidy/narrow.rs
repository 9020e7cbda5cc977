//! Narrowing a selector to a plainer one, where the examples that it gives up keep their class.

use mofn_core::{Bits, Domain, Relation, RuleList, Selector, Test};
use mofn_space::Space;

/// Writes `=` for `!=`, and `<` for `<=`, wherever every example is then decided as before.
pub(super) fn narrow(space: &Space, list: &mut RuleList) {
    let decided = space.decided(list);
    // For each class, the examples that the rules after the current one would give it.
    let mut later = vec![space.none(); space.target().classes.len()];
    later[list.otherwise.index()] = space.all().clone();
    for (rule, decided) in list.rules.iter_mut().zip(decided).rev() {
        let needed = &decided - &later[rule.class.index()];
        for selector in &mut rule.selectors {
            if let Some(plainer) = plainer(space, selector, &needed) {
                *selector = plainer;
            }
        }
        let matched = space.rows_of_all(&rule.selectors);
        later.iter_mut().for_each(|rows| *rows -= &matched);
        later[rule.class.index()] |= &matched;
    }
}

/// A selector within `selector` that reads more plainly, and still holds on the `needed` examples.
fn plainer(space: &Space, selector: &Selector, needed: &Bits) -> Option<Selector> {
    let [selector] = &space.written_out(selector)[..] else { return None };
    let (id, domain) = (selector.attribute, space.schema().domain(selector.attribute));
    let cell = Some(space.cell(id, needed.iter().next()?)).filter(|cell| !cell.is_nan())? as u32;
    let plainer = match (&selector.test, domain) {
        (Test::Compare(Relation::AtMost, to), _) => {
            Selector::new(id, Test::Compare(Relation::Less, *to))
        }
        (Test::Compare(Relation::AtLeast, to), _) => {
            Selector::new(id, Test::Compare(Relation::Greater, *to))
        }
        (Test::NotIn(values), Domain::Nominal(_)) if !values.is_empty() => {
            Selector::equals(id, cell)
        }
        _ => return None,
    };
    let rows = space.rows(&plainer);
    // Where the two hold on the same examples, nothing says that the narrower is the right one.
    let differs = rows != space.rows(selector);
    (differs && (needed - &rows).is_empty() && space.schema().permits(&plainer)).then_some(plainer)
}

#[cfg(test)]
mod tests {
    use mofn_core::{AttributeId, ClassId, Examples, Rule, Table};

    use super::*;

    #[test]
    fn a_selector_gives_up_only_what_another_rule_decides_alike() {
        let table = Table::default().with_nominal("mark", ["b", "o", "x", "x"]).unwrap();
        let table = table.with_numeric("left", [2.0, 1.0, 1.0, 3.0]).unwrap();
        let table = table.with_numeric("right", [2.0, 2.0, 3.0, 1.0]).unwrap();
        let table = table.with_nominal("class", ["p", "q", "p", "p"]).unwrap();
        let space = Space::new(&Examples::new(table, "class").unwrap()).unwrap();
        let [mark, left, right] = [0, 1, 2].map(AttributeId::new);
        let rule = |id, test, class| Rule::new(vec![Selector::new(id, test)], ClassId::new(class));
        let narrowed = |rules: &[Rule], otherwise| {
            let mut list = RuleList { rules: rules.to_vec(), otherwise: ClassId::new(otherwise) };
            narrow(&space, &mut list);
            space.schema().rules_text(space.target(), &list)
        };
        let not_o = rule(mark, Test::NotIn(vec![1]), 0);
        let tied = rule(left, Test::Compare(Relation::Equal, right), 0);
        let at_most = rule(left, Test::Compare(Relation::AtMost, right), 1);

        assert!(narrowed(std::slice::from_ref(&not_o), 1).contains("[mark != o]"));
        assert!(narrowed(&[not_o, tied.clone()], 1).contains("[mark = x]"));
        assert!(narrowed(std::slice::from_ref(&at_most), 0).contains("[left <= right]"));
        assert!(narrowed(&[tied, at_most], 0).contains("[left < right]"));
    }
}
