//! `send`: what it writes, whom it refuses, and what goes along.

use std::collections::BTreeSet;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{act, at_once, field, note, propose, refusal, rostered};
use crate::support::{DIRECTION, MAINTENANCE, PAIR, Root, Run};

#[test]
fn send_says_what_it_wrote_and_raises_the_rev_of_a_name_that_is_taken() {
    let root = Root::new();
    let path = |rev: &str| format!("{PAIR}/AZL-MSG-{rev}-06-01-12-00-retries.md");
    root.write(&path("A000"), "---\nback_reference: null\n---\nBy hand.\n");
    let mut send = root.command(&["send", "--to", "BOW", "--topic", "retries", "Hello."]);
    let run = Run::of(send.env("LOOM_AGENT", "AZL")).ok();
    assert!(run.stdout.starts_with(&format!("wrote {}\n", path("A001"))), "{run:?}");
    assert!(root.read(&path("A000")).ends_with("By hand.\n"));
    let text = root.read(&path("A001"));
    assert!(text.contains("stamped_at: 2026-06-01T12:00:00") && text.ends_with("---\nHello.\n"));
}

#[test]
fn fifty_sends_at_once_give_fifty_files() {
    let root = rostered("AZL,BOW");
    let send = |number: usize| {
        let body = format!("Number {number}.");
        root.command(&["send", "--as", "AZL", "--to", "BOW", "--topic", "load", &body])
    };
    let sent = at_once((0..50).map(send));
    let paths: BTreeSet<String> = sent.iter().map(|it| field(it, "path")).collect();
    assert_eq!(paths.len(), 50);
    for (number, posted) in sent.iter().enumerate() {
        assert!(root.read(&field(posted, "path")).ends_with(&format!("---\nNumber {number}.\n")));
    }
    let on_disk = root.snapshot().into_keys().filter(|it| it.starts_with(PAIR));
    assert_eq!(on_disk.filter(|it| !it.ends_with(".gitkeep")).collect::<BTreeSet<_>>(), paths);
    assert!(root.rules().is_empty());
}

#[test]
fn awkward_text_comes_back_from_the_agreement_and_the_body() {
    let pieces: Vec<&str> =
        "---|...|\n|\r\n|: | #|\"|'|\\|[[|*a|&b|!c|%|{|\t|null|007|é|日本|🧵|\u{1b}|\u{7f}|\u{85}|\u{2028}"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut text = || (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    let root = rostered("AZL,BOW");
    for number in 0..25 {
        let (sentence, body) = (text() + "x", text() + "\n");
        root.write("body.tmp", &body);
        let mut send = root.command(&["send", "--json", "--as", "AZL", "--to", "BOW"]);
        send.args(["--topic", &format!("t{number}"), "--mode", MAINTENANCE]);
        send.args(["--agreement", &sentence, "-"]);
        send.stdin(Stdio::from(std::fs::File::open(root.at("body.tmp")).unwrap()));
        let path = field(&Run::of(&mut send).ok().json()[0], "path");

        let written = root.read(&path);
        let (keys, rest) = written["---\n".len()..].split_once("\n---\n").unwrap();
        assert_eq!(serde_yaml::from_str::<Value>(keys).unwrap()["agreement"], sentence);
        assert_eq!(rest, body);
        assert_eq!(act(&root, "BOW", &["ack", &path])["state"], "ratified", "{sentence:?}");
        let words: Vec<&str> = sentence.split_whitespace().collect();
        assert_eq!(root.rows()[number]["agreement"], words.join(" "));
    }
    assert!(root.rules().is_empty());
}

#[test]
fn a_roster_refuses_strangers_with_the_nearest_name() {
    let root = rostered("AZL,BOW,CYR");
    for extra in [&[][..], &["--new"]] {
        let args = [&["send", "--to", "BWO", "--topic", "t", "Hi."], extra].concat();
        assert!(refusal(&root, "AZL", &args).contains("did you mean BOW?"));
    }
    let stranger = refusal(&root, "AZK", &["send", "--to", "BOW", "--topic", "t", "Hi."]);
    assert!(stranger.contains("did you mean AZL?"));
    let sent = act(&root, "AZL", &["send", "--to", "all", "--topic", "t", "Hi."]);
    assert_eq!(sent["awaiting"], json!(["BOW", "CYR"]));
}

#[test]
fn without_a_roster_a_typo_is_refused_unless_it_is_new() {
    let root = Root::new();
    for typo in ["BWO", "BOX", "BO", "BOWW"] {
        let said = refusal(&root, "AZL", &["send", "--to", typo, "--topic", "t", "Hi."]);
        assert!(said.contains("did you mean BOW?") && said.contains("--new"), "{said}");
    }
    assert!(note(&root, "AZL", "CYR").starts_with("coord/AZL-CYR/"));
    act(&root, "AZL", &["send", "--to", "BOX", "--topic", "t", "Hi.", "--new"]);
    assert!(note(&root, "AZL", "BOX").starts_with("coord/AZL-BOX/"));
}

#[test]
fn what_could_have_no_effect_is_not_sent() {
    let root = rostered("AZL,BOW");
    for (extra, cause) in [
        (["--agreement", "Yes."], "needs a mode"),
        (["--type", "SEAL"], "cannot be sent"),
        (["--type", "HOLD"], "must answer something"),
        (["--reply-to", "nothing.md"], "nothing.md"),
    ] {
        let args = [&["send", "--to", "BOW", "--topic", "t", "Hi."][..], &extra].concat();
        assert!(refusal(&root, "AZL", &args).contains(cause), "{extra:?}");
    }
}

#[test]
fn a_reply_takes_its_recipient_and_topic_from_what_it_answers() {
    let root = rostered("AZL,BOW");
    let proposal = propose(&root, "BOW", "Retry Policy", "Retry.", MAINTENANCE);
    let reply = act(&root, "BOW", &["send", "--reply-to", &proposal, "--type", "ask", "Why?"]);
    assert_eq!(reply["path"], format!("{PAIR}/BOW-ASK-A000-06-01-12-00-retry-policy.md"));
    assert_eq!(reply["awaiting"], json!(["AZL"]));
}

#[test]
fn attachments_are_copied_beside_the_message_and_have_no_effect() {
    let root = rostered("AZL,BOW");
    let files: [(&str, &[u8]); 3] =
        [("plot.png", b"\x89PNG\0\xff"), ("notes.md", b"# No frontmatter\n"), ("Makefile", b"a:")];
    let mut args = vec!["send", "--to", "BOW", "--topic", "load"];
    for (name, bytes) in files {
        root.write(name, bytes);
        args.extend(["--attach", name]);
    }
    let sent = act(&root, "AZL", &args);
    for (at, end) in ["plot.png", "notes.md.data", "makefile.data"].into_iter().enumerate() {
        let name = format!("AZL-FILE-A000-06-01-12-00-load-{end}");
        assert_eq!(sent["attachments"][at], format!("{PAIR}/{name}"));
        assert_eq!(std::fs::read(root.at(PAIR).join(&name)).unwrap(), files[at].1);
        assert!(root.read(&field(&sent, "path")).contains(&name));
    }
    assert!(root.rules().is_empty());
    assert_eq!(root.json(&["open"]).len(), 1);
}

#[test]
fn the_captain_is_shown_what_was_attached() {
    let root = rostered("AZL,BOW");
    root.write("plan.csv", "a,b\n");
    let terms = ["--agreement", "Follow the plan.", "--mode", DIRECTION];
    let send = ["send", "--to", "BOW", "--topic", "plan", "--attach", "plan.csv"];
    let sent = act(&root, "AZL", &[&send[..], &terms].concat());
    let path = field(&sent, "path");
    act(&root, "BOW", &["ack", &path]);
    assert_eq!(root.json(&["inbox"])[0]["attachments"], sent["attachments"]);
    assert_eq!(root.json(&["thread", &path])[0]["attachments"], sent["attachments"]);
    assert!(root.loom(&["inbox"]).stdout.contains(sent["attachments"][0].as_str().unwrap()));
}

#[test]
fn the_words_that_go_with_a_signal_are_kept() {
    let root = rostered("AZL,BOW");
    root.write("load.csv", "load\n1\n2\n");
    let send =
        ["send", "--to", "BOW", "--topic", "load", "--type", "SIGNAL", "--attach", "load.csv"];
    let sent = act(&root, "AZL", &[&send[..], &["Look at Tuesday."]].concat());
    assert!(root.read(sent["attachments"][0].as_str().unwrap()).contains("Look at Tuesday."));
    assert_eq!(root.json(&["thread", &field(&sent, "path")]).len(), 2);
    act(&root, "AZL", &[&send[..2], &["CAPTAIN"], &send[3..], &["Look."]].concat());
    assert_eq!(root.json(&["inbox"])[0]["text"], "Look.");
    let proposal = [&send[..], &["--agreement", "Halve it."]].concat();
    assert!(refusal(&root, "AZL", &proposal).contains("cannot carry an agreement"));
}

#[test]
fn a_dash_reads_standard_input_and_nothing_there_is_refused() {
    let root = rostered("AZL,BOW");
    let proposal = propose(&root, "BOW", "plan", "Follow the plan.", DIRECTION);
    let id = field(&act(&root, "BOW", &["ack", &proposal]), "id");
    let piped = |args: &[&str], input: &str| {
        root.write("input", input);
        let mut command = root.command(args);
        command.env("LOOM_AGENT", "").env("LOOM_KEY", "");
        Run::of(command.stdin(std::fs::File::open(root.at("input")).unwrap()))
    };
    for args in [
        &["hold", "--as", "AZL", &id, "-"][..],
        &["answer", &id, "-"],
        &["seal", &id, "--condition", "-"],
        &["void", &id, "--reason", "-"],
    ] {
        assert_eq!(piped(args, " \n").code, 1, "{args:?}");
    }
    assert_eq!(root.pending().len(), 1);
    piped(&["seal", &id, "--condition", "-"], "Staging first.\n").ok();
    piped(&["void", &id, "--reason", "-"], "It broke.\n").ok();
    let rows = root.rows();
    assert_eq!([&rows[0]["conditions"], &rows[1]["reason"]], ["Staging first.", "It broke."]);
}

#[test]
fn asking_for_a_statement_as_an_auditor_writes_no_veto() {
    let root = Root::new();
    root.settings("agents:\n  AZL: {}\n  BOW: {}\n  AUD: {role: auditor}\n");
    let joint = root.agree(0, "plan", "Follow the plan.", DIRECTION, &[]).joint;
    let before = root.snapshot();
    let run = root.loom(&["void", &joint, "--as", "AUD", "--reason", "No.", "--statement"]);
    assert_eq!((run.code, root.snapshot()), (2, before));
}
