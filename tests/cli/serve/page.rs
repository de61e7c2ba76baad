//! The Captain's routes.

use serde_json::json;

use super::*;

fn first_item(server: &Server) -> Value {
    server.get("/api/inbox")["items"][0].take()
}

fn items(list: &Value) -> &[Value] {
    list["items"].as_array().unwrap()
}

#[test]
fn a_drop_is_announced_and_sealed_with_no_daemon() {
    let mut root = Root::new();
    // The other files take their year from the real clock, and the seal must come after them.
    root.env.push(("LOOM_NOW", "2999-06-01T12:00:00Z".into()));
    let server = root.serve(&[]);
    let mut changes = server.request("/api/changes", &server.token, &[], None);
    let exchange = root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    while first_item(&server)["id"].is_null() {
        changes.event().unwrap();
    }
    let mut item = first_item(&server);
    item["conditions"] = "Until June.".into();
    assert_eq!(server.post("/api/seal", &item).json()["action"], "sealed");
    assert_eq!(column(&root.rows(), "conditions"), ["Until June."]);
    assert_eq!(server.get("/api/summary")["pending"], 0);

    let thread = server.get(&format!("/api/thread?item={}", exchange.ack));
    assert_eq!(thread["lanes"], json!(["AZL", "BOW", "AXM", "CAPTAIN"]));
    assert_eq!(column(items(&thread), "role"), ["proposal", "consent", "joint", "notice", "seal"]);
    assert_eq!(column(items(&server.get("/api/threads?q=GAPS")), "state"), ["in-force"]);
    let keystone = server.get(&format!("/api/keystone?id={}", item["id"].as_str().unwrap()));
    assert_eq!(keystone["replay"]["final_decision"]["verdict"], "PARTIAL");
}

#[test]
fn what_has_changed_since_it_was_shown_is_not_answered() {
    let root = Root::new();
    let exchange = root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let server = root.serve(&[]);
    let refuses = |item: &Value| {
        let mut item = item.clone();
        item["reason"] = "No.".into();
        assert_eq!(["/api/seal", "/api/void"].map(|it| server.post(it, &item).status), [409; 2]);
        assert!(root.rows().is_empty() && !root.snapshot().keys().any(|it| it.contains("CAPTAIN")));
    };
    let mut item = first_item(&server);
    item["digest"] = "0".repeat(64).into();
    refuses(&item);

    let item = first_item(&server);
    let keys = terms("BOW owns the gaps.", DIRECTION) + "\ntools: [shell]";
    root.put(exchange.proposal.clone(), &[], &keys);
    refuses(&item);

    let item = first_item(&server);
    root.put(name("AUD-HOLD", 9, "gap"), &[&exchange.joint], "reason: No rollback.");
    refuses(&item);

    let mut item = first_item(&server);
    root.agree(0, "gap", "BOW owns everything.", DIRECTION, &[]);
    refuses(&item);
    (item["id"], item["shown"]) = (first_item(&server)["id"].take(), Value::Null);
    refuses(&item);
    assert_eq!(server.post("/api/seal", &first_item(&server)).status, 200);
}

#[test]
fn with_signing_on_it_is_read_only_without_the_key() {
    let root = Root::new();
    let [key, other] = ["../key", "../other"].map(|it| root.at(it).display().to_string());
    root.loom(&["captain", "init", "--key", &key]).ok();
    root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let server = root.serve(&[]);
    let item = first_item(&server);
    assert_eq!(server.get("/api/summary")["signing"], "read-only");
    assert_eq!(server.post("/api/seal", &item).status, 403);
    assert_eq!(
        server.post("/api/answer", &json!({"item": item["id"], "text": "Why?"})).status,
        403
    );

    Run::of(program("ssh-keygen", &root.path).args(["-t", "ed25519", "-N", "", "-f", &other])).ok();
    assert_eq!(root.loom(&["serve", "--port", "0", "--key", &other]).code, 1);
    assert_eq!(root.serve(&["--key", &key]).post("/api/seal", &item).status, 200);
    assert!(root.rows()[0]["signature"].is_string() && root.rules().is_empty());
}

#[test]
fn a_note_is_answered_and_a_void_needs_its_reason() {
    let root = Root::new();
    root.loom(&[
        "send",
        "--as",
        "AZL",
        "--to",
        "CAPTAIN",
        "--topic",
        "budget",
        "May we **spend**?",
    ])
    .ok();
    let server = root.serve(&[]);
    let note = first_item(&server);
    assert_eq!(note["html"], "<p>May we <strong>spend</strong>?</p>\n");
    assert_eq!(
        server.post("/api/answer", &json!({"item": note["path"], "text": "Yes."})).status,
        200
    );
    root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let mut item = first_item(&server);
    item["reason"] = " ".into();
    assert_eq!(server.post("/api/void", &item).status, 400);
    item["reason"] = "Not now.".into();
    assert_eq!(server.post("/api/void", &item).json()["action"], "voided");
    assert_eq!(server.get("/api/inbox")["total"], 0);
}

#[test]
fn long_lists_come_a_part_at_a_time_newest_first() {
    let root = Root::new();
    for number in 0..30 {
        root.agree(number * 3, &format!("t{number}"), &format!("Rule {number}."), MAINTENANCE, &[]);
    }
    let server = root.serve(&[]);
    eventually("they are woven", || root.rows().len() == 30);
    for list in ["/api/keystones", "/api/threads"] {
        assert_eq!(items(&server.get(list)).len(), 25);
        let part = server.get(&format!("{list}?offset=28&limit=5"));
        assert_eq!(
            (&part["total"], column(items(&part), "agreement")),
            (&json!(30), vec!["Rule 1.".into(), "Rule 0.".into()])
        );
        assert_eq!(server.get(&format!("{list}?q=2%20rule"))["total"], 12);
    }
}

#[test]
fn a_signal_gets_its_report_and_its_plot() {
    let root = Root::new();
    let server = root.serve(&[]);
    Run::of(program("cp", &project("examples/signal")).arg("-R").arg(".").arg(root.at(PAIR))).ok();
    eventually("it has a report", || {
        server.get("/api/signals")["items"][0]["status"] == "complete"
    });
    let signal = server.get("/api/signals")["items"][0].take();
    let report = server.get(&format!("/api/document?path={}", signal["report"].as_str().unwrap()));
    assert!(report["html"].as_str().unwrap().contains("period 12"));
    let plot = format!("/api/file?path={}", signal["plots"][0].as_str().unwrap());
    assert!(server.request(&plot, &server.token, &[], None).text().contains("<svg"));
}

#[test]
fn a_port_that_is_taken_is_named() {
    let root = Root::new();
    let server = root.serve(&[]);
    let run = root.loom(&["serve", "--port", server.address.rsplit(':').next().unwrap()]);
    assert!(run.code == 2 && run.stderr.contains("--port") && run.stdout.is_empty(), "{run:?}");
}

#[test]
fn a_server_passes_a_signal_again_when_its_authors_standing_changes() {
    let root = Root::new();
    let stem = |minute: usize| format!("AZL-SIGNAL-A000-05-23-14-0{minute}-load");
    let drop = |minute, keys: &str| {
        let envelope = "{intent: find repeats, invariants: [finite], substrate: Conditions}";
        let text = format!("date: 2026-05-23\nenvelope: {envelope}\nstream: [1, 4, 2, 1]\n{keys}");
        root.write(&format!("{PAIR}/{}.yaml", stem(minute)), text);
    };
    let report = || root.read(&format!("{PAIR}/_interpretations/{}/interpretation.json", stem(3)));
    drop(3, "");
    root.loom(&["weave"]).ok();
    drop(4, "");
    let _server = root.serve(&[]);
    let last = root.at(&format!("{PAIR}/_interpretations/{}/interpretation.json", stem(4)));
    eventually("the server has looked at each signal", || last.exists());
    assert!(!report().contains("RESET"));
    for minute in [1, 2] {
        drop(minute, "session_anchor: off");
    }
    eventually("the later signal is held by the RESET", || report().contains("RESET"));
}

#[test]
fn the_summary_warns_of_broken_settings_and_of_rows_that_are_left_out() {
    let root = Root::new();
    let server = root.serve(&[]);
    let warning = || server.get("/api/summary")["warning"].as_str().map(str::to_owned);
    assert_eq!(warning(), None);
    root.settings("agents: [\n");
    eventually("a warning", || warning().is_some_and(|it| it.contains("loom.yaml")));
    root.settings("");
    root.write(LEDGER, "{}\n");
    eventually("another", || warning().is_some_and(|it| it.contains("keystones.jsonl:1")));
}

#[test]
fn a_card_has_each_authors_words_and_the_notes_and_its_seal_covers_them() {
    let root = Root::new();
    let exchange = root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    let path = format!("{PAIR}/{}", exchange.proposal);
    root.write(&path, root.read(&path) + "We keep backups.\n");
    let note = ["send", "--as", "BOW", "--to", "CAPTAIN", "--reply-to", &exchange.joint, "Wait."];
    let note = root.json(&note).remove(0);
    let server = root.serve(&[]);
    let item = first_item(&server);
    let html = item["html"].as_str().unwrap();
    let parts = ["AZL, proposal", "We keep backups.", "BOW, note", "Wait."].map(|it| html.find(it));
    assert!(parts[0].is_some() && parts.is_sorted(), "{html}");
    assert_eq!(item["notes"], json!([note["path"]]));

    root.write(&path, root.read(&path).replace("keep", "delete"));
    assert_eq!(server.post("/api/seal", &item).status, 409);
}

#[test]
fn the_second_of_two_rivals_replaces_the_first_on_the_command_line_too() {
    crate::team::sh_bare(
        r#"mkdir r; cd r; loom init --agents AA,BB >/dev/null; loom captain init --key "$LOOM_KEY" --no-passphrase --yes
        for sentence in Take-SQLite. Adopt-Postgres.; do
            loom send --as AA --to BB --topic store --mode direction-change --agreement $sentence --json | cut -d'"' -f4 | xargs loom ack --as BB; later 01T13
        done
        set -- $(loom inbox --json | cut -d'"' -f4); says 'are rivals' loom seal "$1" "$2"
        loom seal "$1"; says 'replaces:  Take-SQLite.' loom inbox; says "revoked $1" loom seal "$2"
        is 1 loom query --in-force --count; says Postgres loom query --in-force; loom verify"#,
    );
}

#[test]
fn a_tunnels_address_is_let_in_and_no_other() {
    let root = Root::new();
    assert_eq!(root.loom(&["serve", "--port", "0", "--url", "http://loom.example"]).code, 2);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = root.command(&[
        "serve",
        "--port",
        &port.port().to_string(),
        "--url",
        "https://Loom.example/",
    ]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let link = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let server = Server {
        child,
        address: port.to_string(),
        token: link.strip_prefix("https://loom.example/?token=").unwrap().into(),
    };
    let status =
        |headers: &[&str]| server.request("/api/summary", &server.token, headers, None).status;
    assert_eq!(status(&["Host: loom.example", "Origin: https://loom.example"]), 200);
    assert_eq!(status(&["Origin: https://loom.example"]), 200);
    assert_eq!(
        [status(&["Host: other.example"]), status(&["Origin: http://loom.example"])],
        [403; 2]
    );
}
