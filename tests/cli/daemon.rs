//! `loom watch`, against each way in which file events mislead.

use std::fs::{self, File};
use std::io::Write;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

#[track_caller]
fn has_rows(root: &Root, watcher: &Watcher, count: usize) {
    watcher.until(&format!("the ledger has {count} rows"), || root.rows().len() == count);
}

/// Fills a folder with this many agreements, of two files each.
fn fill(root: &Root, folder: &str, tag: &str, count: usize) {
    for number in 0..count {
        let (slug, keys) =
            (format!("{tag}{number}"), terms(&format!("{tag} {number}."), MAINTENANCE));
        let proposal = root.put_in(folder, name("AZL-MSG", number, &slug), &[], &keys);
        root.put_in(
            folder,
            name("AZL-BOW-COORD", number, &slug),
            &[&proposal],
            &(keys + "\nby: BOW"),
        );
    }
}

/// Waits until the daemon has reported on everything that came before.
fn catch_up(root: &Root, watcher: &Watcher, marker: &str) {
    root.write(&format!("coord/{marker}.md"), "");
    watcher.says(marker);
}

#[test]
fn it_weaves_what_was_there_before_it_says_watching_and_stops_cleanly() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    let mut watcher = root.watch(&["--log-format", "json"]);
    assert_eq!(root.rows().len(), 1);
    assert_eq!(watcher.stop(), Some(0));
    watcher.says("stopped");
    let lines: Vec<Value> =
        watcher.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(column(&lines, "message"), ["ratified", "watching", "stopped"]);
}

#[test]
fn a_root_has_one_watcher_even_with_its_disposable_folder_gone() {
    let root = Root::new();
    let mut watcher = root.watch(&[]);
    let _ = fs::remove_dir_all(root.at(".loom"));
    let second = root.loom(&["watch"]);
    assert!(second.code == 2 && second.stderr.contains("already running"), "{second:?}");
    watcher.stop();
    root.watch(&[]);
}

#[test]
fn a_folder_that_is_made_and_filled_at_once_loses_nothing() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    fill(&root, "coord/new/deep/AZL-BOW", "made", 250);
    has_rows(&root, &watcher, 250);
}

#[test]
fn a_folder_that_is_moved_in_or_renamed_is_scanned_and_watched() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    fill(&root, "staging/inner", "moved", 3);
    fs::rename(root.at("staging"), root.at("coord/arrived")).unwrap();
    has_rows(&root, &watcher, 3);
    fs::rename(root.at("coord/arrived"), root.at("coord/renamed")).unwrap();
    catch_up(&root, &watcher, "marker");
    fill(&root, "coord/renamed/inner", "later", 1);
    has_rows(&root, &watcher, 4);
}

#[test]
fn an_overflow_of_the_queue_loses_no_file_and_no_folder() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    watcher.signal(Signal::STOP);
    let queue = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .map_or(0, |it| it.trim().parse().unwrap());
    // Two files in turn, since the kernel folds an event into an equal one before it.
    let mut files = ["a.tmp", "b.tmp"].map(|name| File::create(root.at(PAIR).join(name)).unwrap());
    (0..queue + 100_usize).for_each(|turn| files[turn % 2].write_all(b"x").unwrap());
    fill(&root, "coord/unseen", "during", 2);
    watcher.signal(Signal::CONT);
    has_rows(&root, &watcher, 2);
    fill(&root, "coord/unseen", "after", 1);
    has_rows(&root, &watcher, 3);
}

#[test]
fn a_file_that_is_still_open_has_no_effect_and_no_finding() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    let keys = terms("Whole.", MAINTENANCE);
    let proposal = root.put(name("AZL-MSG", 0, "gap"), &[], &keys);
    let text = message(&[&proposal], &(keys + "\nby: BOW")) + "The body.\n";
    let mut joint = File::create(root.at(PAIR).join(name("AZL-BOW-COORD", 1, "gap"))).unwrap();
    // First half the frontmatter, which is broken; then all but the body's end, which is sound.
    for (part, marker) in [(&text[..30], "first"), (&text[30..text.len() - 5], "second")] {
        joint.write_all(part.as_bytes()).unwrap();
        catch_up(&root, &watcher, marker);
        assert!(
            root.rows().is_empty() && !watcher.log().contains("AZL-BOW-COORD"),
            "{}",
            watcher.log()
        );
    }
    joint.write_all(&text.as_bytes()[text.len() - 5..]).unwrap();
    drop(joint);
    has_rows(&root, &watcher, 1);
    assert_eq!(root.rules(), ["stamp", "stamp"]);
}

#[test]
fn a_hard_link_and_a_move_need_no_close() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    fill(&root, "staging", "linked", 1);
    let [proposal, joint] = ["AZL-MSG", "AZL-BOW-COORD"].map(|head| name(head, 0, "linked0"));
    fs::rename(root.at("staging").join(&proposal), root.at(PAIR).join(&proposal)).unwrap();
    fs::hard_link(root.at("staging").join(&joint), root.at(PAIR).join(&joint)).unwrap();
    has_rows(&root, &watcher, 1);
}

#[test]
fn folders_that_are_deleted_and_made_again_are_watched_again() {
    for (coord, inbox) in [("coord", INBOX), ("_ops/coord", "_captain/inbox")] {
        let root = Root::bare();
        fs::create_dir_all(root.at(coord)).unwrap();
        root.settings("");
        let watcher = root.watch(&[]);
        for round in 1..=2 {
            let (slug, keys) =
                (format!("turn{round}"), terms(&format!("Turn {round}."), DIRECTION));
            fs::remove_dir_all(root.at(coord)).unwrap();
            let _ = fs::remove_dir_all(root.at(inbox));
            let proposal = root.put_in(coord, name("AZL-MSG", 0, &slug), &[], &keys);
            let joint = root.put_in(
                coord,
                name("AZL-BOW-COORD", 1, &slug),
                &[&proposal],
                &(keys + "\nby: BOW"),
            );
            watcher
                .until("the joint is routed", || watcher.log().matches("routed").count() >= round);
            root.put_in(inbox, name("CAPTAIN-SEAL", 2, &slug), &[&joint], "");
            watcher.until("the joint is sealed and its notice filed", || {
                root.in_force().len() == round
                    && root
                        .snapshot()
                        .keys()
                        .any(|it| it.contains("decided/") && it.contains(&slug))
            });
        }
    }
}

#[test]
fn a_change_that_sends_no_event_is_found_by_polling_and_by_the_rescan() {
    for args in [&["--poll"][..], &["--rescan", "0.2"]] {
        let root = Root::new();
        let exchange = root.agree(0, "gap", "One.", MAINTENANCE, &[]);
        let ack = format!("{PAIR}/{}", exchange.ack);
        let sound = root.read(&ack);
        root.write(&ack, "broken");
        fs::hard_link(root.at(&ack), root.path.with_file_name("unwatched")).unwrap();
        let watcher = root.watch(args);
        fs::write(root.path.with_file_name("unwatched"), sound).unwrap();
        has_rows(&root, &watcher, 1);
    }
}

#[test]
fn nothing_is_written_while_git_is_at_work() {
    for marker in ["index.lock", "MERGE_HEAD", "rebase-merge/done"] {
        let root = Root::new();
        root.write(&format!(".git/{marker}"), "");
        let watcher = root.watch(&[]);
        root.agree(0, "gap", "One.", MAINTENANCE, &[]);
        root.agree(10, "turn", "Two.", DIRECTION, &[]);
        let before = root.snapshot();
        watcher.says("git is at work");
        assert_eq!(root.snapshot(), before);
        fs::remove_dir_all(root.at(".git")).unwrap();
        has_rows(&root, &watcher, 1);
    }
}

#[test]
fn rows_that_vanish_come_back_only_after_the_tree_is_quiet() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    let watcher = root.watch(&["--settle", "3600"]);
    let ledger = root.read(LEDGER);
    root.write(LEDGER, "");
    watcher.says("rows have vanished");
    root.agree(10, "new", "Two.", MAINTENANCE, &[]);
    catch_up(&root, &watcher, "marker");
    assert_eq!(root.read(LEDGER), "");
    root.write(LEDGER, &ledger);
    has_rows(&root, &watcher, 2);
    drop(watcher);

    let watcher = root.watch(&["--settle", "0.1"]);
    fs::remove_dir_all(root.at("keystones")).unwrap();
    has_rows(&root, &watcher, 2);
}

#[test]
fn settings_are_reloaded_and_the_last_good_ones_kept() {
    let root = Root::new();
    root.settings("rules: {consent-implicit: error}\n");
    let chat = root.put(name("AZL-MSG", 0, "gap"), &[], "");
    root.put(
        name("AZL-BOW-COORD", 1, "gap"),
        &[&chat],
        &(terms("One.", MAINTENANCE) + "\nby: BOW"),
    );
    let watcher = root.watch(&[]);
    root.settings("rule: {}\n");
    watcher.says("did you mean `rules`?");
    root.agree(10, "new", "Two.", MAINTENANCE, &[]);
    has_rows(&root, &watcher, 1);
    assert_eq!(root.rows()[0]["agreement"], "Two.");
    root.settings("rules: {}\n");
    has_rows(&root, &watcher, 2);
}

#[test]
fn a_finding_is_logged_once_and_a_deleted_notice_comes_back() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    catch_up(&root, &watcher, "misnamed");
    root.agree(0, "turn", "One.", DIRECTION, &[]);
    watcher.says("routed");
    let notice = root.at(&column(&root.json(&["inbox"]), "path")[0]);
    fs::remove_file(&notice).unwrap();
    watcher.until("the notice is back", || notice.exists());
    catch_up(&root, &watcher, "marker");
    assert_eq!(watcher.log().matches("misnamed").count(), 1, "{}", watcher.log());
}

#[test]
fn a_cited_file_outside_coord_is_noticed_when_it_arrives() {
    let root = Root::new();
    root.agree(0, "gap", "One.", MAINTENANCE, &["docs/deep/plan.md"]);
    let watcher = root.watch(&[]);
    assert!(root.rows().is_empty());
    root.write("docs/deep/plan.md", "The plan.");
    has_rows(&root, &watcher, 1);
}

const ENVELOPE: &str =
    "intent: look\ninvariants: [finite]\nsubstrate: Conditions\ntime_regime: cyclic\n";

#[test]
fn a_signal_gets_its_report_when_its_table_arrives_and_again_if_the_report_is_deleted() {
    let root = Root::new();
    let watcher = root.watch(&[]);
    let stem = "AZL-SIGNAL-A000-05-23-10-00-load";
    let report = format!("{PAIR}/_interpretations/{stem}/interpretation.json");
    let read = || serde_json::from_str::<Value>(&root.read(&report)).unwrap_or_default();
    root.write(&format!("{PAIR}/{stem}.yaml"), ENVELOPE);
    watcher.until("the pass halts", || read()["status"] == "halted");
    root.write(&format!("{PAIR}/{stem}.csv"), "1\n5\n2\n8\n3\n".repeat(20));
    watcher.until("the period is found", || read()["periodicity"]["period"] == 5);
    fs::remove_file(root.at(&report)).unwrap();
    watcher.until("the report is back", || read()["status"] == "complete");
}

#[test]
fn a_long_pass_delays_neither_a_keystone_nor_the_end() {
    let root = Root::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let stream: Vec<u16> = (0..400_000).map(|_| rng.u16(..)).collect();
    root.write(
        &format!("{PAIR}/AZL-SIGNAL-A000-05-23-10-00-long.yaml"),
        format!("{ENVELOPE}stream: {stream:?}\n"),
    );
    let mut watcher = root.watch(&[]);
    root.agree(0, "gap", "One.", MAINTENANCE, &[]);
    has_rows(&root, &watcher, 1);
    assert_eq!(watcher.stop(), Some(0));
    assert!(!watcher.log().contains("interpreted"));
}

#[test]
fn a_consent_that_was_edited_through_a_hard_link_is_read_again() {
    let root = Root::new();
    let proposal = root.put(name("AZL-MSG", 0, "gap"), &[], &terms("One.", MAINTENANCE));
    let ack = name("BOW-ACK", 1, "gap");
    root.write("ack", message(&[&proposal], "agreement: One."));
    fs::hard_link(root.at("ack"), root.at(&format!("{PAIR}/{ack}"))).unwrap();
    let watcher = root.watch(&[]);
    root.write("ack", message(&[&proposal], "agreement: Another."));
    root.put(name("AZL-BOW-COORD", 2, "gap"), &[&ack], &terms("One.", MAINTENANCE));
    watcher.says("consent-mismatch");
    assert_eq!(root.rows().len(), 0);
}
