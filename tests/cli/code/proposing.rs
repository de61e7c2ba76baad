//! Proposing paths and patterns, and `context`.

use super::*;

#[test]
fn a_slip_is_questioned_when_it_is_proposed() {
    sh(
        r#"put pay/a.rs f64 i64; put pay/b.rs i64; try() { as AA send --to BB --topic t --mode course-maintenance --agreement Cents. "$@"; }
        says 'matches every line; it would cover 2 files with 3 lines, of which 3' try --paths pay --forbid '.*'
        says 'cannot be compiled: unclosed group; it would cover 2 files' try --paths pay --forbid 'float('
        for pattern in . '\S' 'a|' '' '(?=a)' '\w{400}{400}' "$(printf %501s x)"; do fails try --paths pay --forbid "$pattern"; done
        says 'no `paths`' try --forbid f64; fails try --lock; fails try --paths ../x; fails try --paths '!a'; fails loom decide X. --topic t --paths pay --forbid '('
        is '' loom open
        says 'the glob `pya/**` matches no file' try --paths 'pya/**'
        says 'covers: 2 files with 3 lines, of which 1 would be forbidden' try --paths '*.{rs,py}' --forbid f64
        message coord/AA-BB/AA-MSG-$S-hand.md null 'agreement: X.\npaths: pay\nforbid: "("\n'; says 'error[bounds]' loom validate; fails as BB ack AA-MSG-$S-hand.md"#,
    );
}

#[test]
fn bounds_are_consented_to_and_pass_to_the_next_keystone() {
    sh(
        r#"bind money Cents. --paths src/,lib/ --forbid f64; offer AA BB money "Whole cents." --revises Clearer. 2>/dev/null
        says 'It forbids lines that match `f64`' as BB read AA-MSG-A001-06-01-12-00-money.md; as BB ack AA-MSG-A001-06-01-12-00-money.md
        put src/a f64; refused 'Whole cents.'
        bind money "Whole cents." --forbid none; commit; says 'no longer forbids `f64`' loom digest; says Whole loom context lib/x
        bind money "Whole cents." --paths none; is '' loom context src/a
        offer AA BB other Other. --paths src/; sed -i 's#^paths.*#paths: ["**"]#' coord/AA-BB/AA-MSG-$S-other.md; as BB ack AA-MSG-$S-other.md; is '' loom context README"#,
    );
}

#[test]
fn context_has_the_rules_for_a_file_among_many_with_the_sealed_first() {
    sh(r#"for n in $(seq 12); do bind t$n "$(seq -s ' ' ${n}000 ${n}099)" --paths 'src/**' ; done
        as AA send --to BB --topic money --mode direction-change --agreement Cents. --paths 'pay/,src/pay*'; as BB ack AA-MSG-$S-money.md; loom seal "$(asked)" --condition "Round down."
        as CC claim pay/ Refunds.; said=$(loom context pay/new.rs); is 4 wc -l <<<"$said"; says 'Round down.' echo "$said"; says 'CC holds pay/' echo "$said"
        says Cents. sh -c 'loom context src/pay.rs | sed -n 2p'; says 'more left out' loom context src; (cd src; says Cents. loom context pay.rs "$PWD/x")
        [ "$(size loom context .)" -le 4000 ]; [ "$(size loom context . --json)" -le 4000 ]; lacks 'left out' loom context . --all
        is '' loom context docs/; says 'is not in' loom context /etc/passwd; says 'loom context PATH' as DD brief
        as DD claim src/main.c; lacks Cents. sh -c 'LOOM_AGENT=DD loom brief | grep -A1 "^In force"'"#);
}
