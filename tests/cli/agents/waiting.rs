//! `wait`, with no daemon.

use std::fs;
use std::process::{Child, Stdio};

use serde_json::Value;

use super::{act, field, finish, note, propose, rostered};
use crate::support::{DIRECTION, MAINTENANCE, PAIR, Root, message, name, project, terms};

/// Starts a wait, and gives it back when it is watching and all its threads are asleep.
fn blocked(root: &Root, args: &[&str]) -> Child {
    let mut command = root.command(&["wait", "--json", "--timeout", "60"]);
    let mut child = command.args(args).stdout(Stdio::piped()).spawn().unwrap();
    loop {
        assert!(child.try_wait().unwrap().is_none(), "the wait ended with nothing to report");
        let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
        let states: Vec<String> =
            threads.filter_map(|it| fs::read_to_string(it.path().join("stat")).ok()).collect();
        if states.len() > 1 && states.iter().all(|it| it.contains(") S ")) {
            return child;
        }
        std::thread::yield_now();
    }
}

/// Nothing comes before `cause`; then this does, both to a wait that is blocked and to a new one.
#[track_caller]
fn assert_answer(root: &Root, args: &[&str], kind: &str, text: &str, cause: impl FnOnce()) {
    let now = || root.loom(&[&["wait", "--json", "--timeout", "0"], args].concat());
    let before = now();
    assert_eq!((before.code, &*before.stdout), (3, ""));
    let waiting = blocked(root, args);
    cause();
    let is_it = |news: &Value| news["kind"] == kind && field(news, "text").contains(text);
    for news in [finish(waiting), now().ok().json()] {
        assert!(news.iter().any(is_it), "{news:?}");
    }
}

/// A joint that awaits the Captain, and its id.
fn pending(root: &Root) -> (String, String) {
    let ack = act(root, "BOW", &["ack", &propose(root, "BOW", "api", "Go.", DIRECTION)]);
    (field(&ack, "joint"), field(&ack, "id"))
}

#[test]
fn a_reply_an_objection_and_a_hold_are_answers() {
    for (kind, answer) in [("ASK", "reply"), ("OBJECT", "objection"), ("HOLD", "hold")] {
        let root = rostered("AZL,BOW");
        let file = propose(&root, "BOW", "t", "Go.", MAINTENANCE);
        assert_answer(&root, &[&file], answer, "Why now?", || {
            act(&root, "BOW", &["send", "--reply-to", &file, "--type", kind, "Why now?"]);
        });
        assert!(root.loom(&["wait", &file]).ok().stdout.contains("Why now?"));
    }
}

#[test]
fn a_keystone_is_an_answer() {
    let root = rostered("AZL,BOW");
    let file = propose(&root, "BOW", "t", "Go.", MAINTENANCE);
    assert_answer(&root, &[&file], "ratified", "Go.", || _ = act(&root, "BOW", &["ack", &file]));
}

#[test]
fn one_who_has_consented_hears_of_an_objection_or_a_withdrawal() {
    for (agent, command, kind) in [("CYR", "object", "objection"), ("AZL", "withdraw", "reply")] {
        let root = rostered("AZL,BOW,CYR");
        let file = propose(&root, "all", "t", "Go.", MAINTENANCE);
        let ack = field(&act(&root, "BOW", &["ack", &file]), "path");
        assert_answer(&root, &[&ack], kind, "Too soon.", || {
            act(&root, agent, &[command, &file, "Too soon."]);
        });
    }
}

#[test]
fn a_seal_and_a_void_are_answers() {
    for (verdict, flag) in [("seal", "--condition"), ("void", "--reason")] {
        for by_id in [false, true] {
            let root = rostered("AZL,BOW");
            let (joint, id) = pending(&root);
            let args = ["--as", "AZL", if by_id { &id } else { &joint }];
            assert_answer(&root, &args, verdict, "The audit.", || {
                root.loom(&[verdict, &id, flag, "The audit."]).ok();
            });
        }
    }
}

#[test]
fn a_hold_on_a_joint_is_an_answer() {
    let root = rostered("AZL,BOW,CYR");
    let (joint, _) = pending(&root);
    assert_answer(&root, &["--as", "AZL", &joint], "hold", "Stop.", || {
        act(&root, "CYR", &["send", "--reply-to", &joint, "--type", "HOLD", "Stop."]);
    });
}

#[test]
fn the_captains_reply_to_a_note_is_an_answer() {
    let root = rostered("AZL,BOW");
    let file = note(&root, "AZL", "CAPTAIN");
    assert_answer(&root, &[&file], "reply", "Stay under it.", || {
        root.loom(&["answer", &file, "Stay under it."]).ok();
    });
}

#[test]
fn an_error_in_the_joint_is_an_answer() {
    let root = rostered("AZL,BOW");
    let file = propose(&root, "BOW", "t", "Go.", MAINTENANCE);
    assert_answer(&root, &[&file], "error", "consent-missing", || {
        let text = message(&[&file], &terms("Go.", MAINTENANCE));
        root.write("joint.tmp", text);
        let joint = root.at(PAIR).join(name("AZL-BOW-COORD", 1, "t"));
        fs::rename(root.at("joint.tmp"), joint).unwrap();
    });
}

#[test]
fn a_signals_report_is_an_answer() {
    let root = rostered("AZL,BOW");
    let signal = project("tests/format-1/coord/AZL-BOW/AZL-SIGNAL-A000-05-23-14-00-load.json");
    let send = ["send", "--to", "BOW", "--topic", "load", "--type", "SIGNAL", "--attach"];
    let sent = act(&root, "AZL", &[&send[..], &[signal.to_str().unwrap()]].concat());
    let news = root.loom(&["wait", "--json", "--timeout", "60", &field(&sent, "path")]).ok().json();
    assert_eq!(news[0]["kind"], "report");
    assert!(field(&news[0], "text").contains("Period 4 samples"), "{news:?}");
}

#[test]
fn with_no_file_an_agent_gets_what_it_owes_and_nothing_of_others() {
    let root = rostered("AZL,BOW,CYR");
    note(&root, "AZL", "CYR");
    assert_answer(&root, &["--as", "BOW"], "awaiting-reply", "Go.", || {
        propose(&root, "BOW", "t", "Go.", MAINTENANCE);
    });
}

#[test]
fn a_timeout_exits_with_3_and_an_unknown_file_is_refused() {
    let root = rostered("AZL,BOW");
    assert_eq!(root.loom(&["wait", "--as", "AZL", "--timeout", "0.05"]).code, 3);
    assert_eq!(root.loom(&["wait", "nothing.md", "--timeout", "60"]).code, 1);
}
