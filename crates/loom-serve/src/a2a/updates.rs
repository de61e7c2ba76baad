//! Following one task to its end.

use futures_util::{Stream, StreamExt, stream};
use loom_app::tasks::{self, TaskView};
use serde_json::Value;

use super::caller::Caller;
use super::rpc::{Cause, Outcome};
use super::wire;

/// One of the caller's tasks, as it stands.
pub(super) async fn look(caller: &Caller, id: &str) -> Outcome<TaskView> {
    let (agent, id) = (caller.agent, id.to_owned());
    let found = caller.site.ask(move |root, judgement| {
        tasks::view(root, judgement, agent, &id).ok_or_else(|| tasks::unknown(&id))
    });
    found.await.map_err(|error| Cause::TaskNotFound.of(&error))
}

/// The task, and then each change of its status. The stream outlasts the hold, so only the update
/// that ends the task is `final`.
pub(super) fn follow(
    caller: Caller,
    task: &TaskView,
    history_length: Option<usize>,
) -> impl Stream<Item = Outcome<Value>> + use<> {
    let update = wire::status_update(task);
    let opening = [Ok(wire::task(task, history_length)), Ok(update.clone())];
    let watch =
        (!task.stage.is_over()).then(|| Watch { caller, id: task.id.clone(), told: update });
    let later = stream::unfold(watch, |watch| async { watch?.next().await });
    stream::iter(opening).chain(later.flat_map(stream::iter))
}

struct Watch {
    caller: Caller,
    id: String,
    /// The last status update.
    told: Value,
}

impl Watch {
    /// The next updates, and the watch again if more can come.
    async fn next(mut self) -> Option<(Vec<Outcome<Value>>, Option<Self>)> {
        while self.caller.next_change().await {
            let task = match look(&self.caller, &self.id).await {
                Ok(task) => task,
                Err(failure) => return Some((vec![Err(failure)], None)),
            };
            let update = wire::status_update(&task);
            if update != self.told {
                self.told = update.clone();
                let updates = wire::artifact_update(&task).into_iter().chain([update]);
                return Some((updates.map(Ok).collect(), (!task.stage.is_over()).then_some(self)));
            }
        }
        None
    }
}
