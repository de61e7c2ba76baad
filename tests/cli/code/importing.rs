//! `import`.

use super::*;

/// `adr FILE DATE STATUS DECISION`, and a log of five.
const LOG: &str = r##"adr() { put "adr/$1.md" "# ${1#*-}" '' "Date: $2" '' '## Status' '' "$3" '' '## Decision' '' "$4"; }
adr 0001-store 2017-06-30 'Superseded by [3](0003-store.md)' 'Keep orders in MySQL.'
adr 0002-queue 2017-07-01 Approved 'Mail goes through a queue.'
adr 0003-store 2018-03-06 Accepted 'Keep orders in Postgres.'
adr 0004-cache 2018-04-01 Pending 'Cache a day.'
adr 0005-hosts 2018-05-01 'Partly superseded' 'Rent servers.'
"##;

#[test]
fn a_log_is_imported_with_its_dates_and_supersession_under_one_signature() {
    sh(&format!(
        r#"{LOG} root=$(loom root); versions=$(wc -l <"$root/loom-charter.jsonl")
        says '3 records would be imported' loom import adr --dry-run; is '' in_force; fails as AA import adr
        said=$(loom import adr); says 'its status is "Pending"' echo "$said"; says 'its status is "Partly superseded"' echo "$said"
        is 'queue: Mail goes through a queue. store: Keep orders in Postgres.' in_force; is $((versions + 1)) wc -l <"$root/loom-charter.jsonl"
        says 'superseded by AXM-K-0306' loom query mysql orders; says MySQL loom query --in-force --as-of 2018-01-01; is 1 loom query --since 2018-01-01 --count
        is "$(cat adr/0002-queue.md)" sh -c 'loom read 0002-queue.md --json | python3 -c "import json, sys; print(json.load(sys.stdin)[\"text\"])"'
        loom validate --strict; loom verify; idle AA; is '' loom inbox --json; says Postgres loom replay "$(loom query postgres --json | cut -d'"' -f4)"
        python3 "$PROJECT/tests/check_ledger.py" "$root"
        offer AA BB queue 'Send mail at once.' --revises Simpler.; says awaiting-captain as BB ack AA-MSG-$S-queue.md
        git init -q --bare ../remote.git; git remote add origin ../remote.git; git push -q origin main; loom sync; git clone -q ../remote.git ../b; cd ../b; is 2 loom query --in-force --count"#
    ));
}

#[test]
fn a_second_run_adds_only_what_is_new() {
    sh(&format!(
        r#"{LOG} loom import adr; before=$(cat "$(loom root)"/*.jsonl "$(loom root)"/keystones/*.jsonl); mv adr/0002-queue.md adr/0002-mail.md
        says '0 records imported, 3 there already' loom import adr; is "$before" cat "$(loom root)"/*.jsonl "$(loom root)"/keystones/*.jsonl
        adr 0003-store 2018-03-06 'Superseded by ADR 6' 'Keep orders in Postgres.'; adr 0006-files 2019-01-01 Accepted 'Keep orders in files.'; sed -i s/Pending/Accepted/ adr/0004-cache.md
        says '2 records imported' loom import adr; is 'cache: Cache a day. files: Keep orders in files. queue: Mail goes through a queue.' in_force
        sed -i 's/^Accepted/Superseded/' adr/0006-files.md; says revoked loom import adr; lacks orders in_force; loom import adr; lacks orders in_force
        sed -i s/Accepted/Deprecated/ adr/0004-cache.md; says '"Deprecated" now' loom import adr; loom verify; loom validate --strict"#
    ));
}

#[test]
fn what_is_superseded_never_ends_in_force_and_what_is_unclear_is_named() {
    sh_bare(&format!(
        r#"mkdir a; cd a; loom init >/dev/null; {LOG} says 'loom captain init' env -u LOOM_KEY loom import adr; echo 'captain: {{unsigned: true}}' >loom.yaml
        adr 0003-store 2018-03-06 'Superseded by 4' 'Keep orders in Postgres.'; adr 0006-a 03/04/2019 Accepted A.
        adr 0007-b 2019-01-01 'Superseded by 8' B.; adr 0008-c 2019-01-01 'Superseded by 7' C.; put adr/0009-d.adoc '= D'; put adr/README.md '# Log'; printf '#\0 \0' >adr/0010-e.md
        said=$(env -u LOOM_KEY loom import adr); for part in 'may be 2019-04-03 or 2019-03-04' circle 'not Markdown' 'states no status' UTF-16; do says "$part" echo "$said"; done
        is 'queue: Mail goes through a queue.' in_force; loom validate --strict; fails loom import nowhere"#
    ));
}
