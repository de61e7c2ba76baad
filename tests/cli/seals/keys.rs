//! The signers file, `captain init` and `seal --resign`.

use super::*;

#[test]
fn the_flag_and_the_variable_win_over_the_settings() {
    let (root, listed, id) = signing();
    let (key, outside) = (Key::new(&root, "other"), beside(&root, "signers"));
    fs::write(&outside, key.line().replace("captain", "anyone")).unwrap();
    root.loom(&["seal", &id, "--key", &listed.0]).ok();
    let query = ["query", "--in-force", "--json"];
    assert_eq!(Run::of(root.command(&query).args(["--allowed-signers", &outside])).stdout, "");
    assert_eq!(Run::of(root.command(&query).env("LOOM_ALLOWED_SIGNERS", &outside)).stdout, "");
    root.loom(&["seal", &id, "--key", &key.0, "--allowed-signers", &outside]).ok();
}

#[test]
fn an_unreadable_signers_file_stops_sealing() {
    let (root, key, id) = signing();
    fs::remove_file(root.at(SIGNERS)).unwrap();
    for content in ["", "nonsense\n", "# nobody\n"] {
        let run = root.loom(&["seal", &id, "--key", &key.0]);
        assert_eq!(run.code, 1);
        assert_has(&run.stderr, &["signers file"]);
        drop_answer(&root, "CAPTAIN-SEAL", &[&id], None, "");
        assert_eq!(root.rows().len(), 0);
        assert_has(&root.loom(&["inbox"]).stdout, &["Sealing has stopped"]);
        root.write(SIGNERS, content);
    }
}

#[test]
fn earlier_answers_are_signed_only_when_asked() {
    let root = Root::new();
    let (id, other) = (propose(&root, 1, "api", SENTENCE), propose(&root, 10, "two", "Two."));
    root.loom(&["seal", &id, &other, "--condition", "In June."]).ok();
    root.loom(&["void", &other, "--reason", "No."]).ok();
    // Signing is turned on, and then the key is changed.
    for name in ["first", "second"] {
        let key = Key::new(&root, name);
        turn_on(&root, &key);
        assert_eq!(root.in_force(), NOTHING);
        let (args, before) = (["seal", "--resign", "--key", &key.0], root.read(LEDGER));
        for replies in ["", "n\n\nno\n"] {
            let run = Run::of(root.command(&args).stdin(input(&root, replies)));
            assert_eq!((run.code, &root.read(LEDGER)), (1, &before));
            assert_has(&run.stdout, &[SENTENCE, "In June.", &format!("the void of {other}")]);
        }
        Run::of(root.command(&args).stdin(input(&root, "y\nn\nn\n"))).ok();
        assert_eq!(root.in_force(), [SENTENCE]);
        Run::of(root.command(&args).arg("--yes")).ok();
        assert_eq!(root.in_force(), [SENTENCE]);
        assert_eq!(root.rules(), NOTHING);
        assert!(root.read(LEDGER).starts_with(&before));
    }
}

#[test]
fn init_makes_a_key_and_turns_signing_on_once() {
    let root = Root::new();
    let id = propose(&root, 1, "api", SENTENCE);
    let init = || Run::of(root.command(&["captain", "init"]).env("HOME", beside(&root, "home")));
    assert_has(&init().ok().stdout, &["created", "no passphrase", CHARTER]);
    let before = root.snapshot();
    assert_has(&init().ok().stdout, &["kept"]);
    assert_eq!(root.snapshot(), before);
    assert_eq!(root.loom(&["seal", &id]).code, 1);
    root.loom(&["seal", &id, "--key", &beside(&root, "home/.config/loom/captain_key")]).ok();
}

#[test]
fn init_keeps_the_key_out_of_the_root_however_its_path_is_spelled() {
    let root = Root::new();
    std::os::unix::fs::symlink(&root.path, beside(&root, "link")).unwrap();
    for path in ["key", "keys/key", &beside(&root, "link/key")] {
        assert_eq!(root.loom(&["captain", "init", "--key", path]).code, 1, "{path}");
    }
    assert_eq!(Vec::from_iter(root.snapshot().into_keys()), ["loom.yaml"]);
    root.loom(&["captain", "init", "--key", "../key"]).ok();
}

#[test]
fn init_lists_a_key_that_was_allowed_only_for_git() {
    let (root, key, id) = signing();
    root.write(SIGNERS, key.line().replace("captain", "captain namespaces=\"git\""));
    root.loom(&["captain", "init", "--key", &key.0]).ok();
    root.loom(&["seal", &id, "--key", &key.0]).ok();
}

#[test]
fn a_running_daemon_takes_a_new_signer() {
    let (root, _, id) = signing();
    let key = Key::new(&root, "other");
    let signature = key.sign(&root, "axm-loom", &statement(&root, &["seal", &id]));
    drop_answer(&root, "CAPTAIN-SEAL", &[&id], Some(&signature), "");
    let watcher = root.watch(&[]);
    assert_eq!(root.rows().len(), 0);
    root.write(SIGNERS, key.line());
    watcher.until("the seal counts", || root.rows().len() == 1);
}

#[test]
fn a_running_daemon_sees_a_key_come_into_force() {
    let (root, key, id) = signing();
    let signature = key.sign(&root, "axm-loom", &statement(&root, &["seal", &id]));
    let soon = chrono::Utc::now() + std::time::Duration::from_secs(2);
    let option = format!("captain valid-after=\"{}\"", soon.format("%Y%m%d%H%M%SZ"));
    root.write(
        SIGNERS,
        Key::new(&root, "other").line() + &key.line().replacen("captain", &option, 1),
    );
    let watcher = root.watch(&["--rescan", "0.2"]);
    let keys = format!("signature: {}", json!(signature));
    root.put_in(INBOX, name("CAPTAIN-SEAL", 600, "answer"), &[&id], &keys);
    watcher.until("the seal counts", || root.rows().len() == 1);
}
