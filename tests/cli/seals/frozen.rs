//! A frozen root with signatures, which every later release has to verify.

use super::*;

#[test]
fn it_opens_clean_with_its_bodies_and_without() {
    let root = Root::copy_of(&project("tests/format-1-signed"), &["."]);
    for _ in 0..2 {
        assert_eq!(root.rules(), NOTHING);
        assert_eq!(root.loom(&["weave", "--json"]).ok().stdout, "");
        assert_eq!(root.in_force(), ["Drop the café API."]);
        assert_eq!(column(&root.rows(), "signature").len(), 2);
        assert_eq!(column(&root.json(&["query"]), "reason"), ["Not before the audit."]);
        prune(&root);
    }
    root.write(SIGNERS, Key::new(&root, "other").line());
    assert_eq!(root.rules(), ["seal-signature"; 2]);
}
