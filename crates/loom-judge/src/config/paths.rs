//! Where a root keeps things, and `paths:` in `loom.yaml`.

use loom_format::path;
use loom_format::text::clip;
use schemars::JsonSchema;
use serde::Deserialize;

use super::reader::{KEY, refusal};

/// Where things are, from the root.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Paths {
    pub coord: String,
    pub keystones: String,
    pub inbox: String,
}

impl Default for Paths {
    fn default() -> Self {
        Self::standard()
    }
}

impl Paths {
    pub fn standard() -> Self {
        Self::of("coord", "keystones/keystones.jsonl", "captain_inbox")
    }

    /// The layout of a root that has `_ops/coord/`.
    pub fn ops() -> Self {
        Self::of("_ops/coord", "_ops/keystones/keystones.jsonl", "_captain/inbox")
    }

    /// The folder to which settled notices move.
    pub fn decided(&self) -> String {
        format!("{}/decided", self.inbox)
    }

    fn of(coord: &str, keystones: &str, inbox: &str) -> Self {
        Self { coord: coord.into(), keystones: keystones.into(), inbox: inbox.into() }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Section {
    /// The agents' folders.
    #[schemars(extend("default" = Paths::standard().coord))]
    coord: Option<Inside>,
    /// The ledger; or, with a final slash, its folder.
    #[schemars(extend("default" = Paths::standard().keystones))]
    keystones: Option<Inside>,
    /// The Captain's inbox.
    #[schemars(extend("default" = Paths::standard().inbox))]
    inbox: Option<Inside>,
}

impl Section {
    pub(super) fn over(self, defaults: Paths) -> Result<Paths, String> {
        let ledger = |it: Inside| it.path + if it.is_folder { "/keystones.jsonl" } else { "" };
        let coord = self.coord.map_or(defaults.coord, |it| it.path);
        let keystones = self.keystones.map_or(defaults.keystones, ledger);
        let inbox = self.inbox.map_or(defaults.inbox, |it| it.path);
        let pairs = [(&coord, &keystones), (&coord, &inbox), (&keystones, &inbox)];
        if pairs.iter().any(|(a, b)| path::is_within(a, b) || path::is_within(b, a)) {
            let cause = "one of the three paths lies in another";
            return Err(refusal(cause, "keep them side by side"));
        }
        Ok(Paths { coord, keystones, inbox })
    }
}

/// A path below the root, and outside the Captain's lane.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", extend("minLength" = 1))]
struct Inside {
    path: String,
    is_folder: bool,
}

impl TryFrom<String> for Inside {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let written = written.replace('\\', "/");
        let help = "give a path below the root; under _captain/, only _captain/inbox is open";
        let path = path::join("", &written)
            .filter(|it| !it.is_empty() && !path::is_in_lane(it))
            .ok_or_else(|| refusal(format!("{KEY} cannot be `{}`", clip(&written, 200)), help))?;
        Ok(Self { path, is_folder: written.ends_with('/') })
    }
}
