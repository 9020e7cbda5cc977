//! Concepts that lie inside the values of columns, learned from raw files with default options.

use fastrand::Rng;
use insta::assert_snapshot;
use mofn_core::language::date_text;

use crate::harness::Sandbox;

const DAY: i64 = 86_400;
/// The start of 2024, which was a Monday and a leap year, and of 2025.
const YEARS: [i64; 2] = [19_723 * DAY, 20_089 * DAY];

fn date(seconds: i64) -> String {
    date_text(seconds as f64).unwrap()
}

fn moment(rng: &mut Rng, year: i64) -> i64 {
    year + 60 * rng.i64(0..365 * 1440)
}

/// Gives some cells of a row in a year, and whether the concept holds.
type Concept = fn(&mut Rng, i64) -> (String, bool);

fn table(header: &str, concept: Concept, year: i64, noise: f64) -> String {
    let mut rng = Rng::with_seed(year as u64);
    let row = |_| {
        let (cells, holds) = concept(&mut rng, year);
        let (amount, shop, other) = (rng.u32(1..500), rng.u8(..5), date(moment(&mut rng, year)));
        let class = if holds != (rng.f64() < noise) { "yes" } else { "no" };
        format!("{cells},{amount},s{shop},{other},{class}\n")
    };
    format!("{header},amount,shop,other,y\n{}", String::from_iter((0..2000).map(row)))
}

/// The rules of a model, without their statistics.
fn rules(printed: &str) -> String {
    let lines = printed.lines().map(|line| line.split('#').next().unwrap().trim_end());
    lines.filter(|line| line.contains('[')).map(|line| format!("{line}\n")).collect()
}

/// Learns each concept under 5% noise, and checks it on the clean rows of the next year.
fn learned(concepts: &[(&str, Concept)]) -> String {
    let learn = |&(header, concept): &(&str, Concept)| {
        let sandbox = Sandbox::new();
        sandbox.write("old.csv", table(header, concept, YEARS[0], 0.05));
        sandbox.write("new.csv", table(header, concept, YEARS[1], 0.0));
        let printed = sandbox.run("learn old.csv -o m.json").ok();
        let found = sandbox.run("evaluate m.json new.csv --json").ok();
        let found: serde_json::Value = serde_json::from_str(&found).unwrap();
        assert!(found["accuracy"].as_f64().unwrap() > 0.99, "{header}: {printed}");
        sandbox.write("m.rules", &printed);
        let predicted = |model| sandbox.run(&format!("predict {model} new.csv")).ok();
        assert!(predicted("m.rules") == predicted("m.json"), "{printed}");
        rules(&printed)
    };
    concepts.iter().map(learn).collect()
}

#[test]
fn parts_of_dates_and_the_time_between_them() {
    assert_snapshot!(learned(&[
        ("paid", |rng, year| {
            let at = moment(rng, year);
            (date(at), !(4..22).contains(&(at % DAY / 3600)))
        }),
        ("paid", |rng, year| {
            let at = moment(rng, year);
            (date(at - at % DAY), (at - YEARS[0]) / DAY % 7 >= 5)
        }),
        ("paid", |rng, year| {
            let text = date(moment(rng, year));
            let winter = ["11", "12", "01", "02"].contains(&&text[5..7]);
            (text, winter)
        }),
        ("start", |rng, _| {
            let minute = rng.u32(..1440);
            (format!("{}:{:02}", minute / 60, minute % 60), minute >= 18 * 60 + 30)
        }),
        ("start", |rng, _| {
            let hour = rng.u32(..24);
            (format!("{hour:02}:{:02}", rng.u32(..60)), !(6..23).contains(&hour))
        }),
        ("born", |rng, _| {
            let (year, month) = (rng.u32(2015..2025), rng.u32(1..=12));
            (format!("{year}-{month:02}"), (year, month) >= (2021, 10))
        }),
        ("joined,bought", |rng, year| {
            let (day, gap) = (moment(rng, year) / DAY, rng.i64(0..40));
            (format!("{},{}", date(day * DAY), date((day + gap) * DAY)), gap < 7)
        }),
        ("sent,opened", |rng, year| {
            let (at, minutes) = (moment(rng, year), rng.i64(0..200));
            (format!("{},{}", date(at), date(at + 60 * minutes)), minutes <= 30)
        }),
    ]));
}

#[test]
fn no_rule_is_for_a_window_of_the_calendar() {
    let sandbox = Sandbox::new();
    let storm: Concept = |rng, year| {
        let at = year + rng.i64(0..180 * DAY);
        (date(at), (38..44).contains(&((at - year) / DAY)))
    };
    let trend: Concept = |rng, year| {
        let at = moment(rng, year);
        (date(at - at % DAY), at >= year + 244 * DAY)
    };
    sandbox.write("storm.csv", table("left", storm, YEARS[0], 0.0));
    sandbox.write("trend.csv", table("left", trend, YEARS[0], 0.0));

    let printed = rules(&sandbox.run("learn storm.csv").ok());
    assert!(printed.matches("2024-").count() <= 1 && !printed.contains(" of left"), "{printed}");
    let faint: Concept = |rng, year| {
        let at = moment(rng, year);
        (date(at), rng.f64() < if at >= year + 180 * DAY { 0.58 } else { 0.42 })
    };
    sandbox.write("faint.csv", table("left", faint, YEARS[0], 0.0));
    assert_eq!(rules(&sandbox.run("learn faint.csv").ok()), "");
    let run = sandbox.run("learn trend.csv");
    assert!(run.stderr.contains("pass --time left"), "{}", run.stderr);
    assert!(rules(&run.ok()).contains("[left >= 2024-09-01]"));
    assert_eq!(rules(&sandbox.run("learn trend.csv --time left").ok()), "");
}

#[test]
fn a_storm_does_not_hide_an_effect_that_recurs() {
    let sandbox = Sandbox::new();
    let evenings: Concept = |rng, year| {
        let (is_storm, day) = (rng.u8(..16) == 0, rng.i64(0..180));
        let hour = if is_storm { rng.i64(16..24) } else { rng.i64(0..24) };
        let at = year + if is_storm { 38 } else { day } * DAY + hour * 3600;
        (date(at), is_storm || rng.f64() < if hour >= 16 { 0.25 } else { 0.05 })
    };
    sandbox.write("d.csv", table("left", evenings, YEARS[0], 0.0));
    let printed = sandbox.run("learn d.csv --time left").ok();
    assert!(printed.contains("[hour of left = 16..23]"), "{printed}");
}

#[test]
fn written_rules_may_use_parts_wrap_and_be_revised() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.rules",
        "y = a if [month of seen = Nov..Feb] & [weekday of seen != Sat, Sun]
         y = b if [years from born to seen >= 18] & [gap < 6575]
         y = c if [start = 22:00..04:00]
         y = d if [wind = W..N]
         otherwise e
         gap = seen - born
         y: target
         born, seen: date
         start: time
         wind: cyclic (N, E, S, W)",
    );
    sandbox.write(
        "d.csv",
        "born,seen,start,wind,y
         2020-01-01,2024-02-29,12:00,E,a
         2006-03-02,2024-03-02,12:00,E,e
         2005-03-02,2023-03-02,12:00,E,b
         2005-03-03,2023-03-02,23:15,E,c
         ,2023-12-31,3:59 AM,S,c
         ,,04:01,N,d",
    );
    assert_eq!(sandbox.run("predict m.rules d.csv").ok(), "prediction\na\ne\nb\nc\nc\nd\n");
    let shown = sandbox.run("show m.rules").ok();
    assert_snapshot!(shown);
    sandbox.run("learn d.csv --from m.rules -o m.json").ok();
    sandbox.write("again.rules", &shown);
    assert_eq!(sandbox.run("show again.rules").ok(), shown);
}

/// Up to four of ten tags, with `between` between them.
fn tags(rng: &mut Rng, between: &str) -> String {
    let all = ["red", "sale", "new", "big", "eco", "gift", "toy", "used", "rare", "bulk"];
    let count = rng.usize(..=4);
    rng.choose_multiple(all, count).join(between)
}

#[test]
fn prefixes_of_codes_and_items_of_sets() {
    fn code(rng: &mut Rng) -> String {
        format!("{}{:02}.{}", rng.char('A'..='K'), rng.u8(..40), rng.u8(..10))
    }
    assert_snapshot!(learned(&[
        ("icd", |rng, _| {
            let code = code(rng);
            (code.clone(), code.starts_with(['C', 'I']))
        }),
        ("icd", |rng, _| {
            let code = code(rng);
            (code.clone(), code.starts_with("I2"))
        }),
        ("postcode", |rng, _| {
            let area = ["AB", "AL", "BA", "BS", "CB", "CF"][rng.usize(..6)];
            let letters = String::from_iter([(); 2].map(|()| rng.uppercase()));
            (format!("{area}{} {}{letters}", rng.u8(1..30), rng.u8(..10)), area == "BS")
        }),
        ("tags", |rng, _| {
            let tags = tags(rng, "|");
            (tags.clone(), tags.contains("sale") && !tags.contains("used"))
        }),
        ("tags", |rng, _| {
            let tags = tags(rng, ", ");
            let held =
                ["red", "big", "toy", "eco"].iter().filter(|tag| tags.contains(**tag)).count();
            (format!("\"{tags}\""), held >= 2)
        }),
        ("tags", |rng, _| {
            let tags = tags(rng, ";");
            (tags.clone(), tags.matches(';').count() >= 2)
        }),
    ]));
}

#[test]
fn declared_hierarchies_and_cycles_are_learned_from() {
    let sandbox = Sandbox::new();
    let (cities, winds) = (
        ["Oslo", "Bergen", "Umeå", "Rome", "Bari", "Graz"],
        ["N", "NE", "E", "SE", "S", "SW", "W", "NW"],
    );
    let row = |row: usize| {
        let (city, wind, zip) = (row % 6, row / 6 % 8, 1000 + row * 7919 % 9000);
        let holds = (city < 3 && !(2..6).contains(&wind)) || zip / 1000 == 4;
        format!("{},{},{zip},{}\n", cities[city], winds[wind], if holds { "yes" } else { "no" })
    };
    sandbox.write("d.csv", format!("city,wind,zip,y\n{}", String::from_iter((0..960).map(row))));
    let known = "city: hierarchy (north (Oslo, Bergen, Umeå, Turku), south (Rome, Bari), Graz)
        wind: cyclic (N, NE, E, SE, S, SW, W, NW)
        zip: hierarchy by prefix";
    sandbox
        .write("k.rules", known)
        .write("new.csv", "city,wind,zip\nTurku,N,1000\nRome,S,4xyz\nParis,N,1\n");
    let printed = sandbox.run("learn d.csv --knowledge k.rules --positive yes -o m.json").ok();
    assert_snapshot!(printed);
    assert_eq!(sandbox.run("predict m.json new.csv").ok(), "prediction\nyes\nyes\nno\n");
    sandbox.write("m.rules", &printed);
    assert_eq!(rules(&sandbox.run("learn d.csv --from m.rules").ok()), rules(&printed));

    sandbox.write("k.rules", known.replace(", Graz", ""));
    assert!(sandbox.run("learn d.csv --knowledge k.rules").fails(2).contains("lacks \"Graz\""));
}

#[test]
fn a_date_of_birth_gives_way_to_an_age() {
    let found = learned(&[("born,seen", |rng, year| {
        let (seen, days) = (moment(rng, year) / DAY, rng.i64(60 * 365..70 * 365));
        let days = if rng.bool() { days } else { rng.i64(365..90 * 365) };
        (format!("{},{}", date((seen - days) * DAY), date(seen * DAY)), days > 65 * 365 + 16)
    })]);
    assert!(found.contains("[years from born to seen ") && found.lines().count() == 1, "{found}");
}

#[test]
fn what_is_known_of_an_unused_column_holds_in_a_revision() {
    let sandbox = Sandbox::new();
    let row = |row: usize| {
        let size = ["small", "large", "huge"][row % 3];
        format!(
            "{},{size},{}\n",
            row % 10,
            if row % 10 > 6 || size == "small" { "yes" } else { "no" }
        )
    };
    sandbox.write("d.csv", format!("x,size,y\n{}", String::from_iter((0..300).map(row))));
    let given = "y = yes if [x > 6]\notherwise no\ny: target\nx: numeric
        size: ordinal (small < large < huge), increasing
        absent: numeric, cost 5";
    sandbox.write("up.rules", given).write("down.rules", given.replace("incr", "decr"));
    let revised = |file| rules(&sandbox.run(&format!("learn d.csv --from {file}")).ok());
    assert_eq!(revised("up.rules"), "y = yes  if [x > 6]\n");
    assert!(revised("down.rules").contains("small]"));
}
