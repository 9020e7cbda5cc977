//! Tables large enough for the lean paths and for several threads.

use fastrand::Rng;
use mofn_io::Columns;

use crate::{names, open, outcome, read};

const ROWS: usize = 70_000;

fn file(delimiter: char, cells: &[String]) -> String {
    let rows =
        cells.iter().enumerate().map(|(row, cell)| format!("{cell}{delimiter}{}\n", row % 2));
    format!("x{delimiter}y\n{}", rows.collect::<String>())
}

#[test]
fn many_distinct_values_are_read_exactly() {
    type Make = fn(&mut Rng, usize) -> (String, f64);
    fn plain(number: f64) -> (String, f64) {
        (number.to_string(), number)
    }
    let columns: [Make; 8] = [
        |rng, _| plain(rng.f64() * 10f64.powi(rng.i32(-9..9))),
        |rng, _| plain(f64::from(rng.i32(-9999..9999)) / 100.0),
        |rng, row| {
            if row % 9 == 0 { ("NA".to_owned(), f64::NAN) } else { plain(rng.u32(..).into()) }
        },
        // Whole numbers at first, so that the style shows only late.
        |_, row| {
            if row < 9000 { plain(row as f64) } else { (format!("{row},5"), row as f64 + 0.5) }
        },
        |_, row| {
            if row < 69_999 {
                (format!("{}.{:03}", 1 + row / 1000, row % 1000), (1000 + row) as f64 / 1e3)
            } else {
                plain(0.5)
            }
        },
        |_, row| (format!("\" {},{:03}.25\"", 1 + row / 1000, row % 1000), 1000.25 + row as f64),
        |_, row| (format!("{:.18e}", row as f64 / 7.0), row as f64 / 7.0),
        |_, row| {
            let seconds = 1_704_067_200 + 600 * row as i64;
            (
                chrono::DateTime::from_timestamp(seconds, 0)
                    .unwrap()
                    .format("%m/%d/%Y %H:%M")
                    .to_string(),
                seconds as f64,
            )
        },
    ];
    for (number, make) in columns.into_iter().enumerate() {
        let mut rng = Rng::with_seed(1);
        let (cells, expected): (Vec<String>, Vec<f64>) =
            (0..ROWS).map(|row| make(&mut rng, row)).unzip();
        let read = read(file(';', &cells)).unwrap();
        let column = read.examples.table().column("x").unwrap().1;
        let wrong = (0..ROWS).find(|&row| column.get(row).to_bits() != expected[row].to_bits());
        assert_eq!(wrong.map(|row| (&cells[row], column.get(row))), None, "column {number}");
    }
}

#[test]
fn a_very_wide_table_is_read_as_a_narrow_one_is() {
    let cell = |row: usize, column: usize| match column % 4 {
        0 if row.is_multiple_of(9) => "NA".to_owned(),
        0 => format!("{}.25", row * 37 % 101),
        1 => (row * 37 % 101).to_string(),
        2 => format!("word {}", row % 70),
        _ => (row % 2).to_string(),
    };
    let [narrow, wide] = [4, 1200].map(|width| {
        let line =
            |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..width).map(cell)).join(",") + "\n";
        let rows: String = (0..240).map(|row| line(&|column| cell(row, column))).collect();
        let examples = read(line(&|column| format!("x{column}")) + &rows).unwrap().examples;
        ["x0", "x1", "x2"].map(|name| {
            let (attribute, cells) = examples.table().column(name).unwrap();
            (attribute.clone(), Vec::from_iter(cells.iter().map(f64::to_bits)))
        })
    });
    assert_eq!(narrow, wide);
}

#[test]
fn a_stray_word_is_found_wherever_it_is() {
    for row in [0, 500, ROWS - 1] {
        let mut cells: Vec<String> = (0..ROWS).map(|row| format!("{row}.5")).collect();
        cells[row] = "oops".to_owned();
        let expected =
            format!("error: t, line {}, column \"x\": \"oops\" is not a number", row + 2);
        assert!(outcome(read(file(',', &cells))).starts_with(&expected));
    }
}

#[test]
fn free_text_and_mixed_codes_are_left_out_in_any_order() {
    let text: Vec<String> = (0..ROWS).map(|row| format!("note {row}")).collect();
    let codes: Vec<String> = (0..ROWS)
        .map(|row| if row < 60_000 { row.to_string() } else { format!("C{row}") })
        .collect();
    for cells in [text.clone(), codes.iter().rev().cloned().collect(), codes] {
        assert_eq!(
            Vec::from_iter(read(file(',', &cells)).unwrap().notes.iter().map(ToString::to_string)),
            ["left out as identifiers or free text (--nominal keeps a column): \"x\""]
        );
    }
    let kept = open(file(',', &text))
        .unwrap()
        .examples(&Columns { nominal: names(&["x"]), ..Columns::default() });
    assert_eq!(kept.unwrap().examples.table().attributes()[0].domain.size(), Some(ROWS));
}

#[test]
fn neither_cells_nor_errors_depend_on_the_threads() {
    let mut rng = Rng::with_seed(2);
    let row = |_| format!("{},c{},{},{}\n", rng.f32(), rng.u16(..3000), rng.u8(..), rng.bool());
    let sound = format!("a,b,c,y\n{}", (0..ROWS).map(row).collect::<String>());
    let ragged = sound.replace(",255,", ",");
    for text in [sound, ragged] {
        let with = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| outcome(read(&text)))
        };
        assert!(with(1) == with(3));
    }
}
