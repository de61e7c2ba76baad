//! The target for the ledger and the receipts.

use std::sync::{Arc, LazyLock};

use loom_format::keystone::Ruling;
use loom_format::receipt::Vault;
use loom_format::trust::charter::Charter;
use loom_format::trust::{Basis, Trust};
use loom_format::{Digest, KeystoneId, Ledger, Mode, Receipt, Row, RowId, Terms, Zone, text};
use serde_json::json;

use crate::{assert_lines_in, signers};

const ZONE: Zone = Zone::Named("UTC");

/// The input is lines of any file of the record. A line that starts with `@` is a recipe for a row.
pub fn ledger(input: &[u8]) {
    static SIGNERS: LazyLock<Arc<Trust>> = LazyLock::new(|| {
        signers::trust(include_bytes!("../../tests/format-1-signed/allowed_signers")).into()
    });
    let text = text::decode_lossy(input);
    let mut made = Vec::new();
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        let row = line.strip_prefix('@').and_then(|recipe| row(recipe.as_bytes(), &made));
        lines.push(row.as_ref().map_or(line.into(), |row| json!(row.keys()).to_string()));
        made.extend(row);
    }
    // These bytes at the start of a line would say that it is in another encoding.
    lines.retain(|line| !line.contains('\0'));
    let forward = lines.join("\n") + "\n";
    let backward: String = lines.iter().rev().flat_map(|line| [line, "\n"]).collect();

    let anyone = Arc::new(Trust::on(Basis::Unsigned));
    Ledger::parse(input, &anyone).with_stops(input);
    assert!(Charter::read(b"", input).next().is_none_or(|it| !it.signers.is_empty()));
    for trust in [&anyone, &SIGNERS] {
        let [one, other] = [&forward, &backward].map(|it| Ledger::parse(it.as_bytes(), trust));
        assert_lines_in(&forward, one.violations.iter().filter_map(|violation| violation.line));
        assert_eq!(one.violations.len(), other.violations.len());
        assert_eq!(conclusions(&one), conclusions(&other));
        assert_eq!(conclusions(&one.into_history()), conclusions(&other.into_history()));
    }
    assert_eq!(heads(&forward), heads(&backward));
}

/// A row whose digest is right, which mutation alone would never find. The recipe's bytes pick its
/// kind, its terms, and the rows that it supersedes and follows.
fn row(recipe: &[u8], earlier: &[Row]) -> Option<Row> {
    let &[kind, name, choices, ref links @ ..] = recipe else { return None };
    let linked = |link: u8| earlier.get(usize::from(link % 16));
    let ruling = Ruling::default();
    match kind % 8 {
        0 => return Some(linked(name)?.sealed(&ruling)),
        1 => return Some(linked(name)?.revocation(&ruling)),
        _ => {}
    }
    let ids = |bit: u8| -> Vec<KeystoneId> {
        let links = links.iter().take(4).filter(|&link| link & 16 == bit);
        let id =
            |&link: &u8| linked(link).map_or(format!("K{}", link % 4).into(), |row| row.id.clone());
        links.map(id).collect()
    };
    let mut terms = Terms {
        name: format!("AZL-BOW-COORD-A000-05-23-13-{:02}-gaps.md", name % 16),
        parties: vec!["AZL-000".into(), ["BOW-000", "CAL-000"][usize::from(choices & 1)].into()],
        agreement: "AZL owns the gaps.".into(),
        mode: Mode::CourseMaintenance,
        topic: ["gaps", "overlaps"][usize::from(choices >> 1 & 1)].into(),
        superseded: ids(0),
        scope: None,
    };
    terms.superseded.sort();
    // A row without `v` may have any id, so only these can form a cycle.
    let is_legacy = kind % 8 < 4;
    let row = json!({
        "id": if is_legacy { format!("K{}", name >> 4 & 3).into() } else { terms.id() },
        "stamped_at": format!("2026-05-23T13:0{}:00+00:00", choices >> 2 & 3),
        "parties": terms.parties,
        "agreement": terms.agreement,
        "mode": terms.mode.as_str(),
        "ratified_by": if choices & 16 == 0 { "agents-self" } else { "captain-seal" },
        "source_ref": terms.name,
        "supersedes": terms.superseded,
        "v": (!is_legacy).then_some(1),
        "topic": terms.topic,
        "follows": ids(16),
    });
    Some(Row::parse(&row.to_string()).expect("a row with the right digest is read"))
}

/// All that a ledger is asked, in terms of ids.
fn conclusions(ledger: &Ledger) -> Vec<String> {
    let ids = |places: &[RowId]| places.iter().map(|&at| &*ledger[at].id).collect::<Vec<_>>();
    let mut by_age: Vec<RowId> = ledger.all().collect();
    ledger.sort_by_age(&mut by_age, ZONE);
    let mut found = vec![format!("by age: {:?}", ids(&by_age))];
    for &place in &by_age {
        let (row, is_in_force) = (&ledger[place], ledger.is_in_force(place));
        assert_eq!(ledger.get(&row.id), Some(place));
        if is_in_force {
            assert!(row.is_sealed || row.terms.mode == Mode::CourseMaintenance);
            let has_seal = |old: RowId| ledger[old].is_sealed && !ledger[old].is_unverified;
            assert!(row.is_sealed || !ledger.predecessors(place).any(has_seal));
            assert!(!row.is_unverified && ledger.revocation(place).is_none());
        }
        let mut later = ids(&ledger.replaced_by(place));
        later.sort_unstable();
        let today = ledger.get(&row.terms.id()).map(|at| &ledger[at].id);
        let void = ledger.revocation(place).map(|void| &void.id);
        let state = (is_in_force, ledger.is_contested(place), later, today, void);
        found.push(format!("{} {state:?}", json!(row.keys())));
    }
    for pair in ledger.pairs(ledger.all().filter(|&place| ledger.is_in_force(place)), ZONE) {
        assert_eq!(pair.baseline, pair.in_force[0]);
        found.push(format!("{:?}: {:?}", pair.codes, ids(&pair.in_force)));
    }
    found
}

fn heads(receipts: &str) -> Vec<Digest> {
    let mut vault = Vault::default();
    for line in receipts.lines() {
        vault.take(line);
        if let Some(receipt) = Receipt::parse(line).filter(|it| it.is_intact(line)) {
            assert!(receipt.loom.key.is_empty() || vault.has(&receipt.loom.key));
        }
    }
    vault.heads()
}
