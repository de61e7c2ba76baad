//! What the holder of a claim is told.

use loom_format::artifact::time;
use loom_format::{Code, path};
use loom_judge::code::claims::{Claim, State};

use crate::news::{Kind, News, mark};

/// How each of an agent's claims has ended, unless it ended that claim itself or has claimed the same again.
pub(crate) fn endings(claims: &[Claim], agent: Code) -> Vec<News> {
    let own = || claims.iter().filter(|it| it.agent == agent);
    let latest =
        foldhash::HashMap::from_iter(own().map(|it| (&it.paths, (it.since, it.is_live()))));
    let is_repeated = |it: &Claim| {
        latest.get(&it.paths).is_some_and(|&(since, is_live)| is_live || since > it.since)
    };
    let news = |claim: &Claim| {
        let (kind, how) = match (claim.state, claim.lost_to) {
            (State::Lapsed, _) => (
                Kind::Lapsed,
                format!(
                    "lapsed at {}. Claim them again if you still work on them",
                    time::format(claim.until)
                ),
            ),
            (_, Some(winner)) => (
                Kind::Lost,
                format!(
                    "is lost to an earlier one from another clone: {}",
                    claims[winner].in_words()
                ),
            ),
            _ => (Kind::Released, format!("was ended by {}", claim.by.filter(|&it| it != agent)?)),
        };
        let text = Some(format!("Your claim on {} {how}.", claim.paths.join(", ")));
        let marks = vec![mark(&serde_json::json!([path::name(&claim.path), claim.state]))];
        Some(News {
            text,
            marks,
            ..News::new(kind, claim.path.clone(), vec![claim.by.unwrap_or(Code::AXM)])
        })
    };
    own().filter(|it| !is_repeated(it)).filter_map(news).collect()
}
