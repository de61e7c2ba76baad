//! Tasks T-03 to T-07 work only on an envelope that they are given, and never assume an earlier one.

use loom_format::TextError;

use super::envelope;
use super::inputs::Parts;
use super::task::Task;

/// Why the task has no envelope of the kind that it needs.
pub(super) fn missing(task: Task, parts: &Parts) -> Option<TextError> {
    let file = parts.envelope.as_ref().ok()?;
    if task == Task::Rerun && file.saved_sha256.is_none() {
        let help = "name the `interpretation.json` of an earlier pass, such as one of T-02, \
                    as `envelope` or with `--envelope`";
        return Some(TextError::new(None, "T-03 needs a saved envelope with its hash", help));
    }
    (task.only_operator().is_some() && envelope::is_blank(&file.answers)).then(|| {
        let message = format!("{task} needs an envelope, and assumes no earlier one");
        TextError::new(None, message, "give it as `envelope` in the signal, or with `--envelope`")
    })
}

/// Why the envelope that was filled is not the one that was saved, or that the signal pins.
pub(super) fn changed(task: Task, parts: &Parts, filled: Option<&str>) -> Option<TextError> {
    let (filled, file) = (filled?, parts.envelope.as_ref().ok()?);
    let differs = |hash: &Option<String>| hash.as_ref().is_some_and(|it| it != filled);
    let message = if task == Task::Rerun && differs(&file.saved_sha256) {
        "the saved envelope was changed after it was filled"
    } else if differs(&parts.signal.pinned_sha256) {
        "the envelope does not have the hash that `envelope_sha256` gives"
    } else {
        return None;
    };
    Some(TextError::new(None, message, "fill it again with T-02, and refer to the new one"))
}
