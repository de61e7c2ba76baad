//! What iCloud and the Finder leave in a root, and the service.

use super::*;

const SCENE: &str = "loom init --agents AZL,BOW >/dev/null; agree db 'Use MySQL.'\n";

#[test]
fn a_numbered_copy_is_a_conflict_copy_and_an_icon_is_nothing() {
    sh(&format!(
        r#"{SCENE} touch coord/Icon$'\r'; loom validate --strict
        cp coord/AZL-BOW/AZL-BOW-COORD-$S-db.md "coord/AZL-BOW/AZL-BOW-COORD-$S-db 2.md"
        says conflict-copy loom validate; loom weave; is 1 loom query --count"#
    ));
}

#[test]
fn a_row_that_only_a_copy_of_the_ledger_has_is_taken_in() {
    sh(&format!(
        r#"{SCENE} cp -R keystones ../before; agree logs 'Keep logs.'; rm coord/AZL-BOW/*-logs.md
        for it in keystones receipts; do mv keystones/$it.jsonl "keystones/$it 2.jsonl"; cp ../before/$it.jsonl keystones; done
        says conflict-copy loom validate; loom weave; is 'Keep logs. Use MySQL.' in_force
        rm keystones/*\ 2.jsonl; loom verify; loom validate --strict"#
    ));
}

#[test]
fn an_evicted_file_is_not_taken_for_a_missing_one() {
    each(["keystones/keystones.jsonl", "keystones/stops.jsonl", "loom.yaml"], |path| {
        sh(&format!(
            r#"{SCENE} mv {path} "$(dirname {path})/.$(basename {path}).icloud"
            for command in query weave; do fails loom $command; says iCloud loom $command; done; [ ! -e {path} ]"#
        ));
    });
}

#[test]
fn a_reference_in_another_case_leads_nowhere() {
    sh(&format!("{SCENE} mkdir Docs; touch Docs/Spec.md
        for it in docs/Spec.md Docs/spec.md azl-msg-$S-db.md; do message coord/BOW-MSG-$S-x.md $it; fails loom validate; done
        message coord/BOW-MSG-$S-x.md Docs/Spec.md; loom validate"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_unit_keeps_the_settings_and_uninstall_stops_the_daemon() {
    sh(r#"project p; cd p; loom init >/dev/null; mkdir ../stub; export PATH=$PWD/../stub:$PATH
        printf '#!/bin/sh\necho "$* $(ls $HOME/.config/systemd/user | wc -l)" >>$HOME/calls\n' >../stub/systemctl; chmod +x ../stub/systemctl
        LOOM_MODELS=/models XDG_STATE_HOME=$HOME/state loom service install --sync --on-inbox 'echo $1 100%'
        for part in '"LOOM_MODELS=/models"' "\"-$HOME/state/loom/" "\"-$PWD/.git\"" '"--on-inbox=echo $$1 100%%" "--sync"' TZ=UTC; do
            says "$part" cat $HOME/.config/systemd/user/*
        done
        loom service uninstall; grep -x -e '--user disable --now loom-p-.*service 1' $HOME/calls"#);
}
