//! One long thread, in which a proposal is objected to and made anew, round after round.

use std::fs;
use std::path::Path;

use crate::commands::race;
use crate::support::{command, loom, run};
use crate::{Bench, Line};

fn name(head: &str, round: usize) -> String {
    format!("{head}-A000-05-24-09-00-r{round}.md")
}

/// AZL proposes and BOW objects. With a third party, CYR consents to each proposal besides.
fn thread(root: &Path, rounds: usize, has_third_party: bool) {
    run(root, &loom(), &["init", "--agents", "AZL,BOW,CYR"]);
    let folder = root.join(if has_third_party { "coord/AZL-BOW-CYR" } else { "coord/AZL-BOW" });
    fs::create_dir_all(&folder).unwrap();
    let write = |name: &str, keys: &str| {
        fs::write(folder.join(name), format!("---\nback_reference: {keys}\n---\n")).unwrap();
    };
    let mut last = "null".to_owned();
    for round in 1..=rounds {
        let proposal = name("AZL-MSG", round);
        write(
            &proposal,
            &format!("{last}\nagreement: Price is {round}.\nmode: course-maintenance"),
        );
        last = name("BOW-OBJECT", round);
        write(&last, &proposal);
        if has_third_party {
            write(&name("CYR-ACK", round), &proposal);
        }
    }
}

pub fn rounds(bench: &Bench, rounds: usize) -> Vec<Line> {
    let of_thread = |has_third_party: bool, works: [&'static str; 4]| {
        let folder = format!("rounds-{rounds}-{has_third_party}");
        let root = bench.made(&folder, |root| thread(root, rounds, has_third_party));
        let proposal = name("AZL-MSG", rounds);
        let commands: [&[&str]; 4] = [
            &["open"],
            &["brief", "--as", "AZL"],
            &["wait", "--as", "AZL"],
            &["ack", "--as", "BOW", &proposal],
        ];
        let times = race(7, |_| {
            let copy = bench.copy(&root);
            commands.map(|args| command(&copy, &loom(), args))
        });
        works.into_iter().zip(times).map(|(work, time)| Line::new(work, time))
    };
    let of_two = of_thread(false, ["`open`", "`brief`", "`wait`", "`ack`"]);
    let of_three =
        ["`open`, three parties", "`brief`, the same", "`wait`, the same", "`ack`, the same"];
    of_two.chain(of_thread(true, of_three)).collect()
}
