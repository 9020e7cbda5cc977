//! Counting a model where its table lives: the aggregate query, and the reading of its result.

use mofn_core::{
    Attribute, ClassId, Counts, Domain, Error, Examples, Group, Model, RuleList, Schema, Target,
};

use super::query::{Query, chain};
use super::{Dialect, SqlError, cells, scales, table_name, verdicts};

/// The name of the result's column of classes.
pub const COUNTS_CLASS: &str = "class";
/// The names of its sums, as in a [`Group`].
const SUMS: [&str; 3] = ["rows", "weight", "squares"];

/// The columns of the table that say what each row is and counts for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles<'a> {
    /// The column of classes; by default the model's own target.
    pub target: Option<&'a str>,
    /// The column of relative weights.
    pub weight: Option<&'a str>,
    /// The column that says how many times each row was observed.
    pub frequency: Option<&'a str>,
}

/// One aggregate query over `table`. Its small result is all that [`read_counts`] needs.
///
/// It groups the rows by their class, the rules that they match and the value of each score.
pub fn counts_sql(
    model: &Model,
    dialect: Dialect,
    table: &str,
    roles: Roles<'_>,
) -> Result<String, SqlError> {
    let table = table_name(table, dialect)?;
    let mut query = Query::new(model, dialect, &model.scores())?;
    let Target { name, classes, reading } = model.target();
    let target = Attribute::new(roles.target.unwrap_or(name), Domain::Nominal(classes.clone()));
    let target = Attribute { reading: reading.clone(), ..target };
    let used = Vec::from_iter(classes.iter().map(String::as_str));
    let class = cells::label(&mut query.steps, dialect, &target, &used).sql;
    let mut weight = |column: Option<&str>, whole: bool| {
        let Some(column) = column else { return "1".to_owned() };
        let cell = scales::number(&mut query.steps, dialect, &Attribute::numeric(column)).sql;
        let text = format!("coalesce({}, 'NULL')", dialect.as_text(&cell));
        let (expected, more) = match whole {
            true => ("a whole number, 0 or more", format!(" AND {cell} = round({cell})")),
            false => ("a number, 0 or more", String::new()),
        };
        let refusal = dialect.refusal(column, expected, &text, "DOUBLE");
        format!(
            "CASE WHEN {class} IS NULL THEN 0 WHEN {cell} BETWEEN 0 AND 1e100{more} THEN {cell} ELSE {refusal} END"
        )
    };
    let (frequency, relative) = (weight(roles.frequency, true), weight(roles.weight, false));

    let mut matched = vec![dialect.string("")];
    for (number, rule) in (1..).zip(model.rules()) {
        let own = dialect.string(&reading.key(model.target().label(rule.class)));
        let test = query.joined(&rule.selectors, " AND ")?;
        matched.push(format!("CASE WHEN {class} = {own} AND {test} THEN 'r{number}' ELSE '' END"));
    }
    let mut outputs = vec![(verdicts::place(&mut query, model)?.sql, "place".to_owned())];
    outputs.extend(
        model.scores().into_iter().map(|id| query.value(id).to_owned()).zip(score_names(model)),
    );
    outputs
        .extend([(chain(&matched, "||"), "matched".to_owned()), (class, COUNTS_CLASS.to_owned())]);
    let keys = Vec::from_iter(outputs.iter().map(|(_, name)| dialect.alias(name))).join(", ");
    outputs.extend([(frequency, "f".to_owned()), (relative, "w".to_owned())]);

    let [class, f, w] = [COUNTS_CLASS, "f", "w"].map(|name| dialect.alias(name));
    let [rows, weight, squares] = SUMS.map(|name| dialect.alias(name));
    Ok(format!(
        "SELECT '{}' AS model, {keys},\n  sum({f}) AS {rows}, sum({f} * {w}) AS {weight}, sum({f} * {w} * {w}) AS {squares}\nFROM ({}) AS g\nWHERE {class} IS NOT NULL AND {f} > 0 AND {w} > 0\nGROUP BY {keys}\n",
        fingerprint(model),
        query.steps.select(&outputs, &table, false),
    ))
}

fn score_names(model: &Model) -> impl Iterator<Item = String> {
    (1..=model.scores().len()).map(|number| format!("score_{number}"))
}

/// A word that differs for models that group rows differently: the FNV-1a hash of their rules.
fn fingerprint(model: &Model) -> String {
    let schema = model.schema();
    let rules = model.rules().iter().map(|rule| schema.conditions_text(&rule.selectors));
    let definitions =
        schema.definitions().map(|(_, definition)| schema.definition_text(definition));
    let classes =
        (0..model.places()).map(|place| model.target().label(model.class_at(place)).to_owned());
    let text = String::from_iter(rules.chain(definitions).chain(classes));
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("mofn-{:08x}", text.bytes().fold(0x811c_9dc5, step))
}

/// A model with no rules, whose columns and target are those of the query's result. A reader of
/// tables needs it to give each column its type.
pub fn counts_layout(model: &Model) -> Result<Model, Error> {
    let mut schema = Schema::default();
    for name in ["model", "matched"] {
        schema.add_input(Attribute::new(name, Domain::Nominal(Vec::new())))?;
    }
    for name in SUMS.into_iter().chain(["place"]).map(str::to_owned).chain(score_names(model)) {
        schema.add_input(Attribute::numeric(name))?;
    }
    let target = Target { name: COUNTS_CLASS.to_owned(), ..model.target().clone() };
    Model::new(schema, target, RuleList { rules: Vec::new(), otherwise: ClassId::new(0) })
}

/// The `result` of [`counts_sql`] as counts, and `model` recounted on them.
pub fn read_counts(model: &Model, result: &Examples) -> Result<(Counts, Model), Error> {
    let table = result.table();
    let text = |name, row| {
        let (attribute, column) = table.column(name)?;
        let labels = attribute.domain.labels().filter(|_| !column.get(row).is_nan());
        Ok::<_, Error>(
            labels.and_then(|all| all.get(column.get(row) as usize)).map_or("", String::as_str),
        )
    };
    let column = |name: &str| table.column(name).map(|(_, column)| column);
    let (rows, weights, squares, places) =
        (column(SUMS[0])?, column(SUMS[1])?, column(SUMS[2])?, column("place")?);
    let scores: Vec<_> = score_names(model).map(|name| column(&name)).collect::<Result<_, _>>()?;
    let (own, wider) = (fingerprint(model), model.clone().with_classes(&result.target().classes)?);
    // As among examples, the weights add up to the rows.
    let scale = rows.iter().sum::<f64>() / weights.iter().sum::<f64>();
    let mut counts = Counts::new(&wider);
    for row in 0..result.len() {
        if text("model", row)? != own {
            return Err(Error::invalid(
                "the counts",
                "they were made by the query of another model",
            ));
        }
        let broken =
            || Error::invalid("the counts", format!("row {} is not as the query gave it", row + 1));
        let whole =
            |cell: f64| Some(cell as i32).filter(|&n| f64::from(n) == cell).ok_or_else(broken);
        let number = |text: &str| text.parse::<usize>().ok()?.checked_sub(1);
        let rules: Option<Vec<_>> = text("matched", row)?.split('r').skip(1).map(number).collect();
        let values: Vec<_> =
            scores.iter().map(|score| whole(score.get(row))).collect::<Result<_, _>>()?;
        let group = Group {
            place: whole(places.get(row))?.try_into().map_err(|_| broken())?,
            values: &values,
            class: wider.target().class(result.target().label(result.class(row)))?,
            rows: rows.get(row),
            weight: weights.get(row) * scale,
            squares: squares.get(row) * scale * scale,
        };
        counts.add(&group, &rules.ok_or_else(broken)?)?;
    }
    let recounted = counts.recount(&wider)?;
    Ok((counts, recounted))
}
