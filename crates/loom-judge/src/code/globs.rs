//! Globs of the code, as in `.gitignore`. A claim needs to know whether two of them can cover the same
//! file, which no compiled matcher tells, so they are kept as their parts.

use loom_format::text::{clip, nfc};

pub const MOST_GLOBS: usize = 100;
const MOST_CHARS: usize = 500;
/// Into how many globs the braces of one may expand.
const MOST_FORMS: usize = 64;

/// One place of a pattern: any run of items, or one item that passes a test.
#[derive(Clone, Debug)]
enum Place<T> {
    Run,
    One(T),
}

#[derive(Clone, Debug)]
enum Letter {
    Is(char),
    Among { ranges: Vec<(char, char)>, is_negated: bool },
}

/// A file's or a folder's name. It always matches its own spelling, as `[id]` must in a web app.
#[derive(Clone, Debug)]
struct Name {
    text: String,
    /// `None` if it has no wildcard.
    pattern: Option<Vec<Place<Letter>>>,
}

#[derive(Clone, Debug)]
struct Glob {
    is_negated: bool,
    /// Ends with a run, since a glob that names a folder covers all that is in it.
    names: Vec<Place<Name>>,
}

/// Of the globs that cover a file, the last decides. One that starts with `!` takes the file out.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Glob>);

/// Takes time in proportion to the product of the two lengths at worst.
fn matches<T, I: Iterator + Clone>(
    pattern: &[Place<T>],
    mut items: I,
    passes: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let (mut at, mut last_run) = (0, None);
    loop {
        match pattern.get(at) {
            Some(Place::Run) if at + 1 == pattern.len() => return true,
            Some(Place::Run) => last_run = Some((at, items.clone())),
            Some(Place::One(test)) if items.next().is_some_and(|it| passes(test, it)) => {}
            None if items.next().is_none() => return true,
            _ => {
                let Some((run, rest)) = &mut last_run else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (at, items) = (*run, rest.clone());
            }
        }
        at += 1;
    }
}

/// Whether some sequence matches both patterns.
fn meet<T>(one: &[Place<T>], other: &[Place<T>], share: impl Fn(&T, &T) -> bool) -> bool {
    let width = other.len() + 2;
    let mut reached = vec![false; (one.len() + 2) * width];
    reached[0] = true;
    for (i, j) in (0..=one.len()).flat_map(|i| (0..=other.len()).map(move |j| (i, j))) {
        let at = i * width + j;
        match (one.get(i), other.get(j)) {
            _ if !reached[at] => {}
            (Some(Place::Run), _) | (_, Some(Place::Run)) => {
                (reached[at + width], reached[at + 1]) = (true, true);
            }
            (Some(Place::One(a)), Some(Place::One(b))) => reached[at + width + 1] |= share(a, b),
            _ => {}
        }
    }
    reached[one.len() * width + other.len()]
}

impl Letter {
    const ANY: Self = Self::Among { ranges: Vec::new(), is_negated: true };

    fn takes(&self, c: char) -> bool {
        match self {
            Self::Is(own) => *own == c,
            Self::Among { ranges, is_negated } => {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&c)) != *is_negated
            }
        }
    }

    /// If two sets share a character, they share one at the edge of a range.
    fn shares(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Is(c), set) | (set, Self::Is(c)) => set.takes(*c),
            (Self::Among { ranges: own, .. }, Self::Among { ranges: theirs, .. }) => {
                let around = |&(low, high): &(char, char)| [u32::from(low), u32::from(high) + 1];
                let edges = own.iter().chain(theirs).flat_map(around).chain([0]);
                edges.filter_map(char::from_u32).any(|c| self.takes(c) && other.takes(c))
            }
        }
    }

    /// Reads a class from just after its `[`, and gives what follows it.
    fn class(text: &str) -> Option<(Self, &str)> {
        let members = text.strip_prefix(['!', '^']).unwrap_or(text);
        let end = members.char_indices().skip(1).find(|it| it.1 == ']')?.0;
        let (chars, mut ranges) = (Vec::from_iter(members[..end].chars()), Vec::new());
        let mut rest = &chars[..];
        while let Some((range, after)) = match *rest {
            [low, '-', high, ref after @ ..] => Some(((low, high), after)),
            [only, ref after @ ..] => Some(((only, only), after)),
            [] => None,
        } {
            ranges.push(range);
            rest = after;
        }
        Some((Self::Among { ranges, is_negated: members.len() < text.len() }, &members[end + 1..]))
    }
}

impl Name {
    fn parse(text: &str) -> Self {
        let pattern = text.contains(['*', '?', '[', '\\']).then(|| {
            let (mut places, mut chars) = (Vec::new(), text.chars());
            while let Some(c) = chars.next() {
                places.push(
                    match (c, (c == '[').then(|| Letter::class(chars.as_str())).flatten()) {
                        ('*', _) => Place::Run,
                        ('?', _) => Place::One(Letter::ANY),
                        ('\\', _) => Place::One(Letter::Is(chars.next().unwrap_or(c))),
                        (_, Some((class, rest))) => {
                            chars = rest.chars();
                            Place::One(class)
                        }
                        _ => Place::One(Letter::Is(c)),
                    },
                );
            }
            places
        });
        Self { text: text.to_owned(), pattern }
    }

    fn takes(&self, name: &str) -> bool {
        self.text == name
            || self.pattern.as_ref().is_some_and(|it| matches(it, name.chars(), Letter::takes))
    }

    fn shares(&self, other: &Self) -> bool {
        match (&self.pattern, &other.pattern) {
            (Some(own), Some(theirs)) => {
                self.text == other.text || meet(own, theirs, Letter::shares)
            }
            (_, None) => self.takes(&other.text),
            (None, _) => other.takes(&self.text),
        }
    }
}

impl Glob {
    fn parse(text: &str, is_negated: bool) -> Self {
        let is_anchored = text.trim_end_matches('/').contains('/');
        let mut parts = Vec::from_iter(text.split('/').filter(|it| !matches!(*it, "" | ".")));
        let is_for_folders = parts.pop_if(|it| *it == "**").is_some() || text.ends_with('/');
        let place = |part| if part == "**" { Place::Run } else { Place::One(Name::parse(part)) };
        let start = (!is_anchored).then_some("**");
        let end = is_for_folders.then_some("*").into_iter().chain(["**"]);
        Self { is_negated, names: start.into_iter().chain(parts).chain(end).map(place).collect() }
    }

    /// Without its final run if its last name has an extension, and so is taken for a file's. Otherwise
    /// `*.rs` and `*.md` would meet in `a.rs/b.md`.
    fn against(&self, other: &Self) -> &[Place<Name>] {
        let own = &self.names[..self.names.len() - 1];
        let other_roams = || other.names.iter().rev().skip(1).any(|it| matches!(it, Place::Run));
        match own.last() {
            Some(Place::One(name))
                if name.text.rfind('.').is_some_and(|at| at > 0)
                    && (name.pattern.is_some() || other_roams()) =>
            {
                own
            }
            _ => &self.names,
        }
    }
}

/// The globs that `{a,b}` stands for, after the text itself.
fn forms(text: &str) -> Option<Vec<String>> {
    let (mut pending, mut done) = (vec![text.to_owned()], vec![text.to_owned()]);
    while let Some(text) = pending.pop() {
        let group = text.match_indices('}').find_map(|(end, _)| {
            let start = text[..end].rfind('{').filter(|&at| !text[..at].ends_with('\\'))?;
            Some((start, end)).filter(|_| text[start..end].contains(','))
        });
        match group {
            Some((start, end)) => pending.extend(
                (text[start + 1..end].split(','))
                    .map(|choice| [&text[..start], choice.trim(), &text[end + 1..]].concat()),
            ),
            None if text != done[0] => done.push(text),
            None => {}
        }
        if pending.len() + done.len() > MOST_FORMS + 1 {
            return None;
        }
    }
    Some(done)
}

impl Globs {
    /// The error says what is wrong with which one.
    pub fn parse(texts: &[impl AsRef<str>]) -> Result<Self, String> {
        if texts.len() > MOST_GLOBS {
            return Err(format!("there are {} globs; the limit is {MOST_GLOBS}", texts.len()));
        }
        let mut globs = Vec::new();
        for written in texts.iter().map(AsRef::as_ref) {
            let fault = |cause: &str| Err(format!("the glob `{}` {cause}", clip(written, 60)));
            let whole = nfc(written.trim());
            let text = whole.strip_prefix('!').unwrap_or(&whole);
            match forms(text) {
                _ if text.is_empty() => return fault("is empty"),
                _ if text.chars().count() > MOST_CHARS => return fault("has over 500 characters"),
                _ if text.split('/').any(|it| it == "..") => return fault("leaves the repository"),
                _ if text.contains("[:") => return fault("has a named class; write a range"),
                None => return fault("has braces with over 64 choices"),
                Some(all) => globs.extend(all.iter().map(|it| Glob::parse(it, text != whole))),
            }
        }
        Ok(Self(globs))
    }

    /// All that lies in one folder, whose name may have any character.
    pub fn of_folder(path: &str) -> Self {
        let name = |text: &str| Place::One(Name { text: text.to_owned(), pattern: None });
        let names = path.split('/').filter(|it| !it.is_empty()).map(name);
        let names = names.chain([Place::One(Name::parse("*")), Place::Run]).collect();
        Self(vec![Glob { is_negated: false, names }])
    }

    /// `path` is from the top of the repository, in NFC. A submodule's ends with `/`.
    pub fn cover(&self, path: &str) -> bool {
        let last = self.0.iter().rfind(|glob| matches(&glob.names, path.split('/'), Name::takes));
        last.is_some_and(|glob| !glob.is_negated)
    }

    /// Whether both could cover one file, which need not exist yet. What `!` takes out is not looked at.
    pub fn overlap(&self, other: &Self) -> bool {
        self.0.iter().filter(|it| !it.is_negated).any(|one| {
            let mut others = other.0.iter().filter(|it| !it.is_negated);
            others.any(|other| meet(one.against(other), other.against(one), Name::shares))
        })
    }

    /// The same, with a bare name such as `pay/` taken to be at the top.
    pub fn at_top(&self) -> Self {
        let at_top = |glob: &Glob| match &glob.names[..] {
            [Place::Run, rest @ ..]
                if matches!(rest, [Place::One(Name { pattern: None, .. }), ..]) =>
            {
                Glob { names: rest.to_vec(), ..*glob }
            }
            _ => glob.clone(),
        };
        Self(self.0.iter().map(at_top).collect())
    }

    pub fn take_any_out(&self) -> bool {
        self.0.iter().any(|it| it.is_negated)
    }

    pub fn take_any_in(&self) -> bool {
        self.0.iter().any(|it| !it.is_negated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(texts: &str) -> Globs {
        Globs::parse(&Vec::from_iter(texts.split(' '))).unwrap()
    }

    #[test]
    fn globs_mean_what_they_do_in_gitignore() {
        for (globs, covered, spared) in [
            ("*.rs", "a.rs src/.a.rs x.rs/y", "a.rst rs"),
            ("pay", "pay pay/a src/pay/b/c", "payment src/repay"),
            ("/pay ./tax", "pay/a tax", "src/pay src/tax"),
            ("pay/", "pay/a src/pay/a pay/", "pay src/pay"),
            ("src/*.rs", "src/a.rs", "src/x/a.rs lib/src/a.rs"),
            ("src/**", "src/a src/x/y", "src lib/src/a"),
            ("a/**/b", "a/b a/x/y/b/c", "a/xb x/a/b"),
            ("v[0-9]?.[!c]", "v1x.h", "v1.h vxx.h v1x.c"),
            ("app/[id]/x", "app/[id]/x app/i/x", "app/id/x"),
            (r"\*\!a", "*!a", "x!a"),
            ("{src,lib/x}/*.{ts,tsx}", "src/a.ts lib/x/a.tsx", "lib/a.ts src/a.js"),
            ("src !src/gen src/gen/keep", "src/a src/gen/keep", "src/gen/a"),
            ("cafe\u{301}", "café", "cafe"),
            (".", "a b/c", ""),
        ] {
            assert!(covered.split(' ').all(|it| of(globs).cover(it)), "{globs}");
            assert!(!spared.split_whitespace().any(|it| of(globs).cover(it)), "{globs}");
        }
    }

    #[test]
    fn two_globs_overlap_if_one_file_could_be_under_both() {
        for (one, other, overlap) in [
            ("src/", "src/api/a.rs", true),
            ("src/a*", "src/*z.rs", true),
            ("**/*.rs", "docs/", true),
            ("src/v1.2", "src/v1.2/**", true),
            ("src/[a-m]*", "src/[k-z]*", true),
            ("src/[a-m]*", "src/[!a-m]*", false),
            ("src/api/**", "src/api2/**", false),
            ("*.rs", "*.md", false),
            ("/README.md", "*.rs", false),
            ("src/*.rs", "src/*/a.ts", false),
        ] {
            assert_eq!(
                [of(one).overlap(&of(other)), of(other).overlap(&of(one))],
                [overlap; 2],
                "{one} {other}"
            );
        }
    }

    #[test]
    fn overlap_agrees_with_a_search_for_a_shared_file() {
        let mut random = fastrand::Rng::with_seed(1);
        let names = ["a", "b", "ab", "ba", "aa", "bb", "aba", "bab"];
        let mut paths = vec![String::new()];
        for _ in 0..4 {
            paths = paths.iter().flat_map(|it| names.map(|name| format!("{it}/{name}"))).collect();
        }
        for _ in 0..200 {
            let parts = ["a", "b", "a*", "*b", "?", "[!a]*", "**"];
            let mut glob = || format!("/{}/{}", parts[random.usize(..7)], parts[random.usize(..7)]);
            let texts = [glob(), glob()];
            let [one, other] = [of(&texts[0]), of(&texts[1])];
            let is_shared = paths.iter().any(|it| one.cover(&it[1..]) && other.cover(&it[1..]));
            assert_eq!(one.overlap(&other), is_shared, "{texts:?}");
        }
    }

    #[test]
    fn no_glob_takes_exponential_time() {
        assert!(!of(&("*a".repeat(200) + "b")).cover(&"a".repeat(255)));
        assert!(!of(&("**/a/".repeat(90) + "b")).cover(&"a/".repeat(500)));
        assert!(Globs::parse(&["{a,b}".repeat(90)]).unwrap_err().contains("over 64"));
    }
}
