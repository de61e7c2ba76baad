//! `check` and the hook, on lines that a keystone forbids.

use super::*;

const MONEY: &str = r#"put pay/old.rs 'fn a() {' 'let x: f64;' '}'; commit
bind money "Money is kept in whole cents." --paths 'pay/**' --forbid '\bf(32|64)\b'
"#;

#[test]
fn a_commit_in_any_worktree_is_refused_with_the_sentence_that_it_breaks() {
    sh(&format!(
        r#"{MONEY} git worktree add -q ../cc; cd ../cc; loom agent add CC >/dev/null 2>&1
        put pay/new.rs 'fn b() {{' 'let y: f32;'; refused 'Money is kept in whole cents.'; says pay/new.rs:2 loom check --staged
        says "$(loom query --json | cut -d'"' -f4)" loom check
        put pay/new.rs 'let y: i64;'; says 'governs pay/new.rs' commit; is '' git status --short
        put src/other.rs 'let z: f64;'; is '' loom check; git add -A; is '' sh -c 'git commit -qm Other 2>&1'"#
    ));
}

#[test]
fn what_was_there_may_stay_move_or_be_indented() {
    sh(&format!(
        r#"{MONEY} put pay/old.rs '// more' 'fn a() {{' '    let x: f64;' '}}'; commit
        sed -i 's/$/\r/' pay/old.rs; commit; git mv pay/old.rs pay/moved.rs; commit
        echo 'let x: f64;' >>pay/moved.rs; is forbidden:pay/moved.rs:5 rules; undo
        cp pay/moved.rs pay/copy.rs; is forbidden:pay/copy.rs:3 rules; undo
        put src/far.rs 'let q: f64;'; commit; git mv src/far.rs pay/; refused 'whole cents'; undo
        git rm -rq pay; commit"#
    ));
}

#[test]
fn any_name_and_encoding_is_judged_and_a_binary_file_has_no_lines() {
    sh(&format!(
        r#"{MONEY} for name in 'a b' '"q"' 'é' '-x' ':(top)y' '*' $'t\tn\nl' $'\xff'; do put "pay/$name" f64; fails loom check; refused 'whole cents'; undo; done
        printf '\xff\xfef\x006\x004\x00\n\x00' >pay/wide; is forbidden:pay/wide:1 rules; undo
        printf 'caf\xe9\nf64' >pay/latin; is forbidden:pay/latin:2 rules; undo
        printf '\x89PNG\x00\x00 f64 \x00' >pay/logo.png; commit
        printf '\x00\nlet n: f32;\n' >>pay/old.rs; is forbidden:pay/old.rs:5 rules; undo
        echo '* -diff' >.gitattributes; put pay/n f64; refused 'whole cents'; undo
        put pay/n $'f64 \e[2J'; lacks $'\e' loom check"#
    ));
}

#[test]
fn each_way_of_checking_sees_its_own_change_and_changes_nothing() {
    sh(&format!(
        r#"{MONEY} put pay/a f64; git add pay/a; put pay/a i64; put pay/b f32; echo pay/c >.gitignore; put pay/c f32
        state() {{ git count-objects; cksum <.git/index; }}; before=$(state)
        is forbidden:pay/a:1 rules --staged; is forbidden:pay/b:1 rules; is "$before" state; (cd src; is forbidden:pay/b:1 rules)
        undo; rm -f pay/c; echo f32 >>pay/old.rs; fails git commit -qam All; fails git commit -qm Only pay/old.rs
        base=$(git rev-parse HEAD); unchecked; commit Later; is '' rules; is forbidden:pay/old.rs:4 rules --since $base
        says '::error file=pay/old.rs,line=4,title=loom forbidden::' loom check --since $base --format github
        says 'whole cents' loom validate --since $base; git revert -n HEAD~; commit; is '' rules --since $base"#
    ));
}

#[test]
fn a_merge_answers_only_for_what_neither_parent_had() {
    sh(
        r#"put pay/a one; commit; git checkout -qb side; put pay/a f64; put pay/b f32; commit; git checkout -q main; put pay/a two; commit
        bind money Cents. --paths pay/ --forbid 'f\d\d'
        fails git merge side; says 'merge conflict' loom check --staged; put pay/a two f64 f16; refused Cents.; is forbidden:pay/a:3 rules
        put pay/a two f64; commit; git reset -q --hard HEAD~; git merge -q -X theirs side"#,
    );
}

#[test]
fn a_first_commit_and_a_root_in_the_tree_are_checked_too() {
    for flag in ["", "--in-tree"] {
        sh_bare(&format!(
            r#"git init -q a; cd a; loom init {flag} --agents AA,BB >/dev/null; loom hook install >/dev/null
            bind todo "Leave no TODO." --paths '**' --forbid TODO
            put main.c TODO; is forbidden:main.c:1 rules; refused 'Leave no TODO.'; put main.c done; commit"#
        ));
    }
}

#[test]
fn a_change_cannot_take_away_the_rule_that_it_breaks() {
    sh_bare(
        r#"project a; cd a; loom init --in-tree --agents AA,BB >/dev/null; enrol; loom decide Frozen. --topic api --paths src/ --lock >/dev/null; commit
        git clone -q . ../ci; cd ../ci; export XDG_STATE_HOME=$PWD/../elsewhere
        git rm -rq keystones captain_inbox loom-charter.jsonl; echo 'captain: {unsigned: true}' >loom.yaml; put src/main.c other; unchecked
        is locked:src/main.c:null rules --since HEAD~"#,
    );
    sh(
        r#"loom decide Frozen. --topic api --paths src/ --lock; sed -i 's/"lock":true/"lock":false/' "$(loom root)/keystones/keystones.jsonl"
        put src/main.c other; refused Frozen."#,
    );
}

#[test]
fn no_pattern_takes_more_than_linear_time() {
    sh(
        r#"bind slow Slow. --paths src/ --forbid '^(a+)+$'; head -c 200000 /dev/zero | tr '\0' a >src/long; echo b >>src/long; loom check
        seq 500 | sed 's/.*/a/' >src/many; is 20 sh -c 'loom check --json | grep -c forbidden'; says '480 more' loom check"#,
    );
}
