//! `explain`.

use loom_format::text::nearest;
use loom_format::{Error, Result, Rule};

use super::output::{BOLD, DIM, Output, Styled};

pub(super) fn explain(name: Option<&str>, out: &mut Output) -> Result<()> {
    let Some(name) = name else { return list(out) };
    let rule = Rule::named(name).ok_or_else(|| {
        let help = match nearest(name, Rule::names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`loom explain` lists them".to_owned(),
        };
        Error::failed(format!("there is no rule `{name}`"), help)
    })?;
    let it = rule.explanation();
    out.json(it)?;
    writeln!(out, "{} ({})\n", Styled(BOLD, it.name), it.severity.as_str())?;
    writeln!(out, "{}\n{}\n", it.summary, it.reason)?;
    out.detail("bad:  ", it.bad)?;
    out.detail("good: ", it.good)
}

fn list(out: &mut Output) -> Result<()> {
    for it in Rule::ALL.iter().map(|rule| rule.explanation()) {
        out.json(it)?;
        let (name, severity) = (Styled(BOLD, it.name), Styled(DIM, it.severity.as_str()));
        writeln!(out, "{name:<26}{severity:<8} {}", it.summary)?;
    }
    out.remark("`loom explain RULE` gives the reason, with a bad and a good example.")
}
