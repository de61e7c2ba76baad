//! The drift guard: how far an agreement has moved from an earlier one, and what follows from that.

pub mod deltas;
pub(crate) mod hold_file;
pub mod meaning;
mod settings;
#[cfg(test)]
mod tests;

use loom_format::artifact::is_same_sentence;
use loom_format::inference::{Failure, Models};
use loom_format::measure::{Band, Bands, Branch, Length, Measure, Relation, Route};
pub use settings::{Edges, ModelNames, Override, Settings};

/// What every report says where no models are set up.
pub const WITHOUT_MODELS: &str = "no models are set up, so only wording and tools are \
    measured and a contradiction on another topic goes unseen; `loom drift setup` adds them";

/// The models as a judgement uses them.
pub trait GuardModels: Models {
    /// Why the models cannot be run, as far as that is known without loading them.
    fn check(&self) -> Result<(), Failure>;

    /// The `delta_embed` of a sentence from each of the others.
    fn distances(&self, sentence: &str, others: &[&str]) -> Result<Vec<f32>, Failure>;
}

/// The agreement that is measured.
#[derive(Clone, Copy, Default)]
pub struct Later<'a> {
    pub sentence: &'a str,
    pub tools: &'a [String],
    pub topic: &'a str,
    pub locale: Option<&'a str>,
    pub revises: Option<&'a str>,
}

/// What it is measured against.
#[derive(Default)]
pub struct Earlier<'a> {
    pub id: Option<&'a str>,
    pub sentence: &'a str,
    pub tools: &'a [String],
    pub relation: Relation,
    /// Why its parties cannot change its meaning alone, if they cannot.
    pub stakes: Option<&'static str>,
}

fn rounded(delta: f64) -> f64 {
    (delta * 1e4).round() / 1e4
}

pub fn measure(
    settings: &Settings,
    models: Option<&dyn GuardModels>,
    old: &Earlier<'_>,
    new: &Later<'_>,
) -> Result<Measure, Failure> {
    let (old_tokens, new_tokens) = (deltas::tokens(old.sentence), deltas::tokens(new.sentence));
    let length = Length::of(old_tokens.len().max(new_tokens.len()));
    let locale = new.locale.unwrap_or(&settings.locale);
    let thresholds = settings.thresholds(new.topic, locale, length);
    let tools = match old.relation {
        Relation::Superseded | Relation::Fork => deltas::tools(old.tools, new.tools),
        Relation::First | Relation::Neighbour => deltas::ToolChange::default(),
    };
    let (mut delta_embed, mut reading) = (None, None);
    if let Some(models) = models {
        let distance = models.distances(new.sentence, &[old.sentence])?[0];
        delta_embed = Some(rounded(distance.into()));
        reading = Some(if old.relation == Relation::Neighbour {
            meaning::contradiction(old.sentence, new.sentence, models)?
        } else {
            meaning::read(old.sentence, new.sentence, thresholds.entailment, models)?
        });
    }
    let nli = reading.as_ref().map(|reading| reading.nli);
    let why = reading.and_then(|it| it.why);
    let delta_p_norm = rounded(deltas::edit(&old_tokens, &new_tokens));
    let bands = Bands {
        delta_p_norm: thresholds.delta_p_norm.band(delta_p_norm),
        delta_embed: delta_embed.map(|delta| thresholds.delta_embed.band(delta)),
        delta_tools: thresholds.delta_tools.band(tools.delta),
    };
    let branch = branch(why.is_some(), bands, !tools.added.is_empty());
    let is_reworded =
        old.relation != Relation::Neighbour && !is_same_sentence(old.sentence, new.sentence);
    let of_change = match (old.stakes, new.revises) {
        (Some(_), _) => Route::Hold,
        (None, Some(_)) => Route::Decide,
        (None, None) => Route::Test,
    };
    let of_branch = match branch {
        Branch::ToolsOnly if !tools.added.is_empty() => Route::Hold,
        Branch::Default | Branch::ToolsOnly => Route::Decide,
        Branch::Meaning => of_change,
        Branch::MeaningAndTools => Route::Hold,
        Branch::FailSafe => Route::FailSafe,
    };
    // Other words need a reason whatever a model says, so a model can only tighten.
    let route = if is_reworded { of_branch.max(of_change) } else { of_branch };
    Ok(Measure {
        delta_p_norm,
        delta_embed,
        delta_tools: rounded(tools.delta),
        nli,
        meaning_changed: nli.map(|_| why.is_some()),
        branch,
        route,
        reason: reason(branch, old, why, is_reworded, &tools, nli.is_some()),
        bands,
        context_band: length,
        locale: locale.to_owned(),
        topic: new.topic.to_owned(),
        old: old.sentence.to_owned(),
        new: new.sentence.to_owned(),
        against: old.id.map(str::to_owned),
        relation: old.relation,
        tools_added: tools.added,
        tools_removed: tools.removed,
        revises: new.revises.map(str::to_owned),
    })
}

/// The distances of wording and embedding only ever add to a change of meaning and tools.
fn branch(changes_meaning: bool, bands: Bands, adds_tools: bool) -> Branch {
    let is_all_high = [Some(bands.delta_p_norm), bands.delta_embed, Some(bands.delta_tools)]
        == [Some(Band::High); 3];
    match (changes_meaning, bands.delta_tools) {
        (true, _) if is_all_high => Branch::FailSafe,
        (true, Band::Low) => Branch::Meaning,
        (true, _) => Branch::MeaningAndTools,
        (false, Band::High) => Branch::ToolsOnly,
        (false, Band::Med) if adds_tools => Branch::ToolsOnly,
        (false, _) => Branch::Default,
    }
}

fn reason(
    branch: Branch,
    old: &Earlier<'_>,
    why: Option<&str>,
    is_reworded: bool,
    tools: &deltas::ToolChange,
    has_models: bool,
) -> String {
    let id = old.id.unwrap_or("the old sentence");
    let mut parts = Vec::from_iter(why.map(|why| match old.relation {
        Relation::Superseded | Relation::First => format!("it changes the meaning of {id}: {why}"),
        Relation::Fork => format!("it differs from {id}, in force on the same topic: {why}"),
        Relation::Neighbour => {
            format!("it contradicts {id}, in force on another topic or between other parties")
        }
    }));
    if is_reworded && why.is_none() {
        let fork = if old.relation == Relation::Fork { ", in force on the same topic" } else { "" };
        parts.push(format!("it changes the words of {id}{fork}"));
    }
    for (verb, tools) in [("adds", &tools.added), ("drops", &tools.removed)] {
        let noun = if tools.len() == 1 { "tool" } else { "tools" };
        parts.extend(
            (!tools.is_empty()).then(|| format!("it {verb} the {noun} {}", tools.join(", "))),
        );
    }
    match branch {
        Branch::FailSafe => parts.push("wording, sense and tools have all moved far".into()),
        Branch::Default if has_models => parts.insert(0, "the meaning is kept".into()),
        Branch::Default if parts.is_empty() => parts.push("the tools are the same".into()),
        _ => {}
    }
    parts.extend(old.stakes.filter(|_| is_reworded || why.is_some()).map(str::to_owned));
    parts.join("; ")
}
