//! Every worktree has the one record, and nothing that is done to the code reaches it.

use super::*;

/// Run where `$MAIN` and `$OTHER` are two worktrees, whose branches `old` predates the record.
const STORM: &str = r#"
cd "$MAIN"; loom init --agents AZL,BOW >/dev/null; enrol
cd "$OTHER"; agree db "Use Postgres." direction-change
cd "$MAIN"; loom seal "$(pending)" >/dev/null
propose queue "One queue."
answers() { loom query --json; loom brief --as BOW | sed 's|/[^ ]*/coord/|coord/|'; loom verify 2>&1; loom root; }
loom read --as BOW >/dev/null; before=$(answers)
for tree in "$MAIN" "$OTHER"; do
    for step in 'checkout -q --detach old' 'checkout -q -' 'stash -q -u' 'stash -q -a' 'stash pop -q' 'clean -qffdx' \
        'rebase -q --force-rebase old' 'reset -q --hard' 'sparse-checkout set nothing' 'sparse-checkout disable' \
        'worktree prune' 'gc -q --prune=now'; do
        cd "$tree"; git $step
        for other in "$MAIN" "$OTHER"; do
            cd "$other"; is "$before" answers; is '' git status --short
            [ "$step" = 'stash -q -a' ] || [ -f coord/AZL-BOW/AZL-MSG-$S-queue.md ]
        done
    done
done
is "Use Postgres." in_force
"#;

#[test]
fn nothing_done_in_an_ordinary_clone_changes_an_answer() {
    sh_with_each_git(&format!(
        "project p; cd p; git branch old; commit; git worktree add -q ../w; MAIN=$PWD OTHER=$PWD/../w\n{STORM}"
    ));
}

#[test]
fn nor_in_the_worktrees_of_a_bare_repository() {
    sh_with_each_git(&format!(
        "project p; (cd p; git branch old; commit); git clone -q --bare p b/.bare; cd b; echo 'gitdir: ./.bare' >.git
        git worktree add -q main main; git worktree add -q w; MAIN=$PWD/main OTHER=$PWD/w\n{STORM}"
    ));
}

#[test]
fn nor_in_those_of_a_submodule() {
    sh_with_each_git(&format!(
        "project p; (cd p; commit); project s; cd s; git submodule -q add ../p sub; commit; TOP=$PWD
        cd sub; git branch old HEAD~; git worktree add -q ../../w; MAIN=$PWD OTHER=$TOP/../w\n{STORM}
        cd $TOP; git add sub; commit; is '' git status --short"
    ));
}

#[test]
fn a_file_dropped_in_any_worktree_arrives() {
    sh(r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; propose db "Use MySQL."
        # No command has run since this worktree was made, so it has no link yet.
        git worktree add -q ../w
        message ../w/coord/AZL-BOW/BOW-OBJECT-$S-db.md AZL-MSG-$S-db.md '' 'Too slow.'
        message ../w/coord/room/note.md null
        says 'Too slow.' loom wait --as AZL AZL-MSG-$S-db.md --timeout 0
        says room/note.md loom validate; rm coord/room/note.md
        cd ../w; [ -L coord ]; is '' git status --short
        # Through the link, by the whole path that an agent's tools give.
        message coord/AZL-BOW/AZL-MSG-$S-more.md "$PWD/coord/AZL-BOW/BOW-OBJECT-$S-db.md"
        cd ../p; loom validate --strict; says AZL-MSG-$S-more.md loom thread AZL-MSG-$S-db.md"#);
}

#[test]
fn two_drops_of_one_name_both_arrive() {
    sh(
        r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; git worktree add -q ../v; git worktree add -q ../w
        message ../v/coord/x/BOW-MSG-$S-x.md null '' One.; message ../w/coord/x/BOW-MSG-$S-x.md null '' Two.
        loom weave; is 2 sh -c 'grep -rl -e One. -e Two. coord/x | wc -l'"#,
    );
}

#[test]
fn the_daemon_hears_a_worktree_that_was_made_or_cleaned_after_it_began() {
    let place = Place::new();
    place.sh("project p; cd p; loom init --agents AZL,BOW >/dev/null; propose db 'Use MySQL.'");
    let daemon = place.watch("p", &[]);
    place.sh(r#"cd p; git clean -qffdx; git worktree add -q ../w; cd ../w
        message coord/AZL-BOW/BOW-ACK-$S-db.md AZL-MSG-$S-db.md
        message coord/AZL-BOW/AZL-BOW-COORD-$S-db.md BOW-ACK-$S-db.md 'agreement: Use MySQL.\nmode: course-maintenance\n'"#);
    daemon.says("ratified");
    daemon.until("the link is back", || place.root.at("p/coord").is_symlink());
}

#[test]
fn a_printed_path_opens_from_where_the_command_ran() {
    sh(
        r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; agree api "Drop v1." direction-change
        message coord/BOW-MSG-$S-bad.md nowhere.md
        for folder in . src coord/AZL-BOW; do (cd $folder
            { loom send --as AZL --to BOW --topic t Hello.; loom send --json --as AZL --to BOW --topic u Hello.
              loom open; loom inbox; loom inbox --json; loom validate || :; loom brief --as BOW; } 2>&1 |
            grep -o '[^ "]*\(coord\|captain_inbox\)/[^ ":]*\.md' >"$HOME/paths"
            [ "$(wc -l <"$HOME/paths")" -gt 7 ]; xargs ls <"$HOME/paths" >/dev/null
        ) done"#,
    );
}

#[test]
fn init_chooses_the_place() {
    sh(r#"kind() { loom root --json "$@" | sed 's/.*"kind":"\([^"]*\)".*/\1/'; }
        mkdir plain; (cd plain; loom init >/dev/null; is folder kind; says 'own-branch' loom sync)
        project tree; (cd tree; loom init --in-tree >/dev/null; loom init >/dev/null; is in-tree kind)
        git init -q empty; (cd empty; loom init >/dev/null; is own-branch kind; is '' git status --short)
        project p; cd p/src; loom init --agents AZL,BOW >/dev/null; cd ..; [ -L coord ]
        is "$PWD/.git/loom/record" loom root; is '' git -C "$(loom root)" status --short
        fails loom init --in-tree
        loom init fixture >/dev/null; is in-tree kind --root fixture; is own-branch kind --root .
        # A branch of the code with that name is neither taken for a record nor overwritten.
        cd ..; project q; cd q; git branch loom; fails loom query; says 'git branch -m' loom init"#);
}

#[test]
fn a_clone_that_is_moved_or_copied_keeps_its_own_record() {
    sh(r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; agree db "Use MySQL."
        cd ..; cp -a p copy; mv p moved; cd copy; message coord/AZL-BOW/BOW-MSG-$S-x.md null; agree x X.; loom sync >/dev/null
        cd ../moved; is "Use MySQL." in_force; [ ! -e coord/AZL-BOW/BOW-MSG-$S-x.md ]; loom sync >/dev/null"#);
}

#[test]
fn an_agent_stays_bound_inside_the_link() {
    sh(
        r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; enrol; git worktree add -q ../w; cd ../w
        loom agent add AZL >/dev/null 2>&1; cd coord/AZL-BOW; says "is AZL's" loom send --as BOW --to AZL --topic t Hi."#,
    );
}

#[test]
fn mcp_attaches_from_the_agents_worktree_and_from_nowhere_else() {
    sh(
        r#"project p; cd p; loom init --agents AZL,BOW >/dev/null; git worktree add -q ../w; cd ../w
        echo secret >../secret; ln -s ../secret link
        attach() { { echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
            echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"send","arguments":{"to":["BOW"],"topic":"t","body":"b","attach":["'"$1"'"]}}}'
        } | loom mcp --as AZL | tail -1; }
        says '"isError":false' attach src/main.c; says '"isError":false' attach "$PWD/src/main.c"
        for other in ../secret link .git ../p/.git/config; do says 'is not a file in the root' attach $other; done"#,
    );
}
