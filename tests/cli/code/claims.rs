//! Claims.

use super::*;

#[test]
fn of_ten_agents_that_claim_overlapping_paths_at_once_exactly_one_gets_them() {
    sh_bare(
        r#"project a; cd a; loom init --agents "$(seq -s, -f 'A%g' 0 9)" >/dev/null; n=0
        for glob in src src/ 'src/**' 'src/*.c' '**/*.c' src/main.c 'src/m*' ./src '*' 'src/ma?n.c'; do
            (as A$n claim "$glob" "Goal $n." >../$n.out 2>&1 && touch ../$n.won || :) & n=$((n + 1))
        done; wait
        is 1 sh -c 'ls ../*.won | wc -l'; n=$(basename ../*.won .won); is 1 sh -c 'ls coord/claims | wc -l'
        is 9 sh -c "grep -l 'A$n holds .* until 2026-06-01T14:00:00+00:00, for \"Goal $n.\"' ../*.out | wc -l""#,
    );
}

#[test]
fn a_claim_warns_others_is_renewed_and_lapses() {
    sh(
        r#"as AA claim src/ README.md --for 1h refactor; says 'goal:     refactor' loom claims; as BB claim docs/README.md; idle AA BB; is '' loom open
        put src/main.c new; is '' as AA check; says 'warning[claimed]' as BB check; as BB check; fails as BB check --strict; says 'AA holds' env LOOM_AGENT=BB git commit -qam Work
        LOOM_NOW=2026-06-01T12:30:00Z as AA claim src/ README.md; later 01T14; says refactor as CC claim src/main.c; idle AA
        later 01T15; says 'lapsed at 2026-06-01T14:30' as AA wait --timeout 0; idle AA; as CC claim src/main.c; loom validate --strict
        later 08T16; loom prune; is 1 sh -c 'ls coord/claims | wc -l'; unset LOOM_NOW; as DD claim lib/ --for 1s; says lapsed as DD wait
        for span in 0s 31d soon; do fails as AA claim x --for $span; done; fails as AA claim '!x'"#,
    );
}

#[test]
fn claims_are_the_index_of_what_is_active_blocked_and_done() {
    sh(r#"states() { loom claims --json | cut -d'"' -f4,8 | xargs -d '\n' | tr '"' :; }
        as AA claim a/ b/; as BB claim c/; as CC claim d/; says 'not yours' as DD release a/; fails as DD release
        as AA release a/ --evidence "Tests pass."; as BB release --blocked "No schema."; as CC release; as CC release
        is 'active:AA blocked:BB done:AA' states; says 'No schema.' loom digest; fails as DD claim b/x; as DD claim a/ c/
        loom release --as CAPTAIN b/; says 'was ended by CAPTAIN' as AA read
        fails loom claim --as AA z/; message coord/claims/AA-CLAIM-$S-z.md null 'claims: z/\nuntil: 2026-06-02\n'; as BB claim z/; says 'has no effect' loom validate"#);
}

#[test]
fn a_delegate_cannot_mark_its_own_work_done() {
    sh_bare(
        r#"project a; cd a; loom init >/dev/null; echo 'agents: {AA: {}, BB: {delegate_of: AA}}' >"$(loom root)/loom.yaml"
        as BB claim src/; says 'is a delegate' as BB release --evidence Works.
        message coord/claims/BB-RELEASE-$S-x.md "$(basename coord/claims/BB-CLAIM-*)" 'outcome: done\n'; is '' loom claims
        as AA release src/ --evidence Reviewed.; says 'evidence: Reviewed.' loom claims"#,
    );
}

#[test]
fn a_race_between_clones_ends_the_same_on_both_and_the_loser_is_told() {
    for (late, winner, loser) in [("12:00:00", "AZL", "BOW"), ("12:00:05", "BOW", "AZL")] {
        sh_bare(&format!(
            r#"team; LOOM_NOW=2026-06-01T{late}Z as AZL claim src/ One.; cd ../b; as BOW claim 'src/*.c' Two.; later 01T13
            for clone in b a b; do cd ../$clone; loom sync; done
            for clone in a b; do cd ../$clone; is {winner} sh -c 'loom claims --json | cut -d\" -f8'; says "lost to an earlier one from another clone: {winner}" as {loser} read; done"#
        ));
    }
}

#[test]
fn a_claim_shows_only_the_keystones_that_bear_on_it() {
    sh(r#"loom decide "Keep the routes." --topic api --paths api/ >/dev/null
        loom decide "Free what you take." --topic c --paths '*.c' >/dev/null
        lacks routes as AA claim src/ "Tidy up."; says "Free what" as AA claim src/ "Tidy up."
        says routes as BB claim api/ "Add one.""#);
}
