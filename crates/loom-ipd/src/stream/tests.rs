//! Each saved form of a stream gives the right values, or a refusal that names its line.

use super::reading::Result;
use super::*;
use crate::limits::MOST_SAMPLES;

fn read(name: &str, text: &str, key: Option<&str>, decimal: Option<Decimal>) -> Result<Reading> {
    from_file(name, text, &Binding { key: key.map(Into::into), decimal, ..Binding::default() })
}

/// The samples, set apart by spaces, with `_` for a gap.
fn shown(reading: Result<Reading>) -> String {
    let samples: Vec<String> = match reading.map(|reading| reading.stream) {
        Ok(Stream::Numeric(values)) => {
            values.iter().map(|value| value.to_string().replace("NaN", "_")).collect()
        }
        Ok(Stream::Symbolic { codes, symbols }) => {
            codes.iter().map(|code| code.map_or("_", |it| &symbols[it as usize]).into()).collect()
        }
        Err(error) => return format!("{error:?}"),
    };
    samples.join(" ")
}

#[test]
fn saved_forms_of_one_table() {
    for text in [
        "1200.5\n-3\n7.25",
        "load\n1200.5\n-3\n7.25\n\n\n",
        "load\n\n1200.5\n\n-3\n\n7.25\n\n",
        "load\n1200,5\n-3\n7,25\n",
        "load\n\"1,200.5\"\n−3\n+725e-2\n",
        "1200.5, -3, 7.25\n",
        "1200.5 -3 7.25\n",
        "0,1200.5\n1,-3\n2,7.25\n",
        ",load\n0,1200.5\n1,-3\n2,7.25\n",
        "load,Time (s)\n1200.5,0.1\n-3,0.25\n7.25,0.3\n",
        "month,load,unit\nJan,1200.5,kW\nFeb,-3,kW\nMar,7.25,kW\n",
        "date;load\n01.02.2024;1.200,5\n02.02.2024;-3\n03.02.2024;7,25\n;\n;\n",
        "sep=;\nn;load;\n1;1\u{a0}200,5;\n2;-3;\n3;7,25;\n",
        "A, b\nC, d\n\nn;load\n1;1200,5\n2;-3,0\n3;7,25\n",
        "date\tload\n1 Feb 2024\t1200.5\n2 Feb 2024\t-3\n3 Feb 2024\t7.25\n",
        "# made by a script\nt   load\n1   1200.5\n2   -3\n3   7.25\n",
        "Export,\n,\nRows,3\n\nn,load\n,kW\n1,1200.5\n\n2,-3\n  \n3,7.25\nTotal,1204.75\n",
        "```csv\n\"n\", \"load\"\n\"1\", \"1200.5\"\n\"2\", \"-3\"\n\"3\", \"7.25\"\n```\n",
    ] {
        assert_eq!(shown(read("s.csv", text, None, None)), "1200.5 -3 7.25", "{text:?}");
    }
}

#[test]
fn gaps_symbols_keys_and_records() {
    for (name, text, key, expected) in [
        ("s.csv", "v\nNA\n1\n\n2\n\"\"\nnull\nNaN\n3\n", None, "_ 1 _ 2 _ _ _ 3"),
        ("s.csv", "n,v\n1,\n2,5\n3,#N/A\n4,6\n", None, "_ 5 _ 6"),
        ("s.csv", "v\n1.234\n2.345\n", None, "1.234 2.345"),
        ("s.csv", "n;v\n1;1,234\n2;2,345\n", None, "1.234 2.345"),
        ("s.csv", "v\n1\n2\n3\n", Some("stream"), "1 2 3"),
        ("s.csv", "n,v\n1,5\n2,7\n3,4\n", None, "5 7 4"),
        ("s.csv", "a,Load kW\n5,1\n3,4\n", Some("load_kw"), "1 4"),
        ("s.csv", "5.5,1\n3.5,4\n", Some("2"), "1 4"),
        ("s.csv", "date,2023,2024\n2024-01-01,5,1\n2024-01-02,3,4\n", Some("2024"), "1 4"),
        ("s.csv", "site,2023\nA,1\nB,4\nC,2\n", Some("2023"), "1 4 2"),
        ("s.csv", "state\nup\ndown\nNA\nup\n", None, "up down _ up"),
        ("s.csv", "up\ndown\nup\n", None, "up down up"),
        ("s.csv", "step,state\n1,up\n2,down\n3,flat\n", None, "up down flat"),
        ("s.txt", "start\nup\ndown\n", None, "start up down"),
        ("s.txt", "A B A C\n", None, "A B A C"),
        ("s.jsonl", "1\nnull\n\n2.5\n", None, "1 _ 2.5"),
        ("s.jsonl", "{\"t\":1,\"v\":5}\n{\"t\":2}\n{\"v\":3,\"t\":3}\n", None, "5 _ 3"),
        ("s.jsonl", "{\"a\":1,\"b\":5}\n{\"a\":7,\"b\":2}\n", Some("b"), "5 2"),
        ("s.json", "{\"a NaN\": [1, NaN, -Infinity]}", Some("a NaN"), "1 _ -inf"),
        ("s.json", "[[0, 5], [1, 3], [2, 4]]", None, "5 3 4"),
        ("s.json", "{\"a\": [1, 2], \"b\": [\"3\", 4]}", Some("b"), "3 4"),
        ("s.yaml", "signal_input:\n  stream: [010, .nan, 1e3, -.inf]", None, "10 _ 1000 -inf"),
    ] {
        assert_eq!(shown(read(name, text, key, None)), expected, "{text:?}");
    }
}

#[test]
fn decimal_settles_what_the_cells_cannot() {
    for (text, comma, point) in [
        ("v\n\"1,234\"\n\"2,500\"\n", "1.234 2.5", "1234 2500"),
        ("n;v\n1;1.234\n2;2.500\n", "1234 2500", "1.234 2.5"),
        ("1,5\n2,7\n3,4\n", "1.5 2.7 3.4", "5 7 4"),
    ] {
        let help = read("s.csv", text, None, None).unwrap_err().help;
        assert!(help.contains("`input_binding.decimal`"), "{text:?}: {help}");
        assert_eq!(shown(read("s.csv", text, None, Some(Decimal::Comma))), comma);
        assert_eq!(shown(read("s.csv", text, None, Some(Decimal::Point))), point);
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (name, text, key, line, cause) in [
        ("s.csv", " \n", None, None, "is empty"),
        ("s.csv", "PK\u{3}\0\0", None, None, "not text"),
        ("s.csv", "date,load\n", None, Some(1), "no rows of data"),
        ("s.csv", "v\n1\n\n2\noops\n4\n", None, Some(5), "`oops` at position 3 is not a number"),
        ("s.csv", "v\nabout 5\n2\n3\n4\n", None, Some(2), "`about 5`"),
        ("s.csv", "v\n#DIV/0!\n2\n3\n4\n", None, Some(2), "`#DIV/0!`"),
        ("s.csv", "v\n1\n2\nx\ny\nz\nx\n", None, Some(2), "number among symbols"),
        ("s.csv", "n,v\n#REF!,up\n2,down\n3,up\n4,up\n", None, Some(2), "`#REF!`"),
        ("s.csv", "n,v\n1,oops\n2,5\n3,6\n", None, Some(2), "`oops`"),
        ("s.csv", "n,v\n1,5%\n2,7%\n3,5%\n", None, Some(2), "neither a plain number"),
        ("s.csv", "n;v\n1;1.5\n2;2,5\n", None, Some(3), "another decimal mark"),
        ("s.csv", "n,a,b\n1,5,6\n2,3,4\n", None, Some(1), "hold values: `a`, `b`"),
        ("s.csv", "n,a\n1,5\n2,3\n", Some("b"), Some(1), "no column is named `b`"),
        ("s.csv", "a,a\n1,5\n2,3\n", Some("a"), Some(1), "several columns"),
        ("s.csv", "date\n2024-01-01\n2024-01-02\n", None, Some(1), "no column holds values"),
        ("s.csv", "n,v\n1,2,5\n2,3,5\n3,4,5\n", Some("v"), Some(2), "3 cells, not 2"),
        ("s.csv", "n,v\n1,5\n2,6\nSubtotal,11\n3,4\n4,1\n", None, Some(4), "`Subtotal`"),
        ("s.csv", "n,v\n1,5\n2,6\n3,1\n,12\n", None, Some(5), "no date or index"),
        ("s.csv", "n,v\n1,5\n2\n3,1\n4,2\n", None, Some(3), "ends before column 2"),
        ("s.csv", "v,note\n1,a\n5,\"b\n3,c\n", Some("v"), Some(3), "never closed"),
        ("s.jsonl", "1\n2\n{oops\n", None, Some(3), "key must be a string"),
        ("s.jsonl", "1\n[2]\n", None, Some(2), "same shape"),
        ("s.json", "[1,\n2,\n\"x\",\n4]", None, Some(3), "`x` at position 2"),
        ("s.json", "{\"a\": [1], \"b\": [2]}", None, None, "several lists"),
    ] {
        let error = read(name, text, key, None).expect_err(text);
        assert!(error.message.contains(cause) && error.line == line, "{text:?}: {error:?}");
    }
}

#[test]
fn what_was_left_out_is_said() {
    let text = "Export\n\nn,v\n1,5\n2,6\n3,1\nTotal,12\n";
    let reading = read("s.csv", text, None, None).unwrap();
    assert_eq!(reading.column.as_deref(), Some("v"));
    let titles = "Lines read as titles or headers, not data: 1, 3.";
    assert_eq!(reading.remarks, [titles, "Line 7, a total, was left out."]);
}

#[test]
fn too_many_samples_are_refused_before_parsing() {
    for (name, sample) in [("s.csv", "1\n"), ("s.json", "1,"), ("s.csv", "1;")] {
        let error = read(name, &sample.repeat(MOST_SAMPLES + 20_000), None, None).unwrap_err();
        assert!(error.too_large && error.message.contains("10 million"), "{error:?}");
    }
}

proptest::proptest! {
    /// Whatever the text, reading ends in a stream or in a refusal on one of its lines.
    #[test]
    fn a_refusal_points_into_the_text(text in r#"([12]|[,;\t \n"]|\n|\.5|é|t|NA|Total){0,30}"#) {
        match read("s.csv", &text, None, None) {
            Ok(reading) => assert!(length_and_gaps(&reading.stream).0 <= text.len()),
            Err(error) => assert!(error.line.is_none_or(|line| line <= text.lines().count())),
        }
    }
}

/// This would take minutes if each mention were traced back to the start of its line.
#[test]
fn a_long_comment_that_repeats_the_key_is_passed_once() {
    let text = format!("# {}\nstream: [1, 2, x]\n", "stream: ".repeat(400_000));
    assert_eq!(read("s.yaml", &text, None, None).unwrap_err().line, Some(2));
}

#[test]
fn one_wide_row_is_not_paid_for_by_every_other() {
    let wide = format!("n,v{}z\n", ",".repeat(200_000));
    let text = "a,b\n".repeat(90) + &wide + &"1,2\n".repeat(100);
    assert_eq!(shown(read("s.csv", &text, Some("v"), None)), ["2"; 100].join(" "));
}
