//! The rules that one file can break with no other file in sight.

use super::header::{Header, Located, Remarks};
use super::role::Role;
use super::stamp::{Code, Stamp};
use crate::rule::{Rule, Violation};
use crate::text::{clip, nearest};

/// What these rules see of a file.
pub(super) struct File<'a> {
    pub(super) role: Role,
    pub(super) stamp: Option<&'a Stamp>,
    pub(super) author: Option<Code>,
    pub(super) is_in_inbox: bool,
    pub(super) header: &'a Header,
}

pub(super) fn check(file: &File<'_>, remarks: &Remarks) -> Vec<Violation> {
    let mut violations: Vec<Violation> = stamp_time(file, remarks).into_iter().collect();
    let needs_reference = !matches!(file.role, Role::Signal | Role::Note | Role::Notice);
    if needs_reference && file.stamp.is_some() && file.header.cites_line.is_none() {
        let help = "start the file with frontmatter between two `---` lines, with \
            `back_reference: FILE`, or `back_reference: null` to open a thread";
        let help = remarks.remedy("back_reference", help);
        violations.push(Rule::BackReferenceMissing.at(1, "there is no `back_reference`", help));
    }
    if file.role == Role::Joint {
        violations.extend(joint(file, remarks));
    } else if file.header.agreement.is_some() {
        // A misspelt `direction-change` on a proposal must not pass for no mode at all.
        violations.extend(unknown_mode(Rule::Frontmatter, remarks));
    }
    if file.header.agreement.is_some() {
        violations.extend(frame(remarks));
    }
    violations
}

/// A SEAL or VOID that is not the Captain's, or is not in the inbox. A role on the roster may
/// lift this error.
pub(super) fn authority(file: &File<'_>) -> Option<Violation> {
    let (verb, also) = match file.role {
        Role::Seal => ("seal", "to ask for a seal, give the joint `mode: direction-change`"),
        Role::Void => ("void", "here it acts as a HOLD, so stamp it as one"),
        _ => return None,
    };
    let is_partial = file.stamp.is_some_and(|stamp| stamp.kind.as_str() == "PARTIAL");
    let or = match file.role {
        Role::Void => ", an auditor or a validator",
        _ if is_partial => "",
        _ => " or a validator",
    };
    if file.author? != Code::CAPTAIN {
        Some(Rule::Authority.at(None, format!("only the Captain{or} can {verb}"), also))
    } else if !file.is_in_inbox {
        let help = format!("move it to the inbox, or run `loom {verb} ID`");
        Some(Rule::Authority.at(None, format!("a {verb} counts only in the inbox"), help))
    } else if is_partial && file.header.words.is_none() {
        let message = "a PARTIAL is a seal with conditions, and this has none";
        Some(Rule::Authority.at(None, message, "state them in the body"))
    } else {
        None
    }
}

fn frame(remarks: &Remarks) -> impl Iterator<Item = Violation> {
    // A misspelt `critical` must not pass for routine work.
    let intensity = remarks.unknown_intensity.map(|line| {
        Rule::Frontmatter.at(line, "this is not an intensity", "write lite, standard or critical")
    });
    let goal = remarks.goal_lacks.as_ref().filter(|lacks| !lacks.value.is_empty()).map(|lacks| {
        let message = format!("the `goal` has no {}", lacks.value.join(", no "));
        let help = "give it `outcome`, `scope`, `verification` and `next`";
        Rule::FrameGoal.at(lacks.line, message, help)
    });
    intensity.into_iter().chain(goal)
}

fn stamp_time(file: &File<'_>, remarks: &Remarks) -> Option<Violation> {
    let (&Located { value, line }, moment) = (remarks.stamped_at.as_ref()?, file.stamp?.moment);
    let Some(stated) = value else {
        let message = "`stamped_at` is not a time, so the name's is used";
        return Some(Rule::StampTime.at(line, message, "write it like 2026-05-23T13:41:00-07:00"));
    };
    let message = || format!("`stamped_at` is more than 26 hours from the name's {moment}");
    let help = "correct the one that is wrong; `stamped_at` is the time that loom uses";
    stated.near(moment).is_none().then(|| Rule::StampTime.at(line, message(), help))
}

fn unknown_mode(rule: Rule, remarks: &Remarks) -> Option<Violation> {
    let mode = remarks.unknown_mode.as_ref()?;
    let help = match nearest(&mode.value, ["course-maintenance", "direction-change"]) {
        Some(known) => format!("did you mean `{known}`?"),
        None => "write `course-maintenance` or `direction-change`".to_owned(),
    };
    Some(rule.at(mode.line, format!("`{}` is not a mode", clip(&mode.value, 60)), help))
}

fn joint(file: &File<'_>, remarks: &Remarks) -> Vec<Violation> {
    let (header, named_codes) = (file.header, file.stamp.map_or(&[][..], |stamp| &stamp.codes));
    let mut violations: Vec<Violation> = unknown_mode(Rule::Joint, remarks).into_iter().collect();
    let mut require = |key: &str, is_there: bool, example: &str| {
        if !is_there && !remarks.refused.iter().any(|refused| refused == key) {
            let help = remarks.remedy(key, &format!("add {example}"));
            violations.push(Rule::Joint.at(1, format!("the joint has no `{key}`"), help));
        }
    };
    require("agreement", header.agreement.is_some(), "`agreement:` with the sentence agreed");
    let has_mode = header.mode.is_some() || remarks.unknown_mode.is_some();
    require("mode", has_mode, "`mode: course-maintenance` or `mode: direction-change`");

    let named = Code::join(named_codes, ", ");
    if let Some(parties) = &header.parties {
        let is_id = |id: &&String| {
            let instance = id.split_once('-').map_or("", |(_, instance)| instance);
            !instance.is_empty() && instance.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let ids = parties.value.iter().filter(is_id);
        let codes: Vec<Code> = ids.filter_map(|id| Code::of_party(id)).collect();
        if codes != named_codes || codes.len() != parties.value.len() {
            let stated = parties.value.join(", ");
            let message = format!("`parties` has {}, but the name has {named}", clip(&stated, 200));
            let help = "make them match, or drop the key";
            violations.push(Rule::Joint.at(parties.line, message, help));
        }
    }
    if let Some(by) = &header.by
        && !by.value.is_some_and(|code| named_codes.contains(&code))
    {
        let help = format!("name the one of {named} that wrote the joint");
        violations.push(Rule::Joint.at(by.line, "`by` is not one party to this joint", help));
    }
    if let Some(line) = remarks.seal_claim {
        let help = "remove `ratified_by`; with `mode: direction-change` the Captain is asked";
        violations.push(Rule::Joint.at(line, "a joint cannot claim the Captain's seal", help));
    }
    violations
}
