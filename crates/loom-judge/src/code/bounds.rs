//! Whether the paths and patterns of an agreement can bind anything.

use loom_format::artifact::scope::{Bounds, Scope};
use loom_format::text::clip;
use loom_format::{Rule, Violation};
use regex::{Regex, RegexBuilder};

use super::Globs;

const MOST_PATTERNS: usize = 20;
const MOST_CHARS: usize = 500;
/// Matching takes time in proportion to the text, times this at worst.
const MOST_COMPILED_BYTES: usize = 1 << 20;
/// A pattern that matches all of these would stop nearly any change.
const UNLIKE_LINES: [&str; 5] = ["}", "x", "    return 0;", "Hello, world", "# 42"];

fn broken(message: String, help: &str) -> Violation {
    Rule::Bounds.at(None, message, help)
}

/// The patterns of `forbid`, each to be matched against one line.
pub fn patterns(texts: &[String]) -> Result<Vec<Regex>, Violation> {
    if texts.len() > MOST_PATTERNS {
        let message = format!("there are {} patterns; the limit is {MOST_PATTERNS}", texts.len());
        return Err(broken(message, "split the agreement into several"));
    }
    let compile = |text: &String| {
        let fault =
            |cause: &str, help| broken(format!("the pattern `{}` {cause}", clip(text, 60)), help);
        if text.chars().count() > MOST_CHARS {
            return Err(fault("has over 500 characters", "split it into several"));
        }
        let built = RegexBuilder::new(text).size_limit(MOST_COMPILED_BYTES).build();
        match built {
            Ok(_) if text.contains('\n') => {
                Err(fault("has a line break", "a pattern sees one line at a time"))
            }
            Ok(pattern) => Ok(pattern),
            Err(regex::Error::CompiledTooBig(_)) => {
                Err(fault("compiles to over 1 MiB", "repeat less, or write [a-z] in place of \\w"))
            }
            Err(error) => {
                let told = error.to_string();
                let cause = told.lines().last().unwrap_or_default().trim_start_matches("error: ");
                let help =
                    "put \\ before a ( or [ that is meant as itself; there is no look-around";
                Err(fault(&format!("cannot be compiled: {cause}"), help))
            }
        }
    };
    texts.iter().map(compile).collect()
}

pub fn globs(texts: &[String]) -> Result<Globs, Violation> {
    let help = "write it as in .gitignore, from the top of the repository";
    let globs = Globs::parse(texts).map_err(|cause| broken(cause, help))?;
    if !texts.is_empty() && !globs.take_any_in() {
        return Err(broken(
            "every glob starts with `!`, so no file is covered".into(),
            "put `**` first",
        ));
    }
    Ok(globs)
}

/// What is wrong with the keys that one file states.
pub fn stated(bounds: &Bounds) -> Option<Violation> {
    let patterns = match patterns(bounds.forbid.as_deref().unwrap_or_default()) {
        Ok(patterns) => patterns,
        Err(violation) => return Some(violation),
    };
    let boundless = patterns.iter().find(|it| UNLIKE_LINES.iter().all(|line| it.is_match(line)));
    let boundless = boundless.map(|it| {
        let message = format!("the pattern `{}` matches every line", clip(it.as_str(), 60));
        broken(message, "narrow it; to stop all changes, lock the files")
    });
    globs(bounds.paths.as_deref().unwrap_or_default()).err().or(boundless)
}

/// What is wrong with a whole scope, with all that it inherits.
pub fn whole(scope: &Scope) -> Option<Violation> {
    if scope.paths.is_empty() && (scope.lock || !scope.forbid.is_empty()) {
        let key = if scope.lock { "lock" } else { "forbid" };
        let help = "name the files with `paths` or --paths; `**` is all of them";
        return Some(broken(format!("`{key}` binds no file, since there are no `paths`"), help));
    }
    let (paths, forbid) = (Some(scope.paths.clone()), Some(scope.forbid.clone()));
    stated(&Bounds { paths, forbid, ..Bounds::default() })
}
