use super::*;
use crate::artifact::Mode;
use crate::trust::{Basis, Trust};

fn on_trust() -> std::sync::Arc<Trust> {
    Trust::on(Basis::Unsigned).into()
}

fn terms() -> Terms {
    Terms {
        scope: None,
        name: "AZL-BOW-COORD-A000-05-23-13-41-gap-overlap.md".into(),
        parties: vec!["AZL-000".into(), "BOW-000".into()],
        agreement: "AZL owns the \"café\" gaps; BOW owns the overlaps.".into(),
        mode: Mode::CourseMaintenance,
        topic: "gap-overlap".into(),
        superseded: Vec::new(),
    }
}

/// The hashes were computed with `sha256sum` from the published bytes.
#[test]
fn the_published_vectors_hold() {
    let (terms, page) = (terms(), include_str!("../../../../docs/formats.md"));
    let id = terms.id();
    assert_eq!(terms.digest(), "66d841e61dad569b273963b1cc1a4ab727c422fdbd85357b82c077025fff9c47");
    assert_eq!(id, "AXM-K-0523-1341-66d841e61d");
    assert_eq!(terms.revocation_id(&id), "AXM-K-0523-1341-28a34d7f83");
    let revoking = terms.preimage("revoke", std::slice::from_ref(&id));
    for published in
        [&*terms.preimage("keystone", &[]), &revoking, &terms.digest(), &terms.revocation_id(&id)]
    {
        assert!(page.contains(published), "{published}");
    }
}

#[test]
fn strings_are_escaped_as_in_rfc_8785() {
    let terms = Terms { agreement: "a\u{1}\u{8}\u{1f}\u{7f}/\\€😀".into(), ..terms() };
    assert!(terms.preimage("keystone", &[]).contains("\"a\\u0001\\b\\u001f\u{7f}/\\\\€😀\""));
}

#[test]
fn a_notice_of_the_longest_slug_has_a_name_that_fits() {
    let name = format!("AZL-BOW-COORD-A000-05-23-13-41-{}.md", "計".repeat(73));
    let terms = Terms { name, ..terms() };
    assert!(notice::name(&terms).len() <= 255);
    assert_eq!(crate::artifact::notice_id(&notice::name(&terms)), Some(terms.id()));
}

#[test]
fn a_copy_with_due_rows_answers_as_if_they_were_stored_and_leaves_the_ledger_alone() {
    let provenance = Provenance {
        source_ref: terms().name.into(),
        consent_refs: vec!["BOW-ACK-A000-05-23-13-20-gap.md".into()],
        ..Provenance::default()
    };
    let row = |terms| Row::new(terms, provenance.clone(), &Default::default());
    let after = |old: &Row| row(Terms { superseded: vec![old.id.clone()], ..terms() });
    let first = row(terms());
    let (second, ruling) = (after(&first), Ruling::default());
    let ledger =
        Ledger::parse(format!("{}\n{}\n", first.json, second.json).as_bytes(), &on_trust());
    let state = |ledger: &Ledger| {
        let lists = [
            ledger.of_joint(&terms().name).collect(),
            ledger.consented_by(&provenance.consent_refs[0]).collect(),
            ledger.on_line(&terms().line()).collect(),
            ledger.sealed_on_topic(first.wording()).collect(),
            ledger.contested(),
        ];
        let rows = Vec::from_iter(ledger.all().map(|place| ledger.keys(place)));
        (lists, rows, ledger.revocations().count(), ledger.get(&after(&second).id))
    };
    let (before, mut judged, mut stored) = (state(&ledger), ledger.clone(), ledger.clone());
    for row in [
        first.sealed(&ruling),
        after(&second),
        after(&second).sealed(&ruling),
        first.revocation(&ruling),
    ] {
        assert_eq!(judged.push_due(row.clone()), stored.push(row));
        assert_ne!(state(&judged), before);
        assert_eq!(state(&judged), state(&stored));
    }
    assert_eq!(state(&ledger), before);
}

/// A self-ratified row without `v`, which may have any id.
fn old_row(id: &str, agreement: &str, supersedes: &str) -> Row {
    let row = serde_json::json!({
        "id": id, "stamped_at": "2026-05-23", "parties": ["AZL-000", "BOW-000"],
        "agreement": agreement, "mode": "course-maintenance", "ratified_by": "agents-self",
        "source_ref": terms().name, "supersedes": supersedes,
    });
    Row::parse(&row.to_string()).unwrap()
}

fn in_both_orders(rows: &[Row]) -> [Ledger; 2] {
    let lines = || rows.iter().map(|row| format!("{}\n", serde_json::json!(row.keys())));
    let texts: [String; 2] = [lines().collect(), lines().rev().collect()];
    texts.map(|text| Ledger::parse(text.as_bytes(), &on_trust()))
}

#[test]
fn of_old_rows_with_the_same_terms_the_least_has_todays_id() {
    let rows = [old_row("K1", "Same.", ""), old_row("K2", "Same.", "")];
    for ledger in in_both_orders(&rows) {
        assert_eq!(ledger[ledger.get(&rows[0].terms.id()).unwrap()].id, "K1");
    }
}

#[test]
fn an_old_row_is_superseded_only_by_its_stored_id() {
    let sealed = old_row("K1", "Old.", "").sealed(&Ruling::default());
    for ledger in in_both_orders(&[old_row("K2", "New.", &sealed.terms.id()), sealed]) {
        assert!(ledger.all().all(|place| ledger.is_in_force(place)));
    }
}

#[test]
fn of_two_revocations_the_least_counts() {
    let row = |agreement| old_row("K1", agreement, "");
    let [one, other] = ["One.", "Other."].map(|it| row(it).revocation(&Ruling::default()));
    let least = one.id.clone().min(other.id.clone());
    for ledger in in_both_orders(&[row("One."), one, other]) {
        assert_eq!(ledger.revocation(ledger.get("K1").unwrap()).unwrap().id, least);
    }
}

#[test]
fn a_cycle_sorts_alike_in_any_line_order() {
    for ledger in in_both_orders(&[old_row("K1", "One.", "K2"), old_row("K2", "Other.", "K1")]) {
        let mut places: Vec<RowId> = ledger.all().collect();
        ledger.sort_by_age(&mut places, Default::default());
        assert_eq!(ledger[places[0]].id, "K2");
    }
}

/// Rows that supersede, follow, seal and revoke earlier ones. They have few instants between them.
fn random_ledger(random: &mut fastrand::Rng) -> String {
    let mut rows: Vec<Row> = Vec::new();
    for number in 0..40 {
        let earlier = random.choice(&rows).filter(|it| it.revokes.is_none()).cloned();
        let mut ids =
            || Vec::from_iter(earlier.iter().filter(|_| random.bool()).map(|it| it.id.clone()));
        let (superseded, follows) = (ids(), ids());
        let agreement = format!(
            "{} number{} {}.",
            ["Retry", "Wait", "Stop", "Café"][random.usize(..4)],
            ["", "", r"\n", r"\", r#"\","supersedes":null"#, r"\u0041"][random.usize(..6)],
            random.u8(..30)
        );
        let (topic, name) =
            (format!("t{}", random.u8(..20)), terms().name.replace("gap", &format!("n{number}")));
        let stamped_at = chrono::DateTime::from_timestamp(random.i64(0..4), 0).unwrap().into();
        let provenance = Provenance {
            stamped_at,
            source_ref: name.as_str().into(),
            follows,
            ..Default::default()
        };
        rows.push(match (random.u8(..8), earlier) {
            (0, Some(old)) => old.sealed(&Ruling::default()),
            (1, Some(old)) => old.revocation(&Ruling::default()),
            _ => Row::new(
                Terms { name, topic, agreement, superseded, ..terms() },
                provenance,
                &Default::default(),
            ),
        });
    }
    random.shuffle(&mut rows);
    let spell = |row: &Row| row.json.replace("Retry", ["Retry", r"R\u0065try"][random.usize(..2)]);
    rows.iter().map(spell).map(|line| line + "\n").collect()
}

#[test]
fn an_excerpt_answers_as_the_whole_ledger_does() {
    let (wants, zone) = (|row: &Row| row.terms.agreement.contains("Retry"), Default::default());
    let answer = |ledger: &Ledger| {
        let mut places = Vec::from_iter(ledger.all().filter(|&at| wants(&ledger[at])));
        ledger.sort_by_age(&mut places, zone);
        Vec::from_iter(places.into_iter().map(|at| (ledger.keys(at), ledger.standing(at).as_str())))
    };
    let sieve = Sieve {
        needles: vec![regex::bytes::Regex::new("Retry").unwrap()],
        wants: &wants,
        keeps: &|_| true,
        zone,
    };
    for seed in 0..100 {
        let text = random_ledger(&mut fastrand::Rng::with_seed(seed));
        let line = |spot: Spot| {
            text[spot.start as usize..].split_inclusive('\n').next().map(Vec::from).ok_or(())
        };
        let (excerpt, _) =
            sieve.excerpt(vec![sieve.sift(0, text.as_bytes())], &on_trust(), line).unwrap();
        assert_eq!(
            answer(&excerpt),
            answer(&Ledger::parse(text.as_bytes(), &on_trust())),
            "seed {seed}"
        );
    }
}
