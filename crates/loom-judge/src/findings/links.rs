//! What is wrong with a file's references, in words.

use loom_format::text::clip;
use loom_format::{Rule, Violation};

use crate::files::FileId;
use crate::graph::{BadLink, Break, Graph};

pub(crate) fn describe(graph: &Graph, id: FileId, violation: BadLink<'_>) -> Violation {
    match violation {
        BadLink::Cycle => Rule::BackReferenceCycle.at(
            graph[id].header.cites_line,
            "this file's back-references lead back to itself",
            "cite only what it answers; the first file of a thread has `back_reference: null`",
        ),
        BadLink::CannotWithdraw(reference, cause) => {
            let message = format!("`{}` cannot be withdrawn here", clip(&reference.text, 200));
            Rule::Authority.at(reference.line, message, cause)
        }
        BadLink::Broken(reference, cause) => {
            let (rule, what, help) = match cause {
                Break::Outside => (
                    Rule::BackReferenceOutside,
                    "is outside the root, or in the Captain's lane",
                    "cite a file in the root, or mention this one in the body".to_owned(),
                ),
                Break::Ambiguous(files) => {
                    let paths: Vec<&str> = files.iter().map(|&it| &*graph[it].path).collect();
                    let help = format!("write one of: {}", clip(&paths.join(", "), 600));
                    (Rule::BackReferenceAmbiguous, "could mean several files", help)
                }
                Break::Unresolved => {
                    let near = graph.suggestion(reference.name(), Some(id));
                    let help = near.map_or("correct the name, or add the file".into(), |it| {
                        format!("did you mean {it}?")
                    });
                    (Rule::BackReferenceUnresolved, "names no file and no keystone", help)
                }
            };
            rule.at(reference.line, format!("`{}` {what}", clip(&reference.text, 200)), help)
        }
    }
}
