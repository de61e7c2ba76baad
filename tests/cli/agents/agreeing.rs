//! From a proposal to a keystone: `ack`, `object`, `withdraw` and `joint`.

use serde_json::json;

use super::{act, at_once, field, propose, refusal, rostered};
use crate::support::{DIRECTION, MAINTENANCE, PAIR, Root, Run, column, name, terms};

#[track_caller]
fn assert_settled(root: &Root, sentences: &[&str]) {
    assert_eq!(root.in_force(), sentences);
    assert_eq!(root.rules(), [""; 0]);
    assert_eq!(column(&root.json(&["open"]), "path"), [""; 0]);
}

fn counter(root: &Root, agent: &str, file: &str, sentence: &str) -> String {
    let args = ["send", "--reply-to", file, "--agreement", sentence, "--mode", MAINTENANCE];
    field(&act(root, agent, &args), "path")
}

#[test]
fn send_then_ack_gives_a_keystone() {
    let root = rostered("AZL,BOW");
    let proposal = propose(&root, "BOW", "retries", "Retry three times.", MAINTENANCE);
    assert!(refusal(&root, "AZL", &["ack", &proposal]).contains("already"));
    let ack = act(&root, "BOW", &["ack", &proposal]);
    assert!(root.read(&field(&ack, "path")).contains("Retry three times."));
    assert_eq!(ack["joint"], format!("{PAIR}/AZL-BOW-COORD-A000-06-01-12-00-retries.md"));
    assert_eq!((&ack["state"], &ack["id"]), (&json!("ratified"), &root.rows()[0]["id"]));
    assert_eq!(act(&root, "BOW", &["ack", &proposal])["repeated"], true);
    assert!(refusal(&root, "BOW", &["ack", &proposal, "And more."]).contains("agreed already"));
    assert_settled(&root, &["Retry three times."]);
}

#[test]
fn agents_in_two_linked_worktrees_agree() {
    let root = rostered("AZL,BOW");
    root.git(&["init"]).ok();
    root.git(&["add", "."]).ok();
    root.git(&["commit", "-m", "Start"]).ok();
    root.loom(&["init", "--own-branch"]).ok();
    let within = |tree: &str, args: &[&str]| {
        root.git(&["worktree", "add", &format!("../{tree}")]).ok();
        let mut command = root.command(args);
        command.args(["--json", "--as", tree]).current_dir(root.at("..").join(tree));
        Run::of(&mut command).ok().json().remove(0)
    };
    let send = ["send", "--to", "BOW", "--topic", "t", "--agreement", "Go.", "--mode", MAINTENANCE];
    let proposal = field(&within("AZL", &send), "path");
    assert_eq!(within("BOW", &["ack", &proposal])["state"], "ratified");
    assert_eq!(column(&root.json(&["query", "--in-force"]), "agreement"), ["Go."]);
}

#[test]
fn three_parties_agree_in_either_order_whichever_file_the_last_one_acks() {
    for (first, last) in [("BOW", "CYR"), ("CYR", "BOW")] {
        for acks_the_ack in [false, true] {
            let root = rostered("AZL,BOW,CYR,DEL");
            let proposal = propose(&root, "BOW,CYR", "t", "Go.", MAINTENANCE);
            let ack = act(&root, first, &["ack", &proposal]);
            assert_eq!((&ack["joint"], &ack["awaiting"]), (&json!(null), &json!([last])));
            assert!(refusal(&root, "AZL", &["joint", &proposal]).contains(last));
            assert!(refusal(&root, "DEL", &["ack", &proposal]).contains("no party"));
            let file = if acks_the_ack { field(&ack, "path") } else { proposal };
            assert_eq!(act(&root, last, &["ack", &file])["state"], "ratified");
            assert_eq!(root.rows()[0]["parties"], json!(["AZL-000", "BOW-000", "CYR-000"]));
            assert_settled(&root, &["Go."]);
        }
    }
}

#[test]
fn acks_at_the_same_moment_give_one_joint() {
    let root = rostered("AZL,BOW,CYR");
    let proposal = propose(&root, "all", "t", "Go.", MAINTENANCE);
    let acks = at_once(["BOW", "CYR"].map(|it| root.command(&["ack", "--as", it, &proposal])));
    assert_eq!(column(&acks, "joint").len(), 1);
    assert_settled(&root, &["Go."]);
}

#[test]
fn a_proposal_on_a_settled_topic_says_so_and_supersedes() {
    let root = rostered("AZL,BOW");
    let first = propose(&root, "BOW", "Retry policy", "Three.", MAINTENANCE);
    let old = act(&root, "BOW", &["ack", &first])["id"].clone();
    let mut send = root.command(&["send", "--as", "AZL", "--to", "BOW", "--mode", MAINTENANCE]);
    let refused = Run::of(send.args(["--topic", "retry  POLICY", "--agreement", "Five."]));
    assert!(refused.code == 1 && refused.stderr.contains("--revises"), "{refused:?}");
    let run = Run::of(send.args(["--revises", "Three is too few."])).ok();
    assert!(run.stdout.contains("would supersede what is in force: Three."), "{run:?}");
    let ack = act(&root, "BOW", &["ack", "AZL-MSG-A001-06-01-12-00-retry-policy"]);
    assert_eq!(ack["supersedes"], json!([{"id": old, "agreement": "Three.", "sealed": false}]));
    assert_settled(&root, &["Five."]);
}

#[test]
fn replacing_a_sealed_keystone_takes_another_seal() {
    let root = rostered("AZL,BOW");
    for (sentence, mode, before) in [("One.", DIRECTION, &[][..]), ("Two.", MAINTENANCE, &["One."])]
    {
        let ack = act(&root, "BOW", &["ack", &propose(&root, "BOW", "api", sentence, mode)]);
        assert_eq!(ack["state"], "awaiting-captain");
        assert_eq!(root.in_force(), before);
        root.loom(&["seal", &field(&ack, "id")]).ok();
        assert_settled(&root, &[sentence]);
    }
}

#[test]
fn an_objection_stands_until_its_author_acks() {
    let root = rostered("AZL,BOW,CYR");
    let proposal = propose(&root, "all", "t", "Go.", MAINTENANCE);
    assert_eq!(act(&root, "BOW", &["object", &proposal, "Too soon."])["state"], "disputed");
    let ack = act(&root, "CYR", &["ack", &proposal]);
    assert_eq!((&ack["state"], &ack["awaiting"]), (&json!("disputed"), &json!(["AZL"])));
    assert_eq!(root.loom(&["brief", "--as", "BOW", "--if-any"]).ok().stdout, "");
    assert!(root.rows().is_empty());
    assert_eq!(act(&root, "BOW", &["ack", &proposal])["state"], "ratified");
    assert_settled(&root, &["Go."]);
}

#[test]
fn a_counter_proposal_is_agreed_with_one_ack() {
    for objects_first in [false, true] {
        let root = rostered("AZL,BOW");
        let proposal = propose(&root, "BOW", "t", "Three.", MAINTENANCE);
        if objects_first {
            act(&root, "BOW", &["object", &proposal, "Too few."]);
        }
        let other = counter(&root, "BOW", &proposal, "Five.");
        assert_eq!(act(&root, "AZL", &["ack", &other])["state"], "ratified", "{objects_first}");
        assert_settled(&root, &["Five."]);
    }
}

#[test]
fn a_proposal_revised_after_an_objection_is_agreed_with_one_ack() {
    for answers_the_objection in [false, true] {
        let root = rostered("AZL,BOW");
        let proposal = propose(&root, "BOW", "t", "Three.", MAINTENANCE);
        let objection = field(&act(&root, "BOW", &["object", &proposal, "Too few."]), "path");
        let file = if answers_the_objection { objection } else { proposal };
        act(&root, "BOW", &["ack", &counter(&root, "AZL", &file, "Five.")]);
        assert_settled(&root, &["Five."]);
    }
}

#[test]
fn only_its_author_withdraws_a_proposal_and_then_nobody_can_ack_it() {
    let root = rostered("AZL,BOW");
    let proposal = propose(&root, "BOW", "t", "Go.", MAINTENANCE);
    refusal(&root, "BOW", &["withdraw", &proposal]);
    act(&root, "BOW", &["object", &proposal, "Too soon."]);
    assert_eq!(act(&root, "AZL", &["withdraw", &proposal])["state"], "closed");
    assert!(refusal(&root, "BOW", &["ack", &proposal]).contains("withdrawn"));
    assert_settled(&root, &[]);
}

#[test]
fn a_consent_can_be_withdrawn_until_it_is_part_of_a_keystone() {
    let root = rostered("AZL,BOW,CYR");
    let proposal = propose(&root, "all", "t", "Go.", MAINTENANCE);
    let ack = field(&act(&root, "BOW", &["ack", &proposal]), "path");
    act(&root, "BOW", &["withdraw", &ack]);
    assert_eq!(act(&root, "CYR", &["ack", &proposal])["awaiting"], json!(["BOW"]));
    let ack = field(&act(&root, "BOW", &["ack", &proposal]), "path");
    assert!(refusal(&root, "BOW", &["withdraw", &ack]).contains("part of a keystone"));
    assert_settled(&root, &["Go."]);
}

#[test]
fn joint_stamps_a_thread_that_was_dropped_by_hand() {
    let root = Root::new();
    let proposal = root.put(name("AZL-MSG", 1, "gap"), &[], &terms("Go.", MAINTENANCE));
    assert!(refusal(&root, "AZL", &["joint", &proposal]).contains("lacks the consent of BOW"));
    let ack = root.put(name("BOW-ACK", 2, "gap"), &[&proposal], "");
    assert_eq!(act(&root, "AZL", &["joint", &ack])["state"], "ratified");
    assert_eq!(act(&root, "BOW", &["joint", &proposal])["repeated"], true);
    assert_settled(&root, &["Go."]);
}

#[test]
fn a_silent_party_still_owes_its_answer_while_the_others_talk() {
    let root = rostered("AZL,BOW,CYR");
    let proposal = propose(&root, "all", "t", "Go.", MAINTENANCE);
    let question = act(&root, "BOW", &["send", "--reply-to", &proposal, "--to", "AZL", "Why?"]);
    assert_eq!(column(&root.json(&["open", "--as", "CYR"]), "path"), [proposal.as_str()]);
    act(&root, "AZL", &["send", "--reply-to", &field(&question, "path"), "Because."]);
    assert_eq!(column(&root.json(&["open", "--as", "CYR"]), "path"), [proposal.as_str()]);
    act(&root, "CYR", &["ack", &proposal]);
    assert!(root.json(&["open", "--as", "CYR"]).is_empty());
}
