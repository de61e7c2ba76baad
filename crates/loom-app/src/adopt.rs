//! Taking on a folder that has files already: what fails today is listed, and left in peace.

use loom_format::{Artifact, Result, Role};
use loom_judge::config::ADOPTED_FILE_NAME;

use crate::{Loom, Root, Scope};

const HEADING: &str = "\
# These files had errors when loom was set up here. They can be cited, but have no findings and no
# effect. To have one judged again, delete its line.
";

/// Lists the files that have errors, and gives how many there are.
pub(super) fn adopt(mut root: Root) -> Result<usize> {
    // A file that is set aside can leave another without its consent, so this is repeated.
    loop {
        let mut loom = Loom::read(root.clone());
        let (findings, files) = (loom.validate(&Scope::default(), false)?, &loom.tree.files);
        let errors = findings.iter().filter(|finding| finding.is_error());
        let failing = errors.filter_map(|finding| files.at(&finding.path)).map(|id| &files[id]);
        let is_listable =
            |it: &&Artifact| !it.is_unread && it.role != Role::Inert && !it.name.contains('\n');
        let before = root.config.adopted.len();
        root.config.adopted.extend(failing.filter(is_listable).map(|it| it.name.clone()));
        if root.config.adopted.len() == before {
            break;
        }
    }
    let names = &root.config.adopted;
    if !names.is_empty() {
        let lines: String = names.iter().map(|name| format!("{name}\n")).collect();
        root.create(ADOPTED_FILE_NAME, format!("{HEADING}{lines}").as_bytes())?;
    }
    Ok(names.len())
}
