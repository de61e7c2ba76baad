//! What must hold for any files, in any order. Each case is made from a seed, which a failure names.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;

use crate::support::*;

/// A file's path and text.
type Drop = (String, String);

#[derive(Clone, Copy, PartialEq)]
enum Cast {
    /// Threads fork and merge, and the Captain never answers.
    Forks,
    /// Each thread is one chain, and the Captain seals its changes of direction.
    Seals,
    /// Forks, with objections, holds, withdrawals, seals and voids.
    Everything,
}

fn story(rng: &mut Rng, cast: Cast) -> Vec<Drop> {
    let mut drops: Vec<Drop> = Vec::new();
    let mut threads: [Vec<String>; 3] = Default::default();
    for step in 0..rng.usize(5..9) {
        // Times run against the threads as often as with them.
        let minute = rng.usize(..100) * 10 + step;
        let thread = rng.usize(..3);
        let folder = ["coord/AZL-BOW", "coord/AZL-BOW/old", "coord/room"][thread];
        let slug = format!("t{thread}-{}", rng.usize(..2));
        let mut put = |folder: &str, head: &str, cites: &[&str], keys: &str| {
            let name = name(head, minute, &slug).replace("A000", &format!("A{:03}", drops.len()));
            drops.push((format!("{folder}/{name}"), message(cites, keys)));
            name
        };
        let earlier = &threads[thread];
        let mut after: Vec<&str> = match cast {
            Cast::Seals => earlier.last().into_iter().map(String::as_str).collect(),
            _ => earlier.iter().filter(|_| rng.bool()).map(String::as_str).collect(),
        };
        let declared = after
            .first()
            .filter(|_| cast != Cast::Seals && rng.u8(..4) == 0)
            .map(|it| format!("\nsupersedes: {it}"));
        let chat;
        if rng.bool() {
            let question = put(folder, "AZL-MSG", &after, "");
            chat = put(folder, "BOW-MSG", &[&question], "");
            after = vec![&chat];
        }
        let sentence = format!("Sentence {step}.");
        let mode = if rng.u8(..4) == 0 { DIRECTION } else { MAINTENANCE };
        let proposal = put(folder, "AZL-MSG", &after, &terms(&sentence, mode));
        let acked = if rng.u8(..8) == 0 { "agreement: Something else." } else { "" };
        let ack = put(folder, "BOW-ACK", &[&proposal], acked);
        let topic = if rng.bool() { format!("\ntopic: {slug}") } else { String::new() };
        let stated = if rng.bool() { mode } else { MAINTENANCE };
        let keys = terms(&sentence, stated) + &topic + &declared.unwrap_or_default();
        let joint = put(folder, "AZL-BOW-COORD", &[&ack], &keys);
        match (cast, rng.u8(..8)) {
            (Cast::Seals, _) | (Cast::Everything, 0..3) => {
                put(INBOX, "CAPTAIN-SEAL", &[&joint], "")
            }
            (Cast::Everything, 3) => put(INBOX, "CAPTAIN-VOID", &[&joint], "reason: no"),
            (Cast::Everything, 4) => put(folder, "BOW-OBJECT", &[&proposal], ""),
            (Cast::Everything, 5) => put(folder, "AUD-HOLD", &[&joint], ""),
            (Cast::Everything, 6) => put(folder, "BOW-MSG", &[&ack], &format!("withdraws: {ack}")),
            _ => String::new(),
        };
        threads[thread].push(joint);
    }
    drops
}

/// All that loom has written, with the ledger's lines in order.
fn woven(root: &Root) -> BTreeMap<String, String> {
    let mut files = root.outcome();
    let ledger = files.remove(LEDGER).unwrap_or_default();
    let mut lines: Vec<&str> = ledger.lines().collect();
    lines.sort_unstable();
    files.insert(LEDGER.into(), lines.join("\n"));
    files
}

#[test]
fn a_second_weave_changes_nothing() {
    let mut rows = 0;
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut drops = story(&mut rng, Cast::Everything);
        rng.shuffle(&mut drops);
        let root = Root::new();
        for part in drops.chunks(drops.len() / 2 + 1) {
            part.iter().for_each(|(path, text)| root.write(path, text));
            root.json(&["weave"]);
            let once = root.snapshot();
            assert_eq!(column(&root.json(&["weave"]), "action"), [""; 0], "seed {seed}");
            assert_eq!(root.snapshot(), once, "seed {seed}");
        }
        rows += root.rows().len();
    }
    assert!(rows > 60, "the stories ratify too little to show anything: {rows}");
}

#[test]
fn the_same_files_give_the_same_keystones_in_any_order() {
    let mut superseding = 0;
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let mut drops = story(&mut rng, if seed % 2 == 0 { Cast::Forks } else { Cast::Seals });
        let at_once = Root::new();
        drops.iter().for_each(|(path, text)| at_once.write(path, text));
        at_once.json(&["weave"]);
        superseding += column(&at_once.rows(), "supersedes").len();

        rng.shuffle(&mut drops);
        let one_by_one = Root::new();
        for (path, text) in &drops {
            one_by_one.write(path, text);
            one_by_one.json(&["weave"]);
        }
        assert_eq!(woven(&one_by_one), woven(&at_once), "seed {seed}");
    }
    assert!(superseding > 10, "the stories supersede too little to show anything: {superseding}");
}

/// One thing that might happen to a root.
fn meddle(root: &Root, rng: &mut Rng, drops: &mut Vec<Drop>) {
    let present: Vec<String> =
        root.snapshot().into_keys().filter(|path| path.ends_with(".md")).collect();
    let (choice, victim) = (rng.u8(..12), rng.choice(&present));
    // The daemon may move a notice first; that is one more thing that might happen.
    let _ = match (choice, victim) {
        (0, Some(path)) => fs::remove_file(root.at(path)),
        (1, Some(path)) => fs::write(root.at(path), root.read(path).replace("Sentence", "Edited")),
        (2, Some(path)) if path.starts_with("coord") => {
            let folder = root.at(["coord/archive", "coord/room", PAIR][rng.usize(..3)]);
            fs::create_dir_all(&folder).and_then(|()| {
                fs::rename(root.at(path), folder.join(root.at(path).file_name().unwrap()))
            })
        }
        (3, _) if rng.bool() => {
            fs::rename(root.at("coord/room"), root.at(&format!("coord/room{}", rng.u32(..))))
        }
        _ => return drops.pop().into_iter().for_each(|(path, text)| root.write(&path, text)),
    };
}

#[test]
fn after_any_changes_the_daemon_agrees_with_a_cold_weave() {
    for seed in 0..16 {
        let mut rng = Rng::with_seed(seed);
        let mut drops = story(&mut rng, Cast::Everything);
        drops.reverse();
        if seed % 2 == 0 {
            rng.shuffle(&mut drops);
        }
        let root = Root::new();
        let mut watcher = root.watch(if seed == 0 { &["--poll"] } else { &[] });
        let has_caught_up = || column(&root.json(&["weave", "--dry-run"]), "action").is_empty();
        while !drops.is_empty() {
            meddle(&root, &mut rng, &mut drops);
            if rng.u8(..6) == 0 {
                watcher.until(&format!("seed {seed} has nothing left to weave"), has_caught_up);
            }
        }
        // Events come in order, so once this is in the ledger the daemon has seen all the rest.
        let last = name("CAT-DOG-COORD", 0, "last");
        let first = root.put_in(
            "coord/CAT-DOG",
            name("CAT-MSG", 0, "last"),
            &[],
            &terms("Last.", MAINTENANCE),
        );
        root.put_in(
            "coord/CAT-DOG",
            last.clone(),
            &[&first],
            &(terms("Last.", MAINTENANCE) + "\nby: DOG"),
        );
        watcher.until(&format!("seed {seed} is woven"), || {
            root.read(LEDGER).contains(&last) && has_caught_up()
        });
        assert_eq!(watcher.stop(), Some(0));

        let by_daemon = root.snapshot();
        root.json(&["weave"]);
        assert_eq!(root.snapshot(), by_daemon, "seed {seed}");
        let rows = root.read(LEDGER);
        assert_eq!(
            rows.lines().collect::<std::collections::BTreeSet<_>>().len(),
            rows.lines().count(),
            "seed {seed}"
        );
    }
}
