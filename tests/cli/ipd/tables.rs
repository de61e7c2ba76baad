//! Tables as people have them: with dates, several columns, and no envelope.

use chrono::{NaiveDate, TimeDelta};
use serde_json::json;

use super::*;
use crate::support::*;

const FLAGS: [&str; 14] = [
    "--intent",
    "find repeats",
    "--substrate",
    "Conditions",
    "--invariant",
    "finite",
    "--time-regime",
    "cyclic",
    "--symmetry",
    "mirror",
    "--transition",
    "step",
    "--boundary",
    "null",
];

/// Twenty days by the hour, with a daily cycle, and a rise on the sixteenth.
fn hourly(format: &str) -> Vec<String> {
    let start =
        NaiveDate::from_ymd_opt(2026, 1, 1).unwrap().and_hms_opt(0, 0, 0).unwrap().and_utc();
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |at: i64| {
        let value = 3.0 * (at as f64 * std::f64::consts::TAU / 24.0).sin()
            + f64::from(at >= 360) * 20.0
            + rng.f64();
        format!("{},{value:.2}", (start + TimeDelta::hours(at)).format(format))
    };
    (0..480).map(row).collect()
}

fn pass(head: &str, rows: &[String], more: &[&str]) -> Value {
    let folder = Root::bare();
    folder.write("s.csv", format!("{head}\n{}\n", rows.join("\n")));
    run(&folder, &[&["s.csv"][..], &FLAGS, more].concat())
}

fn remarks(result: &Value) -> String {
    result["remarks"].to_string()
}

#[test]
fn the_order_of_rows_their_repeats_and_the_spelling_of_times_change_no_finding() {
    let (rows, findings) =
        (hourly("%F %T"), |result: &Value| OUTPUTS.map(|key| result[key].clone()));
    let plain = pass("when,load", &rows, &[]);
    assert_says(&plain, "period 24 (1 day)");
    assert_eq!(plain["transition_topology"]["transitions"][0]["location"], 360);
    assert_eq!(
        (&plain["axis"]["labels"]["360"], &plain["axis"]["step"]),
        (&json!("2026-01-16 00:00"), &json!("1 hour"))
    );
    let mut shuffled = rows.clone();
    fastrand::Rng::with_seed(2).shuffle(&mut shuffled);
    for (head, rows, remark) in [
        ("when,load", rows.iter().rev().cloned().collect(), "newest first"),
        ("when,load", shuffled, "out of order"),
        ("when,load", rows.iter().flat_map(|it| [it.clone(), it.clone()]).collect(), "480 rows"),
        ("timestamp,load", hourly("%s"), "Unix times"),
        ("when,load", hourly("%-m/%-d/%y %-I:%M %p"), "[]"),
        ("day,time,load", hourly("%d.%m.%Y,%R"), "[]"),
    ] {
        let result = pass(head, &rows, &[]);
        assert_eq!(
            (findings(&result), &result["axis"]["labels"]),
            (findings(&plain), &plain["axis"]["labels"]),
            "{}",
            rows[0]
        );
        assert!(remarks(&result).contains(remark), "{}", remarks(&result));
    }
}

#[test]
fn missing_rows_are_gaps_and_leave_the_period() {
    for is_kept in [|at: usize| at % 24 > 5, |at| at * 7 % 10 != 3] {
        let rows = Vec::from_iter(
            hourly("%FT%TZ").into_iter().enumerate().filter(|it| is_kept(it.0)).map(|it| it.1),
        );
        let result = pass("when,load", &rows, &[]);
        assert_eq!(result["periodicity"]["period"], 24);
        assert!(remarks(&result).contains("with no row"), "{result}");
    }
    let months = (0..48)
        .filter(|it| *it != 20)
        .map(|it| format!("{}-{:02},{}", 2020 + it / 12, it % 12 + 1, it % 12));
    let result = pass("month,sales", &Vec::from_iter(months), &[]);
    assert_says(&result, "48 samples with 1 gap");
    assert_says(&result, "period 12 (1 year)");
}

#[test]
fn a_date_order_that_the_table_does_not_show_is_asked_for() {
    let rows = &hourly("%d/%m/%Y %R")[..240];
    assert_says(
        &pass("when,load", rows, &[]),
        "line 26: the order of day and month in `02/01/2026 00:00` is ambiguous",
    );
    assert_eq!(
        pass("when,load", rows, &["--date-order", "day-first"])["axis"]["labels"]["239"],
        "2026-01-10 23:00"
    );
    assert_says(
        &pass("when,load", &hourly("%d/%m/%Y %R"), &["--date-order", "month-first"]),
        "does not have the order",
    );
}

#[test]
fn a_halt_lists_all_that_is_open_and_a_report_says_that_it_is_partial() {
    let folder = Root::bare();
    folder.write("s.csv", format!("when,load\n{}", hourly("%F %T").join("\n")));
    let halt = run(&folder, &["s.csv"]);
    assert_says(
        &halt,
        "needs `intent`, `invariants`, `substrate`; without `time_regime`, `periodicity` would be suppressed",
    );
    assert!(halt["requests"][1]["remedy"].as_str().unwrap().ends_with("or give `--invariant`"));
    let report = folder.loom(&[&["ipd", "run", "s.csv"][..], &FLAGS[..6]].concat()).ok().stdout;
    assert!(
        report.contains("**Partial**")
            && !report.contains("Complete")
            && report.contains("`--time-regime`"),
        "{report}"
    );
}

#[test]
fn each_column_has_a_pass_in_one_report() {
    let rows = Vec::from_iter(
        hourly("%F %T").iter().enumerate().map(|(at, row)| format!("{row},{},7", at % 5)),
    );
    assert_says(&pass("when,load,queue,fixed", &rows, &[]), "`*` for a pass on each");
    let result = pass("when,load,queue,fixed", &rows, &["--each-column"]);
    let columns = result["columns"].as_array().unwrap();
    assert_eq!(column(columns, "status"), ["complete", "complete", "halted"]);
    assert_eq!(
        json!([columns[0]["axis"]["period"], columns[1]["axis"]["period"]]),
        json!(["1 day", "5 hours"])
    );
    assert_eq!(result["files"].as_array().unwrap().len(), 3);
}

#[test]
fn a_huge_sample_hides_nothing_and_invariants_are_checked_after_each_operator() {
    let mut rows = hourly("%F %T");
    rows[100] = "2026-01-05 04:00:00,9.97e36".into();
    let result = pass("when,load", &rows, &[]);
    assert_eq!(
        (&result["periodicity"]["period"], &result["totals"]["transitions"]),
        (&json!(24), &json!(1))
    );
    assert!(remarks(&result).contains("100 (`2026-01-05 04:00`)"));
    let result = pass("when,load", &rows, &["--invariant", "period == 7"]);
    assert_eq!(
        result["invariant_checks"],
        json!([{"after": "pattern", "violated": []}, {"after": "periodicity", "violated": ["period == 7"]}])
    );
}

#[test]
fn a_folders_standing_envelope_serves_a_bare_table_and_a_large_one_has_a_small_report() {
    let (root, stem) = (Root::new(), "AZL-SIGNAL-A000-05-23-14-00-states");
    root.write(
        &format!("{PAIR}/_envelope.yaml"),
        format!("envelope: {{{FIELDS}}}\nquery: {{select: [transition_topology]}}\n"),
    );
    root.write(
        &format!("{PAIR}/{stem}.csv"),
        format!("state\n{}", "waiting-for-work\nbusy-with-a-job\n".repeat(40_000)),
    );
    let (watcher, path) =
        (root.watch(&[]), format!("{PAIR}/_interpretations/{stem}/interpretation.json"));
    watcher.until("it has a report", || root.at(&path).exists());
    let result: Value = serde_json::from_str(&root.read(&path)).unwrap();
    assert_says(&result, "79999 transitions");
    assert_eq!(result["transition_topology"]["edges"][0]["count"], 40_000);
    assert!(
        root.read(&path).len() < 300_000
            && remarks(&result).contains("standing")
            && root.rules().is_empty()
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_pass_ends_with_the_daemon() {
    let (root, mut random) = (Root::new(), fastrand::Rng::with_seed(20));
    root.write(
        &format!("{PAIR}/_envelope.yaml"),
        format!("envelope: {{{FIELDS}}}\nquery: {{select: [pattern]}}\n"),
    );
    let rows = String::from_iter((0..130_000).map(|_| format!("{}\n", random.f64())));
    root.write(&format!("{PAIR}/AZL-SIGNAL-A000-05-23-14-00-load.csv"), format!("load\n{rows}"));
    let at_work = || {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let folders = processes.filter_map(|it| it.path().join("cwd").read_link().ok());
        folders.filter(|it| *it == root.path).count()
    };
    let watcher = root.watch(&[]);
    watcher.until("the pass has begun", || at_work() == 2);
    drop(watcher);
    eventually("the pass has ended", || at_work() == 0);
    assert!(!root.at(&format!("{PAIR}/_interpretations")).exists());
}

#[test]
fn records_far_into_a_long_list_are_read_like_the_first() {
    let folder = Root::bare();
    let records = Vec::from_iter((0..50_004).rev().map(|at| json!({"t": at, "v": at % 4})));
    folder.write("s.json", json!(records).to_string());
    let result = run(&folder, &[&["s.json", "--task", "T-05"][..], &FLAGS].concat());
    assert_says(&result, "50004 samples: period 4");
}
