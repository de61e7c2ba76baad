//! The kinds of key that the Captain may have.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn keygen(root: &Root, kind: &str, path: &str) {
    fs::create_dir_all(root.home()).unwrap();
    Run::of(program("ssh-keygen", &root.path).args(["-q", "-t", kind, "-N", "", "-f", path])).ok();
}

#[test]
fn a_key_that_loom_cannot_verify_is_not_enrolled_and_no_pub_file_is_overwritten() {
    let root = initial();
    let (key, before) = (root.key(), root.snapshot());
    let public = format!("{key}.pub");
    keygen(&root, "rsa", &key);
    assert_refused(root.loom(&["captain", "init", "--key", &key]), "not an Ed25519 or ECDSA key");
    fs::remove_file(&key).unwrap();
    keygen(&root, "ed25519", &key);
    let listed = fs::read(&public).unwrap();
    fs::remove_file(&key).unwrap();
    for named in [&key, &public, &format!("{key}2.pub")] {
        assert_eq!(root.loom(&["captain", "init", "--key", named]).code, 1, "{named}");
    }
    assert_eq!((fs::read(&public).unwrap(), root.snapshot()), (listed, before));
}

#[test]
fn what_ssh_keygen_says_while_it_signs_is_shown() {
    let root = enrolled(&[]);
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    let real = Run::of(program("sh", &root.path).args(["-c", "command -v ssh-keygen"])).ok().stdout;
    root.write(
        "../bin/ssh-keygen",
        format!("#!/bin/sh\necho 'Confirm user presence' >&2\nexec {} \"$@\"\n", real.trim()),
    );
    fs::set_permissions(root.at("../bin/ssh-keygen"), fs::Permissions::from_mode(0o755)).unwrap();
    let run =
        Run::of(root.command(&["seal", &id, "--key", &root.key()]).env("PATH", root.at("../bin")))
            .ok();
    assert!(run.stderr.contains("Confirm user presence"), "{run:?}");
}

#[test]
fn a_line_that_ssh_keygen_passes_over_stops_no_seal() {
    let root = Root::new();
    keygen(&root, "ed25519", &root.key());
    let public = fs::read_to_string(format!("{}.pub", root.key())).unwrap();
    root.write(
        "allowed_signers",
        format!(
            "mate no-touch-required {public}nonsense\ncaptain valid-after=\"20200101UTC\" {public}"
        ),
    );
    root.settings("captain: {allowed_signers: allowed_signers}");
    root.sealed("db", "Use MySQL.");
    assert_eq!((root.in_force().len(), root.rules()), (1, vec![]));
}

/// Signatures from `tests/passkey.py`, which acts as a browser's authenticator.
#[test]
fn a_passkey_seals_if_it_verified_the_user_on_an_enrolled_origin() {
    const ORIGIN: &str = "http://localhost:7878";
    let root = enrolled(&[]);
    let passkey = |args: &[&str]| {
        Run::of(program("python3", &root.path).arg(project("tests/passkey.py")).args(args))
            .ok()
            .stdout
    };
    root.add_line("allowed_signers", format!("captain {} {ORIGIN}", passkey(&[]).trim()));
    root.captain(&["seal", &root.pending()[0]]).ok();
    let id = root.agreed("db", "Use MySQL.", DIRECTION);
    let statement = root.loom(&["seal", &id, "--statement"]).ok().stdout;
    let seal = |statement: &str, origin: &str, flags: &str| {
        root.write("../signature", passkey(&[statement, origin, flags]));
        root.loom(&["seal", &id, "--signature", "../signature"])
    };
    assert_refused(seal("other words", ORIGIN, "5"), "for another verdict");
    assert_refused(seal(&statement, "http://localhost:787", "5"), "origin");
    assert_refused(seal(&statement, ORIGIN, "1"), "did not verify the user");
    seal(&statement, ORIGIN, "5").ok();
    root.prune();
    assert_eq!(column(&root.json(&["query", "--in-force"]), "proof"), ["signed"]);
    // The checker has `ssh-keygen` verify the same signature.
    checker::check(&root).ok();
}
