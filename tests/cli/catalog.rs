//! In a large root, writers and the hook read through a catalog. It must never change an answer.

use std::fs;

use crate::support::*;

const CATALOG: &str = ".loom/catalog.bin";
const FAR: &str = "coord/CYR-DAX/old";

/// A woven root of over 1,000 files, and two proposals of AZL's that await BOW.
fn large() -> (Root, [String; 2]) {
    let root = Root::new();
    root.put_in(FAR, name("AZL-MSG", 0, "talk"), &[], "");
    for number in 0..1000 {
        root.put_in(FAR, name("CYR-MSG", number, "talk"), &[], "topic: talk");
    }
    root.agree(0, "gap", "BOW owns the gaps.", MAINTENANCE, &[]);
    root.loom(&["weave"]).ok();
    let propose = |slug: &str| {
        root.put(name("AZL-MSG", 10, slug), &[], &terms(&format!("Keep {slug}."), MAINTENANCE))
    };
    let proposals = [propose("logs"), propose("keys")];
    (root, proposals)
}

/// Only a file that has rested for a while gets into the catalog.
fn catalogued() -> (Root, [String; 2]) {
    let (root, proposals) = large();
    eventually("there is a catalog", || {
        assert_eq!(root.loom(&["ack", "--as", "BOW", "nothing"]).code, 1);
        root.at(CATALOG).exists()
    });
    (root, proposals)
}

#[test]
fn every_kind_of_change_is_seen_through_it() {
    let old = |number| format!("{FAR}/{}", name("CYR-MSG", number, "talk"));
    type Change<'a> = &'a dyn Fn(&Root, &str);
    let changes: [Change<'_>; 7] = [
        &|_, _| {},
        // An edit in place changes no folder.
        &|root, proposal| {
            _ = root.put_in(FAR, name("AZL-MSG", 0, "talk"), &[], &format!("withdraws: {proposal}"))
        },
        &|root, proposal| _ = root.put(proposal.into(), &[], &terms("Drop logs.", DIRECTION)),
        &|root, proposal| {
            _ = root.put_in(
                "coord/new/deep",
                name("AZL-MSG", 11, "x"),
                &[],
                &format!("withdraws: {proposal}"),
            )
        },
        &|root, proposal| {
            fs::rename(root.at(&format!("{PAIR}/{proposal}")), root.at(&old(3))).unwrap()
        },
        &|root, _| root.settings("ignore: [\"*-logs.md\"]"),
        &|root, _| {
            let mut bytes = fs::read(root.at(CATALOG)).unwrap();
            bytes[200..].reverse();
            root.write(CATALOG, bytes);
        },
    ];
    std::thread::scope(|scope| {
        let roots = changes.map(|_| scope.spawn(catalogued));
        for (number, (change, made)) in changes.into_iter().zip(roots).enumerate() {
            let (root, [proposal, _]) = made.join().unwrap();
            change(&root, &proposal);
            let plain = Root::copy_of(&root.path, &["."]);
            fs::remove_dir_all(plain.at(".loom")).unwrap();
            let ack = |root: &Root| {
                let run = root.loom(&["ack", "--as", "BOW", &proposal]);
                (run.code, run.stdout, run.stderr, root.rows(), root.pending())
            };
            let outcome = ack(&root);
            assert_eq!(outcome, ack(&plain), "change {number}");
            assert_eq!(
                outcome.3.len(),
                if matches!(number, 0 | 6) { 2 } else { 1 },
                "change {number}"
            );
        }
    });
}

#[test]
fn the_hook_finds_the_same_with_its_catalog_and_without() {
    let (root, [proposal, other]) = large();
    root.put_in(FAR, name("DAX-MSG", 1, "broken"), &["gone.md"], "");
    for args in [&["init"][..], &["add", "."], &["commit", "-m", "All"]] {
        root.git(args).ok();
    }
    let catalogs = || {
        let entries = fs::read_dir(root.at(".git")).unwrap().map(|entry| entry.unwrap().path());
        Vec::from_iter(entries.filter(|path| path.to_string_lossy().contains("loom-catalog")))
    };
    let brings = |expected: &[&str]| {
        root.git(&["add", "."]).ok();
        catalogs().into_iter().for_each(|path| fs::remove_file(path).unwrap());
        let cold = root.json(&["validate", "--staged"]);
        assert_eq!((catalogs().len(), root.json(&["validate", "--staged"])), (1, cold.clone()));
        assert_eq!(column(&cold, "rule"), expected);
        root.git(&["commit", "-m", "More"]).ok();
    };
    let ack = root.put(name("BOW-ACK", 11, "logs"), &[&proposal], "");
    brings(&[]);
    root.put(name("BOW-MSG", 12, "keys"), &[&other, "absent.md"], "");
    brings(&["back-reference-unresolved"]);
    root.put(name("AZL-BOW-COORD", 13, "logs"), &[&ack], &terms("Keep logs.", MAINTENANCE));
    brings(&["unwoven"]);
    root.json(&["weave"]);
    brings(&[]);

    // A namesake far away makes an old reference ambiguous.
    let talk = name("CYR-MSG", 4, "talk");
    root.put(name("BOW-MSG", 14, "talk"), &[&talk], "");
    brings(&[]);
    root.put_in("coord/other", talk, &[], "topic: other");
    brings(&["back-reference-ambiguous"]);
}
