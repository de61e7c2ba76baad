//! What `loom sync` neither sends nor takes, and that the team goes on after it.

use super::*;

/// A sealed keystone, a voided one and a standing objection, which b has not fetched yet.
const SCENE: &str = r#"team; (cd ../b; loom root >/dev/null); git clone -q ../remote.git ../late; (cd ../late; loom root >/dev/null)
agree api "Drop v1." direction-change; loom seal "$(pending)"; agree ui "Drop the UI." direction-change; loom void "$(pending)" --reason No.
propose cache "Cache a day."; loom object --as BOW AZL-MSG-$S-cache.md Stale.; loom sync; (cd ../b; loom sync)
state() { in_force; (cd "$(loom root)"; cat loom.yaml loom-charter.jsonl keystones/stops.jsonl; find coord/ -name '*-cache.md' | sort | xargs cat); }
before=$(state)
"#;

const HARMS: [&str; 12] = [
    "sed -i /Drop.v1/d keystones/keystones.jsonl",
    "sed -i s/Drop.v1/Keep/ keystones/keystones.jsonl",
    "rm -r keystones",
    ": >keystones/stops.jsonl",
    "sed -i 's/Cache a day/Never cache/' coord/AZL-BOW/AZL-MSG-*-cache.md",
    "mkdir coord/old; mv coord/AZL-BOW/BOW-OBJECT-* coord/old; echo Or not. | tee -a coord/old/*",
    "rm coord/AZL-BOW/BOW-OBJECT-*",
    "rm coord/AZL-BOW/AZL-MSG-*-cache.md",
    "echo 'ignore: [\"*OBJECT*\"]' >>loom.yaml",
    "echo 'agents: [' >loom.yaml",
    "sed -i 's/\"high_stakes\":\\[\\]/\"high_stakes\":[\"x\"]/' loom-charter.jsonl",
    "rm loom-charter.jsonl",
];

#[test]
fn a_bad_commit_on_the_remote_is_not_taken_and_the_next_sync_mends_it() {
    let worse = [
        "git rm -rq .",
        "git rm -rq coord; ln -s /tmp coord",
        "git rm -rq coord; echo x >coord",
        "git checkout -q --orphan other; git rm -rqf .; echo x >x",
    ];
    each(HARMS.iter().chain(&worse), |harm| {
        sh(&format!(
            r#"{SCENE}
            git clone -q --branch loom ../remote.git ../bad; (cd ../bad; {harm}; message notes/CAT-MSG-$S-fine.md null; commit; git push -qf origin HEAD:loom)
            git clone -q ../remote.git ../fresh; (cd ../fresh; loom root >/dev/null 2>&1 || :)
            # A clone that never saw what was harmed goes first.
            for clone in late a b late fresh a; do cd ../$clone; loom sync || :; done
            agree more More.; loom sync
            for clone in b late fresh; do cd ../$clone; loom sync; is "${{before/Use Postgres/More. Use Postgres}}" state; loom verify; done"#
        ));
    });
}

#[test]
fn a_clone_that_never_saw_the_original_does_not_take_the_edit() {
    each([HARMS[0], HARMS[4], HARMS[6]], |harm| {
        sh(&format!(
            r#"{SCENE}
            git clone -q --branch loom ../remote.git ../bad; (cd ../bad; {harm}; commit; git push -q)
            cd ../late; says 'not taken' loom sync; is "$before" state; loom sync"#
        ));
    });
}

#[test]
fn the_same_harm_done_here_is_not_sent_and_the_rest_is() {
    each(HARMS.iter().flat_map(|it| [(it, ""), (it, "commit")]), |(harm, by_hand)| {
        sh(&format!(
            r#"{SCENE}
            loom send --as CAT --to AZL --topic fine Fine.; (cd "$(loom root)"; {harm}; {by_hand})
            says 'not sent' loom sync; cd ../b; loom sync; is "$before" state; loom verify; ls coord/*/CAT-MSG-$S-fine.md"#
        ));
    });
}

#[test]
fn a_loosening_is_sent_once_it_is_sealed_and_a_repair_at_once() {
    sh(
        r#"team; echo 'ignore: ["*.log"]' >>"$(loom root)/loom.yaml"; message coord/AZL-MSG-$S-x.md nowhere.md; fails loom sync
        loom seal "$(pending)"; message coord/AZL-MSG-$S-x.md null; loom sync
        cd ../b; loom sync; says '*.log' cat "$(loom root)/loom.yaml"; loom validate --strict"#,
    );
}

#[test]
fn no_cache_link_or_attribute_is_taken() {
    sh(r#"team; git clone -q --branch loom ../remote.git ../bad; cd ../bad
        mkdir .loom; echo x >.loom/inferences-1.bin; ln -s /etc/passwd coord/AZL-FILE-$S-x.txt; echo '* filter=x' >.gitattributes; commit; git push -q
        cd ../a; says 'not taken' loom sync; cd "$(loom root)"
        [ ! -e .loom/inferences-1.bin ]; [ ! -L coord/AZL-FILE-$S-x.txt ]; fails grep filter .gitattributes; loom sync"#);
}
