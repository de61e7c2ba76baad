//! Files that are part of an agreement.

use super::{sh, sh_bare};

const AGREED: &str = r#"printf 'id: text\r\ntotal_cents: int\r\n' >api.yaml; offer AA BB api "Follow the contract." --document api.yaml
    says total_cents as BB wait; as BB ack AA-MSG-$S-api.md; kept=$(echo "$(loom root)"/keystones/documents/*)
"#;

#[test]
fn an_edit_or_a_loss_is_a_finding() {
    sh(&format!(
        r#"{AGREED} cmp api.yaml $kept; loom sync
        for harm in "echo float >$kept" "rm $kept"; do
            eval "$harm"; says "api.yaml, a document of" loom verify; fails loom validate; says "not sent" loom sync; cp api.yaml $kept
        done; loom verify"#
    ));
}

#[test]
fn a_revision_shows_as_a_diff_and_a_document_passes_on_until_it_is_dropped() {
    sh(&format!(
        r#"{AGREED} sed -i s/int/long/ api.yaml; N=06-01-12-00-api.md
        as AA send --to BB --topic api --agreement "Follow the contract." --mode direction-change --document api.yaml
        says "+total_cents: long" as BB wait; as BB ack AA-MSG-A001-$N; says "-total_cents: int" loom inbox; loom seal "$(pending)"
        offer AA BB api "Follow it closely." --revises Clearer.; as BB ack AA-MSG-A002-$N; loom seal "$(pending)"; says long as CC read api.yaml
        loom decide "No contract." --topic api --document none; lacks document loom query --in-force"#
    ));
}

#[test]
fn nobody_consents_to_a_document_that_has_been_changed() {
    sh(
        r#"echo v1 >api.yaml; offer AA BB api "Follow it." --document api.yaml; echo v2 | tee "$(loom root)"/keystones/documents/*
        says "has been edited" as BB ack AA-MSG-$S-api.md; says "has been edited" loom seal AA-MSG-$S-api.md; is '' in_force"#,
    );
}

#[test]
fn in_the_work_tree_git_keeps_its_bytes_and_the_hook_guards_it() {
    sh_bare(&format!(
        r#"project a; cd a; git config core.autocrlf input; loom init --in-tree --agents AA,BB >/dev/null; loom hook install
        {AGREED} commit; git clone -q . ../b; (cd ../b; loom verify)
        echo float >$kept; says "may not be edited" commit; rm $kept; says "may not be edited" commit"#
    ));
}
