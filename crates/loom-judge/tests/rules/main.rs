//! The rules, on roots that are written as text and held in memory.

mod code;
mod findings;
mod guards;
mod properties;
mod root;
mod routes;

use loom_format::Rule;

#[test]
fn every_rule_has_a_case_that_raises_it() {
    let in_tables = findings::CASES.iter().map(|case| case.0);
    let covered = Vec::from_iter(in_tables.chain(guards::RULES).chain(code::RULES));
    assert_eq!(
        Vec::from_iter(Rule::ALL.iter().filter(|it| !covered.contains(it))),
        [&Rule::Stamp; 0]
    );
}
