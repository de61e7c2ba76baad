//! Who has the say in a root: its charter, else its signers file, else nobody yet.

use std::sync::Arc;

use loom_format::trust::charter::{Charter, Text};
use loom_format::trust::{Basis, Signer, Signers, Trust};
use loom_format::{Digest, KeystoneId, Rule, TextError, Time, Violation};

use super::{Config, Paths};

/// The files that say so.
#[derive(Default)]
pub struct Sources {
    /// `None` if the root has no charter file. `loom init` leaves an empty one.
    pub charter: Option<Vec<u8>>,
    /// The charter as it is known from elsewhere: the user's pin, or the base of a commit.
    pub known: Vec<u8>,
    /// The path and the content of the signers file.
    pub signers: Option<(String, Result<Signers, TextError>)>,
    /// That file was named on the command line or in the environment, and so wins over the charter.
    pub is_signers_given: bool,
    /// When the settings last changed.
    pub edited_at: Time,
}

/// An edit of the settings or the signers file that awaits the Captain's seal.
#[derive(Debug)]
pub struct Amendment {
    pub id: KeystoneId,
    /// What it would do, one clause for each change.
    pub changes: Vec<String>,
    pub text: Text,
    pub since: Time,
}

impl Amendment {
    pub fn sentence(&self) -> String {
        format!("Change the charter: {}.", self.changes.join("; "))
    }
}

impl Config {
    /// Puts the settings under the charter, and finds whose answers count.
    pub fn govern(&mut self, sources: Sources) {
        let mut charter =
            Charter::read(&sources.known, sources.charter.as_deref().unwrap_or_default());
        let signed = charter.next().and_then(|text| Some((Self::of_charter(&text)?, text)));
        let mut trust = match (signed, sources.signers) {
            (Some((signed, text)), Some((path, given))) if sources.is_signers_given => {
                self.amend(&signed, text.clone(), None, sources.edited_at);
                let (mut trust, given) =
                    (Trust::of_charter(&charter, &text), Trust::of_file(&path, given));
                if !charter.is_vouched_for(&given.signers) {
                    charter.mismatch =
                        Some("no key of the signers file that you named has signed it");
                    trust.forget_accepted();
                }
                trust.basis = if given.failure().is_some() { given.basis } else { Basis::Charter };
                trust.signers = given.signers;
                trust
            }
            (Some((signed, text)), named) => {
                let mut trust = Trust::of_charter(&charter, &text);
                let named = named.and_then(|it| it.1.ok()).unwrap_or_default();
                trust.barred = barred(&trust.signers, &named);
                self.amend(
                    &signed,
                    text,
                    Some((&trust.signers, &named.allowed)),
                    sources.edited_at,
                );
                trust
            }
            (None, _) if charter.mismatch.is_some() || charter.next().is_some() => {
                charter.mismatch.get_or_insert("its settings cannot be read; upgrade loom");
                Trust::on(Basis::Charter)
            }
            (None, Some((path, signers))) => Trust::of_file(&path, signers),
            (None, None) if self.takes_unsigned => Trust::on(Basis::Unsigned),
            (None, None) => {
                Trust::on(if sources.charter.is_some() { Basis::NoKey } else { Basis::Inherited })
            }
        };
        trust.retired = self.retired.clone();
        self.is_inherited = sources.charter.is_none() && trust.basis != Basis::Charter;
        (self.trust, self.charter) = (Arc::new(trust), Arc::new(charter));
    }

    fn of_charter(text: &Text) -> Option<Self> {
        let settings = Self::of_tree("", &text.settings, Paths::standard()).ok()?;
        Some(Self { adopted: text.adopted.clone(), ..settings })
    }

    /// `signers` are the charter's keys, and those of the signers file.
    fn amend(
        &mut self,
        signed: &Self,
        mut text: Text,
        signers: Option<(&[Signer], &[Signer])>,
        since: Time,
    ) {
        // An agent that has a key is on the roster, wherever `loom agent add` was run.
        let keyed = text.agents.keys().filter_map(|code| signed.roster.get_key_value(code));
        for (&code, agent) in keyed {
            self.roster.entry(code).or_insert_with(|| agent.clone());
        }
        self.retired.0.extend(&signed.retired.0);
        (text.settings, text.adopted) = (self.protection(), self.adopted.clone());
        let mut changes = self.tighten_to(signed);
        if let Some((before, now)) = signers.filter(|it| !it.1.is_empty()) {
            let key = |it: &Signer| {
                format!("{} {}", it.fingerprint(), it.origins.join(" ")).trim_end().to_owned()
            };
            changes.extend(
                now.iter()
                    .filter(|it| !before.contains(it))
                    .map(|it| format!("let the key {} seal", key(it))),
            );
            changes.extend(
                before
                    .iter()
                    .filter(|it| !now.contains(it))
                    .map(|it| format!("drop the key {}", key(it))),
            );
            text.signers = now.iter().map(Signer::line).collect();
        }
        let id = || format!("AXM-C-{}", &Digest::of(&text.statement())[..10]).into();
        self.amendment = (!changes.is_empty())
            .then(|| Arc::new(Amendment { id: id(), changes, text: text.clone(), since }));
    }

    /// What is wrong with the charter file.
    pub fn charter_violations(&self) -> Vec<Violation> {
        let restore = "restore it from version control, or with `loom captain restore`";
        let whole = match self.charter.mismatch {
            Some(cause) => {
                let help = format!(
                    "{restore}; if the Captain has lost the key, see \"A lost key\" in docs/trust.md"
                );
                Some(Rule::Charter.at(None, format!("nothing is ratified, since {cause}"), help))
            }
            None => self.charter.is_behind.then(|| {
                Rule::Charter.at(
                    None,
                    "it lacks a later version that the Captain signed, and which still holds",
                    restore,
                )
            }),
        };
        whole.into_iter().chain(self.charter.violations.clone()).collect()
    }
}

/// The charter's keys that may give no new answer. A file that adds a key too may be an agent's
/// attempt to take over, and bars nothing by leaving one out.
fn barred(signers: &[Signer], named: &Signers) -> Vec<Signer> {
    let only_drops =
        !named.allowed.is_empty() && named.allowed.iter().all(|it| signers.contains(it));
    let is_barred =
        |it: &&Signer| !named.allowed.contains(it) && (only_drops || named.refused.contains(it));
    signers.iter().filter(is_barred).cloned().collect()
}
